#include "player/player.h"

#include "base/clock.h"

#include <string.h>
#include <time.h>

#define HEADLESS_FRAME_RATE 60.0

void sl_player_close(sl_player *player) {
    sl_compiler_device_close(&player->compiler);
    sl_presenter_release(&player->presenter);
    sl_arena_destroy(player->show.scene_arena);
    sl_arena_destroy(player->show.program_arena);
    sl_arena_destroy(player->show.gpu_arena);
    sl_arena_destroy(player->arena);
    *player = (sl_player){0};
}

/* Shadertoy counts months from 0 and days from 1. Headless, it is the first day of 2000. */
static void set_date(sl_player *player) {
    double *date = player->moment.date;
    struct timespec now;
    struct tm local;
    if (!player->window || clock_gettime(CLOCK_REALTIME, &now) ||
        !localtime_r(&now.tv_sec, &local)) {
        memcpy(date, (double[]){2000, 0, 1, player->moment.time}, sizeof(double[4]));
        return;
    }
    date[0] = local.tm_year + 1900;
    date[1] = local.tm_mon;
    date[2] = local.tm_mday;
    date[3] = (local.tm_hour * 60 + local.tm_min) * 60 + local.tm_sec + (double)now.tv_nsec / 1e9;
}

/* As on Shadertoy: xy follows a drag; zw is where it began, with z negative once the button is up
 * and w negative after the first frame. Other shaders have their origin at the top, and until the
 * first click find the mouse in the middle. */
static void set_mouse(const sl_player *player, bool shadertoy, sl_moment *moment) {
    sl_mouse mouse = player->window ? player->window->mouse : (sl_mouse){0};
    if (!mouse.moved) {
        double middle = shadertoy ? 0 : 0.5;
        memcpy(moment->mouse, (double[]){middle * moment->width, middle * moment->height, 0, 0},
               sizeof moment->mouse);
        return;
    }
    double start_y = shadertoy ? moment->height - mouse.start[1] : mouse.start[1];
    moment->mouse[0] = mouse.place[0];
    moment->mouse[1] = shadertoy ? moment->height - mouse.place[1] : mouse.place[1];
    moment->mouse[2] = mouse.held || mouse.clicked ? mouse.start[0] : -mouse.start[0];
    moment->mouse[3] = mouse.clicked ? start_y : -start_y;
}

static void advance(sl_player *player) {
    sl_moment *moment = &player->moment;
    double now = sl_clock_now();
    if (!player->window) {
        uint32_t frame = SL_MIN(player->frames, player->settings.frames - 1);
        moment->frame = frame;
        moment->time = player->settings.time + frame * player->settings.step;
    } else if (player->frames && !player->window->paused) {
        moment->frame++;
        moment->time_step = SL_MAX(now - player->clock, 1e-6);
        moment->time += moment->time_step;
    }
    player->clock = now;
    set_date(player);
    set_mouse(player, player->show.program->load.shadertoy, moment);
}

/* Opens what all loads share. */
static bool start(sl_player *player, const sl_player_settings *settings, sl_error *error) {
    uint32_t width = settings->width ? settings->width : SL_PLAYER_DEFAULT_SIZE;
    uint32_t height = settings->height ? settings->height : SL_PLAYER_DEFAULT_SIZE;
    if (width > SL_PLAYER_SIZE_LIMIT || height > SL_PLAYER_SIZE_LIMIT) {
        return SL_FAIL(error, SL_ERROR_LIMIT, "the size %ux%u is beyond the limit of %dx%d", width,
                       height, SL_PLAYER_SIZE_LIMIT, SL_PLAYER_SIZE_LIMIT);
    }
    sl_arena *arena = player->arena = sl_arena_create();
    player->settings = (sl_player_settings){
        .time = settings->time,
        .step = settings->step > 0 ? settings->step : 1 / HEADLESS_FRAME_RATE,
        .frames = settings->frames || !settings->headless ? settings->frames : 1,
        .repeat = settings->repeat && settings->headless,
        .repeat_rate = settings->repeat_rate,
        .out = sl_string_copy(arena, settings->out),
    };
    player->moment = (sl_moment){.width = width,
                                 .height = height,
                                 .time = settings->time,
                                 .time_step = 1 / HEADLESS_FRAME_RATE};
    if (settings->headless) {
        return sl_instance_create(arena, (sl_strings){0}, &player->instance, error) &&
               sl_adapter_choose(player->instance, VK_NULL_HANDLE, settings->device,
                                 &player->adapter, error);
    }
    sl_window *window = player->window = sl_window_create(arena, width, height, error);
    return window && sl_instance_create(arena, window->extensions, &player->instance, error) &&
           sl_window_create_surface(arena, window, player->instance, error) &&
           sl_adapter_choose(player->instance, window->surface, settings->device, &player->adapter,
                             error);
}

/* Keeps the device, unless the shader needs an extension that it was created without. */
static bool provide_gpu(const sl_player *player, sl_show *show, sl_error *error) {
    sl_features features;
    if (!sl_features_choose(show->program_arena, player->adapter.physical,
                            &show->program->load.shader, &show->program->reflection, &features,
                            error)) {
        return false;
    }
    if (player->window) {
        sl_strings_add(show->program_arena, &features.extensions, VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    }
    if (!sl_gpu_has_extensions(show->gpu, features.extensions)) {
        show->gpu_arena = sl_arena_create();
        show->gpu = sl_gpu_create(show->gpu_arena, player->adapter, &features, error);
    }
    return show->gpu;
}

static bool provide_scene(const sl_player *player, sl_show *show, sl_error *error) {
    sl_moment moment = player->moment;
    set_mouse(player, show->program->load.shadertoy, &moment);
    show->scene_arena = sl_arena_create();
    show->scene = sl_scene_create(show->scene_arena, show->gpu, show->program, &moment, error);
    return show->scene;
}

/* Destroys the parts of a show that another does not share. */
static void discard(const sl_show *show, const sl_show *kept) {
    sl_arena_destroy(show->scene_arena == kept->scene_arena ? NULL : show->scene_arena);
    sl_arena_destroy(show->program_arena == kept->program_arena ? NULL : show->program_arena);
    sl_arena_destroy(show->gpu_arena == kept->gpu_arena ? NULL : show->gpu_arena);
}

/* Moves on to the next show if it is complete, and otherwise stays with the present one. */
static bool settle(sl_player *player, const sl_show *next, bool complete) {
    const sl_show *present = &player->show;
    if (!complete) {
        discard(next, present);
        return false;
    }
    if (next->gpu != present->gpu || next->scene->width != present->scene->width ||
        next->scene->height != present->scene->height) {
        sl_presenter_release(&player->presenter);
    }
    discard(present, next);
    player->show = *next;
    return true;
}

bool sl_player_load_shader(sl_player *player, const sl_player_load *load, sl_player_loaded *loaded,
                           sl_error *error) {
    bool first = !player->show.scene;
    sl_show next = player->show;
    next.program_arena = sl_arena_create();
    next.program = SL_NEW(next.program_arena, sl_program);
    bool complete = sl_program_load(next.program_arena, load, next.program, error) &&
                    (!first || start(player, &load->settings, error));
    if (complete) {
        set_date(player);
        complete = provide_gpu(player, &next, error) && provide_scene(player, &next, error);
    }
    if (!settle(player, &next, complete)) {
        if (first) {
            sl_player_close(player);
        }
        return false;
    }
    if (player->window) {
        sl_window_show(player->window, load->title ? load->title : "Shadeline");
    }
    /* The new shader shows at once, even if its frame is not yet due. */
    player->due = 0;
    *loaded = (sl_player_loaded){next.gpu->properties.deviceName, next.scene->values.inputs};
    return true;
}

/* A scene that cannot be had at the new size is stretched to it. */
static void follow_window(sl_player *player) {
    uint32_t width = SL_MIN(player->window->width, SL_PLAYER_SIZE_LIMIT);
    uint32_t height = SL_MIN(player->window->height, SL_PLAYER_SIZE_LIMIT);
    if (width != player->moment.width || height != player->moment.height) {
        player->moment.width = width;
        player->moment.height = height;
        sl_show next = player->show;
        sl_error ignored;
        settle(player, &next, provide_scene(player, &next, &ignored));
    }
}

static bool draw_in_window(sl_player *player, bool *drawn, sl_error *error) {
    sl_window *window = player->window;
    /* Presenting sets the pace where it waits for the display; elsewhere this does. */
    player->due = sl_clock_now() + 0.9 * window->frame_interval;
    sl_window_poll(window);
    if (window->closed || !window->width || !window->height) {
        return true;
    }
    follow_window(player);
    advance(player);
    return sl_presenter_draw(&player->presenter, window, player->show.scene, &player->moment, drawn,
                             error);
}

static bool draw_headless(sl_player *player, bool *drawn, sl_error *error) {
    advance(player);
    if (player->settings.repeat_rate > 0) {
        player->due = player->clock + 1 / player->settings.repeat_rate;
    }
    if (!sl_gpu_begin(player->show.gpu, error)) {
        return false;
    }
    sl_scene_record(player->show.scene, &player->moment);
    *drawn = sl_gpu_finish(player->show.gpu, VK_NULL_HANDLE, VK_NULL_HANDLE, error);
    return *drawn;
}

static bool write_picture(sl_scene *scene, const char *path, sl_error *error) {
    unsigned char *rgb = sl_arena_allocate(scene->arena, (size_t)scene->width * scene->height, 3);
    return sl_scene_read(scene, rgb, error) &&
           sl_picture_write(path, rgb, scene->width, scene->height, error);
}

bool sl_player_step(sl_player *player, sl_error *error) {
    bool drawn = false;
    if (!(player->window ? draw_in_window : draw_headless)(player, &drawn, error)) {
        return false;
    }
    player->frames += drawn;
    player->done = (player->window && player->window->closed) ||
                   (drawn && player->frames == player->settings.frames && !player->settings.repeat);
    return !player->done || !player->settings.out ||
           write_picture(player->show.scene, player->settings.out, error);
}

/* A frame as a small game would draw it, and a switch for each way of wasting work in it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frame/world.h"
#include "kit/loop.h"

typedef struct app {
    kit_loop loop;
    const char *out;
    world world;
} app;

static const char *const waste_names[WASTES] = {
    "redundant-bind",   "unused-binding",      "flip-flop",        "flatliner",  "repeater",
    "same-value-write", "needless-load-store", "mergeable-passes", "no-culling", "cpu-waits",
};

static bool plant(world *w, const char *name) {
    bool known = false;
    for (uint32_t i = 0; i < WASTES; i++) {
        if (strcmp(name, "all") == 0 || strcmp(name, waste_names[i]) == 0) {
            w->wastes[i] = known = true;
        }
    }
    return known;
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
    app *a = state->input;
    uint32_t size[2];
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &a->loop;
        return 0;
    case 'w':
        if (!plant(&a->world, value)) {
            argp_error(state, "there is no waste '%s'", value);
        }
        return 0;
    case 'd':
        kit_parse_numbers(state, value, 0, 1, &a->world.draws);
        if (a->world.draws < CLEAN_DRAWS || a->world.draws > MOST_DRAWS) {
            argp_error(state, "a frame has %d to %d draws", CLEAN_DRAWS, MOST_DRAWS);
        }
        return 0;
    case 's':
        kit_parse_numbers(state, value, 'x', 2, size);
        a->world.size = (VkExtent2D){size[0], size[1]};
        return 0;
    case 'o':
        a->out = value;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"waste", 'w', "KIND", 0, "Plant an insight's waste, or 'all'; may be repeated", 0},
            {"draws", 'd', "N", 0, "Draws in the clean frame (21), beside its one dispatch", 0},
            {"size", 's', "WxH", 0, "Of the picture (96x96)", 0},
            {"out", 'o', "FILE", 0, "Write the last frame's pixels, as raw RGBA", 0},
            {0},
        },
    .parser = parse_option,
    .children = (const struct argp_child[]){{.argp = &kit_loop_options}, {0}},
};

static void land(const world *w, flight *f) {
    if (f->pending) {
        kit_wait(w->gpu, f->done);
        f->pending = false;
    }
}

/* The sun's colour changes from frame to frame, and nothing moves, so counts repeat. */
static void draw_frame(const world *w, flight *f, uint32_t number) {
    land(w, f);
    const float light[] = {1, 1, 1 - (float)(number % 64) / 256, 1};
    memcpy(f->sun.data, light, sizeof(light));
    world_record(w, f);
    const VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &f->commands,
    };
    KIT_CHECK(vkQueueSubmit(w->gpu->queues[0], 1, &submit, f->done));
    f->pending = true;
    if (w->wastes[CPU_WAITS]) {
        land(w, f);
    }
}

static void write_pixels(const char *path, const kit_buffer *pixels) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(pixels->data, pixels->size, 1, file) != 1 || fclose(file) != 0) {
        kit_exit(EXIT_FAILURE, "cannot write %s", path);
    }
}

int main(int count, char **arguments) {
    app a = {.world = {.draws = CLEAN_DRAWS, .size = {96, 96}}};
    argp_parse(&parser, count, arguments, 0, NULL, &a);
    world *w = &a.world;
    world_create(w);
    while (kit_next_frame(&a.loop)) {
        draw_frame(w, &w->flights[a.loop.begun % FRAMES_IN_FLIGHT], a.loop.begun);
    }
    KIT_CHECK(vkDeviceWaitIdle(w->gpu->device));
    if (a.out) {
        write_pixels(a.out, &w->flights[a.loop.begun % FRAMES_IN_FLIGHT].pixels);
    }
    kit_gpu_destroy(w->gpu);
    return EXIT_SUCCESS;
}

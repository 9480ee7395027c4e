#include "editor-plugin/lsp/work/play.h"

#include "base/file.h"
#include "base/path.h"
#include "base/scratch.h"
#include "editor-plugin/lsp/work/backend.h"
#include "editor-plugin/lsp/work/measure.h"
#include "editor-plugin/lsp/work/player.h"
#include "editor-plugin/lsp/work/units.h"
#include "protocol/client/player.h"

/* In seconds. */
static const double connection_glance = 0.02;

/* In frames a second, of a player that only waits for the heat map's second run. */
static const double waiting_rate = 20;

typedef struct playing {
    sl_unit *unit;
    sl_arena *arena;
    sl_compiled compiled;
    const char *launch;
    bool ready;
    const char *out; /* for the picture, or NULL */
    double repeat_rate;
    sl_lsp_player *player;
} playing;

static bool compile(playing *state, sl_error *error) {
    sl_unit *unit = state->unit;
    sl_shader_request request = {.file = unit->file,
                                 .options = unit->check->checked.options,
                                 .unsaved = sl_unit_unsaved(unit, state->arena),
                                 .edit.loop_limit = unit->lsp->settings.loop_limit};
    sl_stage stage = unit->check->checked.stage;
    if (stage != SL_STAGE_FRAGMENT && stage != SL_STAGE_COMPUTE) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED, "the player runs no %s shader",
                       sl_stage_names[stage]);
    }
    return sl_backend_ask(unit->lsp, state->arena, &sl_method_compile, &request, &state->compiled,
                          error);
}

static bool make_room_for_picture(playing *state, sl_error *error) {
    const char *folder = sl_scratch_create(state->arena, error);
    state->out = folder ? sl_path_join(state->arena, folder, "picture.png") : NULL;
    return folder;
}

static void hear_ready(void *context, sl_arena *arena, const sl_message *message) {
    playing *state = context;
    sl_ready ready;
    sl_error ignored;
    if (sl_message_calls(message, &sl_method_profile_ready) &&
        sl_message_params(arena, message, &sl_method_profile_ready, &ready, &ignored) &&
        sl_string_equal(ready.launch, state->launch)) {
        state->ready = true;
        sl_lsp_stir();
    }
}

static bool start_player(playing *state, bool repeat, sl_error *error) {
    sl_lsp *lsp = state->unit->lsp;
    sl_player_load load =
        sl_lsp_player_load(lsp, &state->compiled.shader, state->compiled.shadertoy);
    load.settings.out = state->out;
    load.settings.repeat = repeat;
    load.settings.repeat_rate = state->repeat_rate;
    state->player = sl_lsp_player_start(lsp, state->arena, state->launch, &load, error);
    return state->player;
}

/* The request lasts until the next wait. */
static sl_profile_request aim_at_player(playing *state) {
    sl_unit *unit = state->unit;
    sl_lsp *lsp = unit->lsp;
    state->launch = sl_lsp_launch_name(lsp, state->arena);
    sl_backend_listen(lsp, state->arena, hear_ready, state);
    return (sl_profile_request){.launch = state->launch,
                                .id = state->compiled.id,
                                .file = unit->file,
                                .options = unit->check->checked.options,
                                .unsaved = sl_unit_unsaved(unit, state->arena),
                                .edit.loop_limit = lsp->settings.loop_limit,
                                .frames = 1,
                                .untimed = true,
                                .model = lsp->settings.model};
}

/* Starts the player once the server is ready for it, and waits for the call's answer. */
static bool play_for_call(playing *state, sl_link_call *call, bool repeat, sl_error *error) {
    while (call->link) {
        if ((state->ready && !state->player && !start_player(state, repeat, error)) ||
            (state->player && !sl_lsp_player_is_well(state->player, error)) ||
            !sl_lsp_wait(SL_NEVER, error)) {
            sl_link_drop(call);
            return false;
        }
    }
    return sl_link_finish(call, error) &&
           (state->player || SL_FAIL(error, SL_ERROR_PROTOCOL, "an answer came without a run"));
}

/* Even a frame that is only for its picture is counted: the counted module is the one whose guard
 * ends all runaway loops as soon as one has tripped. */
static bool count_frame(playing *state, sl_measurement *measurement, sl_error *error) {
    sl_profile_request request = aim_at_player(state);
    sl_link_call *call = sl_link_begin(&state->unit->lsp->backend.link, measurement->arena,
                                       &sl_method_profile, &request, &measurement->profile);
    return play_for_call(state, call, false, error);
}

static bool read_picture(playing *state, sl_picture *picture, sl_error *error) {
    double deadline = sl_clock_now() + SL_DEFAULT_TIMEOUT;
    while (!sl_lsp_player_has_ended(state->player)) {
        if (!sl_lsp_wait(deadline, error)) {
            return false;
        }
    }
    picture->caption =
        sl_format(picture->arena, "The player: %s",
                  sl_player_describe_inputs(picture->arena, &state->unit->lsp->settings.player,
                                            &state->player->loaded, ""));
    return sl_lsp_player_is_well(state->player, error) &&
           sl_file_read(picture->arena, state->out, &picture->png, error);
}

static bool is_interruption(const sl_error *error) {
    return error->code == SL_ERROR_CANCELLED || error->code == SL_ERROR_CONNECTION;
}

static void keep_picture(playing *state, uint64_t edition, const sl_error *failure) {
    sl_arena *arena = sl_arena_create();
    sl_picture *picture = SL_NEW(arena, sl_picture);
    *picture = (sl_picture){.arena = arena, .edition = edition};
    sl_error error;
    failure = failure ? failure : read_picture(state, picture, &error) ? NULL : &error;
    if (failure && is_interruption(failure)) {
        sl_arena_destroy(arena);
        return;
    }
    picture->obstacle = failure ? sl_string_copy(arena, failure->message) : NULL;
    SL_UNIT_KEEP(state->unit, picture, picture);
    state->unit->wants_picture = false;
    state->unit->preview_changed = true;
    sl_lsp_stir();
}

static bool play(sl_unit *unit, sl_arena *owner, bool for_numbers, sl_error *error) {
    sl_arena *arena = sl_arena_create();
    playing *state = SL_NEW(arena, playing);
    *state = (playing){.unit = unit, .arena = arena};
    sl_measurement *measurement = sl_measurement_create(unit, owner);
    bool for_picture = unit->wants_picture;
    bool done = compile(state, error) && (!for_picture || make_room_for_picture(state, error)) &&
                count_frame(state, measurement, error);
    if (done && for_numbers) {
        SL_PUSH(measurement->arena, &measurement->profile.notes,
                sl_player_describe_inputs(
                    measurement->arena, &unit->lsp->settings.player, &state->player->loaded,
                    " that the settings player.set and player.texture change"));
        done = sl_measurement_keep(unit, measurement, error);
    }
    if (for_picture) {
        keep_picture(state, measurement->edition, done ? NULL : error);
    }
    sl_arena_destroy(arena);
    return done;
}

bool sl_play_for_numbers(sl_unit *unit, sl_arena *arena, sl_error *error) {
    return play(unit, arena, true, error);
}

bool sl_play_for_picture(sl_unit *unit, sl_arena *arena, sl_error *error) {
    return (unit->picture && unit->picture->edition == unit->edition) ||
           play(unit, arena, false, error) || !is_interruption(error);
}

bool sl_play_for_heat(sl_unit *unit, sl_arena *arena, sl_profile *profile, sl_error *error) {
    playing state = {.unit = unit, .arena = sl_arena_create(), .repeat_rate = waiting_rate};
    bool done = compile(&state, error);
    if (done) {
        sl_profile_request request = aim_at_player(&state);
        request.maps = &(sl_map_request){.heat_map = true, .upside_down = state.compiled.shadertoy};
        sl_link_call *call =
            sl_link_begin(&unit->lsp->backend.link, arena, &sl_method_profile, &request, profile);
        done = play_for_call(&state, call, true, error);
    }
    sl_arena_destroy(state.arena);
    return done;
}

bool sl_play_for_values(sl_unit *unit, sl_arena *arena, sl_inspect_request *request,
                        sl_inspection *inspection, sl_error *error) {
    const sl_player_settings *settings = &unit->lsp->settings.player;
    uint32_t width = settings->width ? settings->width : SL_PLAYER_DEFAULT_SIZE;
    uint32_t height = settings->height ? settings->height : SL_PLAYER_DEFAULT_SIZE;
    const uint32_t *pixel = request->point.pixel.items;
    if (pixel[0] >= width || pixel[1] >= height) {
        return SL_FAIL(error, SL_ERROR_USAGE, "pixel %u,%u lies outside the player's %ux%u",
                       pixel[0], pixel[1], width, height);
    }
    playing state = {.unit = unit, .arena = sl_arena_create()};
    bool done = compile(&state, error);
    if (done) {
        request->target = aim_at_player(&state);
        request->flipped_height = state.compiled.shadertoy ? height : 0;
        sl_link_call *call =
            sl_link_begin(&unit->lsp->backend.link, arena, &sl_method_inspect, request, inspection);
        done = play_for_call(&state, call, false, error);
    }
    sl_arena_destroy(state.arena);
    return done;
}

/* The player's layer connects in its own time. */
static bool time_player(playing *state, sl_error *error) {
    double deadline = sl_clock_now() + SL_DEFAULT_TIMEOUT;
    while (!sl_unit_time(state->unit, state->compiled.id, (uint32_t)state->player->pid, error)) {
        if (error->code != SL_ERROR_NOT_FOUND || sl_clock_now() > deadline ||
            !sl_lsp_player_is_well(state->player, error) ||
            !sl_lsp_sleep(sl_clock_now() + connection_glance, error)) {
            return false;
        }
    }
    return true;
}

void sl_play_for_time(sl_unit *unit, sl_arena *arena) {
    playing state = {.unit = unit, .arena = arena};
    sl_error error;
    if (!compile(&state, &error) || !start_player(&state, true, &error) ||
        !sl_link_finish(state.player->loading, &error) || !time_player(&state, &error)) {
        sl_unit_lacks_time(unit, &error);
    }
}

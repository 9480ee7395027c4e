#include "server/worker/work.h"

#include "base/clock.h"
#include "base/path.h"
#include "compiler/compile.h"
#include "protocol/channel.h"
#include "server/limits.h"
#include "server/sources/project.h"
#include "server/worker/confine.h"
#include "server/worker/frame_work.h"
#include "server/worker/half_work.h"
#include "server/worker/heat_work.h"
#include "server/worker/inspect.h"
#include "server/worker/model_store.h"

#include <fcntl.h>
#include <sys/prctl.h>

static bool choose_model(sl_arena *arena, const void *params, void *result, sl_error *error) {
    const sl_model_choice *choice = params;
    sl_model_store store = sl_model_store_find(arena);
    return sl_model_store_choose(arena, &store, choice->wanted, choice->device, result, error);
}

static bool list_models(sl_arena *arena, const void *params, void *result, sl_error *error) {
    (void)params;
    (void)error;
    sl_model_store store = sl_model_store_find(arena);
    *(sl_models *)result = sl_model_store_list(arena, &store);
    return true;
}

static bool instrument(sl_arena *arena, const void *params, void *result, sl_error *error) {
    const sl_measure_request *request = params;
    return sl_measure_instrument(arena, &request->shader, &request->device, request->loop_limit,
                                 result, error);
}

static bool price(sl_arena *arena, const void *params, void *result, sl_error *error) {
    const sl_measure_request *request = params;
    sl_shader_profile *profile = result;
    sl_model model = sl_model_of_sheet(request->model);
    if (!sl_measure_price(arena, &request->shader, &request->device, request->loop_limit,
                          request->tally, &model, profile, error)) {
        return false;
    }
    profile->id = profile->key = request->tally->id;
    return true;
}

static bool analyze(sl_arena *arena, const void *params, void *result, sl_error *error) {
    const sl_analyze_work *work = params;
    sl_shader_profile *profile = result;
    sl_model model = sl_model_of_sheet(work->model);
    if (!sl_measure_analyze(arena, &work->shader, &model, profile, error)) {
        return false;
    }
    profile->id = profile->key = "";
    return true;
}

static bool guard(sl_arena *arena, const void *params, void *result, sl_error *error) {
    const sl_measure_request *request = params;
    sl_guarded *guarded = result;
    return sl_measure_guard(arena, &request->shader, &request->device, request->loop_limit,
                            &guarded->replacement, &guarded->loops, error);
}

static bool save(sl_arena *arena, const void *params, void *result, sl_error *error) {
    const sl_save_request *request = params;
    const char *beside = sl_path_directory(arena, request->recipe.file);
    const char *folder = sl_project_find(arena, beside);
    if (!folder) {
        folder = sl_path_is_within(beside, request->directory) ? request->directory : beside;
    }
    *(const char **)result = sl_path_join(arena, folder, SL_PROJECT_FILE);
    return sl_project_save_binding(folder, &request->recipe, request->id, error);
}

static const struct {
    const sl_method *method;
    sl_worker_function *run;
} functions[] = {
    {&sl_work_find, sl_worker_find},
    {&sl_work_build, sl_worker_build},
    {&sl_work_describe, sl_worker_describe},
    {&sl_work_lines, sl_worker_lines},
    {&sl_work_decompile, sl_worker_decompile},
    {&sl_work_model, choose_model},
    {&sl_work_models, list_models},
    {&sl_work_instrument, instrument},
    {&sl_work_price, price},
    {&sl_work_analyze, analyze},
    {&sl_work_guard, guard},
    {&sl_work_half_build, sl_worker_half_build},
    {&sl_work_half_survey, sl_worker_half_survey},
    {&sl_work_half_price, sl_worker_half_price},
    {&sl_work_half_watch, sl_worker_half_watch},
    {&sl_work_half_trial, sl_worker_half_trial},
    {&sl_work_half_ranges, sl_worker_half_ranges},
    {&sl_work_half_image, sl_worker_half_image},
    {&sl_work_half_rewrite, sl_worker_half_rewrite},
    {&sl_work_half_needs, sl_worker_half_needs},
    {&sl_work_half_patch, sl_worker_half_patch},
    {&sl_work_heat_module, sl_worker_heat_module},
    {&sl_work_heat_draw, sl_worker_heat_draw},
    {&sl_work_inspect_probe, sl_worker_inspect_probe},
    {&sl_work_inspect_read, sl_worker_inspect_read},
    {&sl_work_frame, sl_worker_frame},
    {&sl_work_fit, sl_worker_fit},
    {&sl_work_save, save},
};

static sl_bytes answer(sl_arena *arena, const sl_message *message) {
    sl_error error = {SL_ERROR_METHOD, "a worker has no such method"};
    for (size_t i = 0; i < SL_COUNT(functions); i++) {
        const sl_method *method = functions[i].method;
        if (sl_message_calls(message, method)) {
            void *params = sl_arena_allocate(arena, 1, method->params->size);
            void *result = sl_arena_allocate(arena, 1, method->result->size);
            if (sl_message_params(arena, message, method, params, &error) &&
                functions[i].run(arena, params, result, &error)) {
                return sl_rpc_result(arena, message->id, method, result);
            }
        }
    }
    return sl_rpc_error(arena, message->id, &error);
}

/* Resets the arena. False if the server has gone. */
static bool serve(sl_channel *channel, sl_arena *arena, const sl_message *message) {
    sl_error ignored;
    sl_confine_begin();
    sl_bytes frame = message->kind == SL_MESSAGE_REQUEST ? answer(arena, message) : (sl_bytes){0};
    sl_confine_end();
    bool sent = sl_channel_send(channel, frame, SL_NEVER, &ignored);
    sl_arena_reset(arena);
    sl_confine_tidy();
    return sent;
}

/* In seconds. After the commonest tables, the others wait for a quiet spell, so that they take no
 * processor from an app that is starting or being timed. */
static const double quiet_spell = 5;

int sl_worker_main(void) {
    prctl(PR_SET_NAME, "shadeline-work");
    fcntl(SL_WORKER_SOCKET, F_SETFD, FD_CLOEXEC);

    sl_limits limits;
    sl_error error;
    if (!sl_limits_find(&limits, &error)) {
        return 1; /* the server, whose environment this is, has refused to start */
    }
    sl_confine_prepare(SL_WORKER_SOCKET, limits.worker_memory);

    sl_channel channel = {.socket = SL_WORKER_SOCKET};
    sl_arena *arena = sl_arena_create();
    double wait_to_warm = 0;
    for (bool connected = true; connected;) {
        sl_message message;
        if (sl_channel_receive(&channel, arena, sl_clock_now() + wait_to_warm, &message, &error)) {
            connected = serve(&channel, arena, &message);
        } else if (error.code == SL_ERROR_TIMEOUT) {
            wait_to_warm = sl_compiler_warm() ? quiet_spell : SL_NEVER;
        } else {
            connected = false;
        }
    }
    sl_arena_destroy(arena);
    sl_channel_close(&channel);
    return 0;
}

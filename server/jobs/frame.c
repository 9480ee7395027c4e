/* frame: a count of one frame that also records it, with the frames around it metered.
 *
 * An app may end at any moment, and its first frames are seldom typical. So the layer records the
 * first, then later ones in its place, and whichever came last is reported. */
#include "server/jobs/jobs.h"
#include "server/jobs/models.h"
#include "server/jobs/profile.h"
#include "server/worker/frame_work.h"

enum {
    WATCHED_FRAMES = 3, /* as many as an app has copies of what it changes in each frame */
    PASS_FRAMES = 5,
    PLAIN_FRAMES = 10,
};

static size_t draws_in(const sl_packed_capture *frame) {
    return frame->draws.rows.size / SL_MAX(frame->draws.row_size, 1);
}

/* Of two devices or processes, that which shows its frames or else draws more. */
static bool is_better(const sl_packed_capture *frame, const sl_packed_capture *other) {
    if (!other || frame->capture.presents != other->capture.presents) {
        return !other || frame->capture.presents;
    }
    return draws_in(frame) > draws_in(other);
}

bool sl_job_app_captured(sl_request *request, sl_error *error) {
    (void)error;
    const sl_app_captured *captured = request->params;
    sl_count_run *run = sl_request_session(request)->app->run;
    if (!run || run->job != captured->job) {
        return true;
    }
    bool is_later =
        run->capture && run->capture->capture.device_id == captured->frame.capture.device_id;
    if (is_later || is_better(&captured->frame, run->capture)) {
        sl_arena_destroy(run->capture_arena);
        run->capture_arena = sl_arena_create();
        sl_arena_hold(run->capture_arena, request->arena);
        run->capture = &captured->frame;
    }
    sl_count_note_progress(run->count);
    return true;
}

static sl_count *plan(sl_request *request) {
    static uint32_t pauses[] = {2, PASS_FRAMES + WATCHED_FRAMES};
    const sl_profile_request *params = request->params;
    sl_count *count = sl_profile_plan(request, sl_context_of(request, params->timeout));
    sl_arena *arena = count->context.arena;
    uint32_t asked = SL_MIN(params->timed_frames, SL_METERED_FRAME_LIMIT / 2);
    sl_capture_order capture = {.pauses = {pauses, params->skip_frames ? 0 : SL_COUNT(pauses), 0},
                                .watch_frames = WATCHED_FRAMES};
    sl_app_meter meter = {.skip_frames = params->skip_frames,
                          .pass_frames = asked ? asked : PASS_FRAMES,
                          .plain_frames = asked ? asked : PLAIN_FRAMES,
                          .holds_launch = true};
    count->order.frames = 1;
    count->order.capture = sl_arena_copy(arena, &capture, sizeof capture);
    count->meter = sl_arena_copy(arena, &meter, sizeof meter);
    count->timing = NULL;
    return count;
}

static bool record(sl_count *count, const sl_profile_request *params, sl_error *error) {
    sl_target target = {0};
    return (params->launch ||
            sl_target_find(&count->context, &(sl_shader_request){.app = params->app}, &target,
                           error)) &&
           sl_context_index(&count->context, error) &&
           sl_count_run_to_end(count, target.app, error);
}

/* Leaves the count with that run alone, and with the tallies of its device. NULL if none has a
 * frame. */
static sl_count_run *choose_run(sl_count *count) {
    sl_count_run *chosen = NULL;
    size_t processes = 0;
    SL_EACH (run, count->runs) {
        processes += (*run)->capture != NULL;
        chosen = (*run)->capture && is_better((*run)->capture, chosen ? chosen->capture : NULL)
                     ? *run
                     : chosen;
    }
    if (!chosen) {
        return NULL;
    }
    count->runs.items[0] = chosen;
    count->runs.count = 1;
    size_t kept = 0;
    SL_EACH (tally, chosen->totals.tallies) {
        if (tally->device == chosen->capture->capture.device_id) {
            chosen->totals.tallies.items[kept++] = *tally;
        }
    }
    if (processes > 1 || kept < chosen->totals.tallies.count) {
        sl_context_note(&count->context, "several %s drew; this is the frame of one of them",
                        processes > 1 ? "processes" : "devices");
    }
    chosen->totals.tallies.count = kept;
    return chosen;
}

/* A frame is worth reporting without its shaders' lines. Fails only if cancelled. */
static bool add_profile(sl_count *count, const char *model, sl_frame_work *work, sl_error *error) {
    sl_arena *arena = count->context.arena;
    sl_profile *profile = SL_NEW(arena, sl_profile);
    if (!sl_count_price(count, model, profile, error)) {
        sl_context_note(&count->context, "%s", error->message);
    }
    sl_profile_describe(count, profile);
    profile->notes = (sl_strings){0};
    work->profile = profile->shaders.count ? profile : NULL;
    SL_EACH (priced, count->priced) {
        SL_PUSH(arena, &work->variants, sl_tally_narrow(arena, priced->counted, &priced->tally));
    }
    return sl_task_is_wanted(error);
}

bool sl_job_frame(sl_request *request, sl_error *error) {
    const sl_profile_request *params = request->params;
    request->preparing = true;
    sl_count *count = plan(request);
    sl_context *context = &count->context;
    if (!sl_context_check_model(context, params->model, error) || !record(count, params, error)) {
        return false;
    }
    const sl_count_run *run = choose_run(count);
    if (!run) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED,
                       "the app sent no frame; if its layer is an older Shadeline's, restart it");
    }
    const sl_capture *capture = &run->capture->capture;
    if (!params->skip_frames && capture->watched <= WATCHED_FRAMES && !capture->has_gaps) {
        sl_context_note(context,
                        "this is frame %ju, as the app drew too few more for a later one to be "
                        "recorded; what it keeps from frame to frame is unknown",
                        (uintmax_t)capture->frame);
    }
    sl_frame_work work = {.app = run->app->session->hello.name,
                          .capture = run->capture,
                          .metered = &run->metering->metered};
    if (!add_profile(count, params->model, &work, error)) {
        return false;
    }
    work.notes = context->notes;
    sl_request_progress(request, "looking through %zu draws", draws_in(run->capture));
    return sl_pool_run(&context->server->pool, request->arena, &sl_work_frame, &work,
                       request->result, error);
}

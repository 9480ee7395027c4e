/* What an app says about its frames: a capture, and times.
 *
 * Either may be refused. The report that is made of the rest must pass as a saved frame, which is
 * all that its views rely on, and where fuzz_saved takes over. */
#include "tests/fuzz/message.h"

#include "report/frame/frame.h"
#include "server/jobs/monitor/split.h"
#include "server/worker/frame_work.h"

/* The server prices the shaders itself, from counts that are the app's. */
static void invent_profile(sl_arena *arena, sl_frame_work *work, uint64_t *random) {
    static const uint64_t counts[] = {0, 1, 3, 1000, 1000, UINT64_C(1) << 63};
    const sl_capture *capture = &work->capture->capture;
    sl_profile *profile = SL_NEW(arena, sl_profile);
    *profile = (sl_profile){.format = SL_DOCUMENT_FORMAT, .model = "rdna2", .frames = 1};
    SL_EACH (pipeline, capture->pipelines) {
        SL_EACH (stage, pipeline->stages) {
            if (stage->shader < capture->shaders.count && choose(random, 4)) {
                const sl_captured_shader *shader = &capture->shaders.items[stage->shader];
                SL_PUSH(arena, &profile->shaders,
                        {.id = shader->id,
                         .key = shader->id,
                         .stage = shader->stage,
                         .invocations = CHOOSE_FROM(random, counts),
                         .cost = (double)CHOOSE_FROM(random, counts)});
                SL_PUSH(arena, &work->variants, {.constants = stage->constants});
            }
        }
    }
    work->profile = profile->shaders.count ? profile : NULL;
}

static void check_report(sl_arena *arena, const sl_frame_work *work) {
    sl_frame frame;
    sl_error error;
    if (check_outcome(sl_worker_frame(arena, work, &frame, &error), &error)) {
        const cJSON *json = sl_json_adopt(arena, sl_json_encode(&sl_frame_type, &frame));
        CHECK(sl_saved_frame(arena, "the report", json, &frame, &error), "%s", error.message);
    }
}

/* As the monitor does. The shaders' times are parts of the passes'. */
static void check_split(sl_arena *arena, const sl_metered_frame *frame, uint64_t *random) {
    sl_shader_costs costs = {0};
    double whole = 0;
    SL_EACH (pass, frame->passes) {
        whole += pass->untimed ? 0 : SL_MAX(pass->end_ms - pass->begin_ms, 0);
        SL_EACH (shader, pass->shaders) {
            if (choose(random, 4)) {
                SL_PUSH(arena, &costs, {.id = shader->id, .cost = choose(random, 100)});
            }
        }
    }
    sl_shader_costs_merge(&costs);
    sl_shader_estimates estimates = sl_split_passes(arena, costs, frame);
    double parts = 0;
    SL_EACH (estimate, estimates) {
        parts += estimate->estimated_ms;
    }
    CHECK(parts <= whole * 1.001 + 1e-9, "shaders take %g ms of %g", parts, whole);
}

void check_app_frame(sl_arena *arena, const sl_message *message, uint64_t random) {
    sl_app_captured captured;
    sl_metered metered;
    sl_error error;
    if (!sl_message_params(arena, message, &sl_method_app_captured, &captured, &error)) {
        return;
    }
    sl_frame_work work = {.app = "app", .capture = &captured.frame};
    const cJSON *times = member(message->params, "metered");
    if (sl_json_decode(arena, &sl_metered_type, times, &metered, &error)) {
        sl_metered_drop_impossible(arena, &metered);
        work.metered = &metered;
        const sl_metered_frame *typical = sl_metered_typical_passes(&metered);
        if (typical) {
            check_split(arena, typical, &random);
        }
    }
    invent_profile(arena, &work, &random);
    check_report(arena, &work);
}

#include "server/worker/frame_work.h"

/* clang-format off */
static SL_STRUCT(frame_work_type, sl_frame_work,
    SL_REQUIRED(sl_frame_work, app),
    SL_POINTER_TO(sl_frame_work, capture, &sl_packed_capture_type),
    SL_POINTER_TO(sl_frame_work, metered, &sl_metered_type),
    SL_POINTER_TO(sl_frame_work, profile, &sl_profile_type),
    SL_LIST_OF(sl_frame_work, variants, &sl_tally_type),
    SL_LIST(sl_frame_work, notes));
/* clang-format on */

const sl_method sl_work_frame = {"frame", &frame_work_type, &sl_frame_type};

bool sl_worker_frame(sl_arena *arena, const void *params, void *result, sl_error *error) {
    const sl_frame_work *work = params;
    sl_capture *capture = SL_NEW(arena, sl_capture);
    if (!sl_capture_unpack(arena, work->capture, capture, error)) {
        return false;
    }
    sl_frame_evidence evidence = {.app = work->app,
                                  .capture = capture,
                                  .metered = work->metered,
                                  .profile = work->profile,
                                  .notes = work->notes};
    SL_EACH (variant, work->variants) {
        SL_PUSH(arena, &evidence.variants, variant->constants);
    }
    *(sl_frame *)result = sl_frame_compose(arena, &evidence);
    return true;
}

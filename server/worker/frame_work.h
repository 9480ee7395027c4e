/* What a worker does for the report of a frame. */
#ifndef SL_SERVER_WORKER_FRAME_WORK_H
#define SL_SERVER_WORKER_FRAME_WORK_H

#include "server/frame/frame.h"
#include "server/worker/work.h"

/* sl_frame_evidence, as it travels. */
typedef struct sl_frame_work {
    const char *app;
    const sl_packed_capture *capture;
    const sl_metered *metered;
    const sl_profile *profile;
    SL_ARRAY(sl_tally) variants; /* without their counters */
    sl_strings notes;
} sl_frame_work;

/* sl_frame_work -> sl_frame */
extern const sl_method sl_work_frame;

sl_worker_function sl_worker_frame;

#endif

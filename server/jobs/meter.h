/* Metering an app's frames: their times on the host and on the GPU. */
#ifndef SL_SERVER_JOBS_METER_H
#define SL_SERVER_JOBS_METER_H

#include "protocol/meter.h"
#include "server/jobs/context.h"

typedef struct sl_metering {
    sl_arena *arena;
    sl_app *app;
    sl_app_meter order;
    bool interrupted; /* set it, and raise the app's `stirred` */
    bool done;
    double progressed_at;
    uint32_t frames_skipped;
    sl_metered metered; /* so far */
} sl_metering;

/* Lives in the context's arena, and sets `order.job`. It takes the place of any other metering of
 * the app, so a job claims the app first. It must be finished, also if sending fails.
 *
 * Under a launch, send it with `holds_launch` ahead of the order that lets the app go: then no
 * frame is lost, however few the app draws. */
sl_metering *sl_metering_create(sl_context *context, sl_app *app, sl_app_meter order);
bool sl_metering_send(sl_metering *metering, double deadline, sl_error *error);

/* Waits for the frames, ends the order, and returns those that there are: perhaps none. Once it has
 * a frame, it waits only `enough` seconds from now for the rest. With a deadline of SL_NEVER it
 * gives up only for want of progress. */
const sl_metered *sl_metering_finish(sl_metering *metering, double enough, double deadline);

#endif

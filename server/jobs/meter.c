#include "server/jobs/meter.h"

#include "server/jobs/jobs.h"

/* In seconds. */
static const double last_report_patience = 1;

sl_metering *sl_metering_create(sl_context *context, sl_app *app, sl_app_meter order) {
    sl_metering *metering = SL_NEW(context->arena, sl_metering);
    *metering = (sl_metering){.arena = context->arena, .app = app, .order = order};
    metering->order.job = ++context->server->last_job;
    sl_arena_hold(context->arena, app->session->peer->arena);
    app->metering = metering;
    sl_signal_raise(&app->stirred);
    return metering;
}

static bool has_ended(const sl_metering *metering) {
    const sl_app *app = metering->app;
    return metering->done || app->metering != metering || app->session->peer->closed;
}

bool sl_metering_send(sl_metering *metering, double deadline, sl_error *error) {
    bool sent = metering->app->metering != metering ||
                sl_app_call(metering->app, metering->arena, &sl_method_app_meter, &metering->order,
                            NULL, deadline, error);
    metering->interrupted |= !sent;
    return sent;
}

bool sl_job_app_metered(sl_request *request, sl_error *error) {
    (void)error;
    const sl_app_metered *report = request->params;
    sl_app *app = sl_request_session(request)->app;
    sl_metering *metering = app->metering;
    if (!metering || metering->order.job != report->job || metering->done) {
        return true;
    }
    if (report->metered.frames.count || report->frames_skipped > metering->frames_skipped) {
        metering->progressed_at = sl_clock_now();
    }
    sl_arena_hold(metering->arena, request->arena);
    sl_metered_frames frames = metering->metered.frames;
    SL_EACH (frame, report->metered.frames) {
        SL_PUSH(metering->arena, &frames, *frame);
    }
    metering->metered = report->metered;
    metering->metered.frames = frames;
    metering->frames_skipped = report->frames_skipped;
    metering->done = report->done;
    sl_signal_raise(&app->stirred);
    return true;
}

static double patience_of(const sl_metering *metering, double began, double enough,
                          double deadline) {
    if (deadline == SL_NEVER) {
        deadline = SL_MAX(began, metering->progressed_at) + SL_DEFAULT_TIMEOUT;
    }
    return metering->metered.frames.count ? SL_MIN(deadline, began + enough) : deadline;
}

const sl_metered *sl_metering_finish(sl_metering *metering, double enough, double deadline) {
    sl_app *app = metering->app;
    double began = sl_clock_now();
    sl_error ignored;
    while (
        !has_ended(metering) && !metering->interrupted &&
        sl_signal_wait(&app->stirred, patience_of(metering, began, enough, deadline), &ignored)) {
    }
    if (!has_ended(metering)) {
        sl_peer_notify(app->session->peer, &sl_method_app_stop,
                       &(sl_job_reference){metering->order.job});
    }
    double last = sl_clock_now() + last_report_patience;
    while (!has_ended(metering) && sl_signal_wait(&app->stirred, last, &ignored)) {
    }
    if (app->metering == metering) {
        app->metering = NULL;
    }
    sl_metered_drop_impossible(metering->arena, &metering->metered);
    return &metering->metered;
}

#include "server/jobs/timing.h"

#include "server/jobs/jobs.h"
#include "server/jobs/target.h"

enum {
    QUICK_FRAMES = 30,
    SEARCHED_FRAMES = 3,
};

/* In seconds. A quick timing takes less the longer that it has run. */
static const double enough_for_a_spread = 0.25;
static const double enough_if_idle = 1;
static const double enough_for_one_frame = 1.5;
static const double enough_for_nothing = 3;
static const double last_report_patience = 1;
static const double search_patience = 2;

static void drop_report(void *data) {
    const sl_timing *timing = data;
    sl_arena_destroy(timing->report_arena);
}

sl_timing *sl_timing_create(sl_context *context, sl_app *app, sl_app_time order) {
    sl_timing *timing = SL_NEW(context->arena, sl_timing);
    *timing = (sl_timing){.app = app, .order = order, .is_quick = !order.frames};
    timing->order.job = ++context->server->last_job;
    timing->order.frames = order.frames ? SL_MIN(order.frames, SL_TIMED_FRAME_LIMIT) : QUICK_FRAMES;
    sl_arena_hold(context->arena, app->session->peer->arena);
    sl_arena_defer(context->arena, drop_report, timing);
    app->timing = timing;
    return timing;
}

bool sl_timing_send(sl_timing *timing, sl_arena *arena, double deadline, sl_error *error) {
    return timing->app->timing != timing || sl_app_call(timing->app, arena, &sl_method_app_time,
                                                        &timing->order, NULL, deadline, error);
}

bool sl_job_app_times(sl_request *request, sl_error *error) {
    (void)error;
    const sl_app_times *report = request->params;
    sl_app *app = sl_request_session(request)->app;
    sl_timing *timing = app->timing;
    if (!timing || timing->order.job != report->job) {
        return true;
    }
    if (report->frames > timing->report.frames) {
        timing->progressed_at = sl_clock_now();
    }
    sl_arena_destroy(timing->report_arena);
    timing->report_arena = sl_arena_create();
    sl_arena_hold(timing->report_arena, request->arena);
    timing->report = *report;
    sl_signal_raise(&app->stirred);
    return true;
}

bool sl_pass_search_is_hopeless(const sl_app *app, sl_pass_search search, double since) {
    return !search.found && search.frames &&
           (app->session->hello.player ||
            (search.frames >= SEARCHED_FRAMES && sl_clock_now() > since + search_patience));
}

bool sl_pass_search_refuse(sl_arena *arena, const sl_app *app, const char *pass,
                           sl_pass_search search, sl_error *error) {
    return SL_FAIL(error, SL_ERROR_NOT_FOUND,
                   "no pass of %s with the wanted shaders is called \"%s\"; there %s:\n  %s",
                   app->session->hello.player ? "the player" : app->session->hello.name, pass,
                   search.passes.count == 1 ? "is" : "are",
                   sl_strings_join(arena, search.passes, "\n  "));
}

static bool has_ended(const sl_timing *timing) {
    return timing->report.done || timing->app->session->peer->closed;
}

static double patience_of(const sl_timing *timing, double began, double deadline) {
    const sl_app_times *report = &timing->report;
    if (timing->is_quick) {
        double enough = report->frames >= SL_FEWEST_FRAMES_TO_COMPARE ? enough_for_a_spread
                        : report->frames                              ? enough_for_one_frame
                        : report->begun                               ? enough_for_nothing
                                                                      : enough_if_idle;
        return SL_MIN(deadline, began + enough);
    }
    return deadline < SL_NEVER ? deadline
                               : SL_MAX(began, timing->progressed_at) + SL_DEFAULT_TIMEOUT;
}

void sl_timing_finish(sl_timing *timing, double began, double deadline) {
    sl_app *app = timing->app;
    sl_error ignored;
    while (
        !has_ended(timing) && !timing->interrupted && !(timing->yields && app->claimants) &&
        !(deadline == SL_NEVER && sl_pass_search_is_hopeless(app, timing->report.search, began)) &&
        sl_signal_wait(&app->stirred, patience_of(timing, began, deadline), &ignored)) {
    }
    if (!has_ended(timing)) {
        sl_peer_notify(app->session->peer, &sl_method_app_stop,
                       &(sl_job_reference){timing->order.job});
    }
    double last = sl_clock_now() + last_report_patience;
    while (!has_ended(timing) && sl_signal_wait(&app->stirred, last, &ignored)) {
    }
    app->timing = NULL;
}

/* With a deadline of SL_NEVER it gives up only for want of progress. */
static bool time_until(sl_context *context, sl_app *app, sl_app_time order, double deadline,
                       sl_shader_times *times, sl_error *error) {
    sl_arena *arena = context->arena;
    if (!sl_app_claim(app, context->deadline, error)) {
        return false;
    }
    sl_timing *timing = sl_timing_create(context, app, order);
    bool sent = sl_timing_send(timing, arena, context->deadline, error);
    timing->interrupted = !sent;
    sl_timing_finish(timing, sl_clock_now(), deadline);
    sl_lock_release(&app->busy);
    if (!sent || !sl_task_is_wanted(error)) {
        return false;
    }
    if (!timing->report.search.found && timing->report.search.frames) {
        return sl_pass_search_refuse(arena, app, order.pass, timing->report.search, error);
    }
    const sl_timing *only = timing;
    *times = sl_timings_summarise(arena, (sl_timings){&only, 1, 1}, order.shaders);
    SL_EACH (time, *times) {
        if (time->pass_time) {
            return true;
        }
    }
    return SL_FAIL(error,
                   timing->report.shaders.count && timing->report.shaders.items[0].obstacle
                       ? SL_ERROR_UNSUPPORTED
                       : SL_ERROR_TIMEOUT,
                   "nothing could be timed in %s: %s", sl_app_title(arena, app),
                   times->count ? times->items[0].untimed : "it drew no frame in time");
}

/* The request. */

bool sl_job_time(sl_request *request, sl_error *error) {
    const sl_time_request *params = request->params;
    sl_timed *timed = request->result;
    sl_context context = sl_context_of(request, params->timeout);
    sl_shader_request wanted = {
        .id = params->id, .app = params->app, .file = params->file, .options = params->options};
    sl_target target;
    if (!sl_target_find(&context, &wanted, &target, error)) {
        return false;
    }
    sl_app_time order = {.shaders = target.shaders,
                         .frames = params->frames,
                         .pass = params->pass,
                         .compare = params->compare};
    *timed = (sl_timed){.format = SL_DOCUMENT_FORMAT, .app = target.app->session->hello.name};
    return time_until(&context, target.app, order,
                      params->timeout > 0 ? context.deadline : SL_NEVER, &timed->shaders, error);
}

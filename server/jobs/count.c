#include "server/jobs/count.h"

#include "server/jobs/jobs.h"

#include <utlist.h>

/* For the frames in flight to finish, and their totals to arrive. */
static const double stop_patience = 10;

/* For the next frame, once one has been captured. */
static const double idle_patience = 10;

/* For the rest of the metered frames, unless the user has asked for so many. */
static const double enough_metering = 2;

void sl_count_note_progress(sl_count *count) {
    count->progressed_at = sl_clock_now();
    sl_signal_raise(&count->stirred);
}

uint32_t sl_count_frames(const sl_count *count) {
    uint32_t frames = 0;
    SL_EACH (run, count->runs) {
        frames += (*run)->totals.frames;
    }
    return frames;
}

bool sl_count_has_tripped(const sl_count *count) {
    SL_EACH (run, count->runs) {
        SL_EACH (tally, (*run)->totals.tallies) {
            if (tally->tripped_loop && count->order.shaders.count) {
                return true;
            }
        }
    }
    return false;
}

/* An app that is exiting refuses a count, or ends it, before it hangs up. */
bool sl_count_lost_app(const sl_app *app, const sl_error *error) {
    return app->session->peer->closed || error->code == SL_ERROR_NO_APP ||
           error->code == SL_ERROR_CANCELLED;
}

/* Starting. */

void sl_count_drop_totals(sl_count_run *run) {
    sl_arena_destroy(run->totals_arena);
    run->totals_arena = NULL;
    run->totals = (sl_app_counters){.frames = run->totals.frames, .done = run->totals.done};
}

static void drop_totals(void *data) {
    sl_count_run *run = data;
    sl_count_drop_totals(run);
    sl_arena_destroy(run->capture_arena);
}

/* The caller holds the app's lock, and the run takes it over. */
static sl_count_run *add_run(sl_count *count, sl_app *app) {
    sl_arena *arena = count->context.arena;
    sl_count_run *run = SL_NEW(arena, sl_count_run);
    *run = (sl_count_run){.count = count, .app = app, .job = ++count->context.server->last_job};
    sl_arena_hold(arena, app->session->peer->arena);
    sl_arena_defer(arena, drop_totals, run);
    SL_PUSH(arena, &count->runs, run);
    app->run = run;
    if (count->resumes) {
        SL_EACH (counted, count->resumes->shaders) {
            sl_arena_hold(arena, counted->arena);
            SL_PUSH(arena, &run->shaders, *counted);
        }
    }
    if (count->timing) {
        sl_app_time order = *count->timing;
        order.shaders = count->order.shaders;
        order.pass = count->order.pass;
        run->timing = sl_timing_create(&count->context, app, order);
        run->timing->yields = count->yields;
    }
    if (count->meter) {
        run->metering = sl_metering_create(&count->context, app, *count->meter);
    }
    sl_count_note_progress(count);
    return run;
}

static bool send_order(sl_count_run *run, double deadline, sl_error *error) {
    sl_arena *arena = run->count->context.arena;
    sl_app_count order = run->count->order;
    order.job = run->job;
    order.resumes = run->count->resumes ? run->count->resumes->job : 0;
    order.rests = order.rests || (run->timing && run->timing->order.trial);
    return (!run->metering || sl_metering_send(run->metering, deadline, error)) &&
           sl_app_call(run->app, arena, &sl_method_app_count, &order, NULL, deadline, error) &&
           (!run->timing || sl_timing_send(run->timing, arena, deadline, error));
}

static void order_after_welcome(void *data) {
    sl_count_run *run = data;
    sl_arena *holder = sl_arena_create();
    sl_arena_hold(holder, run->count->context.arena);
    sl_error error;
    if (sl_task_sleep(0, &error) && send_order(run, SL_NEVER, &error) && run->app->run != run) {
        sl_peer_notify(run->app->session->peer, &sl_method_app_stop, &(sl_job_reference){run->job});
    }
    sl_arena_destroy(holder);
}

bool sl_count_join_launch(sl_app *app) {
    sl_session *session = app->session;
    sl_count *count;
    DL_FOREACH (session->server->counts, count) {
        if (count->launch && sl_string_equal(count->launch, session->hello.launch) &&
            !count->stopped) {
            app->busy.held = true;
            sl_task_start(&session->server->loop, order_after_welcome, add_run(count, app));
            return true;
        }
    }
    return false;
}

/* Stopping. */

void sl_count_stir(sl_app *app) {
    if (app->run) {
        sl_signal_raise(&app->run->count->stirred);
    }
}

static void interrupt_timing(const sl_count *count) {
    SL_EACH (run, count->runs) {
        if ((*run)->timing) {
            (*run)->timing->interrupted = true;
        }
        if ((*run)->metering) {
            (*run)->metering->interrupted = true;
        }
        sl_signal_raise(&(*run)->app->stirred);
    }
}

bool sl_job_profile_stop(sl_request *request, sl_error *error) {
    (void)error;
    const sl_ready *ended = request->params;
    if (!ended->launch) {
        sl_peer_cancel_preparing(request->peer);
    }
    sl_count *count;
    DL_FOREACH (sl_request_session(request)->server->counts, count) {
        if (count->request->peer == request->peer &&
            (!ended->launch || sl_string_equal(count->launch, ended->launch))) {
            count->stopped = true;
            interrupt_timing(count);
            sl_signal_raise(&count->stirred);
        }
    }
    return true;
}

/* Waiting. */

static bool has_ended(const sl_count_run *run) {
    return run->totals.done || run->app->session->peer->closed;
}

const sl_count_run *sl_count_failed_search(const sl_count *count) {
    const sl_count_run *failed = NULL;
    SL_EACH (run, count->runs) {
        if ((*run)->totals.search.found) {
            return NULL;
        }
        failed = (*run)->totals.search.frames ? *run : failed;
    }
    return failed;
}

/* An app that has just been started may come to the pass only after loading. */
static bool lacks_pass(const sl_count *count) {
    const sl_count_run *run = sl_count_failed_search(count);
    return run &&
           (run->app->session->hello.player || (!count->launch && count->deadline == SL_NEVER)) &&
           sl_pass_search_is_hopeless(run->app, run->totals.search, count->progressed_at);
}

/* A capture's first frames are only there in case no better one follows. */
static bool has_last_capture(const sl_count *count) {
    SL_EACH (run, count->runs) {
        if ((*run)->capture && (*run)->totals.done) {
            return true;
        }
    }
    return false;
}

static bool is_complete(const sl_count *count) {
    size_t wanted = count->order.shaders.count;
    bool hopeless = wanted && count->failed >= wanted && !count->handed_out && !count->preparing;
    if (count->stopped || hopeless || lacks_pass(count)) {
        return true;
    }
    if (count->launch && count->order.capture) {
        return has_last_capture(count);
    }
    /* In a launch, another process may follow one that has ended. */
    return count->launch ? count->order.frames && sl_count_frames(count) >= count->order.frames
                         : has_ended(count->runs.items[0]);
}

static double patience_of(const sl_count *count) {
    if (count->order.capture && sl_count_frames(count) && !count->preparing) {
        return SL_MIN(count->deadline, count->progressed_at + idle_patience);
    }
    /* A launched app that has drawn may idle for as long as its user likes. */
    bool endless = count->preparing || (count->launch && sl_count_frames(count));
    return count->deadline < SL_NEVER || endless ? count->deadline
                                                 : count->progressed_at + SL_DEFAULT_TIMEOUT;
}

static bool wait_until_complete(sl_count *count, sl_error *error) {
    while (!is_complete(count)) {
        if (count->yields && count->runs.items[0]->app->claimants) {
            count->gave_way = true;
            return SL_FAIL(error, SL_ERROR_CANCELLED, "something else needs the app");
        }
        sl_count_tell_progress(count);
        if (!sl_signal_wait(&count->stirred, patience_of(count), error)) {
            return false;
        }
    }
    return true;
}

static void stop_runs(sl_count *count, double patience) {
    count->stopped = true;
    SL_EACH (run, count->runs) {
        if (!has_ended(*run)) {
            sl_peer_notify((*run)->app->session->peer, &sl_method_app_stop,
                           &(sl_job_reference){(*run)->job});
        }
    }
    double deadline = sl_clock_now() + patience;
    sl_error ignored;
    SL_EACH (run, count->runs) {
        while (!has_ended(*run) && sl_signal_wait(&count->stirred, deadline, &ignored)) {
        }
    }
}

static void release_apps(sl_count *count) {
    double began = sl_clock_now();
    SL_EACH (each, count->runs) {
        const sl_count_run *run = *each;
        sl_app *app = run->app;
        if (run->timing && !run->timing->interrupted && !count->activity) {
            sl_request_progress(count->request, "timing frames without counters");
        }
        if (run->timing) {
            sl_timing_finish(run->timing, began, count->deadline);
        }
        if (run->metering) {
            bool is_asked = ((const sl_profile_request *)count->request->params)->timed_frames;
            sl_request_progress(count->request, "timing frames without counters");
            sl_metering_finish(run->metering, is_asked ? SL_NEVER : enough_metering,
                               count->deadline);
        }
        if (run->timing && run->timing->order.trial) {
            sl_peer_notify(app->session->peer, &sl_method_app_release,
                           &(sl_job_reference){run->job});
        }
        app->run = NULL;
        sl_lock_release(&app->busy);
    }
}

sl_shader_times sl_count_times(const sl_count *count, sl_strings wanted) {
    sl_timings timings = {0};
    SL_EACH (run, count->runs) {
        if ((*run)->timing) {
            SL_PUSH(count->context.arena, &timings, (*run)->timing);
        }
    }
    return sl_timings_summarise(count->context.arena, timings, wanted);
}

bool sl_count_run_to_end(sl_count *count, sl_app *app, sl_error *error) {
    sl_server *server = count->context.server;
    if (app && !sl_app_claim(app, count->context.deadline, error)) {
        return false;
    }
    count->request->preparing = false;
    DL_APPEND(server->counts, count);
    sl_count_note_progress(count);
    if (!app) {
        sl_peer_notify(count->request->peer, &sl_method_profile_ready, &(sl_ready){count->launch});
    }
    bool ordered = !app || send_order(add_run(count, app), count->context.deadline, error);
    bool complete = ordered && wait_until_complete(count, error);
    stop_runs(count, complete || sl_count_frames(count) ? stop_patience : 0.5);
    if (!complete || !sl_count_frames(count) || sl_count_has_tripped(count)) {
        interrupt_timing(count);
    }
    release_apps(count);
    DL_DELETE(server->counts, count);

    bool timed_out = !complete && error->code == SL_ERROR_TIMEOUT;
    if (!ordered || (!complete && !timed_out)) {
        return false;
    }
    uint32_t frames = sl_count_frames(count);
    if (!frames) {
        return sl_count_explain_nothing(count, timed_out, error);
    }
    if (frames < count->order.frames) {
        sl_context_note(&count->context, "only %u of the %u frames were counted before %s", frames,
                        count->order.frames, timed_out ? "time ran out" : "the end");
    }
    return true;
}

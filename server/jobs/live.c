/* profile/live: a small profile again and again, with rests between. Each sample is an ordinary
 * count, which claims the app and gives way to anyone else who does. The layer keeps the counted
 * pipelines from one to the next, and we the modules that they were made from. */
#include "server/jobs/jobs.h"

#include "server/jobs/budget.h"
#include "server/jobs/models.h"
#include "server/jobs/profile.h"

#include <utlist.h>

/* In seconds. */
static const double glance = 0.1;
static const double idle_time = 2;  /* without frames, before the client is told */
static const double retry_time = 2; /* after a sample that failed */

typedef struct live {
    sl_request *request;
    const sl_profile_request *params;
    sl_context context;
    sl_target target;
    uint32_t updates;

    /* Of the app at hand. */
    sl_count *last; /* sample, in an arena of its own; or NULL */
    sl_budget budget;
    sl_pace rested_from;
    uint64_t edits; /* that the last good sample has seen */
} live;

static bool is_gone(const sl_app *app) {
    return app->session->peer->closed;
}

static void tell(const live *state, const sl_profile *profile, const char *message) {
    sl_peer_notify(state->request->peer, &sl_method_profile_update,
                   &(sl_profile_update){state->request->id, profile, message});
}

/* Sampling. */

static sl_count *plan_sample(const live *state, sl_request *unheard) {
    sl_context context = state->context;
    context.arena = sl_arena_create();
    context.notes = sl_strings_copy(context.arena, context.notes);
    context.deadline = sl_deadline_after(0);
    sl_count *count = sl_profile_plan(state->updates ? unheard : state->request, context);
    count->launch = NULL;
    count->file = state->target.file;
    count->order.shaders = state->target.shaders;
    count->order.frames = SL_MAX(count->order.frames, 1);
    count->order.rests = count->yields = true;
    count->resumes = state->last ? state->last->runs.items[0] : NULL;
    if (state->updates) {
        count->order.skip_frames = 0;
        count->deadline = SL_NEVER;
    }
    return count;
}

static void keep_sample(live *state, sl_count *count) {
    if (state->last) {
        sl_arena_destroy(state->last->context.arena);
    }
    state->last = count;
}

/* Sets `*next` to when the one after it is due. */
static bool take_sample(live *state, sl_request *unheard, double *next, sl_error *error) {
    sl_app *app = state->target.app;
    double began = sl_clock_now();
    uint64_t edits = app->edits;
    sl_pace before;
    if (!sl_app_ask_pace(app, &before, SL_NEVER, error)) {
        return false;
    }
    sl_count *count = plan_sample(state, unheard);
    sl_profile profile = {0};
    bool taken =
        sl_count_run_to_end(count, app, error) && sl_profile_compose(count, &profile, error);
    if (!count->runs.count) {
        sl_arena_destroy(count->context.arena);
        return false;
    }
    keep_sample(state, count);
    if (!taken || !sl_app_ask_pace(app, &state->rested_from, SL_NEVER, error)) {
        return false;
    }
    /* Building an edit's counters is paid for once, and is no reason to wait longer afterwards. */
    if (edits == state->edits) {
        sl_budget_observe_sample(&state->budget, before, state->rested_from, profile.frames);
    }
    state->edits = edits;
    double took = sl_clock_now() - began;
    double interval = took + sl_budget_rest(&state->budget, took);
    *next = began + interval;
    profile.live = &(sl_live_state){
        .update = ++state->updates,
        .interval = interval,
        .frame_ms = 1000 * state->budget.frame_time,
        .overhead_percent = 100 * sl_budget_cost(&state->budget) / interval,
    };
    tell(state, &profile, NULL);
    return true;
}

/* Resting. */

/* Work such as a search for half lines comes in bursts, and a sample between would slow it. */
static bool await_quiet(sl_app *app, sl_error *error) {
    for (uint64_t claims = app->claims - 1; app->busy.held || claims != app->claims;) {
        claims = app->claims;
        if (!sl_task_sleep(sl_clock_now() + glance, error)) {
            return false;
        }
    }
    return true;
}

/* Until the next sample is due and the app has drawn meanwhile, or until an edit goes beyond
 * those that the last has seen. */
static bool rest(live *state, double until, uint64_t edits, sl_error *error) {
    sl_app *app = state->target.app;
    double idle_at = until + idle_time;
    while (!is_gone(app) && app->edits == edits) {
        if (sl_clock_now() < until) {
            sl_signal_wait(&app->stirred, until, error);
            if (!sl_task_is_wanted(error)) {
                return false;
            }
            continue;
        }
        sl_pace pace;
        if (!sl_app_ask_pace(app, &pace, SL_NEVER, error)) {
            return false;
        }
        if (sl_budget_observe_rest(&state->budget, state->rested_from, pace)) {
            break;
        }
        if (pace.frames < state->rested_from.frames) {
            state->rested_from = pace; /* a device has gone */
        }
        if (sl_clock_now() > idle_at) {
            tell(state, NULL, "waiting for the app to draw");
            idle_at = SL_NEVER;
        }
        until = sl_clock_now() + glance;
    }
    return true;
}

/* A first sample that fails says that the request is at fault, unless the app is still starting. */
static bool is_fatal(const live *state, const sl_error *error) {
    bool starting = state->params->launch && !state->params->timeout &&
                    (error->code == SL_ERROR_TIMEOUT || error->code == SL_ERROR_NOT_FOUND);
    return error->code == SL_ERROR_CANCELLED || (!state->updates && !starting);
}

/* Returns true when the app has ended, or has no more shaders to show. */
static bool follow_app(live *state, sl_error *error) {
    sl_app *app = state->target.app;
    sl_request unheard = *state->request; /* whose progress is no news */
    unheard.id = NULL;
    state->edits = app->edits;
    while (!is_gone(app)) {
        double next = 0;
        uint64_t edits = app->edits;
        if (!take_sample(state, &unheard, &next, error) && !is_gone(app)) {
            bool gave_way = state->last && state->last->gave_way && sl_task_is_wanted(error);
            if (!gave_way && is_fatal(state, error)) {
                return false;
            }
            if (!gave_way) {
                tell(state, NULL, error->message);
                if (state->params->launch && error->code == SL_ERROR_TIMEOUT) {
                    return true;
                }
                next = sl_clock_now() + retry_time;
            }
        }
        if ((next > 0 && !rest(state, next, edits, error)) || !await_quiet(app, error)) {
            return is_gone(app) && sl_task_is_wanted(error);
        }
    }
    return true;
}

static bool follow_and_release(live *state, sl_error *error) {
    sl_arena *holder = sl_arena_create();
    sl_peer *peer = state->target.app->session->peer;
    sl_arena_hold(holder, peer->arena);
    sl_app *app = state->target.app;
    app->live_profiles++;
    bool ended = follow_app(state, error);
    app->live_profiles--;
    if (state->last) {
        sl_peer_notify(peer, &sl_method_app_release,
                       &(sl_job_reference){state->last->runs.items[0]->job});
    }
    keep_sample(state, NULL);
    state->budget = (sl_budget){0};
    state->rested_from = (sl_pace){0};
    sl_arena_destroy(holder);
    return ended;
}

/* A launch. */

/* Of the launch's processes, the one that drew last; NULL if none has drawn. */
static sl_app *find_drawing_app(const live *state, sl_arena *arena) {
    SL_ARRAY(sl_app *) apps = {0};
    sl_session *session;
    DL_FOREACH (state->context.server->sessions, session) {
        if (session->app && sl_string_equal(session->hello.launch, state->params->launch)) {
            sl_arena_hold(arena, session->peer->arena);
            SL_PUSH(arena, &apps, session->app);
        }
    }
    sl_app *found = NULL;
    double latest = 0;
    SL_EACH (app, apps) {
        sl_pace pace;
        sl_error ignored;
        if (sl_app_ask_pace(*app, &pace, sl_clock_now() + idle_time, &ignored) &&
            pace.ended_at > latest) {
            latest = pace.ended_at;
            found = *app;
        }
    }
    return found;
}

static bool follow_launch(live *state, sl_error *error) {
    sl_arena *arena = sl_arena_create_in(state->context.arena);
    if (state->params->id) {
        SL_PUSH(state->context.arena, &state->target.shaders, state->params->id);
    }
    sl_request_progress(state->request, "waiting for the app to draw");
    for (; sl_task_sleep(sl_clock_now() + glance, error); sl_arena_reset(arena)) {
        state->target.app = find_drawing_app(state, arena);
        if (state->target.app && !follow_and_release(state, error)) {
            return false;
        }
        if (!state->updates && state->params->timeout > 0 &&
            sl_clock_now() > state->context.deadline) {
            return SL_FAIL(error, SL_ERROR_TIMEOUT, "the app did not draw a frame in time");
        }
    }
    return false;
}

bool sl_job_profile_live(sl_request *request, sl_error *error) {
    const sl_profile_request *params = request->params;
    live state = {request, params, sl_context_of(request, params->timeout), .updates = 0};
    if (params->compare) {
        return SL_FAIL(error, SL_ERROR_PARAMETERS,
                       "a live profile cannot compare: the picture would flicker without end");
    }
    if (!sl_context_check_model(&state.context, params->model, error)) {
        return false;
    }
    if (params->launch) {
        return sl_context_index(&state.context, error) && follow_launch(&state, error);
    }
    if (!sl_profile_find_target(&state.context, params, &state.target, error) ||
        !follow_and_release(&state, error)) {
        return false;
    }
    return state.updates || SL_FAIL(error, SL_ERROR_CONNECTION, "%s ended before it drew a frame",
                                    sl_app_title(request->arena, state.target.app));
}

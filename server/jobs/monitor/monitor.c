/* monitor, and app/hud. Each app that anybody listens to has one task, which tells them all the
 * same, so the cost to the app does not grow with their number. */
#include "server/jobs/jobs.h"

#include "server/jobs/monitor/costs.h"
#include "server/jobs/monitor/samples.h"

#include <string.h>
#include <utlist.h>

enum {
    PACE_HISTORY = 5, /* readings with new frames, which span about a second */
};

/* In seconds. */
static const double update_interval = 0.25;
static const double idle_time = 1.5; /* without a frame, or as long as three of the last took */
static const double longest_average = 1.5; /* of the frame rate, unless frames take longer */
static const double answer_patience = 2;

typedef struct sl_subscriber {
    const sl_request *request;
    struct sl_subscriber *prev, *next;
} sl_subscriber;

typedef struct monitor {
    sl_app *app;
    sl_arena *scratch;
    sl_samples samples;
    sl_costs *costs;
    sl_pace paces[PACE_HISTORY]; /* the newest first */
    size_t pace_count;
    double drew_at;
    double frame_time; /* kept while it is idle, so that a slow app is not taken for that again */
} monitor;

/* Listeners. */

static bool listens_to(const sl_subscriber *subscriber, const sl_app *app) {
    const sl_monitor_request *params = subscriber->request->params;
    return !params->app || sl_app_is_called(app, params->app);
}

static bool has_listeners(const sl_app *app) {
    const sl_subscriber *subscriber = app->session->server->subscribers;
    while (subscriber && !listens_to(subscriber, app)) {
        subscriber = subscriber->next;
    }
    return subscriber || app->has_hud;
}

static void tell(const sl_app *app, sl_figures figures) {
    figures.app = app->session->hello.name;
    figures.pid = app->session->hello.pid;
    const sl_subscriber *subscriber;
    DL_FOREACH (app->session->server->subscribers, subscriber) {
        if (listens_to(subscriber, app)) {
            sl_peer_notify(subscriber->request->peer, &sl_method_monitor_update,
                           &(sl_monitor_update){subscriber->request->id, figures});
        }
    }
    if (app->has_hud && figures.state != SL_APP_ENDED) {
        sl_peer_notify(app->session->peer, &sl_method_app_figures, &figures);
    }
}

/* The frame rate. */

/* An app that stands still in a debugger is told of once, and then waited for. */
static bool read_pace(const monitor *state, sl_pace *pace, sl_error *error) {
    if (sl_app_ask_pace(state->app, pace, sl_clock_now() + answer_patience, error)) {
        return true;
    }
    if (error->code != SL_ERROR_TIMEOUT) {
        return false;
    }
    tell(state->app, (sl_figures){.state = SL_APP_IDLE, .note = error->message});
    return sl_app_ask_pace(state->app, pace, SL_NEVER, error);
}

/* 0 if the app is idle. */
static double follow_pace(monitor *state, sl_pace pace) {
    double now = sl_clock_now();
    sl_pace *paces = state->paces;
    if (state->pace_count && pace.frames < paces[0].frames) {
        state->pace_count = 0; /* a device has gone */
    }
    if (pace.frames && (!state->pace_count || pace.frames > paces[0].frames)) {
        memmove(paces + 1, paces, (PACE_HISTORY - 1) * sizeof *paces);
        paces[0] = pace;
        state->pace_count = SL_MIN(state->pace_count + 1, PACE_HISTORY);
        state->drew_at = now;
    }
    if (now > state->drew_at + fmax(idle_time, 3 * state->frame_time)) {
        state->pace_count = SL_MIN(state->pace_count, 1);
    }
    if (state->pace_count < 2) {
        return 0;
    }
    const sl_pace *oldest = &paces[state->pace_count - 1];
    while (oldest > &paces[1] && paces[0].ended_at - oldest->ended_at > longest_average) {
        oldest--;
    }
    state->frame_time =
        (paces[0].ended_at - oldest->ended_at) / (double)(paces[0].frames - oldest->frames);
    return state->frame_time > 0 ? 1 / state->frame_time : 0;
}

/* The other figures. */

static bool runs_shaders(const sl_metered_frame *frame) {
    for (size_t i = 0; frame && i < frame->passes.count; i++) {
        if (frame->passes.items[i].shaders.count) {
            return true;
        }
    }
    return false;
}

static void add_shaders(const monitor *state, sl_figures *figures) {
    sl_costs *costs = state->costs;
    const sl_metered_frame *passes = state->samples.passes;
    if (!passes || costs->edits != state->app->edits) {
        return;
    }
    costs->incomplete = !sl_shader_costs_cover(costs->shaders, passes);
    figures->shaders = sl_split_passes(state->scratch, costs->shaders, passes);
    figures->shaders.count = SL_MIN(figures->shaders.count, SL_MONITORED_SHADER_LIMIT);
    figures->model = costs->model;

    /* The passes are those of one frame, which was slowed by timing them. */
    if (figures->times->gpu_timed && passes->times.gpu_ms > 0) {
        SL_EACH (shader, figures->shaders) {
            shader->estimated_ms *= figures->times->gpu_ms / passes->times.gpu_ms;
        }
    }
}

static sl_figures measure(monitor *state, double fps) {
    const sl_app *app = state->app;
    sl_costs *costs = state->costs;
    costs->wanted = fps > 0 && runs_shaders(state->samples.passes);
    if (!(fps > 0)) {
        sl_samples_forget(&state->samples);
        return (sl_figures){.state = SL_APP_IDLE};
    }
    bool busy = app->busy.held && !costs->holds_app;
    if (busy) {
        sl_samples_pause(&state->samples);
    }
    sl_samples_advance(&state->samples, fps);
    sl_figures figures = {.state = busy ? SL_APP_BUSY : SL_APP_DRAWING, .fps = fps};
    sl_frame_times *times = SL_NEW(state->scratch, sl_frame_times);
    if (sl_samples_times(&state->samples, times)) {
        figures.times = times;
        figures.age = sl_clock_now() - state->samples.taken_at;
        figures.limit = sl_limit_of(times);
        add_shaders(state, &figures);
    }
    figures.note = *state->samples.note  ? state->samples.note
                   : costs->failure.code ? costs->failure.message
                   : app->live_profiles && !figures.shaders.count
                       ? "shaders are not counted beside a live profile"
                       : NULL;
    return figures;
}

/* The task. */

static void tell_until_unheard(monitor *state) {
    sl_error error;
    sl_pace pace;
    while (has_listeners(state->app) && read_pace(state, &pace, &error)) {
        double next = sl_clock_now() + update_interval;
        tell(state->app, measure(state, follow_pace(state, pace)));
        sl_arena_reset(state->scratch);
        if (!sl_task_sleep(next, &error)) {
            return;
        }
    }
}

static void follow(void *data) {
    sl_app *app = data;
    sl_arena *arena = sl_arena_create();
    sl_arena_hold(arena, app->session->peer->arena);
    monitor state = {.app = app,
                     .scratch = sl_arena_create_in(arena),
                     .samples = {.app = app, .edits = app->edits},
                     .costs = sl_costs_start(app)};
    sl_error ignored;
    if (sl_task_sleep(0, &ignored)) { /* the app's welcome goes first */
        tell_until_unheard(&state);
    }
    app->is_monitored = false;
    if (app->session->peer->closed) {
        tell(app, (sl_figures){.state = SL_APP_ENDED});
    }
    sl_costs_stop(state.costs);
    sl_samples_forget(&state.samples);
    sl_arena_destroy(arena);
}

void sl_monitor_start(sl_app *app) {
    if (!app->is_monitored && has_listeners(app)) {
        app->is_monitored = true;
        sl_task_start(&app->session->server->loop, follow, app);
    }
}

bool sl_job_app_hud(sl_request *request, sl_error *error) {
    (void)error;
    sl_app *app = sl_request_session(request)->app;
    app->has_hud = true;
    sl_monitor_start(app);
    return true;
}

bool sl_job_monitor(sl_request *request, sl_error *error) {
    if (!request->id) {
        return SL_FAIL(error, SL_ERROR_PARAMETERS, "monitor needs an id, to be cancelled by");
    }
    sl_server *server = sl_request_session(request)->server;
    sl_subscriber subscriber = {.request = request};
    DL_APPEND(server->subscribers, &subscriber);
    sl_session *session;
    DL_FOREACH (server->sessions, session) {
        if (session->app) {
            sl_monitor_start(session->app);
        }
    }
    while (sl_task_sleep(SL_NEVER, error)) {
    }
    DL_DELETE(server->subscribers, &subscriber);
    return false;
}

#include "server/apps.h"

#include "server/jobs/jobs.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <utlist.h>

/* A layer without a server tries again five times a second. */
static const double reconnect_time = 0.4;

/* An app that stands still in a debugger must not hold up work on the others for long. */
static const double survey_patience = 3;

sl_app *sl_app_create(sl_session *session) {
    sl_app *app = SL_NEW(session->peer->arena, sl_app);
    app->session = session;
    return app;
}

const char *sl_app_title(sl_arena *arena, const sl_app *app) {
    return sl_format(arena, "%s (pid %u)", app->session->hello.name, app->session->hello.pid);
}

double sl_deadline_after(double timeout) {
    return sl_clock_now() + (timeout > 0 ? timeout : SL_DEFAULT_TIMEOUT);
}

bool sl_app_call(sl_app *app, sl_arena *arena, const sl_method *method, const void *params,
                 void *result, double deadline, sl_error *error) {
    if (sl_peer_call(app->session->peer, arena, method, params, result, deadline, error)) {
        return true;
    }
    if (app->session->peer->closed) {
        return SL_FAIL(error, SL_ERROR_CONNECTION, "%s has ended", sl_app_title(arena, app));
    }
    if (error->code == SL_ERROR_TIMEOUT) {
        return SL_FAIL(error, SL_ERROR_TIMEOUT,
                       "%s did not answer in time; is it stopped in a debugger?",
                       sl_app_title(arena, app));
    }
    return false;
}

bool sl_app_ask_pace(sl_app *app, sl_pace *pace, double deadline, sl_error *error) {
    sl_arena *arena = sl_arena_create();
    bool answered = sl_app_call(app, arena, &sl_method_app_pace, NULL, pace, deadline, error);
    sl_arena_destroy(arena);
    return answered;
}

bool sl_app_claim(sl_app *app, double deadline, sl_error *error) {
    app->claims++;
    app->claimants++;
    sl_count_stir(app); /* a live profile gives way */
    sl_signal_raise(&app->stirred);
    bool claimed = sl_lock_acquire(&app->busy, deadline, error);
    app->claimants--;
    if (claimed) {
        return true;
    }
    return error->code == SL_ERROR_TIMEOUT &&
           SL_FAIL(error, SL_ERROR_TIMEOUT, "%s is still %s", app->session->hello.name,
                   app->run || app->timing ? "being profiled" : "building another edit");
}

bool sl_app_fetch_module(sl_app *app, sl_arena *arena, const char *id, sl_app_module *module,
                         double deadline, sl_error *error) {
    return sl_app_call(app, arena, &sl_method_app_module, &(sl_shader_reference){id}, module,
                       deadline, error);
}

bool sl_app_fetch_uses(sl_app *app, sl_arena *arena, const char *id, sl_uses *uses, double deadline,
                       sl_error *error) {
    return sl_app_call(app, arena, &sl_method_app_uses, &(sl_shader_reference){id}, uses, deadline,
                       error);
}

typedef struct questioning {
    sl_arena *arena;
    sl_survey *survey;
    double deadline;
    sl_error failure;
} questioning;

static void question(void *context, size_t index) {
    questioning *state = context;
    sl_app_view *view = &state->survey->views.items[index];
    sl_error error;
    if (sl_app_call(view->app, state->arena, &sl_method_app_shaders, NULL, &view->inventory,
                    state->deadline, &error)) {
        return;
    }
    if (error.code != SL_ERROR_CONNECTION) {
        SL_PUSH(state->arena, &state->survey->notes, sl_string_copy(state->arena, error.message));
        state->failure = error;
    }
    view->app = NULL;
}

bool sl_app_is_called(const sl_app *app, const char *wanted) {
    const sl_hello *hello = &app->session->hello;
    char pid[16];
    snprintf(pid, sizeof pid, "%u", hello->pid);
    return sl_string_equal(hello->name, wanted) || sl_string_equal(pid, wanted);
}

static bool choose_apps(sl_server *server, sl_arena *arena, const char *wanted, sl_survey *survey,
                        sl_error *error) {
    sl_strings others = {0};
    sl_session *session;
    DL_FOREACH (server->sessions, session) {
        if (session->app && (!wanted || sl_app_is_called(session->app, wanted))) {
            sl_arena_hold(arena, session->peer->arena);
            SL_PUSH(arena, &survey->views, (sl_app_view){.app = session->app});
        } else if (session->app) {
            SL_PUSH(arena, &others, sl_app_title(arena, session->app));
        }
    }
    return !wanted || survey->views.count ||
           SL_FAIL(error, SL_ERROR_NOT_FOUND, "no connected app is called \"%s\"; connected: %s",
                   wanted, others.count ? sl_strings_join(arena, others, ", ") : "none");
}

bool sl_survey_take(sl_server *server, sl_arena *arena, const char *wanted, double deadline,
                    sl_survey *survey, sl_error *error) {
    *survey = (sl_survey){0};
    if (!sl_task_sleep(server->started + reconnect_time, error) ||
        !choose_apps(server, arena, wanted, survey, error)) {
        return false;
    }
    size_t asked = survey->views.count;
    questioning state = {arena,
                         survey,
                         asked > 1 ? SL_MIN(deadline, sl_clock_now() + survey_patience) : deadline,
                         {0}};
    if (!sl_task_for_all(asked, question, &state, error)) {
        return false;
    }
    survey->views.count = 0;
    for (size_t i = 0; i < asked; i++) {
        if (survey->views.items[i].app) {
            survey->views.items[survey->views.count++] = survey->views.items[i];
        }
    }
    if (!survey->views.count && state.failure.code) {
        *error = state.failure;
        return false;
    }
    return true;
}

sl_places sl_survey_places(sl_arena *arena, const sl_survey *survey) {
    sl_places places = {0};
    SL_EACH (view, survey->views) {
        SL_EACH (shader, view->inventory.shaders) {
            SL_PUSH(arena, &places, (sl_place){view, shader});
        }
    }
    return places;
}

bool sl_survey_find(sl_arena *arena, const sl_survey *survey, const char *prefix, sl_places *places,
                    sl_error *error) {
    if (!prefix || !*prefix) {
        return SL_FAIL(error, SL_ERROR_PARAMETERS, "a shader's id is missing");
    }
    if (!survey->views.count) {
        return SL_FAIL(error, SL_ERROR_NO_APP,
                       "there is no shader %s, since no app is connected; start one with "
                       "`shadeline run -- APP`",
                       prefix);
    }
    *places = (sl_places){0};
    sl_places all = sl_survey_places(arena, survey);
    SL_EACH (place, all) {
        if (strncasecmp(place->shader->id, prefix, strlen(prefix)) != 0) {
            continue;
        }
        const char *first = places->count ? places->items[0].shader->id : place->shader->id;
        if (!sl_string_equal(first, place->shader->id)) {
            return SL_FAIL(error, SL_ERROR_AMBIGUOUS,
                           "%s is the start of more than one shader's ID, such as %s and %s",
                           prefix, first, place->shader->id);
        }
        SL_PUSH(arena, places, *place);
    }
    return places->count ||
           SL_FAIL(error, SL_ERROR_NOT_FOUND,
                   "no connected app has a shader %s%s%s; `shadeline shaders` lists them", prefix,
                   survey->notes.count ? ", but " : "",
                   sl_strings_join(arena, survey->notes, ", and "));
}

/* The connected apps. The layer is the one that knows an app's shaders and edits, so each job asks
 * it afresh, and a new server picks up where an old one stopped. */
#ifndef SL_SERVER_APPS_H
#define SL_SERVER_APPS_H

#include "server/server.h"

/* Lives in its peer's arena. */
typedef struct sl_app {
    sl_session *session;
    sl_lock busy;       /* with a count or an edit */
    uint32_t claimants; /* that wait for it */
    uint64_t claims;    /* ever made of it */
    uint64_t edits;     /* swaps and reverts that have gone in */
    struct sl_count_run *run;
    struct sl_timing *timing;
    struct sl_metering *metering;
    struct sl_time_history *time_histories;
    struct sl_edit_state *edit_states;
    uint32_t live_profiles; /* that follow it */
    bool has_hud;
    bool is_monitored;
    bool changed;      /* its shaders did, since they were last compared with the sources */
    bool saved;        /* a source did */
    sl_signal stirred; /* one of these has changed, times have come, or the app has gone */
} sl_app;

sl_app *sl_app_create(sl_session *session);

/* "vkcube (pid 12)" */
const char *sl_app_title(sl_arena *arena, const sl_app *app);

/* Whether that is its name or its pid. */
bool sl_app_is_called(const sl_app *app, const char *wanted);

/* As sl_peer_call, with errors that name the app. */
bool sl_app_call(sl_app *app, sl_arena *arena, const sl_method *method, const void *params,
                 void *result, double deadline, sl_error *error);

bool sl_app_ask_pace(sl_app *app, sl_pace *pace, double deadline, sl_error *error);

/* Takes `busy`, with an error that says what is in the way. */
bool sl_app_claim(sl_app *app, double deadline, sl_error *error);

bool sl_app_fetch_module(sl_app *app, sl_arena *arena, const char *id, sl_app_module *module,
                         double deadline, sl_error *error);

bool sl_app_fetch_uses(sl_app *app, sl_arena *arena, const char *id, sl_uses *uses, double deadline,
                       sl_error *error);

/* An app and its shaders at one moment. */
typedef struct sl_app_view {
    sl_app *app;
    sl_inventory inventory;
} sl_app_view;

typedef struct sl_survey {
    SL_ARRAY(sl_app_view) views; /* the arena keeps their apps alive */
    sl_strings notes;            /* about apps that did not answer */
} sl_survey;

/* Asks every app, or those with the pid or name in `wanted`, which must then exist. */
bool sl_survey_take(sl_server *server, sl_arena *arena, const char *wanted, double deadline,
                    sl_survey *survey, sl_error *error);

/* A shader in an app. */
typedef struct sl_place {
    const sl_app_view *view;
    const sl_app_shader *shader;
} sl_place;
typedef SL_ARRAY(sl_place) sl_places;

sl_places sl_survey_places(sl_arena *arena, const sl_survey *survey);

/* The one shader whose ID starts with the prefix, in each app that has it: never none. */
bool sl_survey_find(sl_arena *arena, const sl_survey *survey, const char *prefix, sl_places *places,
                    sl_error *error);

/* Of a request's `timeout`. */
double sl_deadline_after(double timeout);

#endif

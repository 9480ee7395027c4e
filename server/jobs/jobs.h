/* The handlers of the server's methods, each named after its method. */
#ifndef SL_SERVER_JOBS_JOBS_H
#define SL_SERVER_JOBS_JOBS_H

#include "server/apps.h"

typedef bool sl_job(sl_request *request, sl_error *error);

sl_job sl_job_shaders, sl_job_source, sl_job_compile, sl_job_bind, sl_job_swap, sl_job_revert,
    sl_job_profile, sl_job_profile_stop, sl_job_watch, sl_job_watch_rescan, sl_job_models;

sl_job sl_job_analyze;

sl_job sl_job_half, sl_job_half_ended;

sl_job sl_job_inspect;

sl_job sl_job_frame, sl_job_app_captured;

sl_job sl_job_check, sl_job_apply;

sl_job sl_job_app_changed, sl_job_app_guard, sl_job_app_instrument, sl_job_app_counters;

sl_job sl_job_profile_live, sl_job_time, sl_job_app_times;

sl_job sl_job_app_metered, sl_job_monitor, sl_job_app_hud;

/* Whether a profile is waiting for this app's launch. If so, app/count follows the welcome. */
bool sl_count_join_launch(sl_app *app);

/* Wakes the profile that is counting in the app, if any: it has gone, or someone claims it. */
void sl_count_stir(sl_app *app);

/* Starts the task that brings saved sources into the app for as long as it is connected. */
void sl_follow_start(sl_app *app);

/* Tells those tasks that a source was saved, or that there are new ones. */
void sl_follow_stir_all(sl_server *server);

/* Starts the task that measures the app's live figures, if anybody listens. */
void sl_monitor_start(sl_app *app);

#endif

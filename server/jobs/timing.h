/* Timing the passes that use shaders, in an app or the player. */
#ifndef SL_SERVER_JOBS_TIMING_H
#define SL_SERVER_JOBS_TIMING_H

#include "server/jobs/context.h"

/* An order to time what an app runs, for `order.frames` frames, or with 0 for as many as a moment
 * allows. The caller holds the app. */
typedef struct sl_timing {
    sl_app *app;
    sl_app_time order;
    bool is_quick;
    bool yields;      /* to anything else that claims the app */
    bool interrupted; /* set it, and raise the app's `stirred` */
    double progressed_at;
    sl_arena *report_arena;
    sl_app_times report; /* the latest */
} sl_timing;
typedef SL_ARRAY(const sl_timing *) sl_timings;

/* Lives in the context's arena. It must be finished, also if sl_timing_send fails. */
sl_timing *sl_timing_create(sl_context *context, sl_app *app, sl_app_time order);
bool sl_timing_send(sl_timing *timing, sl_arena *arena, double deadline, sl_error *error);

/* Waits for the frames, which can have begun at `began`, and then ends the order. With a deadline
 * of SL_NEVER it gives up only for want of progress. */
void sl_timing_finish(sl_timing *timing, double began, double deadline);

/* Where several devices or apps have run a shader, the one with most frames stands for them. Each
 * of `wanted` gets an entry. The times are remembered, to compare later versions with. */
sl_shader_times sl_timings_summarise(sl_arena *arena, sl_timings timings, sl_strings wanted);

/* NULL if it is not there. */
const sl_shader_time *sl_shader_time_find(sl_shader_times times, const char *id);

/* Whether it is time to tell the user that a pass, which has been looked for since then, is not
 * there. */
bool sl_pass_search_is_hopeless(const sl_app *app, sl_pass_search search, double since);

/* Fails, with the passes that there are. */
bool sl_pass_search_refuse(sl_arena *arena, const sl_app *app, const char *pass,
                           sl_pass_search search, sl_error *error);

#endif

/* A monitored app's shaders, by modelled cost. A task counts one frame now and then, as a live
 * profile does, whenever nobody else has had a use for the app for a while. */
#ifndef SL_SERVER_JOBS_MONITOR_COSTS_H
#define SL_SERVER_JOBS_MONITOR_COSTS_H

#include "server/jobs/budget.h"
#include "server/jobs/count.h"
#include "server/jobs/monitor/split.h"

typedef struct sl_costs {
    /* For the owner to keep current. */
    bool wanted;     /* the app is drawing, with shaders */
    bool incomplete; /* it has drawn with a shader that has no cost */

    /* For the owner to read. They last until its task next waits. */
    sl_shader_costs shaders;
    const char *model;
    sl_error failure; /* of the last count */
    bool holds_app;
    uint64_t edits; /* of the app, that `shaders` have seen */

    sl_arena *arena;
    sl_app *app;
    sl_task *task;
    sl_request request;      /* of nobody's, which a count needs */
    sl_count *last;          /* in an arena of its own, or NULL */
    sl_arena *shaders_arena; /* NULL before the first */
    sl_budget budget;
    sl_pace rested_from;
    uint64_t tried_edits;
    double counted_at;
    double affordable_at;
} sl_costs;

/* Lives until it is stopped. */
sl_costs *sl_costs_start(sl_app *app);
void sl_costs_stop(sl_costs *costs);

#endif

/* From passes' measured times and shaders' modelled costs to an estimate of each shader's time. */
#ifndef SL_SERVER_JOBS_MONITOR_SPLIT_H
#define SL_SERVER_JOBS_MONITOR_SPLIT_H

#include "protocol/monitor.h"

typedef struct sl_shader_cost {
    const char *id;
    const char *name;
    sl_stage stage;
    double cost; /* in one frame, over all its passes */
} sl_shader_cost;
typedef SL_ARRAY(sl_shader_cost) sl_shader_costs;

/* Adds up those of one ID, and sorts them for all that follows. */
void sl_shader_costs_merge(sl_shader_costs *costs);

/* NULL if it has none. */
const sl_shader_cost *sl_shader_costs_find(sl_shader_costs costs, const char *id);

/* Whether every shader of the frame's passes has a cost. */
bool sl_shader_costs_cover(sl_shader_costs costs, const sl_metered_frame *frame);

/* The costliest first. They point to the strings of `costs`. */
sl_shader_estimates sl_split_passes(sl_arena *arena, sl_shader_costs costs,
                                    const sl_metered_frame *frame);

#endif

/* Picking out the passes that the user asked for by a label. */
#ifndef SL_LAYER_COMMANDS_PASS_FILTER_H
#define SL_LAYER_COMMANDS_PASS_FILTER_H

#include "layer/commands/passes.h"

/* Whether the label is the whole name, or a stretch of it between slashes. */
bool sl_pass_name_matches(const char *name, const char *label);

/* Start with a zeroed one that has an arena, and a label or NULL for every pass. */
typedef struct sl_pass_filter {
    sl_arena *arena;
    const char *label;
    sl_pass_search search;
    uint64_t next_frame;
} sl_pass_filter;

/* Whether the pass is wanted. Until one is, it notes those that are not. */
bool sl_pass_filter_admits(sl_pass_filter *filter, const sl_gpu *gpu, const sl_pass *pass);

sl_pass_search sl_pass_filter_report(sl_arena *arena, const sl_pass_filter *filter);

#endif

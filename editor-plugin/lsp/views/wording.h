/* The phrases that several views share. All are plain text. */
#ifndef SL_LSP_VIEWS_WORDING_H
#define SL_LSP_VIEWS_WORDING_H

#include "editor-plugin/lsp/views/view.h"

/* "23.4%", with what it calls; "~23.4%" if it is stale. */
const char *sl_word_share(const sl_view *view, double percent);

/* The line's mix, and what it spends in calls. */
const char *sl_word_work(const sl_view *view, const sl_line_profile *line);

/* The origin, the cycles, the time and the state, on one line. */
const char *sl_word_summary(const sl_view *view);

/* The outcome of a trial, and the title for applying its patch. */
const char *sl_word_half(sl_arena *arena, const sl_half *half);
const char *sl_word_patch(sl_arena *arena, const sl_half *half);

/* In percent of the cycles before; below 0 for a loss. */
double sl_half_saving(const sl_half *half);

/* A function that a line calls, over all the paths that lead there. */
typedef struct sl_callee {
    const char *name;
    double percent;
} sl_callee;
typedef SL_ARRAY(sl_callee) sl_callees;

/* The dearest first. */
sl_callees sl_callees_of(const sl_view *view, const sl_line_profile *line);

#endif

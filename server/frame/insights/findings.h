/* The search for waste. Each rule reports only what the capture proves, and gathers the places
 * where one waste recurs into one finding. A rule claims what it has explained, so that a later
 * one does not report the same waste under its own name. */
#ifndef SL_SERVER_FRAME_INSIGHTS_FINDINGS_H
#define SL_SERVER_FRAME_INSIGHTS_FINDINGS_H

#include "server/frame/state.h"

typedef struct sl_finding {
    sl_insight_kind kind;
    const char *what; /* a sentence without its place and its full stop; NULL while it is new */
    const char *remedy;
    const char *row;
    uint64_t count;
    sl_numbers draws, passes; /* places, in any order and perhaps repeated */
    size_t order;
} sl_finding;

typedef enum sl_claim {
    SL_UNCLAIMED,
    SL_CLAIMED_ALTERNATING,
    SL_CLAIMED_IDENTICAL,
    SL_CLAIMED_RECURRING,
} sl_claim;

/* Draws over which a slot goes back and forth between two values. */
typedef struct sl_alternation {
    uint32_t slot;
    uint32_t values[2];
    sl_rows draws;
    uint32_t switches;
} sl_alternation;

typedef struct sl_search {
    sl_analysis *analysis;
    const sl_capture *capture;
    sl_arena *scratch;
    sl_numbering keys;
    SL_ARRAY(sl_finding *) findings;

    bool *unused_changes;                  /* by change: nothing uses what it binds */
    sl_claim *claims;                      /* by draw */
    SL_ARRAY(sl_alternation) alternations; /* that wait for the search for recurring groups */
} sl_search;

/* The finding of that kind about `subject`, which is a key of the rule's own choice. */
sl_finding *sl_finding_about(sl_search *search, sl_insight_kind kind, uint64_t subject);

/* These take indexes, and add `count` unless the report leaves the place out. A draw may be the one
 * after the last, for what follows that. */
void sl_finding_add_draw(sl_search *search, sl_finding *finding, size_t draw, uint64_t count);
void sl_finding_add_pass(sl_search *search, sl_finding *finding, size_t pass, uint64_t count);

/* The rules, in their order. */
void sl_find_unused_bindings(sl_search *search);
void sl_find_idle_commands(sl_search *search);
void sl_find_idle_writes(sl_search *search);
void sl_find_flip_flops(sl_search *search);
void sl_find_repeats(sl_search *search);
void sl_find_needless_loads_and_stores(sl_search *search);
void sl_find_mergeable_passes(sl_search *search);
void sl_find_two_sided_meshes(sl_search *search);
void sl_find_cpu_waits(sl_search *search);

/* Reports the alternations that waited, but for those that recurring groups explain. */
void sl_report_alternations(sl_search *search);

/* Nothing that orders or separates work lies between the draw and the one before it. */
bool sl_draw_follows_on(const sl_capture *capture, size_t draw);

/* It neither blends nor uses the stencil, so it can change places with others like it. */
bool sl_draw_is_opaque(const sl_captured_draw *draw);

/* The draw can change places with the one before it. */
bool sl_draw_can_swap(const sl_capture *capture, size_t draw);

/* The remedy, with a caution if the draws' order decides which is on top. */
const char *sl_reordering_remedy(sl_search *search, const char *remedy, size_t draw);

#endif

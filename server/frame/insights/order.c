/* flip-flop: a slot goes back and forth between two values, over draws that could be sorted. */
#include "server/frame/insights/findings.h"

enum {
    /* Sorted draws switch once. Two or three switches are the seams of any scene. */
    FEWEST_SWITCHES = 4,
};

/* A slot's latest runs of draws, as long as they have had two values. */
typedef struct track {
    uint32_t values[2]; /* the current and the one before, or SL_NO_ROW */
    uint32_t switches;
    uint32_t first_switch, last_switch; /* the draws that follow them */
} track;

typedef struct sorting {
    sl_search *search;
    sl_state state;
    track *tracks; /* by slot */
    SL_ARRAY(sl_alternation) found;
} sorting;

bool sl_draw_follows_on(const sl_capture *capture, size_t draw) {
    const sl_captured_draw *draws = capture->draws.items;
    return draw && draws[draw].pass == draws[draw - 1].pass &&
           draws[draw].subpass == draws[draw - 1].subpass &&
           !(draws[draw].flags & (SL_DRAW_AFTER_BARRIER | SL_DRAW_CONDITIONAL));
}

bool sl_draw_is_opaque(const sl_captured_draw *draw) {
    return sl_draw_work(draw) == SL_WORK_RENDER && (draw->flags & SL_DRAW_STATE_KNOWN) &&
           !(draw->flags & (SL_DRAW_BLENDS | SL_DRAW_TESTS_STENCIL | SL_DRAW_NO_RASTER));
}

const char *sl_reordering_remedy(sl_search *search, const char *remedy, size_t draw) {
    const uint32_t depth = SL_DRAW_TESTS_DEPTH | SL_DRAW_WRITES_DEPTH;
    return (search->capture->draws.items[draw].flags & depth) == depth
               ? remedy
               : sl_format(search->scratch,
                           "%s No depth is kept here, so draws that overlap must keep their order.",
                           remedy);
}

/* A draw that only tests depth relies on those before it that write it. */
bool sl_draw_can_swap(const sl_capture *capture, size_t draw) {
    const sl_captured_draw *draws = capture->draws.items;
    return sl_draw_follows_on(capture, draw) && sl_draw_is_opaque(&draws[draw]) &&
           sl_draw_is_opaque(&draws[draw - 1]) &&
           !((draws[draw].flags ^ draws[draw - 1].flags) &
             (SL_DRAW_TESTS_DEPTH | SL_DRAW_WRITES_DEPTH));
}

static void restart(sorting *sort, uint32_t slot, uint32_t value) {
    track *t = &sort->tracks[slot];
    if (t->switches >= FEWEST_SWITCHES) {
        sl_rows draws = {t->first_switch - 1, t->last_switch - t->first_switch + 2};
        SL_PUSH(sort->search->scratch, &sort->found,
                (sl_alternation){slot, {t->values[0], t->values[1]}, draws, t->switches});
    }
    *t = (track){.values = {value, SL_NO_ROW}, .last_switch = t->last_switch};
}

static bool have_same_contents(const sl_capture *capture, uint32_t a, uint32_t b) {
    return a == b || (a != SL_NO_ROW && b != SL_NO_ROW &&
                      capture->values.items[a].contents == capture->values.items[b].contents);
}

/* SL_NO_ROW unless the draw uses it. Push constants are per draw by design. */
static uint32_t value_in_use(const sorting *sort, uint32_t slot, uint32_t draw) {
    const sl_capture *capture = sort->search->capture;
    const sl_captured_slot *about = &capture->slots.items[slot];
    return about->kind != SL_SLOT_PUSH_CONSTANTS &&
                   sl_slot_is_used(sort->search->analysis, about, &capture->draws.items[draw])
               ? sort->state.values[slot]
               : SL_NO_ROW;
}

static bool switches(const sorting *sort, uint32_t slot, uint32_t draw) {
    return !have_same_contents(sort->search->capture, sort->tracks[slot].values[0],
                               value_in_use(sort, slot, draw));
}

static void note_switch(sorting *sort, uint32_t slot, uint32_t draw) {
    track *t = &sort->tracks[slot];
    uint32_t value = value_in_use(sort, slot, draw);
    if (value == SL_NO_ROW || t->values[0] == SL_NO_ROW) {
        restart(sort, slot, value);
    } else {
        if (!have_same_contents(sort->search->capture, t->values[1], value)) {
            restart(sort, slot, t->values[0]);
            t->first_switch = draw;
        }
        *t = (track){{value, t->values[0]}, t->switches + 1, t->first_switch, draw};
    }
    t->last_switch = draw;
}

/* Draws that are sorted by one slot have to switch the others again for each of its values. So a
 * slot starts afresh where the pipeline switches, or a slot that has stood still for longer. */
static void follow_draw(sorting *sort, uint32_t draw) {
    const sl_capture *capture = sort->search->capture;
    bool movable = sl_draw_can_swap(capture, draw);
    bool same_pipeline =
        draw && capture->draws.items[draw].pipeline == capture->draws.items[draw - 1].pipeline;
    uint32_t stillest = draw;
    for (uint32_t slot = 0; slot < capture->slots.count; slot++) {
        if (switches(sort, slot, draw)) {
            stillest = SL_MIN(stillest, sort->tracks[slot].last_switch);
        }
    }
    for (uint32_t slot = 0; slot < capture->slots.count; slot++) {
        bool leads = capture->slots.items[slot].kind == SL_SLOT_PIPELINE;
        bool regroups = !same_pipeline || stillest < sort->tracks[slot].last_switch;
        if (!movable || (!leads && regroups)) {
            bool moved = !movable || switches(sort, slot, draw);
            restart(sort, slot, value_in_use(sort, slot, draw));
            sort->tracks[slot].last_switch = moved ? draw : sort->tracks[slot].last_switch;
        } else if (switches(sort, slot, draw)) {
            note_switch(sort, slot, draw);
        }
    }
}

static const char *quoted_name(sl_search *search, const sl_alternation *found, size_t which) {
    const sl_capture *capture = search->capture;
    const char *name = sl_value_name(search->analysis, &capture->slots.items[found->slot],
                                     &capture->values.items[found->values[which]]);
    return *name ? sl_format(search->scratch, "\"%s\"", name) : NULL;
}

static void word(sl_search *search, sl_finding *finding, const sl_alternation *found) {
    const sl_captured_slot *slot = &search->capture->slots.items[found->slot];
    const char *first = quoted_name(search, found, found->switches % 2);
    const char *second = quoted_name(search, found, !(found->switches % 2));
    finding->row = sl_slot_name(search->analysis, slot);
    finding->what = sl_format(search->scratch, "%s switches back and forth between %s",
                              sl_slot_subject(search->analysis, slot),
                              first && second && !sl_string_equal(first, second)
                                  ? sl_format(search->scratch, "%s and %s", first, second)
                                  : "two values");
    finding->remedy = sl_reordering_remedy(search, "Sort these draws by it.", found->draws.first);
}

/* Slots that alternate together are one waste, so draws that are mostly explained give no more. */
static void report(sl_search *search, const sl_alternation *found) {
    uint32_t end = found->draws.first + found->draws.count;
    uint32_t explained = 0;
    for (uint32_t draw = found->draws.first; draw < end; draw++) {
        explained += search->claims[draw] == SL_CLAIMED_ALTERNATING ||
                     search->claims[draw] == SL_CLAIMED_RECURRING;
    }
    if (2 * explained > found->draws.count) {
        return;
    }
    const sl_captured_value *values = search->capture->values.items;
    uint64_t both = values[found->values[0]].contents ^ values[found->values[1]].contents;
    sl_finding *finding =
        sl_finding_about(search, SL_INSIGHT_FLIP_FLOP, sl_key_of_pair(found->slot, both));
    if (!finding->what) {
        word(search, finding, found);
    }
    for (uint32_t draw = found->draws.first; draw < end; draw++) {
        sl_finding_add_draw(search, finding, draw,
                            draw == found->draws.first ? found->switches : 0);
        search->claims[draw] = search->claims[draw] ? search->claims[draw] : SL_CLAIMED_ALTERNATING;
    }
}

/* A switch at every draw is a flip-flop, even if the draws recur in pairs. With longer runs the
 * draws may be a recurring group, which instancing cures along with the switches. */
void sl_find_flip_flops(sl_search *search) {
    const sl_capture *capture = search->capture;
    sorting sort = {search,
                    sl_state_begin(search->analysis),
                    SL_NEW_ARRAY(search->scratch, track, capture->slots.count),
                    {0}};
    for (uint32_t slot = 0; slot < capture->slots.count; slot++) {
        restart(&sort, slot, SL_NO_ROW);
    }
    for (uint32_t draw = 0; draw < capture->draws.count; draw++) {
        sl_state_advance(&sort.state, draw);
        follow_draw(&sort, draw);
    }
    for (uint32_t slot = 0; slot < capture->slots.count; slot++) {
        restart(&sort, slot, SL_NO_ROW);
    }
    static const sl_slot_kind dearest_first[] = {
        SL_SLOT_PIPELINE, SL_SLOT_DESCRIPTOR_SET, SL_SLOT_VERTEX_BUFFER, SL_SLOT_INDEX_BUFFER,
        SL_SLOT_VIEWPORT, SL_SLOT_SCISSOR,        SL_SLOT_DYNAMIC};
    for (size_t i = 0; i < SL_COUNT(dearest_first); i++) {
        SL_EACH (found, sort.found) {
            if (capture->slots.items[found->slot].kind != dearest_first[i]) {
                continue;
            }
            if (found->draws.count == found->switches + 1) {
                report(search, found);
            } else {
                SL_PUSH(search->scratch, &search->alternations, *found);
            }
        }
    }
}

void sl_report_alternations(sl_search *search) {
    SL_EACH (found, search->alternations) {
        report(search, found);
    }
}

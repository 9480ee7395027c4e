/* The state chart in figures, and the insights. */
#include "report/frame/text.h"

enum {
    LISTED_ROWS = 12,
    LISTED_INSIGHTS = 12,
    COUNT_COLUMNS = 10,
    STRIP_COLUMNS = 20,
};

typedef struct activity {
    uint64_t switched;
    uint64_t written;
    uint64_t in_vain; /* those of either that left the value as it was */
    uint64_t by_stretch[STRIP_COLUMNS];
} activity;

static activity activity_of(const sl_state_row *row, uint64_t draws, size_t stretches) {
    activity found = {0};
    for (size_t i = 0; i < row->draws.count; i++) {
        uint32_t mark = row->marks.items[i];
        if (mark != SL_STATE_REUSED) {
            found.switched += mark == SL_STATE_SWITCHED;
            found.written += mark == SL_STATE_WRITTEN;
            found.in_vain +=
                i && row->values.items[i] && row->values.items[i] == row->values.items[i - 1];
            found.by_stretch[(uint64_t)row->draws.items[i] * stretches / draws]++;
        }
    }
    return found;
}

/* For each stretch of the frame, how many of its draws touch the state. */
static void print_strip(const sl_frame_text *text, const activity *found, uint64_t draws,
                        size_t stretches) {
    static const char *const blocks[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇"};
    static const char *const letters[] = {".", "_", "-", "-", "=", "=", "#", "#"};
    const uint64_t top = SL_COUNT(blocks) - 1;
    sl_text strip = {.arena = text->arena};
    for (size_t i = 0; i < stretches; i++) {
        uint64_t first = (i * draws + stretches - 1) / stretches;
        uint64_t size = ((i + 1) * draws + stretches - 1) / stretches - first;
        uint64_t level = (found->by_stretch[i] * top + size - 1) / size;
        sl_text_append(&strip, (text->page->style.unicode ? blocks : letters)[level]);
    }
    sl_page_print(text->page, SL_INK_PLAIN, "  %s", sl_text_string(&strip));
}

static void print_row(const sl_frame_text *text, const sl_state_row *row, uint64_t draws,
                      size_t room) {
    size_t stretches = SL_MIN(draws, (uint64_t)STRIP_COLUMNS);
    activity found = activity_of(row, draws, stretches);
    sl_page_print(text->page, SL_INK_PLAIN, "  ");
    sl_page_fitted(text->page, SL_INK_CYAN, row->name, room - 2);
    const uint64_t counts[] = {row->hashes.count, found.switched, found.written};
    for (size_t i = 0; i < SL_COUNT(counts); i++) {
        sl_frame_cell(text, SL_INK_PLAIN, sl_whole_text(text->arena, counts[i]), COUNT_COLUMNS - 1);
    }
    sl_frame_cell(text, found.in_vain ? SL_INK_YELLOW : SL_INK_PLAIN,
                  sl_whole_text(text->arena, found.in_vain), COUNT_COLUMNS + 1);
    print_strip(text, &found, draws, stretches);
    sl_page_end_line(text->page);
}

void sl_frame_print_state(const sl_frame_text *text) {
    const sl_frame *frame = text->frame;
    uint64_t draws = 0;
    SL_EACH (pass, frame->passes) {
        draws += pass->draws.count;
    }
    if (!frame->state.count || draws < 2) {
        return;
    }
    sl_ranking busiest = {0};
    SL_EACH (row, frame->state) {
        SL_PUSH(text->arena, &busiest, (sl_ranked){busiest.count, (double)row->draws.count, 0});
    }
    SL_SORT(busiest, sl_ranked_compare);
    size_t listed = sl_frame_listed(text, busiest.count, LISTED_ROWS);
    bool *is_listed = SL_NEW_ARRAY(text->arena, bool, busiest.count);
    size_t longest = 0;
    for (size_t i = 0; i < listed; i++) {
        is_listed[busiest.items[i].index] = true;
        longest = SL_MAX(longest, 2 + sl_columns(frame->state.items[busiest.items[i].index].name));
    }
    size_t room = sl_frame_name_room(text, longest, 4 * COUNT_COLUMNS + STRIP_COLUMNS);
    sl_frame_title(text, "State", room);
    sl_page_print(text->page, SL_INK_DIM, "%*s%*s%*s%*s  through the frame", COUNT_COLUMNS - 1,
                  "values", COUNT_COLUMNS - 1, "switched", COUNT_COLUMNS - 1, "written",
                  COUNT_COLUMNS + 1, "no change");
    sl_page_end_line(text->page);
    SL_EACH (row, frame->state) {
        if (is_listed[row - frame->state.items]) {
            print_row(text, row, draws, room);
        }
    }
    if (listed < busiest.count) {
        sl_frame_more(text, 2, "and %zu quieter rows", busiest.count - listed);
    }
}

static void print_insight(const sl_frame_text *text, const sl_insight *insight) {
    const char *kind = sl_frame_cut(text, insight->kind, SL_FRAME_NAME_COLUMNS);
    bool is_split = insight->finding && insight->remedy;
    sl_page_print(text->page, SL_INK_YELLOW, "  %s:", kind);
    sl_frame_go_on(text, is_split ? insight->finding : insight->message, sl_columns(kind) + 3, 4);
    if (is_split) {
        sl_page_print(text->page, SL_INK_GREEN, "    remedy:");
        sl_frame_go_on(text, insight->remedy, sl_columns("    remedy:"), 4);
    }
}

void sl_frame_print_insights(const sl_frame_text *text) {
    const sl_frame *frame = text->frame;
    size_t listed = sl_frame_listed(text, frame->insights.count, LISTED_INSIGHTS);
    sl_frame_title(text, "Insights", 0);
    sl_page_print(text->page, SL_INK_PLAIN, "%s", listed ? "" : "  none");
    sl_page_end_line(text->page);
    for (size_t i = 0; i < listed; i++) {
        print_insight(text, &frame->insights.items[i]);
    }
    if (listed < frame->insights.count) {
        sl_frame_more(text, 2, "and %s lighter ones",
                      sl_whole_text(text->arena, frame->insights.count - listed));
    }
}

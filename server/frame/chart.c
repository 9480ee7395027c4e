/* The state chart. It walks the draws once, and notes for each row only where something happens. */
#include "server/frame/state.h"

typedef struct row {
    sl_state_row chart;
    sl_numbering contents;
    uint32_t value; /* the last that was noted */
    uint64_t order;
} row;

/* What the frame has last written to a buffer. */
typedef struct last_write {
    uint32_t moment; /* 1 + the draw that follows it; 0 for none */
    uint64_t offset, size;
} last_write;

typedef struct charting {
    sl_analysis *analysis;
    sl_state state;
    SL_ARRAY(row) rows; /* the render target's first */
    uint32_t *row_of;   /* by slot */
    uint32_t *marks;    /* by slot: since the last draw that it applied to */
    uint32_t *seen;     /* by value: 1 + the last draw that found it; 0 for none */

    size_t next_write;
    uint32_t latest_write; /* as a moment */
    last_write *buffers;
    sl_numbering updated_sets;
} charting;

static uint64_t order_of(const sl_captured_slot *slot) {
    return slot->kind == SL_SLOT_PIPELINE ? 0 : (uint64_t)(slot->kind + 1) << 32 | slot->index;
}

static void make_rows(charting *chart) {
    sl_analysis *analysis = chart->analysis;
    sl_numbering orders = {.arena = analysis->scratch};
    const row target = {
        .chart.name = "render target", .contents.arena = analysis->scratch, .order = 1};
    SL_PUSH(analysis->scratch, &chart->rows, target);
    sl_number(&orders, target.order);
    for (size_t i = 0; i < analysis->capture->slots.count; i++) {
        const sl_captured_slot *slot = &analysis->capture->slots.items[i];
        chart->row_of[i] = sl_number(&orders, order_of(slot));
        if (chart->row_of[i] == chart->rows.count) {
            SL_PUSH(analysis->scratch, &chart->rows,
                    (row){.chart.name = sl_slot_name(analysis, slot),
                          .contents.arena = analysis->scratch,
                          .order = order_of(slot)});
        }
    }
}

static void take_writes(charting *chart, uint32_t draw) {
    const sl_capture *capture = chart->analysis->capture;
    for (; chart->next_write < capture->writes.count; chart->next_write++) {
        const sl_captured_write *write = &capture->writes.items[chart->next_write];
        if (write->draws_before > draw) {
            break;
        }
        if (write->kind == SL_WRITE_DESCRIPTORS) {
            sl_number(&chart->updated_sets, write->set);
            continue;
        }
        last_write *last = &chart->buffers[write->buffer];
        uint64_t begin = last->moment ? SL_MIN(last->offset, write->offset) : write->offset;
        uint64_t end = SL_MAX(last->offset + last->size, write->offset + write->size);
        *last = (last_write){draw + 1, begin, end - begin};
        chart->latest_write = draw + 1;
    }
}

static void take_changes(charting *chart, uint32_t draw) {
    const sl_captured_change *change;
    while ((change = sl_state_pending(&chart->state, draw))) {
        const sl_captured_slot *slot = &chart->analysis->capture->slots.items[change->slot];
        uint32_t *mark = &chart->marks[change->slot];
        bool other = change->value != chart->state.values[change->slot];
        if (change->cause == SL_CAUSE_IMPLIED) {
            *mark = other ? SL_STATE_SWITCHED : *mark;
        } else if (other && change->cause == SL_CAUSE_COMMAND && sl_slot_binds(slot)) {
            *mark = SL_STATE_SWITCHED;
        } else if (*mark != SL_STATE_SWITCHED || other) {
            *mark = SL_STATE_WRITTEN;
        }
        sl_state_step(&chart->state);
    }
}

/* Since a draw last found it. */
static bool was_written(const charting *chart, const sl_captured_value *value, uint32_t seen) {
    if (!seen && value->set != SL_NO_ROW &&
        sl_number_find(&chart->updated_sets, value->set) != SL_NO_ROW) {
        return true;
    }
    if (seen && chart->latest_write <= seen) {
        return false;
    }
    SL_EACH_BINDING (binding, chart->analysis->capture, value) {
        if (binding->buffer == SL_NO_ROW) {
            continue;
        }
        const last_write *last = &chart->buffers[binding->buffer];
        if ((!seen && binding->changed == SL_ANSWER_YES) ||
            (last->moment > seen && last->offset < binding->offset + binding->size &&
             binding->offset < last->offset + last->size)) {
            return true;
        }
    }
    return false;
}

static void note(charting *chart, row *in, uint32_t place, uint32_t value, sl_state_mark mark) {
    sl_arena *arena = chart->analysis->arena;
    if (value != in->value || mark != SL_STATE_REUSED) {
        SL_PUSH(arena, &in->chart.draws, place);
        SL_PUSH(arena, &in->chart.values, value);
        SL_PUSH(arena, &in->chart.marks, mark);
        in->value = value;
    }
}

/* The row's value for these contents. If it is new, the caller adds its name. */
static uint32_t value_of(charting *chart, row *in, uint64_t contents) {
    uint32_t number = sl_number(&in->contents, contents);
    if (number == in->chart.hashes.count) {
        SL_PUSH(chart->analysis->arena, &in->chart.hashes, (uint32_t)sl_key_of_pair(contents, 0));
    }
    return number + 1;
}

static void chart_slot(charting *chart, size_t index, uint32_t draw, uint32_t place) {
    sl_analysis *analysis = chart->analysis;
    const sl_captured_value *held = sl_state_value(&chart->state, index);
    row *in = &chart->rows.items[chart->row_of[index]];
    uint32_t *seen = &chart->seen[chart->state.values[index]];
    uint32_t value = value_of(chart, in, held->contents);
    if (value > in->chart.names.count) {
        SL_PUSH(analysis->arena, &in->chart.names,
                sl_value_name(analysis, &analysis->capture->slots.items[index], held));
    }
    note(chart, in, place, value,
         was_written(chart, held, *seen) ? SL_STATE_WRITTEN : chart->marks[index]);
    chart->marks[index] = SL_STATE_REUSED;
    *seen = draw + 1;
}

static void chart_target(charting *chart, uint32_t draw, uint32_t place) {
    sl_analysis *analysis = chart->analysis;
    const sl_captured_pass *pass =
        &analysis->capture->passes.items[analysis->capture->draws.items[draw].pass];
    row *in = &chart->rows.items[0];
    if (draw != pass->draws.first) {
        return;
    }
    uint32_t value = pass->kind == SL_WORK_RENDER ? value_of(chart, in, pass->target) : 0;
    if (value > in->chart.names.count) {
        sl_strings names = {0};
        SL_EACH (attachment, pass->attachments) {
            sl_strings_add(analysis->scratch, &names,
                           sl_image_name(analysis, attachment->target.image));
        }
        SL_PUSH(analysis->arena, &in->chart.names, sl_strings_join(analysis->arena, names, ", "));
    }
    note(chart, in, place, value,
         !value               ? SL_STATE_REUSED
         : value == in->value ? SL_STATE_WRITTEN
                              : SL_STATE_SWITCHED);
}

/* `filled` has, by row, 1 + the last draw for which it had a value. */
static void chart_draw(charting *chart, uint32_t draw, uint32_t place, uint32_t *filled) {
    const sl_capture *capture = chart->analysis->capture;
    chart_target(chart, draw, place);
    for (size_t i = 0; i < capture->slots.count; i++) {
        if (chart->state.values[i] != SL_NO_ROW && filled[chart->row_of[i]] != draw + 1 &&
            sl_slot_applies(&capture->slots.items[i], &capture->draws.items[draw])) {
            chart_slot(chart, i, draw, place);
            filled[chart->row_of[i]] = draw + 1;
        }
    }
    for (size_t i = 1; i < chart->rows.count; i++) {
        if (filled[i] != draw + 1) {
            note(chart, &chart->rows.items[i], place, 0, SL_STATE_REUSED);
        }
    }
}

static int compare_rows(const void *a, const void *b) {
    return ((const row *)a)->order < ((const row *)b)->order ? -1 : 1;
}

void sl_analysis_add_chart(sl_analysis *analysis) {
    const sl_capture *capture = analysis->capture;
    sl_arena *scratch = analysis->scratch;
    charting chart = {.analysis = analysis,
                      .state = sl_state_begin(analysis),
                      .row_of = SL_NEW_ARRAY(scratch, uint32_t, capture->slots.count),
                      .marks = SL_NEW_ARRAY(scratch, uint32_t, capture->slots.count),
                      .seen = SL_NEW_ARRAY(scratch, uint32_t, capture->values.count),
                      .buffers = SL_NEW_ARRAY(scratch, last_write, capture->buffers.count),
                      .updated_sets.arena = scratch};
    make_rows(&chart);
    uint32_t *filled = SL_NEW_ARRAY(scratch, uint32_t, chart.rows.count);
    for (uint32_t draw = 0; draw < capture->draws.count; draw++) {
        take_writes(&chart, draw);
        take_changes(&chart, draw);
        if (analysis->draw_places[draw] != SL_NO_ROW) {
            chart_draw(&chart, draw, analysis->draw_places[draw], filled);
        }
    }
    SL_SORT(chart.rows, compare_rows);
    SL_EACH (done, chart.rows) {
        if (done->chart.draws.count) {
            SL_PUSH(analysis->arena, &analysis->frame->state, done->chart);
        }
    }
}

/* The capture's slots, values and changes. */
#include "layer/capture/walk.h"

#include <string.h>

sl_captured_value sl_value_of(uint64_t identity, uint64_t contents) {
    return (sl_captured_value){.identity = identity,
                               .contents = contents ? contents : 1,
                               .pipeline = SL_NO_ROW,
                               .name = SL_NO_ROW,
                               .set = SL_NO_ROW,
                               .bindings.first = SL_NO_ROW};
}

static uint64_t key_of(sl_captured_slot slot) {
    return (uint64_t)slot.index << 32 | slot.kind << 16 | slot.work;
}

static void change(sl_walk *walk, uint32_t slot, uint32_t value, sl_cause cause) {
    uint32_t *held = &walk->draft->slot_values.items[slot];
    if (cause != SL_CAUSE_IMPLIED || *held != value) {
        SL_ADD_ROW(
            walk, changes,
            {(uint32_t)walk->capture->draws.count, slot, value, walk->draft->commands, cause});
    }
    *held = value;
}

void sl_walk_set(sl_walk *walk, sl_captured_slot slot, sl_captured_value value, sl_cause cause) {
    sl_capture *capture = walk->capture;
    sl_draft *draft = walk->draft;
    uint32_t slot_row = sl_number(&draft->slots, key_of(slot));
    if (slot_row == capture->slots.count) {
        SL_ADD_ROW(walk, slots, slot);
        SL_PUSH(draft->arena, &draft->slot_values, SL_NO_ROW);
    }
    value.bindings.first = (uint32_t)SL_MIN(value.bindings.first, capture->bindings.count);
    value.bindings.count = (uint32_t)capture->bindings.count - value.bindings.first;
    uint64_t key = sl_key_of_pair(sl_key_of_pair(value.identity, value.contents), slot.kind);
    uint32_t value_row = sl_number(&draft->values, key);
    if (value_row == capture->values.count) {
        SL_ADD_ROW(walk, values, value);
    } else {
        capture->bindings.count = value.bindings.first;
    }
    change(walk, slot_row, value_row, cause);
}

void sl_walk_unset(sl_walk *walk, sl_captured_slot slot) {
    uint32_t row = sl_number_find(&walk->draft->slots, key_of(slot));
    if (row != SL_NO_ROW) {
        change(walk, row, SL_NO_ROW, SL_CAUSE_IMPLIED);
    }
}

void sl_walk_forget(sl_walk *walk) {
    for (uint32_t row = 0; row < walk->capture->slots.count; row++) {
        change(walk, row, SL_NO_ROW, SL_CAUSE_IMPLIED);
    }
    memset(&walk->bound, 0, sizeof walk->bound);
    walk->draw_flags |= SL_DRAW_AFTER_BARRIER;
}

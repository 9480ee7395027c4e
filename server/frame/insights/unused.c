/* unused-binding: something is bound, and no draw uses it before it is replaced; or a set that is
 * in use has a descriptor that no shader of the frame reaches. */
#include "server/frame/insights/findings.h"

typedef struct usage {
    sl_search *search;
    sl_state state;
    uint32_t *tenures;   /* by change: the change that began its value's stay in the slot */
    uint32_t *current;   /* by slot: likewise */
    bool *used_tenures;  /* by change */
    bool *used_values;   /* anywhere in the frame */
    sl_numbering read;   /* a set's slot or its number, with a binding that a shader reaches */
    sl_numbering paired; /* a slot and its value, with a pipeline that has drawn with them */
} usage;

#define EVERY_BINDING SL_NO_ROW

static uint64_t slot_key(const sl_captured_slot *slot, uint32_t binding) {
    return sl_key_of_pair(slot->index, binding);
}

static uint64_t set_key(const sl_captured_value *value, uint32_t binding) {
    return sl_key_of_pair(UINT64_C(1) << 32 | value->set, binding);
}

static void note_read(usage *use, size_t slot, uint32_t binding) {
    const sl_captured_value *value = sl_state_value(&use->state, slot);
    sl_number(&use->read, slot_key(&use->search->capture->slots.items[slot], binding));
    if (value->set != SL_NO_ROW) {
        sl_number(&use->read, set_key(value, binding));
    }
}

static void note_descriptors(usage *use, size_t slot, uint32_t pipeline) {
    const sl_capture *capture = use->search->capture;
    uint32_t before = use->paired.count;
    uint64_t key = sl_key_of_pair(slot << 32 | use->state.values[slot], pipeline);
    if (sl_number(&use->paired, key) < before) {
        return;
    }
    if (!capture->pipelines.items[pipeline].known) {
        note_read(use, slot, EVERY_BINDING);
    }
    SL_EACH (stage, capture->pipelines.items[pipeline].stages) {
        SL_EACH (binding, capture->shaders.items[stage->shader].bindings) {
            if (binding->set == capture->slots.items[slot].index) {
                note_read(use, slot, binding->binding);
            }
        }
    }
}

static void take_changes(usage *use, size_t draw) {
    const sl_captured_change *change;
    while ((change = sl_state_pending(&use->state, draw))) {
        /* Pushed descriptors add to those that are there, so the earlier ones stay. */
        bool stays =
            change->value == use->state.values[change->slot] ||
            (change->cause == SL_CAUSE_PUSH && use->state.values[change->slot] != SL_NO_ROW);
        if (!stays || use->current[change->slot] == SL_NO_ROW) {
            use->current[change->slot] = (uint32_t)use->state.next;
        }
        use->tenures[use->state.next] = use->current[change->slot];
        sl_state_step(&use->state);
    }
}

static void follow_draws(usage *use) {
    const sl_capture *capture = use->search->capture;
    for (size_t i = 0; i < capture->draws.count; i++) {
        const sl_captured_draw *draw = &capture->draws.items[i];
        take_changes(use, i);
        for (size_t slot = 0; slot < capture->slots.count; slot++) {
            if (use->state.values[slot] != SL_NO_ROW &&
                sl_slot_is_used(use->search->analysis, &capture->slots.items[slot], draw)) {
                use->used_tenures[use->current[slot]] = true;
                use->used_values[use->state.values[slot]] = true;
                if (capture->slots.items[slot].kind == SL_SLOT_DESCRIPTOR_SET) {
                    note_descriptors(use, slot, draw->pipeline);
                }
            }
        }
    }
    take_changes(use, capture->draws.count);
}

/* Unbinding, and an empty set that fills a gap in the layout, are no waste. */
static bool binds_something(const sl_capture *capture, const sl_captured_change *change) {
    if (change->cause == SL_CAUSE_IMPLIED || change->value == SL_NO_ROW ||
        !sl_slot_binds(&capture->slots.items[change->slot])) {
        return false;
    }
    const sl_captured_value *value = &capture->values.items[change->value];
    bool holds = value->pipeline != SL_NO_ROW || value->opaque;
    SL_EACH_BINDING (binding, capture, value) {
        holds |= binding->buffer != SL_NO_ROW || binding->image != SL_NO_ROW;
    }
    return holds;
}

static void report_slot(sl_search *search, const sl_captured_change *change) {
    const sl_captured_slot *slot = &search->capture->slots.items[change->slot];
    sl_finding *finding = sl_finding_about(search, SL_INSIGHT_UNUSED_BINDING, change->slot);
    if (!finding->what) {
        finding->row = sl_slot_name(search->analysis, slot);
        finding->what = sl_format(search->scratch,
                                  "%s is bound, and %s before it is replaced or its commands end",
                                  sl_slot_subject(search->analysis, slot),
                                  slot->kind == SL_SLOT_PIPELINE       ? "nothing is drawn with it"
                                  : slot->kind == SL_SLOT_INDEX_BUFFER ? "no draw is indexed"
                                                                       : "no shader reads it");
        finding->remedy = "Bind it only for the draws that use it.";
    }
    sl_finding_add_draw(search, finding, change->draws_before, 1);
}

static bool is_read(const usage *use, const sl_captured_change *change, uint32_t binding) {
    const sl_capture *capture = use->search->capture;
    const sl_captured_value *value = &capture->values.items[change->value];
    return sl_number_find(&use->read, slot_key(&capture->slots.items[change->slot], binding)) !=
               SL_NO_ROW ||
           sl_number_find(&use->read, set_key(value, binding)) != SL_NO_ROW;
}

static void report_descriptor(sl_search *search, const sl_captured_change *change,
                              const sl_captured_binding *binding) {
    const sl_captured_slot *slot = &search->capture->slots.items[change->slot];
    sl_finding *finding =
        sl_finding_about(search, SL_INSIGHT_UNUSED_BINDING, slot_key(slot, binding->binding));
    if (!finding->what) {
        finding->row = sl_slot_name(search->analysis, slot);
        finding->what = sl_format(
            search->scratch,
            "Binding %u of set %u (%s) is bound, and no shader of the frame reads it",
            binding->binding, slot->index,
            binding->buffer != SL_NO_ROW ? sl_buffer_name(search->analysis, binding->buffer)
                                         : sl_image_name(search->analysis, binding->image));
        finding->remedy = "Unless other frames need it, take it out of the set's layout.";
    }
    sl_finding_add_draw(search, finding, change->draws_before, 1);
}

static void check_descriptors(const usage *use, const sl_captured_change *change) {
    const sl_capture *capture = use->search->capture;
    const sl_captured_value *value = &capture->values.items[change->value];
    if (capture->slots.items[change->slot].kind != SL_SLOT_DESCRIPTOR_SET || value->opaque ||
        is_read(use, change, EVERY_BINDING)) {
        return;
    }
    SL_EACH_BINDING (binding, capture, value) {
        /* An array is a table of all that some frame may want. */
        if (binding->count == 1 && (binding->buffer != SL_NO_ROW || binding->image != SL_NO_ROW) &&
            !is_read(use, change, binding->binding)) {
            report_descriptor(use->search, change, binding);
        }
    }
}

/* A command that binds several slots is needed if one of them is. The others then cost next to
 * nothing, and are worth a word only if the frame has no use for them at all. */
static void check_command(const usage *use, size_t first, size_t end) {
    sl_search *search = use->search;
    const sl_captured_change *changes = search->capture->changes.items;
    bool needed = false;
    for (size_t i = first; i < end; i++) {
        needed |= changes[i].cause != SL_CAUSE_IMPLIED && use->used_tenures[use->tenures[i]];
    }
    for (size_t i = first; i < end; i++) {
        if (!binds_something(search->capture, &changes[i])) {
            continue;
        }
        if (use->used_tenures[use->tenures[i]]) {
            check_descriptors(use, &changes[i]);
        } else if (!needed || !use->used_values[changes[i].value]) {
            search->unused_changes[i] = true;
            report_slot(search, &changes[i]);
        }
    }
}

void sl_find_unused_bindings(sl_search *search) {
    const sl_capture *capture = search->capture;
    usage use = {.search = search,
                 .state = sl_state_begin(search->analysis),
                 .tenures = sl_analysis_no_rows(search->analysis, capture->changes.count),
                 .current = sl_analysis_no_rows(search->analysis, capture->slots.count),
                 .used_tenures = SL_NEW_ARRAY(search->scratch, bool, capture->changes.count),
                 .used_values = SL_NEW_ARRAY(search->scratch, bool, capture->values.count),
                 .read.arena = search->scratch,
                 .paired.arena = search->scratch};
    follow_draws(&use);
    for (size_t first = 0, end; first < capture->changes.count; first = end) {
        end = sl_command_end(capture, first);
        check_command(&use, first, end);
    }
}

#include "server/frame/state.h"

enum {
    NAMED_BINDINGS = 4, /* of a set, in its description */
};

sl_state sl_state_begin(const sl_analysis *analysis) {
    return (sl_state){analysis->capture,
                      sl_analysis_no_rows(analysis, analysis->capture->slots.count), 0};
}

const sl_captured_change *sl_state_pending(const sl_state *state, size_t draw) {
    const sl_capture *capture = state->capture;
    return state->next < capture->changes.count &&
                   capture->changes.items[state->next].draws_before <= draw
               ? &capture->changes.items[state->next]
               : NULL;
}

void sl_state_step(sl_state *state) {
    const sl_captured_change *change = &state->capture->changes.items[state->next++];
    state->values[change->slot] = change->value;
}

void sl_state_advance(sl_state *state, size_t draw) {
    while (sl_state_pending(state, draw)) {
        sl_state_step(state);
    }
}

const sl_captured_value *sl_state_value(const sl_state *state, size_t slot) {
    uint32_t value = state->values[slot];
    return value == SL_NO_ROW ? NULL : &state->capture->values.items[value];
}

const sl_captured_binding *sl_value_binding(const sl_capture *capture,
                                            const sl_captured_value *value,
                                            const sl_captured_binding *previous) {
    size_t next =
        previous ? (size_t)(previous - capture->bindings.items) + 1 : value->bindings.first;
    return next - value->bindings.first < value->bindings.count ? &capture->bindings.items[next]
                                                                : NULL;
}

size_t sl_command_end(const sl_capture *capture, size_t first) {
    size_t end = first + 1;
    while (end < capture->changes.count &&
           capture->changes.items[end].command == capture->changes.items[first].command) {
        end++;
    }
    return end;
}

sl_work_kind sl_draw_work(const sl_captured_draw *draw) {
    return draw->flags & SL_DRAW_TRACE      ? SL_WORK_TRACE
           : draw->flags & SL_DRAW_DISPATCH ? SL_WORK_DISPATCH
                                            : SL_WORK_RENDER;
}

bool sl_slot_applies(const sl_captured_slot *slot, const sl_captured_draw *draw) {
    return slot->kind == SL_SLOT_PUSH_CONSTANTS || slot->work == sl_draw_work(draw);
}

bool sl_slot_is_used(const sl_analysis *analysis, const sl_captured_slot *slot,
                     const sl_captured_draw *draw) {
    if (!sl_slot_applies(slot, draw)) {
        return false;
    }
    bool known = analysis->capture->pipelines.items[draw->pipeline].known &&
                 (draw->flags & SL_DRAW_STATE_KNOWN);
    switch (slot->kind) {
    case SL_SLOT_DESCRIPTOR_SET:
        return analysis->pipelines[draw->pipeline].sets >> (slot->index % 64) & 1;
    case SL_SLOT_VERTEX_BUFFER:
        return !known || slot->index >= 32 || (draw->vertex_bindings >> slot->index & 1);
    case SL_SLOT_INDEX_BUFFER:
        return draw->flags & SL_DRAW_INDEXED;
    default:
        return true;
    }
}

bool sl_slot_binds(const sl_captured_slot *slot) {
    return slot->kind == SL_SLOT_PIPELINE || slot->kind == SL_SLOT_DESCRIPTOR_SET ||
           slot->kind == SL_SLOT_VERTEX_BUFFER || slot->kind == SL_SLOT_INDEX_BUFFER;
}

const char *sl_slot_name(const sl_analysis *analysis, const sl_captured_slot *slot) {
    switch (slot->kind) {
    case SL_SLOT_PIPELINE:
        return "pipeline";
    case SL_SLOT_VIEWPORT:
        return "viewport";
    case SL_SLOT_SCISSOR:
        return "scissor";
    case SL_SLOT_DESCRIPTOR_SET:
        return sl_format(analysis->arena, "set %u", slot->index);
    case SL_SLOT_VERTEX_BUFFER:
        return sl_format(analysis->arena, "vertex buffer %u", slot->index);
    case SL_SLOT_INDEX_BUFFER:
        return "index buffer";
    case SL_SLOT_PUSH_CONSTANTS:
        return "push constants";
    default:
        return analysis->capture->texts.items[slot->index];
    }
}

const char *sl_slot_subject(const sl_analysis *analysis, const sl_captured_slot *slot) {
    if (slot->kind == SL_SLOT_VERTEX_BUFFER) {
        return sl_format(analysis->scratch, "Vertex buffer %u", slot->index);
    }
    const char *lead = slot->kind == SL_SLOT_DESCRIPTOR_SET ? "Descriptor"
                       : slot->kind == SL_SLOT_DYNAMIC      ? "The state of"
                                                            : "The";
    return sl_format(analysis->scratch, "%s %s", lead, sl_slot_name(analysis, slot));
}

static const char *bindings_text(const sl_analysis *analysis, const sl_captured_value *value) {
    sl_text text = {.arena = analysis->scratch};
    size_t named = 0;
    SL_EACH_BINDING (binding, analysis->capture, value) {
        if (binding->buffer == SL_NO_ROW && binding->image == SL_NO_ROW) {
            continue;
        }
        sl_text_append(&text, named ? ", " : "");
        if (named++ == NAMED_BINDINGS) {
            sl_text_append(&text, "and more");
            break;
        }
        sl_text_append(&text, binding->buffer != SL_NO_ROW
                                  ? sl_buffer_name(analysis, binding->buffer)
                                  : sl_image_name(analysis, binding->image));
        if (binding->buffer != SL_NO_ROW && binding->offset) {
            sl_text_format(&text, " + %ju", (uintmax_t)binding->offset);
        }
    }
    return sl_string_copy(analysis->arena, sl_text_string(&text));
}

const char *sl_value_name(const sl_analysis *analysis, const sl_captured_slot *slot,
                          const sl_captured_value *value) {
    if (value->pipeline != SL_NO_ROW) {
        return analysis->pipelines[value->pipeline].name;
    }
    if (value->name != SL_NO_ROW) {
        return analysis->capture->texts.items[value->name];
    }
    if (slot->kind == SL_SLOT_VIEWPORT || slot->kind == SL_SLOT_SCISSOR) {
        return sl_format(analysis->arena, "%gx%g at %g,%g", value->box[2], value->box[3],
                         value->box[0], value->box[1]);
    }
    return value->bindings.count ? bindings_text(analysis, value) : "";
}

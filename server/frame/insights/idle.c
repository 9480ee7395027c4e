/* redundant-bind and same-value-write: commands and writes that leave everything as it was. */
#include "server/frame/insights/findings.h"

#include <vulkan/vulkan_core.h>

typedef enum effect {
    CHANGES,
    SAME_AGAIN,       /* the slot has this very value */
    SAME_DESCRIPTORS, /* another set that points to the same things */
    SAME_BYTES,       /* other buffers with equal contents */
} effect;

typedef struct review {
    sl_search *search;
    sl_state state;
    uint32_t *set_before; /* by slot: the draw that followed its last change */
    bool *gpu_writes;     /* by buffer */
    uint64_t *idle_sets;  /* by slot of dynamic state: how often it was set to what it had */
    uint32_t idlest;      /* of those slots */
} review;

static bool share_a_subpass(const sl_capture *capture, size_t first, size_t second) {
    return second < capture->draws.count && first <= second &&
           capture->draws.items[first].pass == capture->draws.items[second].pass &&
           capture->draws.items[first].subpass == capture->draws.items[second].subpass;
}

/* Bytes are hashed as the host submits them, so they say nothing of a buffer that the GPU writes.
 */
static effect compare_bindings(const review *in, const sl_captured_value *old,
                               const sl_captured_value *fresh) {
    const sl_capture *capture = in->search->capture;
    bool moved = false;
    for (uint32_t i = 0; i < fresh->bindings.count; i++) {
        const sl_captured_binding *a = &capture->bindings.items[old->bindings.first + i];
        const sl_captured_binding *b = &capture->bindings.items[fresh->bindings.first + i];
        if (a->buffer == b->buffer && a->offset == b->offset) {
            continue;
        }
        if (a->buffer == SL_NO_ROW || b->buffer == SL_NO_ROW || in->gpu_writes[a->buffer] ||
            in->gpu_writes[b->buffer]) {
            return CHANGES;
        }
        moved = true;
    }
    return moved ? SAME_BYTES : old->set != fresh->set ? SAME_DESCRIPTORS : CHANGES;
}

/* Another pipeline may need the same things in a set of another layout, or with another stride. */
static effect effect_of_switch(const review *in, const sl_captured_change *change) {
    const sl_capture *capture = in->search->capture;
    const sl_captured_value *old = sl_state_value(&in->state, change->slot);
    const sl_captured_value *fresh = &capture->values.items[change->value];
    size_t next = change->draws_before;
    if (old->contents != fresh->contents || old->opaque || fresh->opaque ||
        !fresh->bindings.count || old->bindings.count != fresh->bindings.count || !next ||
        !share_a_subpass(capture, next - 1, next) || in->set_before[change->slot] == next ||
        capture->draws.items[next - 1].pipeline != capture->draws.items[next].pipeline) {
        return CHANGES;
    }
    return compare_bindings(in, old, fresh);
}

/* State outlasts a pass, but a pass that sets all it needs can be moved or left out on its own. So
 * the first command for a slot in a pass is never held against it. */
static effect effect_of(const review *in, const sl_captured_change *change) {
    const sl_capture *capture = in->search->capture;
    uint32_t held = in->state.values[change->slot];
    size_t next = change->draws_before;
    if (held == SL_NO_ROW || change->value == SL_NO_ROW) {
        return CHANGES;
    }
    if (held != change->value) {
        return effect_of_switch(in, change);
    }
    return share_a_subpass(capture, in->set_before[change->slot], next) ? SAME_AGAIN : CHANGES;
}

static void word(sl_search *search, sl_finding *finding, const sl_captured_slot *slot, effect how) {
    const char *subject = sl_slot_subject(search->analysis, slot);
    const char *predicate = sl_slot_binds(slot) ? "is bound again while it is in place"
                                                : "is set to the value that it has";
    finding->remedy = "Remember what is in place, and skip the call.";
    if (how == SAME_BYTES) {
        predicate = "is switched to a copy of the bytes that it has";
        finding->remedy = "Keep one copy of those bytes, and leave it bound.";
    } else if (how == SAME_DESCRIPTORS) {
        predicate = "is switched to another with the same descriptors";
        finding->remedy = "Share one set among these draws, and bind it once.";
    } else if (slot->kind == SL_SLOT_PUSH_CONSTANTS) {
        predicate = "are written with the bytes that they have";
        finding->remedy = "Push only what has changed.";
    }
    finding->what = sl_format(search->scratch, "%s %s", subject, predicate);
    finding->row = sl_slot_name(search->analysis, slot);
}

/* An engine sets its dynamic state in one place, so all of that is one finding. */
static void report_dynamic(review *in, const sl_captured_change *change) {
    sl_search *search = in->search;
    sl_finding *finding = sl_finding_about(search, SL_INSIGHT_REDUNDANT_BIND, SL_SLOT_DYNAMIC);
    in->idle_sets[change->slot]++;
    if (!finding->what || in->idle_sets[change->slot] > in->idle_sets[in->idlest]) {
        in->idlest = change->slot;
        finding->row = sl_slot_name(search->analysis, &search->capture->slots.items[change->slot]);
        finding->what =
            sl_format(search->scratch,
                      "Dynamic state is set to the value that it has, chiefly by %s", finding->row);
        finding->remedy = "Remember what is in place, and skip the call.";
    }
    sl_finding_add_draw(search, finding, change->draws_before, 1);
}

static void report_change(review *in, const sl_captured_change *change, effect how) {
    sl_search *search = in->search;
    const sl_captured_slot *slot = &search->capture->slots.items[change->slot];
    if (slot->kind == SL_SLOT_DYNAMIC) {
        report_dynamic(in, change);
        return;
    }
    bool writes = how == SAME_BYTES || slot->kind == SL_SLOT_PUSH_CONSTANTS;
    sl_finding *finding =
        sl_finding_about(search, writes ? SL_INSIGHT_SAME_VALUE_WRITE : SL_INSIGHT_REDUNDANT_BIND,
                         sl_key_of_pair(change->slot, how));
    if (!finding->what) {
        word(search, finding, slot, how);
    }
    sl_finding_add_draw(search, finding, change->draws_before, 1);
}

/* A command is idle only if all that it does is. */
static void review_command(review *in, size_t end) {
    const sl_captured_change *changes = in->search->capture->changes.items;
    size_t first = in->state.next;
    bool idle = true;
    for (size_t i = first; i < end; i++) {
        idle &= changes[i].cause == SL_CAUSE_IMPLIED
                    ? changes[i].value == in->state.values[changes[i].slot]
                    : effect_of(in, &changes[i]) != CHANGES;
    }
    for (size_t i = first; i < end; i++) {
        effect how = idle && changes[i].cause != SL_CAUSE_IMPLIED && !in->search->unused_changes[i]
                         ? effect_of(in, &changes[i])
                         : CHANGES;
        if (how != CHANGES) {
            report_change(in, &changes[i], how);
        }
        in->set_before[changes[i].slot] = changes[i].draws_before;
        sl_state_step(&in->state);
    }
}

static bool gpu_can_write(const sl_captured_buffer *buffer) {
    return buffer->usage &
           (VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
            VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
            VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT);
}

static bool *find_gpu_writes(sl_search *search) {
    const sl_capture *capture = search->capture;
    bool *written = SL_NEW_ARRAY(search->scratch, bool, capture->buffers.count);
    for (size_t i = 0; i < capture->buffers.count; i++) {
        const sl_captured_buffer *buffer = &capture->buffers.items[i];
        written[i] = (capture->has_gaps && gpu_can_write(buffer)) ||
                     (buffer->usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    }
    SL_EACH (access, capture->accesses) {
        if (access->buffer != SL_NO_ROW && (access->flags & SL_ACCESS_WRITES)) {
            written[access->buffer] = true;
        }
    }
    return written;
}

void sl_find_idle_commands(sl_search *search) {
    review in = {search,
                 sl_state_begin(search->analysis),
                 sl_analysis_no_rows(search->analysis, search->capture->slots.count),
                 find_gpu_writes(search),
                 SL_NEW_ARRAY(search->scratch, uint64_t, search->capture->slots.count),
                 0};
    while (in.state.next < search->capture->changes.count) {
        review_command(&in, sl_command_end(search->capture, in.state.next));
    }
}

/* A fill resets a buffer without regard to what it has, and a buffer that the GPU can write may
 * have been mapped to be read. */
static bool is_idle(const sl_capture *capture, const sl_captured_write *write) {
    return write->same == SL_ANSWER_YES && write->kind != SL_WRITE_FILL &&
           (write->kind != SL_WRITE_UNMAP ||
            !gpu_can_write(&capture->buffers.items[write->buffer]));
}

void sl_find_idle_writes(sl_search *search) {
    static const char *const ways[] = {[SL_WRITE_UPDATE] = "updated with",
                                       [SL_WRITE_COPY] = "sent a copy of",
                                       [SL_WRITE_FLUSH] = "flushed with",
                                       [SL_WRITE_UNMAP] = "mapped and left with"};
    SL_EACH (write, search->capture->writes) {
        if (!is_idle(search->capture, write)) {
            continue;
        }
        sl_finding *finding = sl_finding_about(search, SL_INSIGHT_SAME_VALUE_WRITE, write->buffer);
        if (!finding->what && write->kind == SL_WRITE_DESCRIPTORS) {
            finding->what = "A descriptor set is updated with the descriptors that it has";
            finding->remedy = "Update a set only when its resources change.";
        } else if (!finding->what) {
            finding->what =
                sl_format(search->scratch, "\"%s\" is %s the bytes that it has",
                          sl_buffer_name(search->analysis, write->buffer), ways[write->kind]);
            finding->remedy = "Write it only when its contents change.";
        }
        sl_finding_add_draw(search, finding, write->draws_before, 1);
    }
}

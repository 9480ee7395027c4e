/* What the descriptors of a bound set name, and which of those a draw reads and writes.
 *
 * A large array is looked through once in a submission, however often it is bound. Only its
 * elements that a pass could have written are listed as accesses. */
#include "layer/capture/walk.h"

#include "layer/support/hash.h"

enum {
    SMALL_ARRAY_LIMIT = 16,
    WRITABLE_IMAGE = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                     VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
};

typedef struct sl_array_summary {
    sl_captured_binding row;
    uint64_t hash;
    sl_numbers writable; /* the places of those elements in the set */
} summary;

/* What a descriptor names. Neither is there if it is stale. */
typedef struct named {
    sl_image_part part;
    const sl_buffer *buffer;
    VkDeviceSize offset, size;
} named;

static named resolve(sl_walk *walk, sl_descriptor descriptor) {
    named found = {.part.target.image = SL_NO_ROW};
    if (sl_descriptor_is_image(descriptor.type)) {
        found.part = sl_walk_view(walk, (VkImageView)descriptor.handle, descriptor.moment);
    } else if (sl_descriptor_is_buffer(descriptor.type)) {
        found.buffer = SL_RESOURCE(walk->gpu, BUFFER, descriptor.handle, descriptor.moment);
        found.offset = descriptor.offset;
        found.size = descriptor.range;
    } else if (sl_descriptor_is_texels(descriptor.type)) {
        const sl_buffer_view *view =
            SL_RESOURCE(walk->gpu, BUFFER_VIEW, descriptor.handle, descriptor.moment);
        if (view) {
            found.buffer = SL_RESOURCE(walk->gpu, BUFFER, view->range.buffer, view->resource.birth);
            found.offset = view->range.offset;
            found.size = view->range.range;
        }
    }
    return found;
}

static sl_rows elements_of(const sl_descriptor_set *set, size_t binding) {
    uint32_t first = SL_MIN(set->layout->starts.items[binding], set->count);
    return (sl_rows){first, SL_MIN(set->layout->starts.items[binding + 1], set->count) - first};
}

static bool is_dynamic(VkDescriptorType type) {
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

static bool is_large(const sl_descriptor_set *set, size_t binding) {
    return set->handle && elements_of(set, binding).count > SMALL_ARRAY_LIMIT &&
           !is_dynamic(set->layout->bindings.items[binding].type);
}

static bool is_storage(VkDescriptorType type) {
    return type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

static uint32_t take_offset(sl_numbers *offsets) {
    if (!offsets->count) {
        return 0;
    }
    offsets->count--;
    return *offsets->items++;
}

static void add_element(sl_walk *walk, summary *total, sl_descriptor descriptor, named what,
                        bool reads_bytes) {
    uint64_t facts[] = {total->row.count, descriptor.handle, descriptor.offset, descriptor.range};
    sl_captured_binding row = {.buffer = sl_footage_buffer(walk->footage, walk->gpu, what.buffer),
                               .image = what.part.target.image,
                               .offset = what.offset,
                               .size = what.size};
    if (what.buffer && reads_bytes) {
        row = sl_walk_range(walk, what.buffer, what.offset, what.size, &facts[1]);
        facts[2] = facts[3] = 0;
    } else if (what.buffer) {
        facts[2] = what.offset;
        row.size = SL_MIN(row.size, what.buffer->size - SL_MIN(row.offset, what.buffer->size));
    }
    total->hash = sl_hash(total->hash, facts, sizeof facts);
    if (!total->row.count) {
        row.binding = total->row.binding;
        row.type = descriptor.type;
        total->row = row;
    }
    total->row.count++;
}

static summary summarise(sl_walk *walk, const sl_descriptor_set *set, size_t binding,
                         sl_numbers *offsets) {
    sl_layout_binding declared = set->layout->bindings.items[binding];
    summary total = {.row = {.binding = declared.binding,
                             .type = declared.type,
                             .buffer = SL_NO_ROW,
                             .image = SL_NO_ROW},
                     .hash = declared.binding};
    sl_rows elements = elements_of(set, binding);
    bool large = is_large(set, binding);
    for (uint32_t i = elements.first; i < elements.first + elements.count; i++) {
        sl_descriptor descriptor = sl_descriptor_at(set, i);
        uint32_t moved = is_dynamic(declared.type) ? take_offset(offsets) : 0;
        if (!descriptor.moment) {
            continue;
        }
        named what = resolve(walk, descriptor);
        what.offset += moved;
        /* It takes a frame to learn which storage buffers the device writes. */
        add_element(walk, &total, descriptor, what,
                    !large && (!is_storage(descriptor.type) || walk->draft->history->frame));
        if (large && (what.part.image ? what.part.image->info.usage & WRITABLE_IMAGE
                                      : what.buffer && is_storage(descriptor.type))) {
            SL_PUSH(walk->arena, &total.writable, i);
        }
    }
    return total;
}

static const summary *summarise_once(sl_walk *walk, const sl_descriptor_set *set, size_t binding) {
    uint32_t number = sl_number(&walk->array_numbers, sl_key_of_pair(set->handle, binding));
    if (number == walk->arrays.count) {
        summary total = summarise(walk, set, binding, &(sl_numbers){0});
        SL_PUSH(walk->arena, &walk->arrays, sl_arena_copy(walk->arena, &total, sizeof total));
    }
    return walk->arrays.items[number];
}

uint64_t sl_walk_describe_set(sl_walk *walk, const sl_descriptor_set *set, sl_numbers *offsets) {
    uint64_t hash = 0;
    for (size_t i = 0; i < set->layout->bindings.count; i++) {
        summary total =
            is_large(set, i) ? *summarise_once(walk, set, i) : summarise(walk, set, i, offsets);
        if (total.row.count) {
            SL_ADD_ROW(walk, bindings, total.row);
            hash = sl_key_of_pair(hash, total.hash);
        }
    }
    return hash;
}

/* Accesses. */

static void use_descriptor(sl_walk *walk, sl_descriptor descriptor, sl_used_binding use) {
    named what = resolve(walk, descriptor);
    bool storage = is_storage(descriptor.type);
    uint32_t flags = (use.reads || !storage ? SL_ACCESS_READS : 0) |
                     (use.writes && storage ? SL_ACCESS_WRITES : 0);
    if (what.buffer) {
        sl_walk_access_buffer(walk, what.buffer, storage ? SL_ACCESS_STORAGE : SL_ACCESS_UNIFORM,
                              flags);
    } else {
        sl_access_kind read = descriptor.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT
                                  ? SL_ACCESS_INPUT
                                  : SL_ACCESS_SAMPLE;
        sl_walk_access_image(walk, what.part, storage ? SL_ACCESS_STORAGE : read, flags);
    }
}

static void use_binding(sl_walk *walk, const sl_descriptor_set *set, size_t binding,
                        sl_used_binding use) {
    sl_rows elements = elements_of(set, binding);
    if (!is_large(set, binding)) {
        for (uint32_t i = elements.first; i < elements.first + elements.count; i++) {
            use_descriptor(walk, sl_descriptor_at(set, i), use);
        }
        return;
    }
    uint64_t facts[] = {walk->capture->passes.count, set->handle, binding, use.reads, use.writes};
    uint32_t known = walk->draft->accesses.count;
    if (sl_number(&walk->draft->accesses, sl_hash(0, facts, sizeof facts)) == known) {
        const summary *total = summarise_once(walk, set, binding);
        SL_EACH (index, total->writable) {
            use_descriptor(walk, sl_descriptor_at(set, *index), use);
        }
    }
}

void sl_walk_use_descriptors(sl_walk *walk, sl_bound_point *point, const sl_program *program) {
    if (point->scanned_passes == walk->capture->passes.count) {
        return;
    }
    point->scanned_passes = (uint32_t)walk->capture->passes.count;
    bool knows_all = program->known;
    SL_EACH (use, program->bindings) {
        const sl_descriptor_set *set = use->set < SL_SET_LIMIT ? point->sets[use->set].set : NULL;
        size_t binding = set ? sl_layout_find_binding(set->layout, use->binding) : 0;
        knows_all &= set != NULL;
        if (set && binding < set->layout->bindings.count &&
            set->layout->bindings.items[binding].binding == use->binding) {
            use_binding(walk, set, binding, *use);
        }
    }
    if (!knows_all) {
        walk->capture->has_gaps = true;
        sl_footage_note(walk->footage,
                        "what some draws read is unknown: they use descriptor buffers, a set of "
                        "more than 262144 descriptors, or a pipeline that is not supported");
    }
}

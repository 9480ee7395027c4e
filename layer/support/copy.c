#include "layer/support/copy.h"

#include <string.h>

enum {
    TEMPLATE_DATA_LIMIT = 1 << 20,
};

static void *give_up(sl_copier *copier, const char *obstacle) {
    if (!copier->obstacle) {
        copier->obstacle = obstacle;
    }
    return NULL;
}

static bool survives_pruning(sl_copier *copier, const sl_schema *schema, void *copy) {
    return !schema->has_type || !copier->prune || copier->prune(copier->context, copy);
}

static void follow_members(sl_copier *copier, const sl_schema *schema, void *copy);

static void *copy_chain(sl_copier *copier, const VkBaseInStructure *link) {
    for (; link; link = link->pNext) {
        const sl_schema *schema = sl_schema_find(link->sType);
        if (!schema) {
            give_up(
                copier,
                "a struct that is newer than Shadeline's Vulkan headers (see `shadeline doctor`)");
            continue;
        }
        void *copy = sl_arena_copy(copier->arena, link, schema->size);
        if (survives_pruning(copier, schema, copy)) {
            follow_members(copier, schema, copy);
            return copy;
        }
    }
    return NULL;
}

static void *copy_array(sl_copier *copier, const sl_schema_member *member, const void *owner,
                        const void *items) {
    size_t count = (size_t)member->measure(owner);
    if (count == 0) {
        return NULL;
    }
    char *copy = sl_arena_copy(copier->arena, items, count * member->size);
    for (size_t i = 0; member->schema && i < count; i++) {
        sl_copy_members(copier, member->schema, copy + i * member->size);
    }
    return copy;
}

/* The data is often a large struct of the app's with descriptors here and there. */
static void *copy_template_data(sl_copier *copier, uint64_t handle, const char *data) {
    const sl_update_template *update = SL_FIND(copier->objects, SL_OBJECT_UPDATE_TEMPLATE, handle);
    if (!update || update->span.end - update->span.start > TEMPLATE_DATA_LIMIT) {
        return give_up(copier, "the data of a descriptor update template");
    }
    sl_extent span = update->span;
    char *copy = sl_arena_allocate(copier->arena, 1, span.end - span.start);
    SL_EACH (read, update->reads) {
        memcpy(copy + (read->start - span.start), data + read->start, read->end - read->start);
    }
    return (void *)((uintptr_t)copy - span.start);
}

static void *copy_target(sl_copier *copier, const sl_schema_member *member, const void *owner,
                         const void *target) {
    switch (member->holds) {
    case SL_HOLDS_STRING:
        return sl_string_copy(copier->arena, target);
    case SL_HOLDS_CHAIN:
        return copy_chain(copier, target);
    case SL_HOLDS_TEMPLATE_DATA:
        return copy_template_data(copier, member->measure(owner), target);
    default:
        return copy_array(copier, member, owner, target);
    }
}

static void hold_object(sl_copier *copier, sl_object_kind kind, const void *place) {
    uint64_t handle = 0;
    memcpy(&handle, place, sizeof handle);
    uint64_t tagged = handle ^ ((uint64_t)kind << 60);
    uint64_t *recent = &copier->held[sl_handle_hash(tagged, SL_COPIER_MEMORY_BITS)];
    if (*recent != tagged && copier->objects &&
        sl_hold(copier->arena, SL_FIND(copier->objects, kind, handle))) {
        *recent = tagged;
    }
}

static void clear_unknown(sl_copier *copier, const sl_schema *schema, char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (bytes[i]) {
            give_up(copier, schema->name);
            bytes[i] = 0;
        }
    }
}

static void follow_members(sl_copier *copier, const sl_schema *schema, void *copy) {
    for (size_t i = 0; i < schema->member_count; i++) {
        const sl_schema_member *member = &schema->members[i];
        char *place = (char *)copy + member->offset;
        if (member->holds == SL_HOLDS_HANDLE) {
            hold_object(copier, member->object, place);
        } else if (member->holds == SL_HOLDS_STRUCT) {
            sl_copy_members(copier, member->schema, place);
        } else if (member->holds == SL_HOLDS_UNKNOWN) {
            clear_unknown(copier, schema, place, member->size);
        } else {
            void *target = NULL;
            memcpy(&target, place, sizeof target);
            target = target ? copy_target(copier, member, copy, target) : NULL;
            memcpy(place, &target, sizeof target);
        }
    }
}

void sl_copy_members(sl_copier *copier, const sl_schema *schema, void *copy) {
    survives_pruning(copier, schema, copy);
    follow_members(copier, schema, copy);
}

void *sl_copy(sl_copier *copier, const sl_schema *schema, const void *original) {
    void *copy = sl_arena_copy(copier->arena, original, schema->size);
    sl_copy_members(copier, schema, copy);
    return copy;
}

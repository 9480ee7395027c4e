/* A capture's large tables travel as bytes, which is many times smaller and quicker than JSON. They
 * come from another process, so all that they refer to is checked here. */
#include "protocol/capture.h"

#include <string.h>

#define PACKED(table)                                                                              \
    {                                                                                              \
        sizeof *(table).items, {                                                                   \
            (const unsigned char *)(table).items, (table).count * sizeof *(table).items            \
        }                                                                                          \
    }

sl_packed_capture sl_capture_pack(const sl_capture *capture) {
    return (sl_packed_capture){
        .capture = *capture,
        .draws = PACKED(capture->draws),
        .slots = PACKED(capture->slots),
        .bindings = PACKED(capture->bindings),
        .values = PACKED(capture->values),
        .changes = PACKED(capture->changes),
        .writes = PACKED(capture->writes),
        .accesses = PACKED(capture->accesses),
    };
}

/* A newer layer's rows may be longer. NULL if they are shorter, or not whole. */
static void *unpack_rows(sl_arena *arena, sl_packed_table table, size_t row_size, size_t *count) {
    if (table.rows.size && (table.row_size < row_size || table.rows.size % table.row_size)) {
        return NULL;
    }
    *count = table.rows.size ? table.rows.size / table.row_size : 0;
    char *rows = sl_arena_allocate(arena, *count, row_size);
    for (size_t i = 0; i < *count; i++) {
        memcpy(rows + i * row_size, table.rows.data + i * table.row_size, row_size);
    }
    return rows;
}

#define UNPACK(arena, packed, table)                                                               \
    ((table).capacity = 0,                                                                         \
     (table).items = unpack_rows((arena), (packed), sizeof *(table).items, &(table).count))

#define IS_ROW(index, table) ((index) < (table).count)
#define IS_ROW_OR_NONE(index, table) ((index) == SL_NO_ROW || IS_ROW(index, table))

static bool is_target(const sl_capture *capture, sl_subresource target) {
    return IS_ROW_OR_NONE(target.image, capture->images) &&
           target.levels <= UINT32_MAX - target.level && target.layers <= UINT32_MAX - target.layer;
}

static bool has_sound_pipelines(const sl_capture *capture) {
    bool sound = true;
    SL_EACH (pipeline, capture->pipelines) {
        SL_EACH (stage, pipeline->stages) {
            sound &= IS_ROW(stage->shader, capture->shaders);
        }
    }
    return sound;
}

static bool has_sound_passes(const sl_capture *capture) {
    uint64_t next_draw = 0;
    bool sound = true;
    SL_EACH (pass, capture->passes) {
        sound &= pass->draws.first == next_draw;
        next_draw += pass->draws.count;
        SL_EACH (attachment, pass->attachments) {
            sound &= is_target(capture, attachment->target);
        }
    }
    return sound && next_draw == capture->draws.count;
}

static bool has_sound_draws(const sl_capture *capture) {
    bool sound = true;
    for (size_t i = 0; sound && i < capture->draws.count; i++) {
        const sl_captured_draw *draw = &capture->draws.items[i];
        sound = IS_ROW(draw->pass, capture->passes) && IS_ROW(draw->pipeline, capture->pipelines) &&
                IS_ROW(draw->command, capture->texts) &&
                IS_ROW_OR_NONE(draw->label, capture->texts) &&
                draw->measured <= SL_UNMEASURED_FAILED;
        sl_rows rows = sound ? capture->passes.items[draw->pass].draws : (sl_rows){0};
        sound = i >= rows.first && i - rows.first < rows.count;
    }
    return sound;
}

static bool has_sound_values(const sl_capture *capture) {
    bool sound = true;
    SL_EACH (binding, capture->bindings) {
        sound &= IS_ROW_OR_NONE(binding->buffer, capture->buffers) &&
                 IS_ROW_OR_NONE(binding->image, capture->images) &&
                 binding->changed <= SL_ANSWER_YES;
    }
    SL_EACH (value, capture->values) {
        sound &= IS_ROW_OR_NONE(value->pipeline, capture->pipelines) &&
                 IS_ROW_OR_NONE(value->name, capture->texts) &&
                 (uint64_t)value->bindings.first + value->bindings.count <= capture->bindings.count;
    }
    return sound;
}

static bool has_sound_changes(const sl_capture *capture) {
    bool sound = true;
    SL_EACH (slot, capture->slots) {
        sound &= slot->kind <= SL_SLOT_DYNAMIC && slot->work <= SL_WORK_TRACE &&
                 (slot->kind != SL_SLOT_DYNAMIC || IS_ROW(slot->index, capture->texts));
    }
    uint32_t draws = 0;
    SL_EACH (change, capture->changes) {
        sound &= change->draws_before >= draws && IS_ROW(change->slot, capture->slots) &&
                 IS_ROW_OR_NONE(change->value, capture->values) &&
                 change->cause <= SL_CAUSE_IMPLIED;
        draws = change->draws_before;
    }
    return sound && draws <= capture->draws.count;
}

static bool has_sound_writes(const sl_capture *capture) {
    bool sound = true;
    uint32_t draws = 0;
    SL_EACH (write, capture->writes) {
        sound &= write->draws_before >= draws && write->kind <= SL_WRITE_UNMAP &&
                 write->same <= SL_ANSWER_YES && IS_ROW_OR_NONE(write->source, capture->buffers) &&
                 (write->kind == SL_WRITE_DESCRIPTORS ? write->buffer == SL_NO_ROW
                                                      : IS_ROW(write->buffer, capture->buffers));
        draws = write->draws_before;
    }
    return sound && draws <= capture->draws.count;
}

static bool has_sound_accesses(const sl_capture *capture) {
    bool sound = true;
    uint32_t passes = 0;
    SL_EACH (access, capture->accesses) {
        sound &= access->kind <= SL_ACCESS_UNIFORM && access->passes_before >= passes &&
                 IS_ROW_OR_NONE(access->pass, capture->passes) &&
                 IS_ROW_OR_NONE(access->draw, capture->draws) &&
                 IS_ROW_OR_NONE(access->buffer, capture->buffers) &&
                 is_target(capture, access->target) &&
                 (access->buffer == SL_NO_ROW) != (access->target.image == SL_NO_ROW);
        passes = access->passes_before;
    }
    return sound && passes <= capture->passes.count;
}

bool sl_capture_unpack(sl_arena *arena, const sl_packed_capture *packed, sl_capture *capture,
                       sl_error *error) {
    static const struct {
        const char *name;
        bool (*is_sound)(const sl_capture *capture);
    } parts[] = {
        {"pipelines", has_sound_pipelines}, {"passes", has_sound_passes},
        {"draws", has_sound_draws},         {"values", has_sound_values},
        {"changes", has_sound_changes},     {"writes", has_sound_writes},
        {"accesses", has_sound_accesses},
    };
    *capture = packed->capture;
    if (!UNPACK(arena, packed->draws, capture->draws) ||
        !UNPACK(arena, packed->slots, capture->slots) ||
        !UNPACK(arena, packed->bindings, capture->bindings) ||
        !UNPACK(arena, packed->values, capture->values) ||
        !UNPACK(arena, packed->changes, capture->changes) ||
        !UNPACK(arena, packed->writes, capture->writes) ||
        !UNPACK(arena, packed->accesses, capture->accesses)) {
        return SL_FAIL(error, SL_ERROR_PROTOCOL, "the captured frame has rows of the wrong size");
    }
    for (size_t i = 0; i < SL_COUNT(parts); i++) {
        if (!parts[i].is_sound(capture)) {
            return SL_FAIL(error, SL_ERROR_PROTOCOL,
                           "the captured frame's %s refer to something that it does not have",
                           parts[i].name);
        }
    }
    return true;
}

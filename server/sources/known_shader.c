/* What the library learns of a shader that an app has. */
#include "server/sources/binding.h"

#include <string.h>

enum {
    DESCRIPTION_TRIES = 2,
};

static void forget_shaders(void *data) {
    sl_library *library = data;
    HASH_CLEAR(hh, library->shaders);
}

sl_known_shader *sl_known_shader_get(sl_library *library, const char *id) {
    sl_known_shader *known;
    HASH_FIND_STR(library->shaders, id, known);
    if (known) {
        return known;
    }
    if (!library->shaders) {
        sl_arena_defer(library->arena, forget_shaders, library);
    }
    known = SL_NEW(library->arena, sl_known_shader);
    known->id = sl_string_copy(library->arena, id);
    HASH_ADD_KEYPTR(hh, library->shaders, known->id, strlen(known->id), known);
    return known;
}

static void add_version(sl_library *library, uint32_t version) {
    enum {
        SPIRV_1_0 = 0x10000,
        SPIRV_1_6 = 0x10600
    };
    SL_EACH (other, library->versions) {
        if (*other == version) {
            return;
        }
    }
    if (version > SPIRV_1_0 && version <= SPIRV_1_6 && !(version & 0xFF)) {
        SL_PUSH(library->arena, &library->versions, version);
    }
}

bool sl_known_shader_describe(sl_library *library, sl_known_shader *known, const sl_shader *shader,
                              sl_error *error) {
    if (known->described) {
        return true;
    }
    sl_shader_id id =
        sl_shader_id_make(sl_module_hash(shader->spirv), shader->entry, shader->stage);
    if (!sl_string_equal(id.text, known->id)) {
        return SL_FAIL(error, SL_ERROR_PROTOCOL, "the module sent for %s is another shader",
                       known->id);
    }
    if (!sl_library_has_room(library, error)) {
        return false;
    }
    sl_description description;
    if (!sl_pool_run(library->pool, library->arena, &sl_work_describe, shader, &description,
                     error)) {
        /* A worker may also be killed, or fail to start, through no fault of the module. */
        if (error->code == SL_ERROR_CANCELLED ||
            (error->code != SL_ERROR_LIMIT && ++known->failed_descriptions < DESCRIPTION_TRIES)) {
            return false;
        }
        description = (sl_description){0}; /* it binds to nothing, and is not tried again */
    }
    if (known->described) {
        return true; /* by another task meanwhile; a later `seen_at` would bind it to saves since */
    }
    known->described = true;
    known->description = description;
    known->stage = shader->stage;
    known->entry = sl_string_copy(library->arena, shader->entry);
    known->seen_at = ++library->clock;
    if (description.tool == SL_TOOL_GLSLANG) {
        add_version(library, description.version);
    }
    return true;
}

void sl_known_shader_decompiled(sl_library *library, sl_known_shader *known,
                                const char *fingerprint) {
    if (!known->decompiled) {
        known->decompiled = sl_string_copy(library->arena, fingerprint);
        add_version(library, known->description.version);
    }
}

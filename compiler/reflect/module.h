/* A module as the files of reflection see it. SPIRV-Cross knows its names, decorations and what an
 * entry point reaches; its C API hides the types inside arrays and the values of specialised
 * expressions, so those are read from the words. */
#ifndef SL_COMPILER_REFLECT_MODULE_H
#define SL_COMPILER_REFLECT_MODULE_H

#include "compiler/binary.h"
#include "compiler/reflect.h"

#include <spirv_cross_c.h>

enum {
    SL_TYPE_NESTING_LIMIT = 300, /* the validator allows structs 255 deep */
    SL_SLOT_LIMIT = 4096,        /* of one varying */
};

typedef struct sl_resource_list {
    const spvc_reflected_resource *items;
    size_t count;
} sl_resource_list;

typedef enum sl_access {
    SL_ACCESS_WRITTEN = 1 << 0,
    SL_ACCESS_COMPARED = 1 << 1,
    SL_ACCESS_MEASURED = 1 << 2,
    SL_ACCESS_INTEGER = 1 << 3,
} sl_access;

typedef struct sl_reflect_id {
    sl_op definition;          /* of a type, constant, function or global variable */
    uint64_t value;            /* of a scalar constant, once specialised */
    const sl_data_type *shape; /* of a struct that has been described */
    bool describing;
    bool used;
    uint8_t accesses;
} sl_reflect_id;

typedef struct sl_reflect_module {
    sl_arena *arena; /* of the result */
    sl_shader shader;
    spvc_compiler cross;
    sl_reflect_id *ids;
    uint32_t bound;
    unsigned depth;
    bool too_large; /* sticky */
} sl_reflect_module;

/* An id out of bounds gives a spare entry that stays undefined. */
static inline sl_reflect_id *sl_reflect_id_at(const sl_reflect_module *module, uint32_t id) {
    return &module->ids[id < module->bound ? id : 0];
}

static inline sl_op sl_reflect_definition(const sl_reflect_module *module, uint32_t id) {
    return sl_reflect_id_at(module, id)->definition;
}

static inline sl_resource_list sl_reflect_list(spvc_resources resources, spvc_resource_type type) {
    sl_resource_list found = {0};
    spvc_resources_get_resource_list_for_type(resources, type, &found.items, &found.count);
    return found;
}

static inline const char *sl_reflect_name(const sl_reflect_module *module, uint32_t id) {
    return sl_string_copy(module->arena, spvc_compiler_get_name(module->cross, id));
}

static inline uint32_t sl_reflect_decoration(const sl_reflect_module *module, uint32_t id,
                                             SpvDecoration which) {
    return spvc_compiler_get_decoration(module->cross, id, which);
}

/* The type that a variable holds. */
static inline sl_op sl_reflect_held_type(const sl_reflect_module *module, uint32_t variable) {
    uint32_t pointer = sl_op_word(sl_reflect_definition(module, variable), 1);
    return sl_reflect_definition(module, sl_op_word(sl_reflect_definition(module, pointer), 3));
}

/* Fills in the definitions, values and accesses of the ids. */
void sl_reflect_scan(sl_reflect_module *module, sl_constants constants);

const sl_data_type *sl_reflect_type(sl_reflect_module *module, uint32_t id);

/* The qualifiers of a variable. */
uint32_t sl_reflect_qualifiers(const sl_reflect_module *module, uint32_t id);

/* Each fills in its members of the reflection. */
void sl_reflect_resources(sl_reflect_module *module, spvc_resources resources,
                          sl_reflection *reflection);
void sl_reflect_varyings(sl_reflect_module *module, spvc_resources resources,
                         sl_reflection *reflection);

#endif

/* All that a pipeline and a device see of a shader, in forms that can be compared: its reflection,
 * and what reflection leaves out. For rebuilding and fitting. */
#ifndef SL_COMPILER_INTERFACE_H
#define SL_COMPILER_INTERFACE_H

#include "compiler/binary.h"
#include "compiler/reflect.h"
#include "compiler/tables.h"

typedef struct sl_interface {
    sl_shader shader;
    sl_reflection reflection;
    SL_ARRAY(sl_op) modes; /* the entry point's OpExecutionMode instructions */
    sl_strings invariants; /* "Position", "location 2" */
    sl_strings feedback;   /* transform feedback and streams: "location 2 at offset 16" */
    uint32_t memory_model;
    uint32_t source_language;
} sl_interface;

bool sl_interface_read(sl_arena *arena, const sl_shader *shader, sl_interface *interface,
                       sl_error *error);

/* Whether the module declares the capability, or one that implies it, or every device has it. */
bool sl_interface_has_capability(const sl_interface *interface, uint32_t capability);

/* The number itself if the table lacks it. */
const char *sl_enumerant_name(sl_arena *arena, const sl_enumerant *table, uint32_t value);

bool sl_numbers_contain(sl_numbers numbers, uint32_t number);

/* As GLSL spells it: "vec3". */
const char *sl_slot_type_name(sl_arena *arena, const sl_varying_slot *slot);

#endif

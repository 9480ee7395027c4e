/* A SPIR-V module as lists of instructions that passes edit in place.
 *
 * A module is not validated, only read safely: a missing operand reads as 0 and an undefined id as
 * an OpNop without operands, so no walk needs a check of its own to survive a malformed one. */
#ifndef SL_INSTRUMENT_IR_MODULE_H
#define SL_INSTRUMENT_IR_MODULE_H

#include "base/error.h"
#include "base/shader.h"
#include "base/spirv_format.h"
#include "instrument/ir/grammar.h"

#include <spirv/unified1/spirv.h>

typedef struct sl_place {
    uint32_t file; /* in the module's files */
    uint32_t line; /* 0 if there is none */
    uint32_t site; /* from 1, in the module's sites: the call that a compiler inlined here; or 0 */
} sl_place;

/* A function of the source, of which the module may have many copies, or none but inlined ones. */
typedef struct sl_routine {
    const char *name; /* "" if the module has none for it */
    sl_place place;   /* where it is defined, or else its first line of code */
} sl_routine;

typedef struct sl_instruction sl_instruction;
struct sl_instruction {
    sl_instruction *previous;
    sl_instruction *next;
    SpvOp opcode;
    uint32_t type;     /* 0 if it has none */
    uint32_t result;   /* likewise */
    uint32_t original; /* the result that it, or what it is a copy of, had when it was read */
    uint32_t count;
    uint32_t spare; /* room after the operands */
    uint32_t *operands;
    sl_place place;
    uint32_t routine; /* of an OpFunction: from 1, in the module's routines; or 0 */
    bool injected;    /* it is Shadeline's, not the shader's */

    /* Of a result, its first decoration; of a decoration, the next one with the same target. */
    sl_instruction *decoration;
};

/* In the order of the binary form. */
typedef enum sl_section {
    SL_SECTION_CAPABILITIES,
    SL_SECTION_EXTENSIONS,
    SL_SECTION_IMPORTS,
    SL_SECTION_MEMORY_MODEL,
    SL_SECTION_ENTRY_POINTS,
    SL_SECTION_MODES,
    SL_SECTION_SOURCES,
    SL_SECTION_NAMES,
    SL_SECTION_ANNOTATIONS,
    SL_SECTION_GLOBALS,
    SL_SECTION_FUNCTIONS,
    SL_SECTION_COUNT,
} sl_section;

typedef struct sl_module {
    sl_arena *arena;
    uint32_t version;
    uint32_t generator;
    sl_instruction sections[SL_SECTION_COUNT]; /* the head of each ring, an OpNop */
    SL_ARRAY(sl_instruction *) definitions;    /* by id; its count is the module's bound */
    sl_instruction undefined;
    uint32_t unknown_opcode; /* one that the module uses and the grammar lacks, or 0 */

    sl_stage stage;
    sl_instruction *entry; /* the OpEntryPoint of the shader at hand */

    sl_source_files files;
    SL_ARRAY(sl_place) sites; /* a site's own `site` is always an earlier one */
    sl_numbers site_routines; /* by site: what it calls, from 1; or 0 */
    SL_ARRAY(sl_routine) routines;
} sl_module;

/* The loop may remove `instruction`, and does not visit what is inserted right after it. */
#define SL_EACH_INSTRUCTION(instruction, module, section)                                          \
    for (sl_instruction * (instruction) = (module)->sections[section].next,                        \
                          *instruction##_next = (instruction)->next;                               \
         (instruction)->opcode != SpvOpNop;                                                        \
         (instruction) = instruction##_next, instruction##_next = (instruction)->next)

/* Reads the shader's module and finds its entry point. The module belongs to the arena. */
sl_module *sl_module_parse(sl_arena *arena, const sl_shader *shader, sl_error *error);

/* Names and decorations of ids that are no longer defined are left out. */
bool sl_module_write(const sl_module *module, sl_spirv *spirv, sl_error *error);

static inline uint32_t sl_operand(const sl_instruction *instruction, uint32_t index) {
    return index < instruction->count ? instruction->operands[index] : 0;
}

sl_instruction *sl_definition(const sl_module *module, uint32_t id)
    __attribute__((returns_nonnull));

/* The definition of a value's type. */
sl_instruction *sl_type_of(const sl_module *module, uint32_t id) __attribute__((returns_nonnull));

/* Where a pointer points; SpvStorageClassMax for any other value. */
SpvStorageClass sl_storage_of(const sl_module *module, uint32_t id);

/* The string that starts at an operand. `*end`, unless NULL, is the operand after it. */
const char *sl_operand_string(const sl_module *module, const sl_instruction *instruction,
                              uint32_t index, uint32_t *end);

bool sl_operand_is_id(const sl_module *module, const sl_instruction *instruction, uint32_t index);

/* SL_FAMILY_OTHER for an unknown opcode. */
sl_family sl_family_of(const sl_instruction *instruction);

bool sl_ends_block(const sl_instruction *instruction);

/* The pointer that an instruction writes through, or 0. */
uint32_t sl_written_pointer(const sl_module *module, const sl_instruction *instruction);

/* The GLSL.std.450 function that an instruction calls, or 0. */
uint32_t sl_glsl_function(const sl_module *module, const sl_instruction *instruction);

/* The OpDecorate of that kind on an id, or NULL. */
const sl_instruction *sl_decoration(const sl_module *module, uint32_t id, SpvDecoration kind);

bool sl_has_mode(const sl_module *module, SpvExecutionMode mode);

/* The variable of the entry point's interface that is this built-in, or 0. */
uint32_t sl_find_built_in(const sl_module *module, SpvBuiltIn built_in, SpvStorageClass storage);

uint32_t sl_new_id(sl_module *module);

/* Links a copy of `instruction` and of its operands in front of `position`, defines its result,
 * and, if it is a decoration, attaches it to its target. */
sl_instruction *sl_insert(sl_module *module, sl_instruction *position,
                          const sl_instruction *instruction) __attribute__((returns_nonnull));

void sl_remove(sl_module *module, sl_instruction *instruction);

void sl_append_operand(sl_module *module, sl_instruction *instruction, uint32_t operand);

#endif

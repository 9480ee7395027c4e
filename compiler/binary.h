/* Reading the words of a SPIR-V module in place. */
#ifndef SL_COMPILER_BINARY_H
#define SL_COMPILER_BINARY_H

#include "base/error.h"
#include "base/shader.h"
#include "base/spirv_format.h"

#include <spirv/unified1/spirv.h>

/* An instruction, in place. */
typedef struct sl_op {
    SpvOp code;
    uint32_t count; /* of words, with the first; 0 past the end */
    const uint32_t *words;
} sl_op;

/* The instruction at a word offset. One that is cut short reads as the end. */
sl_op sl_op_at(sl_spirv spirv, size_t offset);

sl_op sl_op_next(sl_spirv spirv, sl_op op);

#define SL_EACH_OP(op, spirv)                                                                      \
    for (sl_op op = sl_op_at((spirv), SL_HEADER_WORDS); (op).count;                                \
         (op) = sl_op_next((spirv), (op)))

/* 0 past the instruction's end. */
uint32_t sl_op_word(sl_op op, uint32_t index);

/* The string that starts at a word; "" if it does not end inside the instruction. */
const char *sl_op_string(sl_op op, uint32_t index);

/* Whether any word from `first` on has the value. */
bool sl_op_holds(sl_op op, uint32_t first, uint32_t value);

/* The word of an OpEntryPoint at which its interface starts, after its name. */
uint32_t sl_first_variable(sl_op entry);

/* Whether the module has a sound header and whole instructions. Fails with SL_ERROR_SPIRV, or
 * with SL_ERROR_LIMIT. */
bool sl_binary_check(sl_spirv spirv, sl_error *error);

/* The OpEntryPoint of a shader. Fails as sl_binary_check does, or with SL_ERROR_NOT_FOUND. */
bool sl_binary_entry(const sl_shader *shader, sl_op *entry, sl_error *error);

#endif

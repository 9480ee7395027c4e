/* Reading and writing the words of a SPIR-V module, for the files of this folder. */
#ifndef SL_COMPILER_BINARY_H
#define SL_COMPILER_BINARY_H

#include "base/error.h"
#include "base/shader.h"

#include <spirv/unified1/spirv.h>

enum {
    SL_HEADER_VERSION = 1,
    SL_HEADER_GENERATOR = 2,
    SL_HEADER_BOUND = 3,
    SL_HEADER_WORDS = 5,
};

enum {
    SL_MODULE_SIZE_LIMIT = 64 << 20, /* bytes, as for a file */
    SL_BOUND_LIMIT = 4194303,        /* SPIR-V's own, which bounds every table that is by id */
};

#define SL_SPIRV_1(minor) (0x00010000u | (uint32_t)(minor) << 8)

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

typedef struct sl_writer {
    sl_arena *arena;
    sl_numbers words;
} sl_writer;

/* Starts a module with the header of another. */
sl_writer sl_write_header(sl_arena *arena, sl_spirv spirv);

void sl_write_words(sl_writer *writer, const uint32_t *words, size_t count);
void sl_write_string(sl_writer *writer, const char *string, size_t size);

/* An instruction's operands go between these two; the second takes what the first gave. */
size_t sl_write_begin(sl_writer *writer, SpvOp code);
void sl_write_end(sl_writer *writer, size_t start);

void sl_write_op(sl_writer *writer, SpvOp code, const uint32_t *operands, size_t count);

/* An OpName or OpMemberName again, with another name. */
void sl_write_name(sl_writer *writer, sl_op op, const char *name);

#define SL_WRITE(writer, code, ...)                                                                \
    sl_write_op((writer), (code), (const uint32_t[]){__VA_ARGS__},                                 \
                SL_COUNT(((const uint32_t[]){__VA_ARGS__})))

sl_spirv sl_written(const sl_writer *writer);

#endif

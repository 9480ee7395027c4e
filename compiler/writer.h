/* Writing a SPIR-V module word by word, mostly as a changed copy of another. */
#ifndef SL_COMPILER_WRITER_H
#define SL_COMPILER_WRITER_H

#include "compiler/binary.h"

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

/* A copy without the other entry points that run the function of `entry`. SPIRV-Cross knows only
 * the first of them, and ends the process when it is asked for another. */
sl_spirv sl_without_aliases(sl_arena *arena, sl_spirv spirv, sl_op entry);

#endif

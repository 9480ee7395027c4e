#include "compiler/writer.h"

#include <string.h>

sl_writer sl_write_header(sl_arena *arena, sl_spirv spirv) {
    size_t capacity = spirv.count + spirv.count / 2;
    sl_writer writer = {arena, {SL_NEW_ARRAY(arena, uint32_t, capacity), 0, capacity}};
    sl_write_words(&writer, spirv.words, SL_HEADER_WORDS);
    return writer;
}

void sl_write_words(sl_writer *writer, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        SL_PUSH(writer->arena, &writer->words, words[i]);
    }
}

void sl_write_string(sl_writer *writer, const char *string, size_t size) {
    for (size_t i = 0; i <= size; i += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, string + i, SL_MIN(size - i, sizeof(word)));
        sl_write_words(writer, &word, 1);
    }
}

size_t sl_write_begin(sl_writer *writer, SpvOp code) {
    sl_write_words(writer, &(uint32_t){code}, 1);
    return writer->words.count - 1;
}

void sl_write_end(sl_writer *writer, size_t start) {
    writer->words.items[start] |= (uint32_t)(writer->words.count - start) << SpvWordCountShift;
}

void sl_write_op(sl_writer *writer, SpvOp code, const uint32_t *operands, size_t count) {
    size_t start = sl_write_begin(writer, code);
    sl_write_words(writer, operands, count);
    sl_write_end(writer, start);
}

void sl_write_name(sl_writer *writer, sl_op op, const char *name) {
    size_t start = sl_write_begin(writer, op.code);
    sl_write_words(writer, op.words + 1, op.code == SpvOpName ? 1 : 2);
    sl_write_string(writer, name, strlen(name));
    sl_write_end(writer, start);
}

sl_spirv sl_written(const sl_writer *writer) {
    return (sl_spirv){writer->words.items, writer->words.count};
}

sl_spirv sl_without_aliases(sl_arena *arena, sl_spirv spirv, sl_op entry) {
    sl_writer out = sl_write_header(arena, spirv);
    SL_EACH_OP (op, spirv) {
        bool is_alias = op.code == SpvOpEntryPoint && op.count > 2 &&
                        op.words[2] == entry.words[2] &&
                        (op.words[1] != entry.words[1] ||
                         !sl_string_equal(sl_op_string(op, 3), sl_op_string(entry, 3)));
        if (!is_alias) {
            sl_write_words(&out, op.words, op.count);
        }
    }
    return sl_written(&out);
}

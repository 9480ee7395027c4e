#include "compiler/binary.h"

#include <string.h>

sl_op sl_op_at(sl_spirv spirv, size_t offset) {
    if (offset >= spirv.count) {
        return (sl_op){0};
    }
    uint32_t first = spirv.words[offset];
    uint32_t count = first >> SpvWordCountShift;
    if (count > spirv.count - offset) {
        return (sl_op){0};
    }
    return (sl_op){(SpvOp)(first & SpvOpCodeMask), count, spirv.words + offset};
}

sl_op sl_op_next(sl_spirv spirv, sl_op op) {
    return sl_op_at(spirv, (size_t)(op.words - spirv.words) + op.count);
}

uint32_t sl_op_word(sl_op op, uint32_t index) {
    return index < op.count ? op.words[index] : 0;
}

const char *sl_op_string(sl_op op, uint32_t index) {
    if (index >= op.count || !memchr(op.words + index, 0, (op.count - index) * sizeof(uint32_t))) {
        return "";
    }
    return (const char *)(op.words + index);
}

bool sl_op_holds(sl_op op, uint32_t first, uint32_t value) {
    for (uint32_t i = first; i < op.count; i++) {
        if (op.words[i] == value) {
            return true;
        }
    }
    return false;
}

uint32_t sl_first_variable(sl_op entry) {
    return 3 + (uint32_t)(strlen(sl_op_string(entry, 3)) / sizeof(uint32_t) + 1);
}

bool sl_binary_check(sl_spirv spirv, sl_error *error) {
    if (spirv.count == 0 || spirv.words[0] != SpvMagicNumber) {
        return SL_FAIL(error, SL_ERROR_SPIRV, "not a SPIR-V module: the magic number is missing");
    }
    if (spirv.count <= SL_HEADER_WORDS) {
        return SL_FAIL(error, SL_ERROR_SPIRV, "invalid SPIR-V: the module is cut short");
    }
    if (spirv.count > SL_MODULE_SIZE_LIMIT / sizeof(uint32_t)) {
        return SL_FAIL(error, SL_ERROR_LIMIT, "the module is larger than the limit of %d MiB",
                       SL_MODULE_SIZE_LIMIT >> 20);
    }
    if (spirv.words[SL_HEADER_BOUND] > SL_ID_LIMIT) {
        return SL_FAIL(error, SL_ERROR_SPIRV,
                       "invalid SPIR-V: an id bound of %u is over the limit of %d",
                       spirv.words[SL_HEADER_BOUND], SL_ID_LIMIT);
    }
    size_t end = SL_HEADER_WORDS;
    SL_EACH_OP (op, spirv) {
        end += op.count;
    }
    if (end < spirv.count) {
        return SL_FAIL(error, SL_ERROR_SPIRV, "invalid SPIR-V: the instruction at word %zu %s", end,
                       spirv.words[end] >> SpvWordCountShift ? "is cut short" : "has no length");
    }
    return true;
}

bool sl_binary_entry(const sl_shader *shader, sl_op *entry, sl_error *error) {
    if (!sl_binary_check(shader->spirv, error)) {
        return false;
    }
    SL_EACH_OP (op, shader->spirv) {
        if (op.code == SpvOpEntryPoint && op.count > 3 &&
            sl_stage_from_model(op.words[1]) == shader->stage &&
            sl_string_equal(sl_op_string(op, 3), shader->entry)) {
            *entry = op;
            return true;
        }
    }
    return SL_FAIL(error, SL_ERROR_NOT_FOUND, "the module has no %s entry point named '%s'",
                   sl_stage_names[shader->stage], shader->entry ? shader->entry : "");
}

#include "compiler/generator.h"

#include "compiler/binary.h"

/* From the registry of tools, spir-v.xml. */
enum {
    TOOL_GLSLANG = 8,
    TOOL_SHADERC = 13,
    TOOL_DXC = 14,
    TOOL_SLANG = 40,
    SOURCE_LANGUAGE_SLANG = 11,
};

sl_generator sl_spirv_generator(sl_spirv spirv) {
    switch (spirv.count >= SL_HEADER_WORDS ? spirv.words[SL_HEADER_GENERATOR] >> 16 : 0) {
    case TOOL_GLSLANG:
    case TOOL_SHADERC:
        return SL_GENERATOR_GLSLANG;
    case TOOL_DXC:
        return SL_GENERATOR_DXC;
    case TOOL_SLANG:
        return SL_GENERATOR_SLANG;
    default:
        break;
    }
    SL_EACH_OP (op, spirv) {
        if (op.code == SpvOpSource && sl_op_word(op, 1) == SOURCE_LANGUAGE_SLANG) {
            return SL_GENERATOR_SLANG;
        }
    }
    return SL_GENERATOR_OTHER;
}

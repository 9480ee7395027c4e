/* Which compiler a module comes from. Any words may be passed. */
#ifndef SL_COMPILER_GENERATOR_H
#define SL_COMPILER_GENERATOR_H

#include "base/shader.h"

typedef enum sl_generator {
    SL_GENERATOR_OTHER,
    SL_GENERATOR_GLSLANG, /* also through shaderc */
    SL_GENERATOR_DXC,
    SL_GENERATOR_SLANG,
} sl_generator;

sl_generator sl_spirv_generator(sl_spirv spirv);

#endif

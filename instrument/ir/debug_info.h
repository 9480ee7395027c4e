/* Telling debug information from code, reading its operands, and removing it. */
#ifndef SL_INSTRUMENT_IR_DEBUG_INFO_H
#define SL_INSTRUMENT_IR_DEBUG_INFO_H

#include "instrument/ir/module.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

enum {
    SL_NOT_DEBUG = -1,
    SL_OTHER_DEBUG = -2, /* of a set that is removed without being read */
};

/* The NonSemantic.Shader.DebugInfo function that an instruction calls, or one of the above. */
int sl_debug_function(const sl_module *module, const sl_instruction *instruction);

/* An argument of such a call, and the value of one that is a constant. */
uint32_t sl_debug_argument(const sl_instruction *instruction, uint32_t index);
uint32_t sl_debug_number(const sl_module *module, const sl_instruction *instruction,
                         uint32_t index);

/* "" for an id that is no OpString. */
const char *sl_debug_string(const sl_module *module, uint32_t id);

/* Returns whether any of what it removed needed a device extension. */
bool sl_debug_strip(sl_module *module);

#endif

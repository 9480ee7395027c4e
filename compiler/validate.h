/* Checking SPIR-V modules with SPIRV-Tools. Any words may be passed to these functions. */
#ifndef SL_COMPILER_VALIDATE_H
#define SL_COMPILER_VALIDATE_H

#include "base/error.h"
#include "base/shader.h"

/* What the device that runs a module has enabled. */
typedef struct sl_validate_options {
    uint32_t vulkan_version; /* as VK_MAKE_API_VERSION; raised to what the module's version needs */
    bool scalar_block_layout;
    bool workgroup_scalar_block_layout;
    bool uniform_buffer_standard_layout;
    bool local_size_id; /* maintenance4 */
} sl_validate_options;

/* Fails with SL_ERROR_SPIRV and the first fault. NULL options allow what any device may enable. A
 * fault that only the rules of debug information find is none. */
bool sl_validate(sl_spirv spirv, const sl_validate_options *options, sl_error *error);

/* SPIRV-Tools 2023.1 rejects a module whose source language it has not heard of, such as Slang.
 * Gives the module with that operand set to Unknown: a copy, or `spirv` if nothing changes. */
sl_spirv sl_spirv_portable(sl_arena *arena, sl_spirv spirv);

/* As in the module's header, 0x00010300 for 1.3; 0 if it has no header. */
uint32_t sl_spirv_version(sl_spirv spirv);

#endif

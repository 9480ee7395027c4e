#include "compiler/validate.h"

#include "compiler/spirv_tools.h"
#include "compiler/writer.h"

#include <string.h>

#define FAULT_PREFIX "invalid SPIR-V: "
#define DEBUG_SET "NonSemantic.Shader.DebugInfo"

static const sl_validate_options any_device = {
    .scalar_block_layout = true,
    .workgroup_scalar_block_layout = true,
    .uniform_buffer_standard_layout = true,
    .local_size_id = true,
};

uint32_t sl_spirv_version(sl_spirv spirv) {
    return spirv.count >= SL_HEADER_WORDS ? spirv.words[SL_HEADER_VERSION] : 0;
}

sl_spirv sl_spirv_portable(sl_arena *arena, sl_spirv spirv) {
    uint32_t *copy = NULL;
    SL_EACH_OP (op, spirv) {
        if (op.code == SpvOpSource && sl_op_word(op, 1) > SpvSourceLanguageHLSL) {
            copy = copy ? copy : sl_arena_copy(arena, spirv.words, spirv.count * sizeof(*copy));
            copy[op.words + 1 - spirv.words] = SpvSourceLanguageUnknown;
        }
    }
    return copy ? (sl_spirv){copy, spirv.count} : spirv;
}

static spv_target_env choose_environment(uint32_t vulkan_version, uint32_t spirv_version) {
    uint32_t minor = vulkan_version >> 12 & 0x3FF;
    if (minor >= 3 || spirv_version >= SL_SPIRV_VERSION(1, 6)) {
        return SPV_ENV_VULKAN_1_3;
    }
    if (minor == 2 || spirv_version == SL_SPIRV_VERSION(1, 5)) {
        return SPV_ENV_VULKAN_1_2;
    }
    if (spirv_version == SL_SPIRV_VERSION(1, 4)) {
        return SPV_ENV_VULKAN_1_1_SPIRV_1_4;
    }
    return minor == 1 || spirv_version > SL_SPIRV_VERSION(1, 0) ? SPV_ENV_VULKAN_1_1
                                                                : SPV_ENV_VULKAN_1_0;
}

static spv_validator_options create_settings(const sl_validate_options *options, bool with_names) {
    spv_validator_options settings = spvValidatorOptionsCreate();
    /* Working out names for a message that is seldom needed takes a good part of the time. */
    spvValidatorOptionsSetFriendlyNames(settings, with_names);
    /* Core since Vulkan 1.1, and an extension that every 1.0 driver has. */
    spvValidatorOptionsSetRelaxBlockLayout(settings, true);
    spvValidatorOptionsSetScalarBlockLayout(settings, options->scalar_block_layout);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(settings,
                                                     options->workgroup_scalar_block_layout);
    spvValidatorOptionsSetUniformBufferStandardLayout(settings,
                                                      options->uniform_buffer_standard_layout);
    spvValidatorOptionsSetAllowLocalSizeId(settings, options->local_size_id);
    return settings;
}

/* The validator writes an optional "[VUID-...] ", the fault, and then lines of disassembly. */
static void report_fault(const char *message, sl_error *error) {
    const char *after_tag = sl_starts_with(message, "[VUID") ? strstr(message, "] ") : NULL;
    const char *fault = after_tag ? after_tag + 2 : message;
    int length = (int)SL_MIN(strcspn(fault, "\n"), 400);
    while (length > 0 && strchr(" .:", fault[length - 1])) {
        length--;
    }
    sl_error_set(error, SL_ERROR_SPIRV, FAULT_PREFIX "%.*s", length, fault);
}

static bool run_validator(sl_spirv spirv, const sl_validate_options *options, bool with_names,
                          sl_error *error) {
    spv_context context =
        spvContextCreate(choose_environment(options->vulkan_version, sl_spirv_version(spirv)));
    spv_validator_options settings = create_settings(options, with_names);
    spv_const_binary_t binary = {spirv.words, spirv.count};
    spv_diagnostic diagnostic = NULL;
    bool valid = spvValidateWithOptions(context, settings, &binary, &diagnostic) == SPV_SUCCESS;
    if (!valid) {
        report_fault(diagnostic ? diagnostic->error : "the validator gave no reason", error);
    }
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(settings);
    spvContextDestroy(context);
    return valid;
}

static sl_spirv without_debug_info(sl_arena *arena, sl_spirv spirv) {
    sl_writer writer = sl_write_header(arena, spirv);
    uint32_t set = 0;
    SL_EACH_OP (op, spirv) {
        if (op.code == SpvOpExtInstImport && sl_starts_with(sl_op_string(op, 2), DEBUG_SET)) {
            set = sl_op_word(op, 1);
        }
        bool is_extended = op.code == SpvOpExtInst || op.code == SL_OP_EXT_INST_WITH_FORWARD_REFS;
        if (!is_extended || sl_op_word(op, 3) != set) {
            sl_write_words(&writer, op.words, op.count);
        }
    }
    return sl_written(&writer);
}

/* Each release of the validator finds more faults in the debug information of older compilers,
 * which changes nothing of what a shader does. */
static bool is_valid_but_for_debug_info(sl_arena *arena, sl_spirv spirv,
                                        const sl_validate_options *options, sl_error *error) {
    sl_error fault;
    if (run_validator(spirv, options, false, &fault)) {
        return true;
    }
    if (sl_starts_with(fault.message, FAULT_PREFIX DEBUG_SET)) {
        spirv = without_debug_info(arena, spirv);
    }
    return run_validator(spirv, options, true, error);
}

bool sl_validate(sl_spirv spirv, const sl_validate_options *options, sl_error *error) {
    if (!sl_binary_check(spirv, error)) {
        return false;
    }
    sl_arena *arena = sl_arena_create();
    spirv = sl_spirv_portable(arena, spirv);
    options = options ? options : &any_device;
    bool valid = is_valid_but_for_debug_info(arena, spirv, options, error);
    sl_arena_destroy(arena);
    return valid;
}

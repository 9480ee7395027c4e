#include "compiler/decompile.h"

#include "compiler/decompile/readable.h"
#include "compiler/spirv_tools.h"
#include "compiler/validate.h"
#include "compiler/writer.h"

#include <spirv_cross_c.h>

static bool disassemble(sl_arena *arena, sl_spirv spirv, const char **text, sl_error *error) {
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    uint32_t options = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    spv_text listing = NULL;
    spv_diagnostic diagnostic = NULL;
    bool done = spvBinaryToText(context, spirv.words, spirv.count, options, &listing,
                                &diagnostic) == SPV_SUCCESS;
    if (done) {
        *text = sl_string_slice(arena, listing->str, listing->length);
    } else {
        sl_error_set(error, SL_ERROR_SPIRV, "invalid SPIR-V: %s",
                     diagnostic ? diagnostic->error : "it cannot be disassembled");
    }
    spvTextDestroy(listing);
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return done;
}

static bool declares(sl_spirv spirv, SpvCapability capability) {
    SL_EACH_OP (op, spirv) {
        if (op.code == SpvOpCapability && sl_op_word(op, 1) == capability) {
            return true;
        }
    }
    return false;
}

static void set_options(spvc_compiler cross, spvc_backend backend, sl_spirv spirv) {
    spvc_compiler_options options;
    spvc_compiler_create_compiler_options(cross, &options);
    if (backend == SPVC_BACKEND_GLSL) {
        spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_GLSL_VERSION,
                                       declares(spirv, SpvCapabilityRayQueryKHR) ? 460 : 450);
        spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_ES, false);
        spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, true);
        /* A work-around for an OpenGL driver, whose calls would show in a profile. */
        spvc_compiler_options_set_bool(
            options, SPVC_COMPILER_OPTION_GLSL_ENABLE_ROW_MAJOR_LOAD_WORKAROUND, false);
        /* It makes an image that is only read "writeonly" as well as "readonly". */
        spvc_compiler_options_set_bool(
            options, SPVC_COMPILER_OPTION_ENABLE_STORAGE_IMAGE_QUALIFIER_DEDUCTION, false);
    } else if (backend == SPVC_BACKEND_HLSL) {
        spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_HLSL_SHADER_MODEL, 65);
        spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_HLSL_POINT_SIZE_COMPAT, true);
        spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_HLSL_POINT_COORD_COMPAT, true);
    } else {
        spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_MSL_VERSION,
                                       SPVC_MAKE_MSL_VERSION(2, 4, 0));
    }
    spvc_compiler_install_compiler_options(cross, options);
}

/* Where the workgroup size is specialised, SPIRV-Cross writes the constants' ids and not their
 * defaults, which would then be 1. */
static void keep_workgroup_defaults(sl_arena *arena, spvc_compiler cross) {
    spvc_specialization_constant sizes[3] = {0};
    spvc_compiler_get_work_group_size_specialization_constants(cross, sizes, sizes + 1, sizes + 2);
    for (size_t i = 0; i < SL_COUNT(sizes); i++) {
        spvc_constant size =
            sizes[i].id ? spvc_compiler_get_constant_handle(cross, sizes[i].id) : NULL;
        if (size) {
            spvc_compiler_add_header_line(
                cross, sl_format(arena, "layout(local_size_%c = %u) in;", "xyz"[i],
                                 spvc_constant_get_scalar_u32(size, 0, 0)));
        }
    }
}

static bool run_cross(sl_arena *arena, spvc_context context, sl_spirv spirv, sl_op entry,
                      spvc_backend backend, const char **text) {
    spvc_parsed_ir parsed;
    spvc_compiler cross;
    spvc_set active;
    if (spvc_context_parse_spirv(context, spirv.words, spirv.count, &parsed) ||
        spvc_context_create_compiler(context, backend, parsed, SPVC_CAPTURE_MODE_TAKE_OWNERSHIP,
                                     &cross) ||
        spvc_compiler_set_entry_point(cross, sl_op_string(entry, 3), entry.words[1]) ||
        spvc_compiler_get_active_interface_variables(cross, &active) ||
        spvc_compiler_set_enabled_interface_variables(cross, active)) {
        return false;
    }
    set_options(cross, backend, spirv);
    if (backend == SPVC_BACKEND_GLSL) {
        keep_workgroup_defaults(arena, cross);
        if (declares(spirv, SpvCapabilityVulkanMemoryModel)) {
            spvc_compiler_require_extension(cross, "GL_KHR_memory_scope_semantics");
            spvc_compiler_add_header_line(cross, "#pragma use_vulkan_memory_model");
        }
    } else if (backend == SPVC_BACKEND_HLSL) {
        spvc_compiler_hlsl_remap_num_workgroups_builtin(cross);
    }
    return spvc_compiler_compile(cross, text) == SPVC_SUCCESS;
}

static bool translate(sl_arena *arena, const sl_shader *shader, spvc_backend backend,
                      const char **text, sl_error *error) {
    sl_op entry;
    spvc_context context;
    sl_parsed_ops ops;
    if (!sl_parse(arena, shader->spirv, &ops, error) || !sl_binary_entry(shader, &entry, error)) {
        return false;
    }
    if (spvc_context_create(&context)) {
        return SL_FAIL(error, SL_ERROR_INTERNAL, "SPIRV-Cross cannot start");
    }
    sl_spirv spirv =
        backend == SPVC_BACKEND_GLSL ? sl_spirv_readable(arena, shader->spirv, ops) : shader->spirv;
    bool done =
        run_cross(arena, context, sl_without_aliases(arena, spirv, entry), entry, backend, text);
    if (done) {
        *text = backend == SPVC_BACKEND_GLSL ? sl_glsl_polish(arena, *text)
                                             : sl_string_copy(arena, *text);
    } else {
        sl_error_set(error, SL_ERROR_DECOMPILE, "SPIRV-Cross cannot decompile this shader: %s",
                     spvc_context_get_last_error_string(context));
    }
    spvc_context_destroy(context);
    return done;
}

bool sl_decompile(sl_arena *arena, const sl_shader *shader, sl_language language, const char **text,
                  sl_error *error) {
    if (!sl_binary_check(shader->spirv, error)) {
        return false;
    }
    switch (language) {
    case SL_LANGUAGE_GLSL:
        return translate(arena, shader, SPVC_BACKEND_GLSL, text, error);
    case SL_LANGUAGE_HLSL:
        return translate(arena, shader, SPVC_BACKEND_HLSL, text, error);
    case SL_LANGUAGE_MSL:
        return translate(arena, shader, SPVC_BACKEND_MSL, text, error);
    case SL_LANGUAGE_SPIRV:
        return disassemble(arena, sl_spirv_portable(arena, shader->spirv), text, error);
    default:
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED,
                       "a shader can be shown as glsl, hlsl, msl or spirv, but not as %s",
                       sl_language_names[language]);
    }
}

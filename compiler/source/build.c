/* Running glslang over a unit. */
#include "compiler/source/unit.h"

#include "compiler/binary.h"
#include "compiler/validate.h"

bool sl_unit_preprocess(sl_unit *unit, sl_tokens *tokens, sl_error *error) {
    sl_glslang_job job = sl_unit_start(unit, SL_SPIRV_VERSION(1, 6));
    const char *text;
    const char *log;
    if (!sl_glslang_preprocess(unit->arena, &job, &text, &log)) {
        sl_unit_diagnose(unit, log);
        return sl_unit_fail(unit, error);
    }
    *tokens = sl_tokens_scan(unit->arena, text);
    return true;
}

static bool build_for(sl_unit *unit, uint32_t spirv_version, sl_error *error) {
    sl_glslang_job job = sl_unit_start(unit, spirv_version);
    sl_spirv spirv;
    const char *log;
    bool compiled = sl_glslang_compile(unit->arena, &job, &spirv, &log);
    sl_unit_diagnose(unit, log);
    if (!compiled) {
        return sl_unit_fail(unit, error);
    }
    spirv = sl_unit_annotate(unit, spirv);
    bool trusted = unit->request->unvalidated && unit->request->options.spirv_version;
    bool valid = job.hlsl ? sl_hlsl_legalise(unit->arena, job.stage, &spirv, error)
                          : trusted || sl_validate(spirv, NULL, error);
    if (!valid) {
        return sl_unit_refuse(unit, sl_format(unit->arena, "compiles to %s", error->message),
                              error);
    }
    unit->result->shader.spirv = spirv;
    SL_EACH_OP (op, spirv) {
        unit->result->discards |= op.code == SpvOpKill || op.code == SpvOpTerminateInvocation;
    }
    return true;
}

bool sl_unit_build(sl_unit *unit, sl_error *error) {
    static const char *const needs_newer[] = {"requires SPIR-V", "SPIR-V version", "SPIR-V 1.",
                                              NULL};
    uint32_t wanted = unit->request->options.spirv_version;
    uint32_t version = wanted ? wanted : SL_SPIRV_VERSION(1, 0);
    sl_error failure;
    while (!build_for(unit, version, &failure)) {
        if (wanted || version == SL_SPIRV_VERSION(1, 6) || !sl_unit_complains(unit, needs_newer)) {
            *error = failure;
            return false;
        }
        /* No Vulkan version stops at 1.1 or 1.2. */
        version = version == SL_SPIRV_VERSION(1, 0) ? SL_SPIRV_VERSION(1, 3) : version + 0x100;
    }
    return true;
}

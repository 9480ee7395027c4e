/* spirv-opt's legalisation inlines every call and optimises, which costs a profile its detail. So
 * its result is used only where glslang's module is not legal as it is. Otherwise it just shows
 * which inputs of a vertex or fragment shader are dead. */
#include "compiler/source/unit.h"

#include "compiler/validate.h"
#include "compiler/writer.h"

/* HLSL lets variables hold textures and samplers. Vulkan does not, though the validator does. */
static bool keeps_handles_in_variables(sl_arena *arena, sl_spirv spirv) {
    bool *is_handle = SL_NEW_ARRAY(arena, bool, spirv.words[SL_HEADER_BOUND]);
    SL_EACH_OP (op, spirv) {
        if (op.code == SpvOpTypeImage || op.code == SpvOpTypeSampler ||
            op.code == SpvOpTypeSampledImage) {
            is_handle[op.words[1]] = true;
        } else if (op.code == SpvOpTypeArray || op.code == SpvOpTypeStruct) {
            for (uint32_t i = 2; i < op.count; i++) {
                is_handle[op.words[1]] |= is_handle[op.words[i]];
            }
        } else if (op.code == SpvOpTypePointer && is_handle[op.words[3]] &&
                   op.words[2] != SpvStorageClassUniformConstant) {
            return true;
        }
    }
    return false;
}

/* By id: the inputs with a location that are only ever loaded whole, and not once legalised. */
static const bool *find_dead_inputs(sl_arena *arena, sl_spirv spirv, sl_spirv legalised) {
    uint32_t bound = spirv.words[SL_HEADER_BOUND];
    bool *is_dead = SL_NEW_ARRAY(arena, bool, bound);
    SL_EACH_OP (op, spirv) {
        if (op.code == SpvOpDecorate && op.words[2] == SpvDecorationLocation) {
            is_dead[op.words[1]] = true;
        } else if (op.code == SpvOpVariable && op.words[3] != SpvStorageClassInput) {
            is_dead[op.words[2]] = false;
        } else if (op.code == SpvOpAccessChain) {
            is_dead[op.words[3]] = false;
        }
    }
    SL_EACH_OP (op, legalised) {
        bool may_read =
            op.code == SpvOpLoad || op.code == SpvOpAccessChain || op.code == SpvOpExtInst;
        for (uint32_t i = 3; may_read && i < op.count; i++) {
            is_dead[op.words[i] < bound ? op.words[i] : 0] = false;
        }
    }
    return is_dead;
}

/* glslang loads every input of the entry point. DXC drops the unused ones, so a pipeline that was
 * made for its module need not provide them. */
static sl_spirv without_dead_inputs(sl_arena *arena, sl_spirv spirv, const bool *is_dead) {
    sl_writer out = sl_write_header(arena, spirv);
    SL_EACH_OP (op, spirv) {
        if (op.code == SpvOpEntryPoint) {
            uint32_t first = sl_first_variable(op);
            size_t start = sl_write_begin(&out, op.code);
            for (uint32_t i = 1; i < op.count; i++) {
                sl_write_words(&out, op.words + i, i < first || !is_dead[op.words[i]]);
            }
            sl_write_end(&out, start);
        } else if (op.code == SpvOpLoad && is_dead[op.words[3]]) {
            SL_WRITE(&out, SpvOpUndef, op.words[1], op.words[2]);
        } else {
            sl_write_words(&out, op.words, op.count);
        }
    }
    return sl_written(&out);
}

bool sl_hlsl_legalise(sl_arena *arena, sl_stage stage, sl_spirv *spirv, sl_error *error) {
    sl_spirv plain = sl_push_constants_unwrap(arena, *spirv);
    sl_error fault = {SL_ERROR_SPIRV, "SPIR-V that cannot be made legal"};
    bool is_legal = !keeps_handles_in_variables(arena, plain) && sl_validate(plain, NULL, &fault);
    *spirv = plain;
    if (is_legal && stage != SL_STAGE_VERTEX && stage != SL_STAGE_FRAGMENT) {
        return true;
    }
    if (!sl_glslang_legalise(arena, spirv)) {
        return is_legal || SL_FAIL(error, fault.code, "%s", fault.message);
    }
    if (is_legal) {
        *spirv = without_dead_inputs(arena, plain, find_dead_inputs(arena, plain, *spirv));
    }
    return is_legal || sl_validate(*spirv, NULL, error);
}

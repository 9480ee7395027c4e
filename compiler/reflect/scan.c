/* One pass over the words records definitions and evaluates constants. Accesses are then carried
 * backwards, from each store or comparison through loads, access chains and calls, until they reach
 * the variables. */
#include "compiler/reflect/module.h"

#include <string.h>

static uint64_t value_of(const sl_reflect_module *module, sl_op op, uint32_t index) {
    return sl_reflect_id_at(module, sl_op_word(op, index))->value;
}

/* The operations that sizes are made of, on 32-bit values. Any other gives 1. */
static uint64_t evaluate(const sl_reflect_module *module, sl_op op) {
    uint32_t a = (uint32_t)value_of(module, op, 4);
    uint32_t b = (uint32_t)value_of(module, op, 5);
    switch (sl_op_word(op, 3)) {
    case SpvOpIAdd:
        return a + b;
    case SpvOpISub:
        return a - b;
    case SpvOpIMul:
        return (uint32_t)((uint64_t)a * b);
    case SpvOpUDiv:
    case SpvOpSDiv:
        return b ? a / b : 0;
    case SpvOpUMod:
    case SpvOpSMod:
    case SpvOpSRem:
        return b ? a % b : 0;
    case SpvOpShiftLeftLogical:
        return a << (b % 32);
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return a >> (b % 32);
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:
        return a & b;
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:
        return a | b;
    case SpvOpNot:
        return ~a;
    case SpvOpLogicalNot:
        return !a;
    case SpvOpIEqual:
        return a == b;
    case SpvOpINotEqual:
        return a != b;
    case SpvOpULessThan:
    case SpvOpSLessThan:
        return a < b;
    case SpvOpUGreaterThan:
    case SpvOpSGreaterThan:
        return a > b;
    case SpvOpUConvert:
    case SpvOpSConvert:
        return a;
    case SpvOpSelect:
        return a ? b : value_of(module, op, 6);
    case SpvOpCompositeExtract:
        return value_of(module, sl_reflect_definition(module, sl_op_word(op, 4)),
                        3 + sl_op_word(op, 5));
    default:
        return 1;
    }
}

static uint64_t constant_value(const sl_reflect_module *module, sl_op op, sl_constants constants) {
    uint32_t id = sl_op_word(op, 2);
    if (spvc_compiler_has_decoration(module->cross, id, SpvDecorationSpecId)) {
        uint32_t constant_id = spvc_compiler_get_decoration(module->cross, id, SpvDecorationSpecId);
        SL_EACH (constant, constants) {
            if (constant->id == constant_id && constant->value.size) {
                uint64_t value = 0;
                memcpy(&value, constant->value.data, SL_MIN(constant->value.size, sizeof value));
                return value;
            }
        }
    }
    switch (op.code) {
    case SpvOpConstant:
    case SpvOpSpecConstant:
        return sl_op_word(op, 3) | (uint64_t)sl_op_word(op, 4) << 32;
    case SpvOpSpecConstantOp:
        return evaluate(module, op);
    default:
        return op.code == SpvOpConstantTrue || op.code == SpvOpSpecConstantTrue;
    }
}

static void define(sl_reflect_module *module, sl_op op, sl_constants constants) {
    bool type = (op.code >= SpvOpTypeVoid && op.code <= SpvOpTypeFunction) ||
                op.code == SpvOpTypeAccelerationStructureKHR;
    bool constant = op.code >= SpvOpConstantTrue && op.code <= SpvOpSpecConstantOp;
    if (!type && !constant && op.code != SpvOpVariable && op.code != SpvOpFunction) {
        return;
    }
    uint32_t id = sl_op_word(op, type ? 1 : 2);
    if (id && id < module->bound) {
        module->ids[id].definition = op;
        module->ids[id].value = constant ? constant_value(module, op, constants) : 0;
    }
}

/* Each of these tells whether it marked something new. */
static bool mark(sl_reflect_module *module, sl_op op, uint32_t operand, unsigned accesses) {
    sl_reflect_id *id = sl_reflect_id_at(module, sl_op_word(op, operand));
    bool changed = (id->accesses & accesses) != accesses;
    id->accesses |= accesses;
    return changed;
}

static unsigned result_accesses(const sl_reflect_module *module, sl_op op) {
    return sl_reflect_id_at(module, sl_op_word(op, 2))->accesses;
}

static bool mark_arguments(sl_reflect_module *module, sl_op call) {
    sl_spirv spirv = module->shader.spirv;
    sl_op op = sl_reflect_definition(module, sl_op_word(call, 3));
    bool changed = false;
    for (uint32_t argument = 4; op.count && op.code != SpvOpLabel && argument < call.count;) {
        op = sl_op_next(spirv, op);
        if (op.code == SpvOpFunctionParameter) {
            changed |= mark(module, call, argument++, result_accesses(module, op));
        }
    }
    return changed;
}

static bool mark_pair(sl_reflect_module *module, sl_op op) {
    sl_op pair = sl_reflect_definition(module, sl_op_word(op, 1));
    sl_op image = sl_reflect_definition(module, sl_op_word(pair, 2));
    bool integer = sl_reflect_definition(module, sl_op_word(image, 2)).code == SpvOpTypeInt;
    unsigned accesses = result_accesses(module, op);
    bool changed = mark(module, op, 3, accesses);
    return mark(module, op, 4, accesses | (integer ? SL_ACCESS_INTEGER : 0)) || changed;
}

static bool mark_operands(sl_reflect_module *module, sl_op op) {
    switch (op.code) {
    case SpvOpStore:
    case SpvOpCopyMemory:
    case SpvOpAtomicStore:
    case SpvOpImageWrite:
        return mark(module, op, 1, SL_ACCESS_WRITTEN);
    case SpvOpAtomicExchange ... SpvOpAtomicXor:
    case SpvOpAtomicFAddEXT:
    case SpvOpAtomicFMinEXT:
    case SpvOpAtomicFMaxEXT:
        return mark(module, op, 3, SL_ACCESS_WRITTEN);
    case SpvOpImageSampleDrefImplicitLod:
    case SpvOpImageSampleDrefExplicitLod:
    case SpvOpImageSampleProjDrefImplicitLod:
    case SpvOpImageSampleProjDrefExplicitLod:
    case SpvOpImageDrefGather:
    case SpvOpImageSparseSampleDrefImplicitLod:
    case SpvOpImageSparseSampleDrefExplicitLod:
    case SpvOpImageSparseDrefGather:
        return mark(module, op, 3, SL_ACCESS_COMPARED);
    case SpvOpArrayLength:
        return mark(module, op, 3, SL_ACCESS_MEASURED);
    case SpvOpSampledImage:
        return mark_pair(module, op);
    case SpvOpLoad: {
        /* Writing through a loaded image changes the image; through a loaded address, it leaves the
         * buffer that holds the address alone. */
        bool address = sl_reflect_definition(module, sl_op_word(op, 1)).code == SpvOpTypePointer;
        return !address && mark(module, op, 3, result_accesses(module, op));
    }
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpImageTexelPointer:
    case SpvOpCopyObject:
        return mark(module, op, 3, result_accesses(module, op));
    case SpvOpFunctionCall:
        return mark_arguments(module, op);
    default:
        return false;
    }
}

void sl_reflect_scan(sl_reflect_module *module, sl_constants constants) {
    SL_EACH_OP (op, module->shader.spirv) {
        define(module, op, constants);
    }
    for (bool changed = true; changed;) {
        changed = false;
        SL_EACH_OP (op, module->shader.spirv) {
            changed |= mark_operands(module, op);
        }
    }
}

/* Changes a module the way that a compiler might have written another: an operand for one of the
 * same type, an operation for its sibling, a branch for another. Changes that the validator refuses
 * are mostly taken back, since only valid modules tell whether a pass keeps them so.
 *
 * The header's last word, which SPIR-V reserves, tells the fuzzer what to do with the module. */
#include "tests/fuzz/kit/fuzz.h"

#include "compiler/binary.h"
#include "compiler/validate.h"
#include "instrument/ir/module.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

enum {
    ATTEMPTS = 4,
    RECIPE_WORD = SL_HEADER_WORDS - 1,
};

typedef struct mutation {
    sl_module *module;
    SL_ARRAY(sl_instruction *) all;
    size_t index; /* of the instruction that is changed */
    uint64_t *random;
} mutation;

typedef struct span {
    uint32_t first;
    uint32_t last;
} span;

/* Within a span, operations take like operands. */
static const span sibling_opcodes[] = {
    {SpvOpConvertFToU, SpvOpQuantizeToF16},
    {SpvOpIAdd, SpvOpFMod},
    {SpvOpAny, SpvOpIsInf},
    {SpvOpLogicalEqual, SpvOpLogicalAnd},
    {SpvOpIEqual, SpvOpSLessThanEqual},
    {SpvOpFOrdEqual, SpvOpFUnordGreaterThanEqual},
    {SpvOpShiftRightLogical, SpvOpBitwiseAnd},
    {SpvOpDPdx, SpvOpFwidthCoarse},
    {SpvOpAtomicIAdd, SpvOpAtomicXor},
    {SpvOpAccessChain, SpvOpInBoundsAccessChain},
    {SpvOpImageSampleImplicitLod, SpvOpImageDrefGather},
    {SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformLogicalXor},
};
static const span sibling_functions[] = {
    {GLSLstd450Round, GLSLstd450InverseSqrt},
    {GLSLstd450FMin, GLSLstd450Fma},
    {GLSLstd450Length, GLSLstd450Refract},
    {GLSLstd450NMin, GLSLstd450NClamp},
};

/* As integers, and as floats: 1, -1, -0, 65504, the largest, Inf, NaN. */
static const uint32_t edge_words[] = {
    0,          1,          2,          3,          4,          7,          16,         32,
    64,         255,        1024,       65536,      1 << 24,    0x3f800000, 0xbf800000, 0x80000000,
    0x477fe000, 0x7f7fffff, 0x7f800000, 0x7fc00000, 0x7fffffff, 0xfffffffe, 0xffffffff};

static uint32_t sibling(mutation *self, const span *spans, size_t count, uint32_t value) {
    for (const span *each = spans; each < spans + count; each++) {
        if (value >= each->first && value <= each->last) {
            return each->first + choose(self->random, each->last - each->first + 1);
        }
    }
    return value;
}

/* An id that could stand for `id`: often a near one, which is likely to dominate the use. */
static uint32_t like(mutation *self, uint32_t id) {
    const sl_instruction *old = sl_definition(self->module, id);
    size_t at = old->opcode == SpvOpLabel ? choose(self->random, self->all.count) : self->index;
    uint32_t found = id;
    while (at-- > 0) {
        const sl_instruction *each = self->all.items[at];
        bool is_code = each->opcode == SpvOpFunction;
        if (each->result && each->result != id && each->type == old->type &&
            is_code == (old->opcode == SpvOpFunction) &&
            (old->type || each->opcode == old->opcode)) {
            found = each->result;
            if (choose(self->random, 3) == 0) {
                break;
            }
        }
    }
    return found;
}

static void change_operand(mutation *self, sl_instruction *target) {
    if (target->count) {
        uint32_t index = choose(self->random, target->count);
        uint32_t *word = &target->operands[index];
        *word = sl_operand_is_id(self->module, target, index) ? like(self, *word)
                : choose(self->random, 2) ? CHOOSE_FROM(self->random, edge_words)
                                          : *word + choose(self->random, 5) - 2;
    }
}

static void change_operation(mutation *self, sl_instruction *target) {
    if (sl_glsl_function(self->module, target)) {
        target->operands[1] =
            sibling(self, sibling_functions, SL_COUNT(sibling_functions), target->operands[1]);
    } else if (sl_ends_block(target)) {
        static const SpvOp ends[] = {SpvOpReturn, SpvOpKill, SpvOpUnreachable, SpvOpBranch};
        uint32_t label = sl_operand(target, target->count - 1);
        target->opcode = CHOOSE_FROM(self->random, ends);
        target->count = target->opcode == SpvOpBranch;
        target->operands = sl_arena_copy(self->module->arena, &label, sizeof label);
    } else if (target->opcode == SpvOpConstant) {
        target->opcode = SpvOpSpecConstant;
    } else {
        target->opcode = sibling(self, sibling_opcodes, SL_COUNT(sibling_opcodes), target->opcode);
    }
}

static void replace_uses(mutation *self, uint32_t old, uint32_t fresh) {
    for (size_t at = self->index + 1; at < self->all.count; at++) {
        sl_instruction *each = self->all.items[at];
        for (uint32_t index = 0; index < each->count; index++) {
            if (each->operands[index] == old && sl_operand_is_id(self->module, each, index)) {
                each->operands[index] = fresh;
            }
        }
    }
}

static void delete (mutation *self, sl_instruction *target) {
    if (target->result) {
        replace_uses(self, target->result, like(self, target->result));
    }
    sl_remove(self->module, target);
}

static void repeat(mutation *self, sl_instruction *target) {
    sl_instruction copy = *target;
    copy.result = target->result ? sl_new_id(self->module) : 0;
    size_t later = self->index + choose(self->random, SL_MIN(self->all.count - self->index, 8));
    change_operand(self, sl_insert(self->module, self->all.items[later], &copy));
}

/* Puts a new value between a result and its uses. */
static void interpose(mutation *self, sl_instruction *target) {
    static const SpvOp unary[] = {SpvOpCopyObject, SpvOpFNegate, SpvOpSNegate,
                                  SpvOpLogicalNot, SpvOpUndef,   SpvOpQuantizeToF16,
                                  SpvOpFwidth};
    if (target->type && target->result) {
        sl_instruction added = {.opcode = CHOOSE_FROM(self->random, unary),
                                .type = target->type,
                                .result = sl_new_id(self->module),
                                .operands = &target->result};
        if (sl_starts_with(sl_grammar_find(target->opcode)->name, "OpConstant")) {
            added.opcode = choose(self->random, 2) ? SpvOpConstantNull : SpvOpUndef;
        }
        added.count = added.opcode != SpvOpUndef && added.opcode != SpvOpConstantNull;
        replace_uses(self, target->result, added.result);
        sl_insert(self->module, target->next, &added);
    }
}

static void decorate(mutation *self, sl_instruction *target) {
    static const SpvDecoration kinds[] = {SpvDecorationRelaxedPrecision, SpvDecorationNoContraction,
                                          SpvDecorationInvariant, SpvDecorationVolatile,
                                          SpvDecorationFlat};
    uint32_t operands[] = {target->result, CHOOSE_FROM(self->random, kinds)};
    sl_insert(self->module, &self->module->sections[SL_SECTION_ANNOTATIONS],
              &(sl_instruction){.opcode = SpvOpDecorate, .count = 2, .operands = operands});
}

static void change_type(mutation *self, sl_instruction *target) {
    target->type = target->type ? like(self, target->type) : 0;
}

static void change_version(mutation *self, sl_instruction *target) {
    (void)target;
    self->module->version = SL_SPIRV_VERSION(1, choose(self->random, 7));
}

static bool mutate(sl_arena *arena, sl_spirv spirv, uint64_t *random, sl_spirv *changed) {
    static void (*const changes[])(mutation *, sl_instruction *) = {
        change_operand, change_operand, change_operand, change_operation, change_operation, delete,
        repeat,         interpose,      decorate,       change_type,      change_version};
    sl_error ignored;
    mutation self = {.module = sl_module_parse(arena, &(sl_shader){.spirv = spirv}, &ignored)};
    if (!self.module) {
        return false;
    }
    for (sl_section section = 0; section < SL_SECTION_COUNT; section++) {
        SL_EACH_INSTRUCTION(each, self.module, section) {
            bool is_debug = section == SL_SECTION_NAMES || each->opcode == SpvOpLine;
            if (!is_debug || choose(random, 4) == 0) {
                SL_PUSH(arena, &self.all, each);
            }
        }
    }
    self.random = random;
    self.index = choose(random, self.all.count);
    CHOOSE_FROM(random, changes)(&self, self.all.items[self.index]);
    return sl_module_write(self.module, changed, &ignored);
}

size_t mutate_spirv(uint8_t *data, size_t size, size_t capacity, uint64_t random) {
    uint32_t way = choose(&random, 32);
    if (way == 0 || size < SL_HEADER_WORDS * sizeof(uint32_t)) {
        return LLVMFuzzerMutate(data, size, capacity);
    }
    sl_arena *arena = sl_arena_create();
    uint32_t *words = sl_arena_copy(arena, data, size);
    uint32_t recipe = words[RECIPE_WORD];
    recipe = recipe && choose(&random, 2) ? recipe : choose(&random, UINT32_MAX);
    words[RECIPE_WORD] = 0;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        sl_spirv changed;
        sl_error ignored;
        if (mutate(arena, (sl_spirv){words, size / sizeof *words}, &random, &changed) &&
            changed.count * sizeof *words <= capacity &&
            (way < 4 || sl_validate(changed, NULL, &ignored))) {
            size = changed.count * sizeof *words;
            memcpy(data, changed.words, size);
            break;
        }
    }
    memcpy(data + RECIPE_WORD * sizeof recipe, &recipe, sizeof recipe);
    sl_arena_destroy(arena);
    return size;
}

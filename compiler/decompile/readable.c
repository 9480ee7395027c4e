/* Translators such as zink keep every value as an integer and cast it around each operation, and
 * SPIRV-Cross writes all values that are used once into a single expression. So a whole shader can
 * come out as one line of casts. This takes out casts that undo each other, gives constants their
 * real type, and ends an expression once it has grown long.
 *
 * It also changes names that GLSL reserves, and keeps glslang from folding what the module
 * computes. */
#include "compiler/decompile/readable.h"

#include "compiler/writer.h"

#include <fnmatch.h>

enum {
    EXPRESSION_LIMIT = 10, /* operations */
};

typedef struct value {
    sl_op definition;
    uint32_t type;
    uint32_t same_as; /* what a cast gives back by undoing the one before it, or 0 */
    uint32_t uses;
    uint32_t size; /* of the expression that SPIRV-Cross writes for it */
    bool is_decorated;
    bool is_constant; /* to glslang, as SPIRV-Cross writes it */
} value;

typedef struct rewriter {
    value *values;
    sl_writer head; /* up to the first function */
    sl_writer body;
} rewriter;

static uint32_t resolve(const rewriter *self, uint32_t id) {
    return self->values[id].same_as ? self->values[id].same_as : id;
}

/* The word of the first operand that is a value. */
static uint32_t first_operand(sl_op op) {
    return op.code == SpvOpExtInst ? 5 : 3;
}

static bool has_constant_operands(const rewriter *self, const sl_parsed_op *item) {
    bool all = first_operand(item->op) < item->op.count && item->is_id[first_operand(item->op)];
    for (uint32_t i = first_operand(item->op); i < item->op.count; i++) {
        all &= !item->is_id[i] || self->values[item->op.words[i]].is_constant;
    }
    return all;
}

static bool is_arithmetic(SpvOp code) {
    return code == SpvOpExtInst || (code >= SpvOpConvertFToU && code <= SpvOpFwidthCoarse);
}

static bool is_float(const rewriter *self, uint32_t type) {
    sl_op shape = self->values[type].definition;
    shape = shape.code == SpvOpTypeMatrix ? self->values[shape.words[2]].definition : shape;
    shape = shape.code == SpvOpTypeVector ? self->values[shape.words[2]].definition : shape;
    return shape.code == SpvOpTypeFloat;
}

/* glslang would work this out itself, in double precision and from decimal literals. A hash such as
 * fract(sin(x) * 43758.5) makes the difference visible. */
static bool would_be_folded(const rewriter *self, const sl_parsed_op *item) {
    return is_arithmetic(item->op.code) && item->op.code != SpvOpBitcast &&
           is_float(self, item->type) && has_constant_operands(self, item);
}

static void define(rewriter *self, const sl_parsed_op *item) {
    sl_op op = item->op;
    if (op.code == SpvOpDecorate || op.code == SpvOpName) {
        self->values[op.words[1]].is_decorated = true;
    }
    if (!item->result) {
        return;
    }
    value *result = &self->values[item->result];
    result->definition = op;
    result->type = item->type;
    result->is_constant =
        (op.code >= SpvOpConstantTrue && op.code <= SpvOpConstantNull) ||
        (item->type && has_constant_operands(self, item) && !would_be_folded(self, item));
    if (op.code == SpvOpBitcast && !result->is_decorated) {
        uint32_t source = resolve(self, op.words[3]);
        sl_op inner = self->values[source].definition;
        source = inner.code == SpvOpBitcast ? resolve(self, inner.words[3]) : source;
        result->same_as = self->values[source].type == item->type ? source : 0;
    }
}

/* Backwards, so that a cast that nothing uses does not count as a use itself. */
static void count_uses(rewriter *self, sl_parsed_ops ops) {
    for (int casts = 0; casts < 2; casts++) {
        for (size_t index = ops.count; index-- > 0;) {
            const sl_parsed_op *item = &ops.items[index];
            bool is_cast = item->op.code == SpvOpBitcast;
            if (is_cast != casts || (is_cast && !self->values[item->result].uses)) {
                continue;
            }
            for (uint32_t i = 1; i < item->op.count; i++) {
                if (sl_parsed_uses(item, i)) {
                    self->values[resolve(self, item->op.words[i])].uses++;
                }
            }
        }
    }
}

/* Whether the constant's bits, as 32-bit floats, can be written in decimal and read back. */
static bool is_ordinary_float(const rewriter *self, uint32_t type, sl_op constant) {
    sl_op shape = self->values[type].definition;
    if (constant.code == SpvOpConstant && constant.count == 4) {
        uint32_t exponent = constant.words[3] >> 23 & 0xFF;
        return shape.code == SpvOpTypeFloat && shape.words[2] == 32 &&
               (constant.words[3] == 0 || (exponent != 0 && exponent != 0xFF));
    }
    bool is_ordinary =
        (constant.code == SpvOpConstantComposite || constant.code == SpvOpCompositeConstruct) &&
        shape.code == SpvOpTypeVector && constant.count == 3 + shape.words[3];
    for (uint32_t i = 3; is_ordinary && i < constant.count; i++) {
        sl_op part = self->values[constant.words[i]].definition;
        is_ordinary = part.code == SpvOpConstant && is_ordinary_float(self, shape.words[2], part);
    }
    return is_ordinary;
}

static uint32_t new_id(rewriter *self) {
    return self->head.words.items[SL_HEADER_BOUND]++;
}

static void write_float(rewriter *self, uint32_t type, uint32_t id, sl_op constant) {
    if (constant.code == SpvOpConstant) {
        SL_WRITE(&self->head, SpvOpConstant, type, id, constant.words[3]);
        return;
    }
    sl_numbers operands = {0};
    SL_PUSH(self->head.arena, &operands, type);
    SL_PUSH(self->head.arena, &operands, id);
    for (uint32_t i = 3; i < constant.count; i++) {
        uint32_t part = new_id(self);
        write_float(self, self->values[type].definition.words[2], part,
                    self->values[constant.words[i]].definition);
        SL_PUSH(self->head.arena, &operands, part);
    }
    sl_write_op(&self->head, SpvOpConstantComposite, operands.items, operands.count);
}

static bool computes_numbers(const rewriter *self, const sl_parsed_op *item) {
    SpvOp type = self->values[item->type].definition.code;
    return (type == SpvOpTypeFloat || type == SpvOpTypeInt || type == SpvOpTypeVector) &&
           is_arithmetic(item->op.code);
}

/* SPIRV-Cross gives a value a statement of its own if it is read twice, even if the second reader
 * is a cast that nothing uses and that it therefore never writes. */
static void end_if_long(rewriter *self, const sl_parsed_op *item) {
    value *result = &self->values[item->result];
    SpvOp code = item->op.code;
    result->size = code != SpvOpCompositeExtract && code != SpvOpVectorShuffle &&
                   code != SpvOpLoad && code != SpvOpAccessChain;
    for (uint32_t i = 3; i < item->op.count; i++) {
        if (sl_parsed_uses(item, i)) {
            const value *operand = &self->values[resolve(self, item->op.words[i])];
            result->size += operand->uses == 1 ? operand->size : 0;
        }
    }
    if (result->size >= EXPRESSION_LIMIT && result->uses == 1 && computes_numbers(self, item)) {
        SL_WRITE(&self->body, SpvOpBitcast, item->type, new_id(self), item->result);
        result->size = 0;
    }
}

static void rewrite(rewriter *self, const sl_parsed_op *item) {
    sl_op op = item->op;
    if (op.code == SpvOpBitcast) {
        sl_op source = self->values[resolve(self, op.words[3])].definition;
        if (!self->values[item->result].uses) {
            return;
        }
        if (is_ordinary_float(self, item->type, source)) {
            write_float(self, item->type, item->result, source);
            return;
        }
    }
    /* SPIRV-Cross writes a copy as a variable, which is no constant. */
    uint32_t copy = would_be_folded(self, item) ? new_id(self) : 0;
    if (copy) {
        uint32_t operand = resolve(self, op.words[first_operand(op)]);
        SL_WRITE(&self->body, SpvOpCopyObject, self->values[operand].type, copy, operand);
    }
    for (uint32_t i = 0; i < op.count; i++) {
        uint32_t word = sl_parsed_uses(item, i) ? resolve(self, op.words[i]) : op.words[i];
        sl_write_words(&self->body, copy && i == first_operand(op) ? &copy : &word, 1);
    }
    if (item->type && op.code != SpvOpFunction && op.code != SpvOpVariable && op.code != SpvOpPhi) {
        end_if_long(self, item);
    }
}

/* The words of Vulkan GLSL that SPIRV-Cross does not know to avoid. */
static bool is_keyword(const char *name) {
    static const char *const patterns[] = {
        "main",
        "sampler?(Shadow)",
        "nonprivate",
        "pervertex@(EXT|NV)",
        "?([iu])subpassInput?(MS)",
        "@(device|queuefamily|shadercall|subgroup|workgroup)coherent",
        "?([iu])texture@([123]D|Cube|Buffer)?(MS|Rect)?(Array)",
    };
    bool found = false;
    for (size_t i = 0; i < SL_COUNT(patterns); i++) {
        found |= fnmatch(patterns[i], name, FNM_EXTMATCH) == 0;
    }
    return found;
}

static void copy_declaration(rewriter *self, sl_op op) {
    uint32_t first = op.code == SpvOpName ? 2 : 3;
    if ((op.code == SpvOpName || op.code == SpvOpMemberName) &&
        is_keyword(sl_op_string(op, first))) {
        sl_write_name(&self->head, op, sl_format(self->head.arena, "%s_", sl_op_string(op, first)));
    } else {
        sl_write_words(&self->head, op.words, op.count);
    }
}

sl_spirv sl_spirv_readable(sl_arena *arena, sl_spirv spirv, sl_parsed_ops ops) {
    rewriter self = {
        .values = SL_NEW_ARRAY(arena, value, spirv.words[SL_HEADER_BOUND] + 1),
        .head = sl_write_header(arena, spirv),
        .body = {.arena = arena},
    };
    SL_EACH (item, ops) {
        define(&self, item);
    }
    count_uses(&self, ops);
    SL_EACH (item, ops) {
        if (item->op.code == SpvOpFunction || self.body.words.count) {
            rewrite(&self, item);
        } else {
            copy_declaration(&self, item->op);
        }
    }
    sl_write_words(&self.head, self.body.words.items, self.body.words.count);
    return sl_written(&self.head);
}

/* Types as trees, with their layout in a buffer. */
#include "compiler/reflect/module.h"

static const struct {
    SpvDecoration decoration;
    sl_qualifier qualifier;
} qualifiers[] = {
    {SpvDecorationFlat, SL_QUALIFIER_FLAT},
    {SpvDecorationNoPerspective, SL_QUALIFIER_NO_PERSPECTIVE},
    {SpvDecorationCentroid, SL_QUALIFIER_CENTROID},
    {SpvDecorationSample, SL_QUALIFIER_SAMPLE},
    {SpvDecorationPatch, SL_QUALIFIER_PATCH},
    {SpvDecorationPerPrimitiveEXT, SL_QUALIFIER_PER_PRIMITIVE},
    {SpvDecorationPerVertexKHR, SL_QUALIFIER_PER_VERTEX},
};

/* A matrix's layout decorates the member that holds it, through any arrays. */
typedef struct matrix_layout {
    uint32_t stride;
    bool row_major;
} matrix_layout;

static const sl_data_type *describe(sl_reflect_module *module, uint32_t id, matrix_layout layout);

uint32_t sl_reflect_qualifiers(const sl_reflect_module *module, uint32_t id) {
    uint32_t found = 0;
    for (size_t i = 0; i < SL_COUNT(qualifiers); i++) {
        if (spvc_compiler_has_decoration(module->cross, id, qualifiers[i].decoration)) {
            found |= qualifiers[i].qualifier;
        }
    }
    return found;
}

static uint32_t checked_size(sl_reflect_module *module, uint64_t size) {
    module->too_large |= size > UINT32_MAX;
    return (uint32_t)size;
}

static sl_data_member describe_member(sl_reflect_module *module, sl_op structure, uint32_t index) {
    spvc_compiler cross = module->cross;
    uint32_t id = sl_op_word(structure, 1);
    matrix_layout layout = {
        .row_major = spvc_compiler_has_member_decoration(cross, id, index, SpvDecorationRowMajor)};
    /* Asked for as a decoration, SPIRV-Cross gives every matrix stride as 1. */
    if (spvc_compiler_has_member_decoration(cross, id, index, SpvDecorationMatrixStride)) {
        spvc_compiler_type_struct_member_matrix_stride(
            cross, spvc_compiler_get_type_handle(cross, id), index, &layout.stride);
    }
    sl_data_member member = {
        .name = sl_string_copy(module->arena, spvc_compiler_get_member_name(cross, id, index)),
        .type = describe(module, sl_op_word(structure, 2 + index), layout),
        .offset = spvc_compiler_get_member_decoration(cross, id, index, SpvDecorationOffset),
        .located = spvc_compiler_has_member_decoration(cross, id, index, SpvDecorationLocation),
        .location = spvc_compiler_get_member_decoration(cross, id, index, SpvDecorationLocation),
        .component = spvc_compiler_get_member_decoration(cross, id, index, SpvDecorationComponent),
    };
    for (size_t i = 0; i < SL_COUNT(qualifiers); i++) {
        if (spvc_compiler_has_member_decoration(cross, id, index, qualifiers[i].decoration)) {
            member.qualifiers |= qualifiers[i].qualifier;
        }
    }
    return member;
}

static void describe_struct(sl_reflect_module *module, sl_op op, sl_data_type *type) {
    uint32_t id = sl_op_word(op, 1);
    type->kind = SL_DATA_STRUCT;
    type->name = sl_string_copy(module->arena, spvc_compiler_get_name(module->cross, id));
    type->block = spvc_compiler_has_decoration(module->cross, id, SpvDecorationBlock) ||
                  spvc_compiler_has_decoration(module->cross, id, SpvDecorationBufferBlock);
    module->ids[id].describing = true;
    for (uint32_t i = 0; i + 2 < op.count && !module->too_large; i++) {
        sl_data_member member = describe_member(module, op, i);
        uint32_t end = checked_size(module, (uint64_t)member.offset + member.type->size);
        type->size = SL_MAX(type->size, end);
        SL_PUSH(module->arena, &type->members, member);
    }
    module->ids[id].describing = false;
    module->ids[id].shape = type;
}

static void describe_array(sl_reflect_module *module, sl_op op, matrix_layout layout,
                           sl_data_type *type) {
    type->kind = SL_DATA_ARRAY;
    type->element = describe(module, sl_op_word(op, 2), layout);
    type->stride =
        spvc_compiler_get_decoration(module->cross, sl_op_word(op, 1), SpvDecorationArrayStride);
    if (op.code == SpvOpTypeArray) {
        uint32_t length = checked_size(module, sl_reflect_id_at(module, sl_op_word(op, 3))->value);
        type->length = SL_MAX(length, 1);
        type->size =
            checked_size(module, (uint64_t)(type->length - 1) * type->stride + type->element->size);
    }
}

static void describe_matrix(sl_reflect_module *module, sl_op op, matrix_layout layout,
                            sl_data_type *type) {
    *type = *describe(module, sl_op_word(op, 2), layout);
    type->columns = sl_op_word(op, 3);
    type->stride = layout.stride;
    type->row_major = layout.row_major;
    uint64_t vectors = layout.row_major ? type->rows : type->columns;
    uint64_t scalars = layout.row_major ? type->columns : type->rows;
    type->size = checked_size(module, (vectors - 1) * layout.stride + scalars * type->bits / 8);
}

static sl_data_type scalar(sl_data_kind kind, uint32_t bits) {
    return (sl_data_type){
        .kind = kind, .size = bits / 8, .bits = bits, .rows = 1, .columns = 1, .name = ""};
}

static const sl_data_type *describe(sl_reflect_module *module, uint32_t id, matrix_layout layout) {
    if (sl_reflect_id_at(module, id)->shape) {
        return sl_reflect_id_at(module, id)->shape;
    }
    sl_data_type *type = SL_NEW(module->arena, sl_data_type);
    type->name = "";
    module->too_large |= module->depth == SL_TYPE_NESTING_LIMIT;
    sl_op op = module->too_large ? (sl_op){0} : sl_reflect_definition(module, id);
    module->depth++;
    switch (op.code) {
    case SpvOpTypeFloat:
        *type = scalar(SL_DATA_FLOAT, sl_op_word(op, 2));
        break;
    case SpvOpTypeInt:
        *type = scalar(sl_op_word(op, 3) ? SL_DATA_INT : SL_DATA_UINT, sl_op_word(op, 2));
        break;
    case SpvOpTypeVector:
        *type = *describe(module, sl_op_word(op, 2), layout);
        type->rows = sl_op_word(op, 3);
        type->size *= type->rows;
        break;
    case SpvOpTypeMatrix:
        describe_matrix(module, op, layout, type);
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        describe_array(module, op, layout, type);
        break;
    case SpvOpTypeStruct:
        describe_struct(module, op, type);
        break;
    case SpvOpTypePointer:
        *type = scalar(SL_DATA_ADDRESS, 64);
        if (!sl_reflect_id_at(module, sl_op_word(op, 3))->describing) {
            type->element = sl_reflect_type(module, sl_op_word(op, 3));
        }
        break;
    default:
        *type = scalar(SL_DATA_BOOL, 32);
    }
    module->depth--;
    return type;
}

const sl_data_type *sl_reflect_type(sl_reflect_module *module, uint32_t id) {
    return describe(module, id, (matrix_layout){0});
}

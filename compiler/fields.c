#include "compiler/fields.h"

enum {
    FIELD_LIMIT = 1 << 14,
};

static sl_block_field with_dimension(sl_arena *arena, sl_block_field field, uint32_t length,
                                     uint32_t stride) {
    sl_block_field inner = {.name = field.name, .offset = field.offset, .end = field.end};
    SL_EACH (dimension, field.dimensions) {
        SL_PUSH(arena, &inner.dimensions, *dimension);
    }
    SL_PUSH(arena, &inner.dimensions, {length, stride});
    inner.end += (uint64_t)(length ? length - 1 : UINT32_MAX) * stride;
    return inner;
}

/* `field.end` holds what the arrays around it add to its extent. */
static void add_fields(sl_arena *arena, const sl_data_type *type, sl_block_field field,
                       sl_flat_block *out) {
    if (out->count > FIELD_LIMIT) {
        return;
    }
    if (type->kind == SL_DATA_ARRAY) {
        add_fields(arena, type->element, with_dimension(arena, field, type->length, type->stride),
                   out);
    } else if (type->kind == SL_DATA_STRUCT) {
        SL_EACH (member, type->members) {
            sl_block_field inner = field;
            bool is_inner = *field.name && *member->name;
            inner.name =
                is_inner ? sl_format(arena, "%s.%s", field.name, member->name) : member->name;
            inner.offset += member->offset;
            add_fields(arena, member->type, inner, out);
        }
    } else {
        bool by_rows = type->columns > 1 && type->row_major;
        if (type->columns > 1) {
            field =
                with_dimension(arena, field, by_rows ? type->rows : type->columns, type->stride);
        }
        field.type = type;
        field.width = SL_MAX(by_rows ? type->columns : type->rows, 1);
        field.end += field.offset + field.width * type->bits / 8;
        SL_PUSH(arena, out, field);
    }
}

bool sl_block_flatten(sl_arena *arena, const sl_data_type *block, sl_flat_block *fields,
                      sl_error *error) {
    *fields = (sl_flat_block){0};
    if (block) {
        add_fields(arena, block, (sl_block_field){.name = ""}, fields);
    }
    return fields->count <= FIELD_LIMIT ||
           SL_FAIL(error, SL_ERROR_LIMIT, "a block has more than %d members", FIELD_LIMIT);
}

const char *sl_block_field_describe(sl_arena *arena, const sl_block_field *field) {
    const sl_data_type *type = field->type;
    bool is_matrix = type->columns > 1;
    sl_text text = {.arena = arena};
    sl_text_format(&text, "%s%s", is_matrix && type->row_major ? "row_major " : "",
                   type->kind == SL_DATA_ADDRESS ? "address" : sl_data_type_name(arena, type));
    sl_strings strides = {0};
    for (size_t i = 0; i < field->dimensions.count; i++) {
        const sl_dimension *dimension = &field->dimensions.items[i];
        if (!is_matrix || i + 1 < field->dimensions.count) {
            sl_text_format(&text, "[%.0u]", dimension->length);
        }
        SL_PUSH(arena, &strides, sl_format(arena, "%u", dimension->stride));
    }
    sl_text_format(&text, " at offset %u%s%s", field->offset, strides.count ? " with stride " : "",
                   sl_strings_join(arena, strides, ", "));
    return text.data;
}

/* The members of a block, against what lies at their place in the original's. */
#include "compiler/fit/check.h"

#include "compiler/fields.h"

/* Whether the edit's field reads the original's bytes as the original does, or some of them. */
static bool is_laid_out_alike(const sl_block_field *edited, const sl_block_field *original) {
    const sl_data_type *now = edited->type;
    const sl_data_type *before = original->type;
    bool alike = edited->offset == original->offset && edited->width == original->width &&
                 now->bits == before->bits &&
                 (now->kind == SL_DATA_FLOAT) == (before->kind == SL_DATA_FLOAT) &&
                 edited->dimensions.count == original->dimensions.count;
    for (size_t i = 0; alike && i < edited->dimensions.count; i++) {
        sl_dimension part = edited->dimensions.items[i];
        sl_dimension whole = original->dimensions.items[i];
        alike = part.stride == whole.stride &&
                (!whole.length || (part.length && part.length <= whole.length));
    }
    return alike;
}

/* The original's field of the same name, or else at the same offset, or else in the way. */
static const sl_block_field *counterpart(const sl_block_field *edited, sl_flat_block originals) {
    const sl_block_field *found = NULL;
    SL_EACH (original, originals) {
        if (*edited->name && sl_string_equal(edited->name, original->name)) {
            return original;
        }
        bool overlaps = edited->offset < original->end && original->offset < edited->end;
        if (edited->offset == original->offset || (overlaps && !found)) {
            found = original;
        }
    }
    return found;
}

static const char *describe_field(sl_arena *arena, const sl_block_field *field) {
    return sl_format(arena, "%s%s%s", field->name, *field->name ? " as " : "",
                     sl_block_field_describe(arena, field));
}

bool sl_fit_members(sl_fitting *check, const char *label, const sl_data_type *block,
                    const sl_data_type *original_block, bool *is_larger) {
    sl_flat_block fields;
    sl_flat_block originals;
    if (!sl_block_flatten(check->arena, block, &fields, check->error) ||
        !sl_block_flatten(check->arena, original_block, &originals, check->error)) {
        return false;
    }
    /* HLSL's matrices are GLSL's transposed, so across languages only the memory can be compared.
     */
    bool same_language = check->edit.source_language == check->original.source_language;
    *is_larger = false;
    SL_EACH (field, fields) {
        const sl_block_field *original = counterpart(field, originals);
        bool is_transposed = original && same_language && field->type->columns > 1 &&
                             original->type->columns > 1 &&
                             field->type->row_major != original->type->row_major;
        if (original && (is_transposed || !is_laid_out_alike(field, original))) {
            return SL_MISMATCH(check, "%s has another layout: the edit has %s, and the original %s",
                               label, describe_field(check->arena, field),
                               describe_field(check->arena, original));
        }
        *is_larger |= !original && original_block && field->end > original_block->size;
    }
    return true;
}

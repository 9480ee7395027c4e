/* Reflected things as a GLSL programmer would write them. */
#include "compiler/reflect.h"

#include <string.h>

static const char *scalar_name(sl_arena *arena, sl_data_kind kind, uint32_t bits) {
    static const char *const names[] = {"float", "int", "uint", "bool"};
    if (kind == SL_DATA_FLOAT && bits == 64) {
        return "double";
    }
    return bits == 32 ? names[kind] : sl_format(arena, "%s%u_t", names[kind], bits);
}

/* What comes before "vec", "mat" or "sampler". */
static const char *prefix(sl_arena *arena, sl_data_kind kind, uint32_t bits) {
    static const char *const letters[] = {"f", "i", "u", "b"};
    if (kind == SL_DATA_FLOAT && bits >= 32) {
        return bits == 64 ? "d" : "";
    }
    return bits == 32 ? letters[kind] : sl_format(arena, "%s%u", letters[kind], bits);
}

static const char *element_name(sl_arena *arena, const sl_data_type *type) {
    if (type->kind == SL_DATA_STRUCT) {
        return *type->name ? type->name : "struct";
    }
    if (type->kind == SL_DATA_ADDRESS) {
        return "buffer reference";
    }
    const char *start = prefix(arena, type->kind, type->bits);
    if (type->columns > 1) {
        return type->columns == type->rows
                   ? sl_format(arena, "%smat%u", start, type->columns)
                   : sl_format(arena, "%smat%ux%u", start, type->columns, type->rows);
    }
    return type->rows > 1 ? sl_format(arena, "%svec%u", start, type->rows)
                          : scalar_name(arena, type->kind, type->bits);
}

static const char *brackets(sl_arena *arena, uint32_t length) {
    return length ? sl_format(arena, "[%u]", length) : "[]";
}

const char *sl_data_type_name(sl_arena *arena, const sl_data_type *type) {
    sl_text dimensions = {.arena = arena};
    for (; type->kind == SL_DATA_ARRAY; type = type->element) {
        sl_text_append(&dimensions, brackets(arena, type->length));
    }
    return sl_format(arena, "%s%s", element_name(arena, type), sl_text_string(&dimensions));
}

static const char *image_name(sl_arena *arena, const sl_descriptor *descriptor, const char *noun) {
    static const char *const dimensions[] = {"1D", "2D", "3D", "Cube", "2DRect", "Buffer"};
    const sl_image_type *image = &descriptor->image;
    bool shadow = descriptor->kind == SL_DESCRIPTOR_COMBINED_IMAGE_SAMPLER &&
                  (image->depth || descriptor->compared);
    return sl_format(arena, "%s%s%s%s%s%s", prefix(arena, image->sampled, image->bits), noun,
                     image->dimension < SL_COUNT(dimensions) ? dimensions[image->dimension] : "",
                     image->multisampled ? "MS" : "", image->arrayed ? "Array" : "",
                     shadow ? "Shadow" : "");
}

/* DXC calls a block's type "type.Camera" or "type.ConstantBuffer.Camera". */
static const char *block_name(const sl_data_type *block) {
    return sl_starts_with(block->name, "type.") ? strrchr(block->name, '.') + 1 : block->name;
}

static const char *single_descriptor_name(sl_arena *arena, const sl_descriptor *descriptor) {
    switch (descriptor->kind) {
    case SL_DESCRIPTOR_SAMPLER:
        return descriptor->compared ? "samplerShadow" : "sampler";
    case SL_DESCRIPTOR_COMBINED_IMAGE_SAMPLER:
        return image_name(arena, descriptor, "sampler");
    case SL_DESCRIPTOR_SAMPLED_IMAGE:
    case SL_DESCRIPTOR_UNIFORM_TEXEL_BUFFER:
        return image_name(arena, descriptor, "texture");
    case SL_DESCRIPTOR_STORAGE_IMAGE:
    case SL_DESCRIPTOR_STORAGE_TEXEL_BUFFER:
        return image_name(arena, descriptor, "image");
    case SL_DESCRIPTOR_INPUT_ATTACHMENT:
        return image_name(arena, descriptor, "subpassInput");
    case SL_DESCRIPTOR_UNIFORM_BUFFER:
    case SL_DESCRIPTOR_STORAGE_BUFFER:
        return sl_format(arena, "%s%s%s",
                         descriptor->kind == SL_DESCRIPTOR_UNIFORM_BUFFER ? "uniform" : "buffer",
                         *descriptor->block->name ? " " : "", block_name(descriptor->block));
    default:
        return "accelerationStructureEXT";
    }
}

const char *sl_descriptor_type_name(sl_arena *arena, const sl_descriptor *descriptor) {
    return sl_format(arena, "%s%s", single_descriptor_name(arena, descriptor),
                     descriptor->array ? brackets(arena, descriptor->count) : "");
}

const char *sl_descriptor_name(sl_arena *arena, const sl_descriptor *descriptor) {
    if (*descriptor->name) {
        return descriptor->name;
    }
    if (descriptor->block && *descriptor->block->name) {
        return block_name(descriptor->block);
    }
    return sl_format(arena, "set%ubinding%u", descriptor->set, descriptor->binding);
}

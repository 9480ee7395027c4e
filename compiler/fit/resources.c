/* Descriptors and push constants. The layout says what is legal to use; what the pipeline's
 * original shaders use says what the app has really put there. */
#include "compiler/fit/check.h"

#include <vulkan/vulkan_core.h>

static bool is_part_of_combined(sl_descriptor_kind kind) {
    return kind == SL_DESCRIPTOR_SAMPLER || kind == SL_DESCRIPTOR_SAMPLED_IMAGE;
}

/* Whether one descriptor can serve both. If it need not, the layout decides. */
static bool is_same_kind(sl_descriptor_kind edited, sl_descriptor_kind original) {
    return edited == original ||
           (original == SL_DESCRIPTOR_COMBINED_IMAGE_SAMPLER && is_part_of_combined(edited)) ||
           (edited == SL_DESCRIPTOR_COMBINED_IMAGE_SAMPLER &&
            original == SL_DESCRIPTOR_SAMPLED_IMAGE);
}

static bool is_same_image(const sl_descriptor *edited, const sl_descriptor *original) {
    const sl_image_type *now = &edited->image;
    const sl_image_type *before = &original->image;
    return now->dimension == before->dimension && now->arrayed == before->arrayed &&
           now->multisampled == before->multisampled && now->sampled == before->sampled &&
           now->bits == before->bits && edited->attachment == original->attachment;
}

static bool fit_image(sl_fitting *check, const char *label, const sl_descriptor *edited,
                      const sl_descriptor *original) {
    if (edited->kind != SL_DESCRIPTOR_SAMPLED_IMAGE && edited->compared != original->compared) {
        return SL_MISMATCH(check, "%s is a shadow sampler in the %s, but not in the %s", label,
                           edited->compared ? "edit" : "original",
                           edited->compared ? "original" : "edit");
    }
    SpvImageFormat format = edited->image.format;
    if (format == SpvImageFormatUnknown || format == original->image.format) {
        return true;
    }
    if (original->image.format != SpvImageFormatUnknown) {
        return SL_MISMATCH(check, "%s has another image format than the original", label);
    }
    return SL_MISMATCH_UNLESS_FORCED(
        check, "%s names an image format, and the original does not, so it may be wrong", label);
}

static bool fit_original(sl_fitting *check, const char *label, const sl_descriptor *edited,
                         const sl_descriptor *original) {
    sl_arena *arena = check->arena;
    if (!is_same_kind(edited->kind, original->kind) ||
        (edited->kind != SL_DESCRIPTOR_SAMPLER && !is_same_image(edited, original))) {
        return SL_MISMATCH(
            check, "%s has another type: %s in the edit, %s in the original%s", label,
            sl_descriptor_type_name(arena, edited), sl_descriptor_type_name(arena, original),
            edited->attachment != original->attachment ? ", with another index" : "");
    }
    bool is_larger;
    if (!fit_image(check, label, edited, original) ||
        !sl_fit_members(check, label, edited->block, original->block, &is_larger)) {
        return false;
    }
    if (is_larger) {
        return SL_MISMATCH(check, "%s is larger than the %u bytes of the original's block", label,
                           original->block->size);
    }
    if (original->count && (!edited->count || edited->count > original->count)) {
        return SL_MISMATCH_UNLESS_FORCED(check,
                                         "%s is a longer array than the %u that the original uses",
                                         label, original->count);
    }
    return true;
}

static bool layout_type_serves(VkDescriptorType type, sl_descriptor_kind kind) {
    switch (type) {
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
        return kind == SL_DESCRIPTOR_COMBINED_IMAGE_SAMPLER || is_part_of_combined(kind);
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK:
        return kind == SL_DESCRIPTOR_UNIFORM_BUFFER;
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
        return kind == SL_DESCRIPTOR_STORAGE_BUFFER;
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
        return kind == SL_DESCRIPTOR_INPUT_ATTACHMENT;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR:
        return kind == SL_DESCRIPTOR_ACCELERATION_STRUCTURE;
    case VK_DESCRIPTOR_TYPE_MUTABLE_EXT:
        return true;
    default:
        return (uint32_t)type == kind;
    }
}

static bool fit_layout(sl_fitting *check, const char *label, const sl_descriptor *edited) {
    const sl_fit_pipeline *pipeline = check->request->pipeline;
    const sl_fit_binding *binding = NULL;
    check->anywhere = false;
    for (size_t i = 0; pipeline && i < pipeline->bindings.count; i++) {
        const sl_fit_binding *item = &pipeline->bindings.items[i];
        if (item->set == edited->set && item->binding == edited->binding && item->count) {
            binding = item;
        }
    }
    if (!binding) {
        return SL_MISMATCH(check, "%s is not in the pipeline's layout", label);
    }
    sl_stage stage = check->edit.shader.stage;
    if (!(binding->stages & sl_stage_bit(stage))) {
        return SL_MISMATCH(check, "%s is not visible to the %s stage in the pipeline's layout",
                           label, sl_stage_names[stage]);
    }
    if (!layout_type_serves(binding->type, edited->kind)) {
        return SL_MISMATCH(check, "%s has another type in the pipeline's layout than %s", label,
                           sl_descriptor_type_name(check->arena, edited));
    }
    bool is_inline = binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
    uint32_t count = is_inline ? edited->block->size : edited->count;
    return count <= binding->count ||
           SL_MISMATCH(check, "%s needs %u %s, and the pipeline's layout has %u", label, count,
                       is_inline ? "bytes" : "descriptors", binding->count);
}

typedef enum verdict {
    UNUSED,
    DIFFERS, /* with the error set */
    FITS,
} verdict;

/* Several variables may share a binding, and one that fits is enough. `*match` is that one. */
static verdict fit_users(sl_fitting *check, const char *label, const sl_descriptor *edited,
                         const sl_interface *user, const sl_descriptor **match) {
    verdict result = UNUSED;
    sl_error reason;
    sl_fitting attempt = *check;
    attempt.error = &reason;
    SL_EACH (original, user->reflection.descriptors) {
        if (!original->used || original->set != edited->set ||
            original->binding != edited->binding) {
            continue;
        }
        if (fit_original(&attempt, label, edited, original)) {
            *match = result != FITS || original->written ? original : *match;
            result = FITS;
        } else if (result == UNUSED || (result == DIFFERS && original->kind == edited->kind)) {
            *check->error = reason;
            result = DIFFERS;
        }
    }
    return result;
}

static bool fit_descriptor(sl_fitting *check, const sl_descriptor *edited) {
    const char *label =
        sl_format(check->arena, "'%s' (set %u, binding %u)",
                  sl_descriptor_name(check->arena, edited), edited->set, edited->binding);
    const sl_descriptor *own = NULL;
    const sl_descriptor *shared = NULL;
    verdict result = fit_users(check, label, edited, &check->original, &own);
    for (size_t i = 0; result != FITS && i < check->partners.count; i++) {
        verdict theirs =
            fit_users(check, label, edited, &check->partners.items[i].original, &shared);
        result = SL_MAX(result, theirs);
    }
    if (result == DIFFERS) {
        return false;
    }
    bool is_own = own && (!own->count || edited->count <= own->count) &&
                  (own->kind == edited->kind || is_part_of_combined(edited->kind));
    if (!is_own && !fit_layout(check, label, edited)) {
        return false;
    }
    if (result == UNUSED) {
        return SL_MISMATCH_UNLESS_FORCED(
            check, "no shader of the original pipeline uses %s, so the app may never have set it",
            label);
    }
    if (edited->written && !(own && own->written)) {
        return SL_MISMATCH_UNLESS_FORCED(check, "the edit writes to %s, and the original does not",
                                         label);
    }
    return true;
}

static bool fit_push_constants(sl_fitting *check) {
    const sl_push_constants *edited = &check->edit.reflection.push_constants;
    const sl_push_constants *original = &check->original.reflection.push_constants;
    bool is_larger;
    if (!edited->used) {
        return true;
    }
    if (!sl_fit_members(check, "the push-constant block", edited->block, original->block,
                        &is_larger)) {
        return false;
    }
    if (original->used && edited->used_start >= original->used_start &&
        edited->used_end <= original->used_end) {
        return true;
    }
    check->anywhere = false;
    const sl_fit_pipeline *pipeline = check->request->pipeline;
    sl_stage stage = check->edit.shader.stage;
    const char *has = "none";
    for (size_t i = 0; pipeline && i < pipeline->push_ranges.count; i++) {
        const sl_fit_push_range *range = &pipeline->push_ranges.items[i];
        uint32_t end = range->offset + range->size;
        if (range->stages & sl_stage_bit(stage)) {
            if (edited->used_start >= range->offset && edited->used_end <= end) {
                return true;
            }
            has = sl_format(check->arena, "only bytes %u to %u", range->offset, end);
        }
    }
    return SL_MISMATCH(check,
                       "the edit needs a push-constant range for bytes %u to %u, and for the %s "
                       "stage the pipeline has %s",
                       edited->used_start, edited->used_end, sl_stage_names[stage], has);
}

bool sl_fit_resources(sl_fitting *check) {
    SL_EACH (descriptor, check->edit.reflection.descriptors) {
        if (descriptor->used && !fit_descriptor(check, descriptor)) {
            return false;
        }
    }
    return fit_push_constants(check);
}

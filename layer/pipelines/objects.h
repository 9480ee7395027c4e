/* The app's objects that are needed to create a pipeline or to record a command a second time.
 *
 * The app's handle is one reference, and the driver's object is destroyed with the last. That may
 * be long after the app's allocation callbacks are gone, so they are not passed on. */
#ifndef SL_LAYER_PIPELINES_OBJECTS_H
#define SL_LAYER_PIPELINES_OBJECTS_H

#include "layer/calls.h"
#include "layer/support/map.h"
#include "layer/support/shared.h"
#include "protocol/app.h"

typedef enum sl_object_kind {
    SL_OBJECT_CONVERSION,      /* sl_shared */
    SL_OBJECT_SAMPLER,         /* sl_shared */
    SL_OBJECT_SET_LAYOUT,      /* sl_layout */
    SL_OBJECT_PIPELINE_LAYOUT, /* sl_layout */
    SL_OBJECT_UPDATE_TEMPLATE, /* sl_update_template */
    SL_OBJECT_RENDER_PASS,     /* sl_render_pass */
    SL_OBJECT_MODULE,          /* sl_code */
    SL_OBJECT_PIPELINE,        /* sl_pipeline */
    SL_OBJECT_SHADER,          /* sl_pipeline */
    SL_OBJECT_TWIN, /* any of these, by its address: once for each further creation of it */
    SL_OBJECT_KINDS,
} sl_object_kind;

typedef struct sl_objects {
    sl_map of_kind[SL_OBJECT_KINDS];
} sl_objects;

/* NULL for a handle that is null, garbage, or made in a way that the layer does not know. */
#define SL_FIND(objects, kind, handle) sl_map_find(&(objects)->of_kind[kind], (uint64_t)(handle))

/* Takes over the reference. A driver may give equal objects one handle; the first then stands for
 * them all until the last is removed, so that no thread finds one that another is destroying.
 * Returns that first one, or NULL if this is it. */
void *sl_objects_add(sl_objects *objects, sl_object_kind kind, uint64_t handle, void *object);

/* Gives the caller a reference to release, or NULL for an unknown handle. */
void *sl_objects_remove(sl_objects *objects, sl_object_kind kind, uint64_t handle);

typedef struct sl_layout {
    sl_shared shared;
    SL_ARRAY(sl_layout_binding) bindings;
    SL_ARRAY(sl_push_range) push_ranges;
    uint64_t hash; /* of both */

    /* Of a set: where each binding's descriptors start, and then where the last one's end. */
    sl_numbers starts;
    bool ends_variable; /* a set says how many the last binding has */

    SL_ARRAY(struct sl_layout *) sets; /* of a pipeline; NULL for one that is left out */
    SL_ARRAY(uint64_t) compatibilities;
} sl_layout;

/* Equal for two pipeline layouts that agree in their push constants and their first sets. */
static inline uint64_t sl_layout_compatibility(const sl_layout *layout, uint32_t sets) {
    return layout->compatibilities.items[SL_MIN(sets, layout->sets.count)];
}

typedef struct sl_extent {
    size_t start;
    size_t end;
} sl_extent;

typedef struct sl_update_template {
    sl_shared shared;
    SL_ARRAY(VkDescriptorUpdateTemplateEntry) entries;
    VkPipelineBindPoint point; /* for pushing */
    SL_ARRAY(sl_extent) reads; /* the bytes of the app's data that it takes descriptors from */
    sl_extent span;            /* of them all */
} sl_update_template;

typedef struct sl_subpass {
    bool has_color;
    bool has_depth_stencil;
    uint32_t view_mask;
} sl_subpass;

typedef struct sl_pass_attachment sl_pass_attachment;

typedef struct sl_render_pass {
    sl_shared shared;
    SL_ARRAY(sl_subpass) subpasses;
    sl_pass_attachment *attachments;
    uint32_t attachment_count;
    const char *name; /* under the lock */
} sl_render_pass;

/* A module's contents. The driver's module is not kept: a rebuild makes its own. */
typedef struct sl_code {
    sl_shared shared;
    sl_spirv spirv;
    uint64_t hash;
    const char *name; /* under the lock */
} sl_code;

/* Whether a descriptor is written as a VkDescriptorImageInfo, or as a VkDescriptorBufferInfo. */
static inline bool sl_descriptor_is_image(VkDescriptorType type) {
    return type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ||
           type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT ||
           type == VK_DESCRIPTOR_TYPE_SAMPLE_WEIGHT_IMAGE_QCOM ||
           type == VK_DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM;
}

static inline bool sl_descriptor_is_buffer(VkDescriptorType type) {
    return type >= VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER &&
           type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

static inline bool sl_descriptor_is_texels(VkDescriptorType type) {
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

/* Of what the app writes one with. */
static inline size_t sl_descriptor_size(VkDescriptorType type) {
    if (sl_descriptor_is_image(type)) {
        return sizeof(VkDescriptorImageInfo);
    }
    return sl_descriptor_is_buffer(type) ? sizeof(VkDescriptorBufferInfo) : sizeof(VkBufferView);
}

sl_code *sl_code_create(const void *words, size_t size);

sl_layout *sl_layout_create(sl_objects *objects, const VkDescriptorSetLayout *sets,
                            uint32_t set_count, const VkPushConstantRange *ranges,
                            uint32_t range_count);

#endif

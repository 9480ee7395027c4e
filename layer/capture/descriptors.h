/* What the app's descriptor sets hold. Vulkan has the app synchronise its sets and pools, so
 * allocating and updating take no lock. descriptors.c writes them, and descriptor_pools.c has
 * their lives. */
#ifndef SL_LAYER_CAPTURE_DESCRIPTORS_H
#define SL_LAYER_CAPTURE_DESCRIPTORS_H

#include "layer/capture/resources.h"

/* All zero until it is written. An inline uniform block has one for every four bytes. */
typedef struct sl_descriptor {
    uint64_t handle; /* of a buffer, a view or an acceleration structure */
    uint64_t offset; /* or the sampler; or four bytes */
    uint64_t range;  /* or the image's layout */
    VkDescriptorType type;
    uint64_t moment; /* of the device's resources, when it was written; never 0 then */
} sl_descriptor;

/* One that may be written while a capture reads it, as update-after-bind allows. */
typedef struct sl_stored_descriptor {
    _Atomic uint64_t words[sizeof(sl_descriptor) / sizeof(uint64_t)];
} sl_stored_descriptor;

typedef struct sl_descriptor_set {
    uint64_t handle;
    sl_layout *layout;
    char *name; /* under the resources' lock */
    const void *pool;
    struct sl_descriptor_set *prev, *next;
    atomic_bool opaque; /* it has descriptors from a set that is not tracked */
    uint32_t count;
    sl_stored_descriptor descriptors[]; /* binding after binding */
} sl_descriptor_set;

/* Sets a set layout's `starts`, once it has its bindings. */
void sl_layout_place_descriptors(sl_layout *layout, const VkDescriptorSetLayoutCreateInfo *info);

uint64_t sl_layout_count_descriptors(const sl_layout *layout, uint32_t variable_count);

/* The place of the first binding that has this number or a higher one. */
size_t sl_layout_find_binding(const sl_layout *layout, uint32_t number);

/* NULL for a set that is too large to be tracked, or of unknown origin. */
sl_descriptor_set *sl_descriptor_set_find(const sl_gpu *gpu, VkDescriptorSet handle);

sl_descriptor sl_descriptor_at(const sl_descriptor_set *set, uint32_t index);

/* A set that belongs to the arena and is empty, for pushed descriptors. */
sl_descriptor_set *sl_descriptor_set_for_pushing(sl_arena *arena, sl_layout *layout);

/* An update under way. Start with `same`, or without it to spare the comparing. */
typedef struct sl_set_update {
    const sl_gpu *gpu;
    sl_descriptor_set *set;
    uint32_t count; /* of the descriptors so far */
    bool same;      /* they were there already; it needs the resources' lock */
} sl_set_update;

void sl_set_write(sl_set_update *update, const VkWriteDescriptorSet *write);
void sl_set_write_template(sl_set_update *update, const sl_update_template *entries,
                           const void *data);

void sl_descriptors_clear(sl_resources *resources);

#endif

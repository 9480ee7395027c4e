/* Deep copies of Vulkan's structs, driven by schemas that are generated from vk.xml. */
#ifndef SL_LAYER_SUPPORT_COPY_H
#define SL_LAYER_SUPPORT_COPY_H

#include "layer/pipelines/objects.h"

typedef struct sl_schema sl_schema;

typedef enum sl_holds {
    SL_HOLDS_ARRAY,  /* a pointer to `measure` items of `size` bytes */
    SL_HOLDS_STRUCT, /* a struct with pointers of its own */
    SL_HOLDS_STRING,
    SL_HOLDS_CHAIN,
    SL_HOLDS_HANDLE,        /* of an `object` that the copy keeps alive */
    SL_HOLDS_TEMPLATE_DATA, /* laid out by the update template that `measure` gives */
    SL_HOLDS_UNKNOWN,       /* `size` bytes that cannot be copied unless they are all zero */
} sl_holds;

typedef struct sl_schema_member {
    size_t offset;
    sl_holds holds;
    sl_object_kind object;
    size_t size;
    uint64_t (*measure)(const void *owner);
    const sl_schema *schema; /* of the struct or the items; NULL if their bytes are enough */
} sl_schema_member;

struct sl_schema {
    const char *name;
    size_t size;
    bool has_type; /* it starts with sType and pNext */
    size_t member_count;
    const sl_schema_member *members; /* only those that need more than their bytes copied */
};

extern const sl_schema sl_schema_VkCommandBufferBeginInfo, sl_schema_VkComputePipelineCreateInfo,
    sl_schema_VkGraphicsPipelineCreateInfo, sl_schema_VkShaderCreateInfoEXT;

/* The schema of a struct in a pNext chain; NULL if it is newer than our vk.xml. */
const sl_schema *sl_schema_find(VkStructureType type);

enum {
    SL_COPIER_MEMORY_BITS = 4,
};

typedef struct sl_copier {
    sl_arena *arena;
    sl_objects *objects; /* NULL, like `prune`, to copy a copy */

    /* Sees the shallow copy of each struct that has an sType, and clears the pointers that Vulkan
     * says to ignore before anything follows them. False takes the struct out of its chain. */
    bool (*prune)(void *context, VkBaseOutStructure *copy);
    void *context;

    /* Sticky: the name of the first thing that could not be copied. The copy is then incomplete,
     * though safe to read. */
    const char *obstacle;

    uint64_t held[1 << SL_COPIER_MEMORY_BITS]; /* lately, so that most are held only once */
} sl_copier;

void *sl_copy(sl_copier *copier, const sl_schema *schema, const void *original);

/* Turns a shallow copy into a deep one. */
void sl_copy_members(sl_copier *copier, const sl_schema *schema, void *copy);

#endif

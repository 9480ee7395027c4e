/* The app's memory, buffers, images, views and framebuffers. A capture can be ordered at any time,
 * so they are always tracked.
 *
 * They have a lock of their own for each device, which comes after the layer's, and which is held
 * for a few instructions unless a frame is being recorded. Nothing here keeps an object
 * alive or points to another: a reference is a handle and a moment, and so it can be told when it
 * has gone stale. */
#ifndef SL_LAYER_CAPTURE_RESOURCES_H
#define SL_LAYER_CAPTURE_RESOURCES_H

#include "layer/gpu.h"

typedef enum sl_resource_kind {
    SL_RESOURCE_MEMORY,      /* sl_memory */
    SL_RESOURCE_BUFFER,      /* sl_buffer */
    SL_RESOURCE_BUFFER_VIEW, /* sl_buffer_view */
    SL_RESOURCE_IMAGE,       /* sl_image */
    SL_RESOURCE_IMAGE_VIEW,  /* sl_image_view */
    SL_RESOURCE_FRAMEBUFFER, /* sl_framebuffer */
    SL_RESOURCE_SWAPCHAIN,   /* sl_image: what each of its images is like */
    SL_RESOURCE_QUERY_POOL,  /* sl_query_pool */
    SL_RESOURCE_KINDS,
} sl_resource_kind;

/* Later than every resource's birth. */
#define SL_NOW UINT64_MAX

typedef struct sl_resource {
    uint64_t handle;
    uint64_t birth;  /* a moment, which each new resource of the device moves on */
    uint32_t number; /* among those of its kind, from 1 */
    char *name;
    struct sl_resource *prev, *next;
} sl_resource;

typedef struct sl_memory {
    sl_resource resource;
    VkDeviceSize size;
    VkMemoryPropertyFlags properties;
    bool external; /* another process or API has it too */

    bool in_driver; /* the app is mapping or unmapping it */
    const char *mapped;
    VkDeviceSize mapped_offset;
    VkDeviceSize mapped_size;
} sl_memory;

/* Where a buffer or an image lies. */
typedef struct sl_placement {
    VkDeviceMemory memory;
    VkDeviceSize offset;
    uint64_t moment;
} sl_placement;

typedef struct sl_buffer {
    sl_resource resource;
    VkDeviceSize size;
    VkBufferUsageFlags usage;
    bool sparse;
    sl_placement placement;
} sl_buffer;

typedef struct sl_buffer_view {
    sl_resource resource;
    VkDescriptorBufferInfo range;
} sl_buffer_view;

typedef struct sl_image {
    sl_resource resource;
    VkImageCreateInfo info;        /* the app's, without its pointers */
    VkImageUsageFlags added_usage; /* by the HUD */
    VkDeviceSize size;
    sl_placement placement;
    VkSwapchainKHR swapchain;
    uint32_t index; /* in that */
    bool external;
} sl_image;

typedef struct sl_image_view {
    sl_resource resource;
    VkImage image;
    VkImageSubresourceRange range;
} sl_image_view;

typedef struct sl_framebuffer {
    sl_resource resource;
    uint32_t layers;
    uint32_t count; /* 0 if it is imageless */
    VkImageView views[];
} sl_framebuffer;

typedef struct sl_query_pool {
    sl_resource resource;
    VkQueryType type;
} sl_query_pool;

/* What the host has written, while frames are watched. */
typedef struct sl_host_write {
    uint32_t kind;   /* sl_write_kind */
    uint64_t handle; /* of the memory or the descriptor set */
    VkDeviceSize offset;
    VkDeviceSize size;
    bool same; /* of descriptors */
} sl_host_write;

struct sl_resources {
    pthread_mutex_t lock;
    sl_map of_kind[SL_RESOURCE_KINDS];
    sl_resource *oldest[SL_RESOURCE_KINDS];
    uint32_t numbers[SL_RESOURCE_KINDS];
    sl_arena *log_arena;
    SL_ARRAY(sl_host_write) log;

    /* Without the lock. */
    _Atomic uint64_t moment; /* the latest birth */
    atomic_bool logging;
    atomic_bool maps_unseen; /* the app has a way to map memory that is newer than the layer */
    sl_map descriptor_pools;
    sl_map descriptor_sets;
};

void sl_resources_create(sl_gpu *gpu);

/* For a device that no other thread knows of. */
void sl_resources_destroy(sl_gpu *gpu);

/* Returns the device's. */
sl_resources *sl_resources_lock(const sl_gpu *gpu);
void sl_resources_unlock(const sl_gpu *gpu);

/* With their lock. What the handle meant at that moment, or NULL if that has been destroyed. */
#define SL_RESOURCE(gpu, kind, handle, moment)                                                     \
    sl_resource_find((gpu), SL_RESOURCE_##kind, (uint64_t)(handle), (moment))
void *sl_resource_find(const sl_gpu *gpu, sl_resource_kind kind, uint64_t handle, uint64_t moment);

/* With their lock. */
void sl_resources_log(sl_resources *resources, sl_host_write write);
void sl_resources_clear_log(sl_resources *resources);

/* The rest take the lock themselves. This keeps a copy of `size` bytes that start with a zeroed
 * sl_resource. */
void sl_resource_add(const sl_gpu *gpu, sl_resource_kind kind, uint64_t handle,
                     const void *resource, size_t size);

/* Before the driver can give the handle to another object. */
void sl_resource_remove(const sl_gpu *gpu, sl_resource_kind kind, uint64_t handle);

void sl_resources_add_image(const sl_gpu *gpu, const VkImageCreateInfo *info, VkImage handle,
                            VkImageUsageFlags added_usage);
void sl_resources_add_swapchain(const sl_gpu *gpu, const VkSwapchainCreateInfoKHR *info,
                                VkSwapchainKHR handle, VkImageUsageFlags added_usage);

/* With its images. */
void sl_resources_remove_swapchain(const sl_gpu *gpu, VkSwapchainKHR handle);

#endif

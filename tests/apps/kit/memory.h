/* Buffers, images, and the barriers between their uses. */
#ifndef KIT_MEMORY_H
#define KIT_MEMORY_H

#include "kit/gpu.h"

/* Mapped, coherent, and zero at first. */
typedef struct kit_buffer {
    VkBuffer handle;
    VkDeviceSize size;
    VkDeviceMemory memory;
    void *data;
    VkDeviceAddress address; /* if its usage asks for one */
} kit_buffer;

typedef struct kit_image {
    VkImage handle;
    VkImageView view;
    VkImageAspectFlags aspect;
    VkExtent2D size;
} kit_image;

/* One side of a barrier. */
typedef struct kit_use {
    VkPipelineStageFlags stages;
    VkAccessFlags access;
    VkImageLayout layout;
} kit_use;

extern const kit_use kit_transfer_read, kit_transfer_write, kit_host_read, kit_compute_write;

kit_buffer kit_buffer_create(kit_gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage);
kit_image kit_image_create(kit_gpu *gpu, VkExtent2D size, VkFormat format, VkImageUsageFlags usage);

/* Between the whole image and a tightly packed buffer. */
VkBufferImageCopy kit_image_region(const kit_image *image);

void kit_barrier(VkCommandBuffer commands, kit_use before, kit_use after);
void kit_image_barrier(VkCommandBuffer commands, const kit_image *image, kit_use before,
                       kit_use after);

#endif

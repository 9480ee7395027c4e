#include "kit/memory.h"

#include <string.h>

const kit_use kit_transfer_read = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT,
                                   VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
const kit_use kit_transfer_write = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                                    VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL};
const kit_use kit_host_read = {.stages = VK_PIPELINE_STAGE_HOST_BIT,
                               .access = VK_ACCESS_HOST_READ_BIT};
const kit_use kit_compute_write = {
    .stages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
    .access = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT,
};

static uint32_t memory_type(const kit_gpu *gpu, uint32_t allowed, VkMemoryPropertyFlags flags) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
        if ((allowed >> i & 1) && (memory.memoryTypes[i].propertyFlags & flags) == flags) {
            return i;
        }
    }
    kit_exit(KIT_EXIT_UNSUPPORTED, "the driver has no memory with the properties %#x", flags);
}

static VkDeviceMemory allocate(kit_gpu *gpu, VkMemoryRequirements requirements,
                               VkMemoryPropertyFlags flags, const void *chain) {
    const VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = chain,
        .allocationSize = requirements.size,
        .memoryTypeIndex = memory_type(gpu, requirements.memoryTypeBits, flags),
    };
    VkDeviceMemory memory;
    KIT_CHECK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    kit_own(gpu, (PFN_vkVoidFunction)vkFreeMemory, (uint64_t)memory);
    return memory;
}

kit_buffer kit_buffer_create(kit_gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage) {
    kit_buffer buffer = {.size = size};
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = usage,
        .sharingMode = gpu->other_queue ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = KIT_COUNT(gpu->families),
        .pQueueFamilyIndices = gpu->families,
    };
    KIT_CREATE(gpu, Buffer, &info, &buffer.handle);

    const bool addressed = usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    const VkMemoryAllocateFlagsInfo with_address = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &requirements);
    buffer.memory =
        allocate(gpu, requirements,
                 VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                 addressed ? &with_address : NULL);
    KIT_CHECK(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));
    KIT_CHECK(vkMapMemory(gpu->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.data));
    memset(buffer.data, 0, size);
    if (addressed) {
        const VkBufferDeviceAddressInfo address = {
            .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
            .buffer = buffer.handle,
        };
        buffer.address = vkGetBufferDeviceAddress(gpu->device, &address);
    }
    return buffer;
}

kit_image kit_image_create(kit_gpu *gpu, VkExtent2D size, VkFormat format,
                           VkImageUsageFlags usage) {
    const bool depth = usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    kit_image image = {
        .aspect = depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT,
        .size = size,
    };
    const VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = {size.width, size.height, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = usage,
        .sharingMode = gpu->other_queue ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = KIT_COUNT(gpu->families),
        .pQueueFamilyIndices = gpu->families,
    };
    KIT_CREATE(gpu, Image, &info, &image.handle);
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(gpu->device, image.handle, &requirements);
    KIT_CHECK(
        vkBindImageMemory(gpu->device, image.handle, allocate(gpu, requirements, 0, NULL), 0));

    const VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image.handle,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = format,
        .subresourceRange = {image.aspect, 0, 1, 0, 1},
    };
    KIT_CREATE(gpu, ImageView, &view, &image.view);
    return image;
}

VkBufferImageCopy kit_image_region(const kit_image *image) {
    return (VkBufferImageCopy){
        .imageSubresource = {image->aspect, 0, 0, 1},
        .imageExtent = {image->size.width, image->size.height, 1},
    };
}

void kit_barrier(VkCommandBuffer commands, kit_use before, kit_use after) {
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = before.access,
        .dstAccessMask = after.access,
    };
    vkCmdPipelineBarrier(commands, before.stages, after.stages, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void kit_image_barrier(VkCommandBuffer commands, const kit_image *image, kit_use before,
                       kit_use after) {
    const VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = before.access,
        .dstAccessMask = after.access,
        .oldLayout = before.layout,
        .newLayout = after.layout,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image->handle,
        .subresourceRange = {image->aspect, 0, 1, 0, 1},
    };
    vkCmdPipelineBarrier(commands, before.stages, after.stages, 0, 0, NULL, 0, NULL, 1, &barrier);
}

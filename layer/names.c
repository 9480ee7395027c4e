#include "layer/names.h"

#include "layer/capture/descriptors.h"

#include <stdlib.h>
#include <string.h>

/* With the resources' lock. */
static sl_resource *find_resource(const sl_gpu *gpu, VkObjectType type, uint64_t handle) {
    switch (type) {
    case VK_OBJECT_TYPE_BUFFER:
        return SL_RESOURCE(gpu, BUFFER, handle, SL_NOW);
    case VK_OBJECT_TYPE_FRAMEBUFFER:
        return SL_RESOURCE(gpu, FRAMEBUFFER, handle, SL_NOW);
    case VK_OBJECT_TYPE_IMAGE:
        return SL_RESOURCE(gpu, IMAGE, handle, SL_NOW);
    case VK_OBJECT_TYPE_IMAGE_VIEW:
        return SL_RESOURCE(gpu, IMAGE_VIEW, handle, SL_NOW);
    default:
        return NULL;
    }
}

static void replace(char **name, const char *text) {
    free(*name);
    *name = text ? memcpy(sl_allocate(1, strlen(text) + 1), text, strlen(text)) : NULL;
}

/* With the resources' lock. An image without a name goes by that of its first view to have one. */
static void rename_resource(const sl_gpu *gpu, VkObjectType type, uint64_t handle,
                            const char *text) {
    sl_resource *resource = find_resource(gpu, type, handle);
    if (!resource) {
        return;
    }
    replace(&resource->name, text);
    sl_image *image =
        type == VK_OBJECT_TYPE_IMAGE_VIEW
            ? SL_RESOURCE(gpu, IMAGE, ((sl_image_view *)resource)->image, resource->birth)
            : NULL;
    if (image && !image->resource.name) {
        replace(&image->resource.name, text);
    }
}

static void rename_pass(sl_render_pass *pass, const char *text) {
    sl_lock();
    if (pass && !sl_string_equal(pass->name, text)) {
        pass->name = sl_string_copy(pass->shared.arena, text);
    }
    sl_unlock();
}

void sl_name_set(sl_gpu *gpu, const VkDebugUtilsObjectNameInfoEXT *info) {
    const char *text = info->pObjectName && *info->pObjectName ? info->pObjectName : NULL;
    if (info->objectType == VK_OBJECT_TYPE_RENDER_PASS) {
        rename_pass(SL_FIND(&gpu->objects, SL_OBJECT_RENDER_PASS, info->objectHandle), text);
        return;
    }
    sl_descriptor_set *set = info->objectType == VK_OBJECT_TYPE_DESCRIPTOR_SET
                                 ? sl_descriptor_set_find(gpu, (VkDescriptorSet)info->objectHandle)
                                 : NULL;
    sl_resources_lock(gpu);
    if (set) {
        replace(&set->name, text);
    }
    rename_resource(gpu, info->objectType, info->objectHandle, text);
    sl_resources_unlock(gpu);
}

const char *sl_name_of(sl_arena *arena, sl_gpu *gpu, VkObjectType type, uint64_t handle) {
    if (type == VK_OBJECT_TYPE_RENDER_PASS) {
        const sl_render_pass *pass = SL_FIND(&gpu->objects, SL_OBJECT_RENDER_PASS, handle);
        return pass ? pass->name : NULL;
    }
    sl_resources_lock(gpu);
    const sl_resource *resource = find_resource(gpu, type, handle);
    const char *name = resource ? sl_string_copy(arena, resource->name) : NULL;
    sl_resources_unlock(gpu);
    return name;
}

#include "layer/hud/screens.h"

#include "base/clock.h"
#include "base/log.h"
#include "layer/commands/receipts.h"

#include <stdlib.h>
#include <utlist.h>

#define COPY_POLL 0.001 /* in seconds */

static const char takes_no_copies[] = "nothing can be copied to the window's images";

static bool is_asked_for(void) {
    const char *value = getenv("SHADELINE_HUD");
    return value && *value && !sl_string_equal(value, "0");
}

void sl_hud_excuse(const char *reason) {
    static const char *said;
    if (said != reason) {
        said = reason;
        sl_log_warning("the HUD is not shown: %s", reason);
    }
}

static sl_hud *hud_of(sl_gpu *gpu) {
    if (!gpu->hud) {
        gpu->hud = SL_NEW(gpu->arena, sl_hud);
    }
    return gpu->hud;
}

sl_screen *sl_screen_find(const sl_gpu *gpu, VkSwapchainKHR handle) {
    sl_screen *screen = gpu->hud ? gpu->hud->screens : NULL;
    while (screen && screen->handle != handle) {
        screen = screen->next;
    }
    return screen;
}

/* Queues. */

sl_hud_queue *sl_hud_queue_find(const sl_gpu *gpu, VkQueue handle) {
    for (size_t i = 0; gpu->hud && i < gpu->hud->queues.count; i++) {
        if (gpu->hud->queues.items[i].handle == handle) {
            return &gpu->hud->queues.items[i];
        }
    }
    return NULL;
}

static void note_queue(sl_gpu *gpu, VkQueue queue, uint32_t family) {
    sl_lock();
    if (queue && !sl_hud_queue_find(gpu, queue)) {
        sl_hud *hud = hud_of(gpu);
        SL_PUSH(gpu->arena, &hud->queues, {.handle = queue, .family = family});
    }
    sl_unlock();
}

static VKAPI_ATTR void VKAPI_CALL get_queue(VkDevice device, uint32_t family, uint32_t index,
                                            VkQueue *queue) {
    sl_gpu *gpu = sl_gpu_find(device);
    gpu->calls.GetDeviceQueue(device, family, index, queue);
    note_queue(gpu, *queue, family);
}

static VKAPI_ATTR void VKAPI_CALL get_queue2(VkDevice device, const VkDeviceQueueInfo2 *info,
                                             VkQueue *queue) {
    sl_gpu *gpu = sl_gpu_find(device);
    gpu->calls.GetDeviceQueue2(device, info, queue);
    note_queue(gpu, *queue, info->queueFamilyIndex);
}

const sl_hook sl_hud_hooks[] = {
    SL_HOOK(GetDeviceQueue, get_queue),
    SL_HOOK(GetDeviceQueue2, get_queue2),
    {0},
};

/* Swapchains. */

static const char *obstacle_to(const sl_gpu *gpu, const VkSwapchainCreateInfoKHR *info,
                               sl_palette *palette) {
    if (gpu->is_group) {
        return "the app runs on a device group";
    }
    if (info->flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR) {
        return "the swapchain is protected";
    }
    if (info->presentMode == VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR ||
        info->presentMode == VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR) {
        return "the app draws on an image while it is displayed";
    }
    if (!sl_palette_make(info->imageFormat, info->imageColorSpace, palette)) {
        return "the swapchain's format has neither 8 or 10 bits to a colour nor 16-bit floats";
    }
    VkSurfaceCapabilitiesKHR surface;
    bool takes_copies = info->imageUsage & VK_IMAGE_USAGE_TRANSFER_DST_BIT ||
                        (gpu->query_surface(gpu->physical, info->surface, &surface) == VK_SUCCESS &&
                         surface.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    return takes_copies ? NULL : takes_no_copies;
}

static void drop_picture(void *data) {
    const sl_screen *screen = data;
    sl_release(screen->picture.slab);
}

/* NULL if the swapchain is to be left alone. */
static sl_screen *plan_screen(const sl_gpu *gpu, const VkSwapchainCreateInfoKHR *info) {
    sl_screen *screen = SL_SHARED_NEW(sl_screen);
    sl_arena *arena = screen->shared.arena;
    sl_arena_defer(arena, drop_picture, screen);
    screen->panel = sl_panel_create(arena, info->imageExtent.width, info->imageExtent.height);
    const char *obstacle =
        screen->panel ? obstacle_to(gpu, info, &screen->palette) : "the window is too small";
    if (!obstacle) {
        return screen;
    }
    sl_lock();
    sl_hud_excuse(obstacle);
    sl_unlock();
    sl_release(screen);
    return NULL;
}

static bool equip(sl_gpu *gpu, sl_screen *screen) {
    const sl_device_calls *calls = &gpu->calls;
    sl_arena *arena = screen->shared.arena;
    uint32_t *count = &screen->image_count;
    if (calls->GetSwapchainImagesKHR(gpu->handle, screen->handle, count, NULL) != VK_SUCCESS) {
        return false;
    }
    screen->images = SL_NEW_ARRAY(arena, VkImage, *count);
    screen->drawn = SL_NEW_ARRAY(arena, VkSemaphore, *count);
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    for (uint32_t i = 0; i < *count; i++) {
        if (calls->CreateSemaphore(gpu->handle, &info, NULL, &screen->drawn[i]) != VK_SUCCESS) {
            return false;
        }
        SL_OWN(arena, gpu, calls->DestroySemaphore, screen->drawn[i]);
    }
    return calls->GetSwapchainImagesKHR(gpu->handle, screen->handle, count, screen->images) ==
           VK_SUCCESS;
}

static void add_screen(sl_gpu *gpu, sl_screen *screen) {
    bool is_equipped = equip(gpu, screen);
    sl_lock();
    sl_layer.has_hud = true;
    if (is_equipped) {
        LL_PREPEND(hud_of(gpu)->screens, screen);
        sl_wake_link();
    } else {
        sl_hud_excuse("the device has no memory left for it");
        sl_release(screen);
    }
    sl_unlock();
}

/* After a failure, which has retired the old swapchain all the same. */
static VkResult create_without_hud(const sl_gpu *gpu, const VkSwapchainCreateInfoKHR *info,
                                   const VkAllocationCallbacks *allocator, VkSwapchainKHR *handle) {
    VkSwapchainCreateInfoKHR request = *info;
    request.oldSwapchain = VK_NULL_HANDLE;
    VkResult result = gpu->calls.CreateSwapchainKHR(gpu->handle, &request, allocator, handle);
    if (result == VK_SUCCESS) {
        sl_lock();
        sl_hud_excuse(takes_no_copies);
        sl_unlock();
    }
    return result;
}

VkResult sl_hud_create_swapchain(sl_gpu *gpu, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *handle,
                                 VkImageUsageFlags *added_usage) {
    sl_screen *screen = is_asked_for() ? plan_screen(gpu, info) : NULL;
    VkImageUsageFlags added = screen ? VK_IMAGE_USAGE_TRANSFER_DST_BIT & ~info->imageUsage : 0;
    VkSwapchainCreateInfoKHR request = *info;
    request.imageUsage |= added;
    VkResult result = gpu->calls.CreateSwapchainKHR(gpu->handle, &request, allocator, handle);
    if (result != VK_SUCCESS) {
        sl_release(screen);
        return added ? create_without_hud(gpu, info, allocator, handle) : result;
    }
    *added_usage = added;
    if (screen) {
        screen->handle = *handle;
        add_screen(gpu, screen);
    }
    return result;
}

static bool is_being_drawn(const sl_screen *screen) {
    const sl_screen_use *use = screen->uses;
    while (use && !sl_receipt_is_pending(use->receipt)) {
        use = use->next;
    }
    return use;
}

/* The app has waited for its own work on the images, and knows nothing of our copies. The
 * semaphores live on, until work that follows the last present has completed. */
void sl_hud_forget_swapchain(sl_gpu *gpu, VkSwapchainKHR handle) {
    sl_lock();
    sl_screen *screen = sl_screen_find(gpu, handle);
    if (screen) {
        LL_DELETE(gpu->hud->screens, screen);
    }
    while (screen && is_being_drawn(screen)) {
        sl_wait(sl_clock_now() + COPY_POLL);
    }
    sl_release(screen);
    sl_unlock();
}

void sl_hud_give_up(sl_gpu *gpu) {
    for (sl_screen *screen = gpu->hud ? gpu->hud->screens : NULL; screen; screen = screen->next) {
        screen->is_broken = true;
    }
}

void sl_hud_clear(sl_gpu *gpu) {
    sl_hud *hud = gpu->hud;
    if (!hud) {
        return;
    }
    SL_EACH (queue, hud->queues) {
        sl_release(queue->presented);
    }
    while (hud->screens) {
        sl_screen *screen = hud->screens;
        hud->screens = screen->next;
        sl_release(screen);
    }
    gpu->hud = NULL;
}

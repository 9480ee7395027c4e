/* The HUD: the server's live figures, copied onto each image as it is presented. It is on if
 * SHADELINE_HUD is set when a swapchain is created, and otherwise touches nothing. */
#ifndef SL_LAYER_HUD_HUD_H
#define SL_LAYER_HUD_HUD_H

#include "layer/gpu.h"
#include "protocol/monitor.h"

/* Not locked. Stands in for the driver's call, and says what it has added to the images' usage. */
VkResult sl_hud_create_swapchain(sl_gpu *gpu, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *handle,
                                 VkImageUsageFlags *added_usage);

/* Not locked. Afterwards the swapchain can be destroyed. */
void sl_hud_forget_swapchain(sl_gpu *gpu, VkSwapchainKHR handle);

/* The commands that draw on a present's images. Without any, `receipt` is NULL. */
typedef struct sl_hud_drawing {
    struct sl_receipt *receipt;
    const VkSemaphore *drawn;
} sl_hud_drawing;

/* Not locked. A drawing that has been recorded must be submitted. */
sl_hud_drawing sl_hud_record(sl_arena *arena, sl_gpu *gpu, VkQueue queue,
                             const VkPresentInfoKHR *info);

/* Not locked. It takes over the present's semaphores, so it may block as the present would. Returns
 * what is to be presented in the place of `info`, which may live in the arena. */
const VkPresentInfoKHR *sl_hud_submit(sl_arena *arena, sl_hud_drawing drawing,
                                      const VkPresentInfoKHR *info);

/* The rest is locked. */

/* After such a present has failed without waiting for its semaphores. */
void sl_hud_give_up(sl_gpu *gpu);

/* For a device that is idle. */
void sl_hud_clear(sl_gpu *gpu);

/* Shows these from now on, for as long as they are fresh. The arena is the HUD's then. With NULL
 * for both, the server has gone. */
void sl_hud_show(sl_arena *arena, const sl_figures *figures);

#endif

/* What the HUD keeps of a device and its swapchains. Everything here is locked. */
#ifndef SL_LAYER_HUD_SCREENS_H
#define SL_LAYER_HUD_SCREENS_H

#include "layer/hud/hud.h"
#include "layer/hud/palette.h"

/* Lives in a receipt's arena, and is among its screen's for as long. */
typedef struct sl_screen_use {
    struct sl_screen *screen;
    const sl_receipt *receipt;
    struct sl_screen_use *prev, *next;
} sl_screen_use;

/* A swapchain with a HUD. */
typedef struct sl_screen {
    sl_shared shared;
    VkSwapchainKHR handle;
    uint32_t image_count;
    VkImage *images;
    VkSemaphore *drawn; /* one for each image, which is free again when that is acquired again */
    sl_panel *panel;
    sl_palette palette;
    sl_block picture; /* never written again, since a copy may be reading it */
    uint64_t edition; /* of the figures that it shows */
    sl_screen_use *uses;
    bool is_broken;
    struct sl_screen *next;
} sl_screen;

typedef struct sl_hud_queue {
    VkQueue handle;
    uint32_t family;
    sl_screen *presented; /* whose semaphore its last present waits for; held, or NULL */
} sl_hud_queue;

struct sl_hud {
    sl_screen *screens;
    SL_ARRAY(sl_hud_queue) queues;
};

/* Each is NULL if there is none. */
sl_screen *sl_screen_find(const sl_gpu *gpu, VkSwapchainKHR handle);
sl_hud_queue *sl_hud_queue_find(const sl_gpu *gpu, VkQueue handle);

/* Says once, on standard error, why a window has no HUD. */
void sl_hud_excuse(const char *reason);

#endif

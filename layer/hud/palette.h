/* The panel's shades as the pixels of a swapchain. */
#ifndef SL_LAYER_HUD_PALETTE_H
#define SL_LAYER_HUD_PALETTE_H

#include "layer/hud/panel.h"

#include <vulkan/vulkan_core.h>

typedef struct sl_palette {
    size_t pixel_size; /* 4 or 8 */
    uint64_t pixels[SL_SHADE_COUNT];
} sl_palette;

/* False if the format is not one that it knows. */
bool sl_palette_make(VkFormat format, VkColorSpaceKHR space, sl_palette *palette);

/* Writes the whole panel, tightly packed. */
void sl_palette_apply(const sl_palette *palette, const sl_panel *panel, void *pixels);

#endif

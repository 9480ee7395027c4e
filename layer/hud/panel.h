/* What the HUD shows, as a picture. Its size depends only on the window's. */
#ifndef SL_LAYER_HUD_PANEL_H
#define SL_LAYER_HUD_PANEL_H

#include "layer/hud/font.h"
#include "protocol/monitor.h"

enum {
    SL_SHADE_COUNT = 128,
};

typedef enum sl_panel_form {
    SL_PANEL_FULL,
    SL_PANEL_TIMES, /* without the shaders */
    SL_PANEL_RATE,  /* one line */
} sl_panel_form;

typedef struct sl_panel {
    sl_panel_form form;
    int inset; /* from the window's top left corner */
    int width, height;
    uint8_t *shades; /* one for each pixel */
    sl_font small, large;
} sl_panel;

/* The fullest that leaves a window of this size most of its picture; NULL if none fits. */
sl_panel *sl_panel_create(sl_arena *arena, uint32_t width, uint32_t height);

/* With NULL it says that there is no server. */
void sl_panel_draw(sl_panel *panel, const sl_figures *figures);

/* Red, green and blue from 0 to 1, encoded as sRGB. */
void sl_panel_colour(uint8_t shade, double colour[3]);

#endif

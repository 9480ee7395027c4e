/* The HUD's lettering: ASCII, drawn with a round pen, and so at any size. */
#ifndef SL_LAYER_HUD_FONT_H
#define SL_LAYER_HUD_FONT_H

#include "base/arena.h"

#include <stdint.h>

enum {
    SL_FONT_HEIGHT = 9, /* of capitals, in units */
    SL_FULL_COVERAGE = 15,
};

/* A letter's pixels. Those of the capitals' top left corner lie `margin` in from the mask's. */
typedef struct sl_glyph {
    int width, height;
    int margin;
    int advance;
    uint8_t *coverage;
} sl_glyph;

/* Start with a zeroed one that has an arena and a scale. */
typedef struct sl_font {
    sl_arena *arena;
    float scale; /* pixels to a unit */
    sl_glyph glyphs[128];
} sl_font;

/* Any character that the font lacks is a question mark. */
const sl_glyph *sl_font_glyph(sl_font *font, uint32_t character);

#endif

#include "layer/hud/palette.h"

#include <math.h>

/* The white of graphics in HDR, as ITU-R BT.2408 has it. In scRGB, 1 is 80. */
static const double white_nits = 203;

typedef struct layout {
    VkFormat format;
    uint8_t bits;      /* of each colour; 16 are a float */
    uint8_t shifts[3]; /* of red, green and blue; alpha is on top */
} layout;

static const layout layouts[] = {
    {VK_FORMAT_B8G8R8A8_UNORM, 8, {16, 8, 0}},
    {VK_FORMAT_B8G8R8A8_SRGB, 8, {16, 8, 0}},
    {VK_FORMAT_R8G8B8A8_UNORM, 8, {0, 8, 16}},
    {VK_FORMAT_R8G8B8A8_SRGB, 8, {0, 8, 16}},
    {VK_FORMAT_A8B8G8R8_UNORM_PACK32, 8, {0, 8, 16}},
    {VK_FORMAT_A8B8G8R8_SRGB_PACK32, 8, {0, 8, 16}},
    {VK_FORMAT_A2R10G10B10_UNORM_PACK32, 10, {20, 10, 0}},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, 10, {0, 10, 20}},
    {VK_FORMAT_R16G16B16A16_SFLOAT, 16, {0, 16, 32}},
};

static double decode_srgb(double value) {
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

/* SMPTE ST 2084. */
static double encode_pq(double nits) {
    double power = pow(nits / 10000, 2610.0 / 16384);
    return pow((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power), 2523.0 / 32);
}

/* A copy converts nothing, so this is what the display gets. Wider primaries only make the panel's
 * few colours a little stronger. */
static double encode(VkColorSpaceKHR space, double srgb) {
    switch (space) {
    case VK_COLOR_SPACE_HDR10_ST2084_EXT:
        return encode_pq(white_nits * decode_srgb(srgb));
    case VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT:
        return white_nits / 80 * decode_srgb(srgb);
    case VK_COLOR_SPACE_ADOBERGB_LINEAR_EXT:
    case VK_COLOR_SPACE_BT2020_LINEAR_EXT:
    case VK_COLOR_SPACE_BT709_LINEAR_EXT:
    case VK_COLOR_SPACE_DISPLAY_P3_LINEAR_EXT:
        return decode_srgb(srgb);
    default:
        return srgb;
    }
}

/* For the normal range, in which all shades lie. */
static uint64_t half_of(double value) {
    int exponent = 0;
    double fraction = frexp(value, &exponent);
    return ((uint64_t)(exponent + 14) << 10) + (uint64_t)lround((2 * fraction - 1) * 1024);
}

static uint64_t pack(const layout *form, VkColorSpaceKHR space, const double colour[3]) {
    bool is_float = form->bits == 16;
    uint64_t pixel = is_float ? half_of(1) << 48 : UINT32_MAX << 3 * form->bits;
    for (int i = 0; i < 3; i++) {
        double value = encode(space, colour[i]);
        uint64_t code =
            is_float ? half_of(value) : (uint64_t)lround(fmin(value, 1) * ((1 << form->bits) - 1));
        pixel |= code << form->shifts[i];
    }
    return pixel;
}

bool sl_palette_make(VkFormat format, VkColorSpaceKHR space, sl_palette *palette) {
    const layout *form = layouts;
    while (form < layouts + SL_COUNT(layouts) && form->format != format) {
        form++;
    }
    if (form == layouts + SL_COUNT(layouts)) {
        return false;
    }
    palette->pixel_size = form->bits == 16 ? sizeof(uint64_t) : sizeof(uint32_t);
    for (int shade = 0; shade < SL_SHADE_COUNT; shade++) {
        double colour[3];
        sl_panel_colour((uint8_t)shade, colour);
        palette->pixels[shade] = pack(form, space, colour);
    }
    return true;
}

void sl_palette_apply(const sl_palette *palette, const sl_panel *panel, void *pixels) {
    size_t count = (size_t)panel->width * (size_t)panel->height;
    if (palette->pixel_size == sizeof(uint64_t)) {
        for (size_t i = 0; i < count; i++) {
            ((uint64_t *)pixels)[i] = palette->pixels[panel->shades[i]];
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        ((uint32_t *)pixels)[i] = (uint32_t)palette->pixels[panel->shades[i]];
    }
}

/* What lavapipe's windows and clock cannot show. */
#include "layer/hud/palette.h"
#include "layer/meter/clock.h"
#include "tests/unit/unit.h"

#include <math.h>

enum {
    TEXT = SL_FULL_COVERAGE, /* the shade of sRGB 238, 240, 244 */
};

static uint64_t text_in(VkFormat format, VkColorSpaceKHR space) {
    sl_palette palette;
    REQUIRE(sl_palette_make(format, space, &palette), "format %d is unknown", format);
    return palette.pixels[TEXT];
}

/* The expected values are from numpy and the standards' formulas. */
static void a_colour_is_packed_for_each_format(void **state) {
    (void)state;
    const VkColorSpaceKHR srgb = VK_COLOR_SPACE_SRGB_NONLINEAR_KHR;
    assert_int_equal(text_in(VK_FORMAT_B8G8R8A8_SRGB, srgb), 0xFFEEF0F4);
    assert_int_equal(text_in(VK_FORMAT_R8G8B8A8_UNORM, srgb), 0xFFF4F0EE);
    assert_int_equal(text_in(VK_FORMAT_A2R10G10B10_UNORM_PACK32, srgb), 0xFBBF0FD3);
    assert_int_equal(text_in(VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_HDR10_ST2084_EXT),
                     0xE4790E41);
    assert_int_equal(
        text_in(VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT),
        0x3C004097406C4057);
    sl_palette palette;
    assert_false(sl_palette_make(VK_FORMAT_R5G6B5_UNORM_PACK16, srgb, &palette));
}

static void any_figures_stay_inside_a_panel_that_fits_the_window(void **state) {
    char name[600] = "caf\xC3\xA9 \xFF ";
    for (size_t i = strlen(name); i + 1 < sizeof name; i++) {
        name[i] = (char)(1 + i % 127);
    }
    sl_shader_estimate shaders[SL_MONITORED_SHADER_LIMIT];
    for (size_t i = 0; i < SL_COUNT(shaders); i++) {
        shaders[i] = (sl_shader_estimate){"id", name + i, SL_STAGE_RAY_TRACING, -1e300};
    }
    sl_frame_times times = {.cpu_ms = NAN, .gpu_ms = 1e300, .gpu_timed = true};
    const sl_figures cases[] = {{.fps = 1e-300, .times = &times, .shaders = {shaders, 16, 0}},
                                {.state = SL_APP_BUSY, .fps = INFINITY, .note = name}};
    const uint32_t sizes[][2] = {{80, 40}, {248, 150}, {1920, 1080}, {3840, 2160}, {300, 9000}};
    for (size_t i = 0; i < SL_COUNT(sizes); i++) {
        sl_panel *panel = sl_panel_create(*state, sizes[i][0], sizes[i][1]);
        REQUIRE(panel, "none for size %zu", i);
        assert_in_range(panel->inset + panel->width, 1, sizes[i][0]);
        assert_in_range(panel->inset + panel->height, 1, sizes[i][1]);
        for (size_t k = 0; k < SL_COUNT(cases); k++) {
            sl_panel_draw(panel, &cases[k]);
            for (int pixel = 0; pixel < panel->width * panel->height; pixel++) {
                REQUIRE(panel->shades[pixel] < SL_SHADE_COUNT, "a shade has no colour");
            }
        }
    }
    assert_null(sl_panel_create(*state, 79, 40));
    assert_null(sl_panel_create(*state, 0, 0));
}

static void every_printable_character_has_a_shape_of_its_own(void **state) {
    sl_font font = {.arena = *state, .scale = 1};
    for (uint32_t first = '!'; first <= '~'; first++) {
        const sl_glyph *a = sl_font_glyph(&font, first);
        for (uint32_t second = '!'; second < first; second++) {
            const sl_glyph *b = sl_font_glyph(&font, second);
            REQUIRE(a->width != b->width ||
                        memcmp(a->coverage, b->coverage, (size_t)a->width * (size_t)a->height) != 0,
                    "%c looks like %c", first, second);
        }
    }
}

static void an_uncalibrated_clock_is_tied_by_the_soonest_start(void **state) {
    (void)state;
    const sl_stamps stamps = {.valid_bits = 8, .nanoseconds_per_tick = 1e9};
    sl_clock_tie tie = {0};
    sl_clock_bound(&tie, &stamps, 250, 1000); /* it began 3 s late, which cannot be known yet */
    assert_true(sl_clock_time_of(&tie, &stamps, 4) == 1010);
    sl_clock_bound(&tie, &stamps, 14, 1023); /* at once */
    sl_clock_bound(&tie, &stamps, 24, 1025); /* 8 s late */
    assert_true(sl_clock_time_of(&tie, &stamps, 250) == 1003);
    assert_true(sl_clock_time_of(&tie, &stamps, 24) == 1033);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_colour_is_packed_for_each_format),
        TEST(any_figures_stay_inside_a_panel_that_fits_the_window),
        TEST(every_printable_character_has_a_shape_of_its_own),
        TEST(an_uncalibrated_clock_is_tied_by_the_soonest_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Places and sizes are in the font's units until they are drawn. A shade is an ink with how much of
 * it covers the paper. */
#include "layer/hud/panel.h"

#include "base/utf8.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef enum ink {
    INK_TEXT,
    INK_DIM,
    INK_RULE,
    INK_CPU,
    INK_GPU,
    INK_DISPLAY,
} ink;

#define OLD_AGE 5.0 /* in seconds, from which the panel says how old its times are */

static const uint8_t paper[3] = {22, 24, 29};
static const uint8_t inks[SL_SHADE_COUNT / (SL_FULL_COVERAGE + 1)][3] = {
    [INK_TEXT] = {238, 240, 244}, [INK_DIM] = {154, 162, 176}, [INK_RULE] = {54, 59, 70},
    [INK_CPU] = {98, 176, 255},   [INK_GPU] = {255, 170, 76},  [INK_DISPLAY] = {112, 214, 148},
};

enum {
    INSET = 8,
    PADDING = 10,
    WIDTH = 232,
    RIGHT = WIDTH - PADDING,
    LINE = 16,
    BARS_TOP = 44,
    BAR_LEFT = 42,
    BAR_WIDTH = 118,
    BAR_HEIGHT = 7,
    SHADERS_TOP = 86,
    SHADER_ROWS = 4,
    STAGE_LEFT = 142,
    RATE_WIDTH = 72,
    RATE_PADDING = 5,
    TEXT_LIMIT = 256,
};

static const struct {
    int width, height;
} sizes[] = {
    [SL_PANEL_FULL] = {WIDTH, SHADERS_TOP + (SHADER_ROWS + 1) * LINE + 4},
    [SL_PANEL_TIMES] = {WIDTH, BARS_TOP + 2 * LINE + 3},
    [SL_PANEL_RATE] = {RATE_WIDTH, SL_FONT_HEIGHT + 2 * RATE_PADDING + 1},
};

void sl_panel_colour(uint8_t shade, double colour[3]) {
    const uint8_t *paint = inks[shade / (SL_FULL_COVERAGE + 1)];
    /* Light on dark looks too thin where encoded values are mixed evenly. */
    double share = pow((double)(shade % (SL_FULL_COVERAGE + 1)) / SL_FULL_COVERAGE, 0.8);
    for (int i = 0; i < 3; i++) {
        colour[i] = (paper[i] + share * (paint[i] - paper[i])) / 255;
    }
}

static int pixels(const sl_panel *panel, double units) {
    return (int)lround(units * panel->small.scale);
}

/* In halves: 1.5 at 1080 lines, 2 at 1440 and 3 at 2160. */
static float scale_for(uint32_t width, uint32_t height) {
    return fminf(fmaxf(floorf((float)SL_MIN(width, height) / 360 + 0.25f) / 2, 1), 6);
}

sl_panel *sl_panel_create(sl_arena *arena, uint32_t width, uint32_t height) {
    float scale = scale_for(width, height);
    sl_panel *panel = SL_NEW(arena, sl_panel);
    panel->small = (sl_font){.arena = arena, .scale = scale};
    panel->large = (sl_font){.arena = arena, .scale = 2 * scale};
    for (sl_panel_form form = 0; form < SL_COUNT(sizes); form++) {
        panel->form = form;
        panel->inset = pixels(panel, form == SL_PANEL_RATE ? INSET / 2 : INSET);
        panel->width = pixels(panel, sizes[form].width);
        panel->height = pixels(panel, sizes[form].height);
        if ((uint32_t)(panel->width + 2 * panel->inset) <= width &&
            (uint32_t)(panel->height + panel->inset) <= height * 3ull / 5) {
            panel->shades = sl_arena_allocate(arena, (size_t)panel->width, (size_t)panel->height);
            return panel;
        }
    }
    return NULL;
}

/* Drawing. */

static uint8_t shade_of(ink paint, uint8_t coverage) {
    return (uint8_t)(paint * (SL_FULL_COVERAGE + 1) + coverage);
}

static void fill_pixels(const sl_panel *panel, int left, int top, int width, int height,
                        uint8_t shade) {
    for (int y = top; y < top + height; y++) {
        memset(&panel->shades[y * panel->width + left], shade, (size_t)width);
    }
}

static void fill(const sl_panel *panel, int left, int top, double width, int height, ink paint) {
    fill_pixels(panel, pixels(panel, left), pixels(panel, top), pixels(panel, width),
                pixels(panel, height), shade_of(paint, SL_FULL_COVERAGE));
}

static void put_glyph(const sl_panel *panel, const sl_glyph *glyph, int left, int top, ink paint) {
    for (int y = SL_MAX(top, 0); y < SL_MIN(top + glyph->height, panel->height); y++) {
        for (int x = SL_MAX(left, 0); x < SL_MIN(left + glyph->width, panel->width); x++) {
            uint8_t coverage = glyph->coverage[(y - top) * glyph->width + x - left];
            uint8_t *shade = &panel->shades[y * panel->width + x];
            if (coverage > *shade % (SL_FULL_COVERAGE + 1)) {
                *shade = shade_of(paint, coverage);
            }
        }
    }
}

/* In pixels, as in the next. */
static int width_of(sl_font *font, const char *text) {
    int width = 0;
    while (*text) {
        width += sl_font_glyph(font, sl_utf8_next(&text))->advance;
    }
    return width;
}

/* Returns where the text ends. */
static int put_text(const sl_panel *panel, sl_font *font, int left, int top, ink paint,
                    const char *text) {
    while (*text && left < panel->width) {
        const sl_glyph *glyph = sl_font_glyph(font, sl_utf8_next(&text));
        put_glyph(panel, glyph, left - glyph->margin, top - glyph->margin, paint);
        left += glyph->advance;
    }
    return left;
}

static void write_at(sl_panel *panel, int left, int top, ink paint, const char *text) {
    put_text(panel, &panel->small, pixels(panel, left), pixels(panel, top), paint, text);
}

static void write_right(sl_panel *panel, int top, ink paint, const char *text) {
    int left = pixels(panel, RIGHT + 1) - width_of(&panel->small, text);
    put_text(panel, &panel->small, left, pixels(panel, top), paint, text);
}

/* The end of a name says most about it. */
static void write_name(sl_panel *panel, int top, const char *name) {
    sl_font *font = &panel->small;
    int left = pixels(panel, PADDING);
    int room = pixels(panel, STAGE_LEFT - 6) - left;
    int width = width_of(font, name);
    if (width > room) {
        room -= width_of(font, "...");
        left = put_text(panel, font, left, pixels(panel, top), INK_DIM, "...");
    }
    while (width > room) {
        width -= sl_font_glyph(font, sl_utf8_next(&name))->advance;
    }
    put_text(panel, font, left, pixels(panel, top), INK_TEXT, name);
}

/* As many of its words as the shaders' rows hold. */
static void write_paragraph(sl_panel *panel, int top, const char *text) {
    int left = pixels(panel, PADDING);
    for (int row = 0; *text;) {
        char word[TEXT_LIMIT];
        size_t length = strcspn(text, " \n");
        snprintf(word, sizeof word, "%.*s ", (int)SL_MIN(length, sizeof word - 2), text);
        text += length + (text[length] != '\0');
        if (left > pixels(panel, PADDING) &&
            left + width_of(&panel->small, word) > pixels(panel, RIGHT + 4)) {
            left = pixels(panel, PADDING);
            row++;
        }
        if (row == SHADER_ROWS) {
            return;
        }
        left = put_text(panel, &panel->small, left, pixels(panel, top + row * LINE), INK_DIM, word);
    }
}

/* The figures. */

typedef struct number {
    char text[32];
} number;

static number format_number(double value, int most_decimals, const char *unit) {
    number result;
    int decimals = SL_MIN(value < 9.995 ? 2 : value < 99.95 ? 1 : 0, most_decimals);
    snprintf(result.text, sizeof result.text, "%.*f%s", decimals, fmin(value, 999999), unit);
    return result;
}

static number format_rate(double fps, const char *unit) {
    return format_number(fps, fps < 9.95, unit);
}

static const char *state_of(const sl_figures *figures) {
    return !figures ? "no server" : figures->state == SL_APP_IDLE ? "measuring" : NULL;
}

static void draw_rate(sl_panel *panel, const sl_figures *figures) {
    static const struct {
        const char *text;
        ink paint;
    } verdicts[] = {[SL_LIMIT_UNKNOWN] = {"", INK_DIM},
                    [SL_LIMIT_CPU] = {"CPU-bound", INK_CPU},
                    [SL_LIMIT_GPU] = {"GPU-bound", INK_GPU},
                    [SL_LIMIT_DISPLAY] = {"display-bound", INK_DISPLAY}};
    int end = put_text(panel, &panel->large, pixels(panel, PADDING), pixels(panel, PADDING + 3),
                       INK_TEXT, format_rate(figures->fps, "").text);
    put_text(panel, &panel->small, end + pixels(panel, 2), pixels(panel, PADDING + 12), INK_DIM,
             "fps");
    write_right(panel, PADDING, INK_TEXT, format_number(1000 / figures->fps, 2, " ms").text);
    if (figures->state == SL_APP_BUSY) {
        write_right(panel, PADDING + 14, INK_DIM, "paused");
    } else if (figures->age >= OLD_AGE) {
        write_right(panel, PADDING + 14, INK_DIM, format_number(figures->age, 0, " s ago").text);
    } else {
        write_right(panel, PADDING + 14, verdicts[figures->limit].paint,
                    verdicts[figures->limit].text);
    }
}

/* `time` is NULL if it is unknown. */
static void draw_bar(sl_panel *panel, int top, const char *label, ink paint, const double *time,
                     double frame_ms) {
    write_at(panel, PADDING, top, INK_DIM, label);
    fill(panel, BAR_LEFT, top + 1, BAR_WIDTH, BAR_HEIGHT, INK_RULE);
    if (time) {
        double share = fmin(fmax(*time / frame_ms, 0), 1);
        fill(panel, BAR_LEFT, top + 1, share * BAR_WIDTH, BAR_HEIGHT, paint);
    }
    write_right(panel, top, time ? INK_TEXT : INK_DIM,
                time ? format_number(*time, 2, " ms").text : "-");
}

static const char *short_name(sl_stage stage) {
    switch (stage) {
    case SL_STAGE_VERTEX:
        return "vert";
    case SL_STAGE_FRAGMENT:
        return "frag";
    case SL_STAGE_COMPUTE:
        return "comp";
    case SL_STAGE_RAY_TRACING:
        return "ray";
    case SL_STAGE_GEOMETRY:
        return "geom";
    case SL_STAGE_TESSELLATION_CONTROL:
        return "tesc";
    case SL_STAGE_TESSELLATION_EVALUATION:
        return "tese";
    default:
        return sl_stage_names[stage];
    }
}

static void draw_shaders(sl_panel *panel, const sl_figures *figures) {
    fill(panel, PADDING, SHADERS_TOP - 9, RIGHT - PADDING, 1, INK_RULE);
    write_at(panel, PADDING, SHADERS_TOP, INK_DIM, "Costliest shaders");
    write_right(panel, SHADERS_TOP, INK_DIM, "estimated ms");
    int top = SHADERS_TOP + LINE;
    if (!figures->shaders.count && figures->note) {
        write_paragraph(panel, top, figures->note);
    }
    for (size_t i = 0; i < SL_MIN(figures->shaders.count, SHADER_ROWS); i++, top += LINE) {
        const sl_shader_estimate *shader = &figures->shaders.items[i];
        write_name(panel, top, shader->name);
        write_at(panel, STAGE_LEFT, top, INK_DIM, short_name(shader->stage));
        write_right(panel, top, INK_GPU, format_number(shader->estimated_ms, 2, "").text);
    }
}

void sl_panel_draw(sl_panel *panel, const sl_figures *figures) {
    int edge = (int)panel->small.scale;
    fill_pixels(panel, 0, 0, panel->width, panel->height, shade_of(INK_RULE, SL_FULL_COVERAGE));
    fill_pixels(panel, edge, edge, panel->width - 2 * edge, panel->height - 2 * edge, 0);
    const char *state = state_of(figures);
    if (panel->form == SL_PANEL_RATE) {
        write_at(panel, RATE_PADDING, RATE_PADDING, state ? INK_DIM : INK_TEXT,
                 state ? state : format_rate(figures->fps, " fps").text);
        return;
    }
    const sl_figures *known = state ? &(sl_figures){0} : figures;
    if (state) {
        write_at(panel, PADDING, PADDING + 7, INK_DIM, state);
    } else {
        draw_rate(panel, known);
    }
    const sl_frame_times *times = known->times;
    double frame_ms = times ? times->frame_ms : 0;
    draw_bar(panel, BARS_TOP, "CPU", INK_CPU, times ? &times->cpu_ms : NULL, frame_ms);
    draw_bar(panel, BARS_TOP + LINE, "GPU", INK_GPU,
             times && times->gpu_timed ? &times->gpu_ms : NULL, frame_ms);
    if (panel->form == SL_PANEL_FULL) {
        draw_shaders(panel, known);
    }
}

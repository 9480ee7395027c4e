/* A letter is one or more strokes, with "|" between them. A point is two hexadecimal digits, x and
 * y: capitals stand from y = 0 to 8, small letters from 2, and descenders reach b. A point after
 * "~" pulls the stroke towards itself, as in a quadratic spline. Points are moved onto pixels,
 * which keeps straight strokes sharp. */
#include "layer/hud/font.h"

#include "base/array.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum {
    LOWEST = 0xb,
    CURVE_STEPS = 6,
};

/* In units. */
static const float pen_width = 1.15f;
static const float space_width = 4;
static const float gap = 2.25f; /* from one letter's last point to the next one's first */

/* clang-format off */
static const char *const letters[128] = {
    ['0'] = "03 ~00 ~50 53 55 ~58 ~08 05 03",
    ['1'] = "02 30 38|08 58",
    ['2'] = "02 ~00 ~50 52 ~53 44 08 58",
    ['3'] = "01 ~10 20 ~50 52 ~54 24 ~54 56 ~58 28 ~18 07",
    ['4'] = "48 40 06 56",
    ['5'] = "50 00 04 ~13 23 ~53 ~58 28 ~18 07",
    ['6'] = "40 ~00 04 05 ~08 ~58 ~53 ~03 05",
    ['7'] = "00 50 28",
    ['8'] = "02 ~00 ~50 52 ~54 ~04 02|06 ~04 ~54 56 ~58 ~08 06",
    ['9'] = "18 ~58 54 53 ~50 ~00 ~05 ~55 53",

    ['A'] = "08 30 68|16 56",
    ['B'] = "08 00 30 ~50 52 ~54 34 04|34 ~54 56 ~58 38 08",
    ['C'] = "61 ~50 40 ~00 04 ~08 48 ~58 67",
    ['D'] = "08 00 20 ~60 64 ~68 28 08",
    ['E'] = "50 00 08 58|04 44",
    ['F'] = "50 00 08|04 44",
    ['G'] = "61 ~50 40 ~00 04 ~08 48 ~58 67 64 34",
    ['H'] = "00 08|60 68|04 64",
    ['I'] = "00 20|10 18|08 28",
    ['J'] = "30 36 ~38 18 08",
    ['K'] = "00 08|50 05|23 58",
    ['L'] = "00 08 58",
    ['M'] = "08 00 46 80 88",
    ['N'] = "08 00 68 60",
    ['O'] = "04 ~00 30 ~60 64 ~68 38 ~08 04",
    ['P'] = "08 00 20 ~50 ~55 25 05",
    ['Q'] = "04 ~00 30 ~60 64 ~68 38 ~08 04|36 69",
    ['R'] = "08 00 30 ~50 52 ~54 34 04|34 58",
    ['S'] = "51 ~40 30 ~00 02 ~04 ~54 56 ~58 28 ~18 07",
    ['T'] = "00 60|30 38",
    ['U'] = "00 05 ~08 38 ~68 65 60",
    ['V'] = "00 38 60",
    ['W'] = "00 28 42 68 80",
    ['X'] = "00 68|60 08",
    ['Y'] = "00 34 60|34 38",
    ['Z'] = "00 60 08 68",

    ['a'] = "12 32 ~52 54 58|55 25 ~05 ~08 28 ~48 56",
    ['b'] = "00 08|04 ~12 32 ~52 55 ~58 38 ~18 06",
    ['c'] = "42 32 ~02 05 ~08 38 48",
    ['d'] = "50 58|54 ~42 22 ~02 05 ~08 28 ~48 56",
    ['e'] = "05 55 ~52 ~02 05 ~08 38 48",
    ['f'] = "30 ~10 12 18|02 32",
    ['g'] = "52 58 ~5b 2b 1b|54 ~42 22 ~02 05 ~08 28 ~48 56",
    ['h'] = "00 08|04 ~12 32 ~52 54 58",
    ['i'] = "00 00|03 08",
    ['j'] = "20 20|23 29 ~2b 0b",
    ['k'] = "00 08|42 06|15 48",
    ['l'] = "00 07 ~08 18",
    ['m'] = "02 08|04 ~12 22 ~42 44 48|44 ~52 62 ~82 84 88",
    ['n'] = "02 08|04 ~12 32 ~52 54 58",
    ['o'] = "05 ~02 ~52 55 ~58 ~08 05",
    ['p'] = "02 0b|04 ~12 32 ~52 55 ~58 38 ~18 06",
    ['q'] = "52 5b|54 ~42 22 ~02 05 ~08 28 ~48 56",
    ['r'] = "02 08|04 ~12 32",
    ['s'] = "42 22 ~02 ~05 25 ~45 ~48 28 08",
    ['t'] = "10 16 ~18 38|02 32",
    ['u'] = "52 58|56 ~48 28 ~08 06 02",
    ['v'] = "02 38 62",
    ['w'] = "02 28 43 68 82",
    ['x'] = "02 58|52 08",
    ['y'] = "02 38|62 38 ~2b 0b",
    ['z'] = "02 42 08 48",

    ['!'] = "00 05|08 08",          ['"'] = "00 02|20 22",
    ['#'] = "20 18|50 48|02 62|06 66",
    ['$'] = "41 21 ~01 ~04 24 ~44 ~47 27 07|20 29",
    ['%'] = "60 08|01 ~00 ~20 ~23 ~03 01|47 ~48 ~68 ~65 ~45 47",
    ['&'] = "68 12 ~10 ~40 ~43 ~04 ~08 28 ~58 64",
    ['\''] = "00 02",               ['('] = "20 ~02 05 ~08 2a",
    [')'] = "00 ~22 25 ~28 0a",     ['*'] = "20 24|01 43|41 03",
    ['+'] = "05 45|23 27",          [','] = "18 0a",
    ['-'] = "05 35",                ['.'] = "07 17 18 08 07",
    ['/'] = "30 09",                [':'] = "03 03|08 08",
    [';'] = "13 13|18 0a",          ['<'] = "42 05 48",
    ['='] = "03 43|06 46",          ['>'] = "02 45 08",
    ['?'] = "01 ~10 20 ~40 42 ~43 24 25|28 28",
    ['@'] = "5a ~0a 05 ~01 41 ~81 85 ~87 67 63 ~33 35 ~37 67",
    ['['] = "20 00 0a 2a",          ['\\'] = "00 39",
    [']'] = "00 20 2a 0a",          ['^'] = "03 20 43",
    ['_'] = "0a 5a",                ['`'] = "00 12",
    ['{'] = "30 ~10 ~15 05 ~15 ~1a 3a",
    ['|'] = "00 0a",                ['}'] = "00 ~20 ~25 35 ~25 ~2a 0a",
    ['~'] = "05 ~13 ~47 54",
};
/* clang-format on */

typedef struct point {
    float x, y;
} point;

typedef struct pen {
    sl_glyph *glyph;
    float radius;
    point at;
} pen;

static point between(point a, point b, float share) {
    return (point){a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)};
}

static float distance_to_line(point p, point a, point b) {
    point along = {b.x - a.x, b.y - a.y};
    float square = along.x * along.x + along.y * along.y;
    float share = square > 0 ? ((p.x - a.x) * along.x + (p.y - a.y) * along.y) / square : 0;
    point nearest = between(a, b, fminf(fmaxf(share, 0), 1));
    return hypotf(p.x - nearest.x, p.y - nearest.y);
}

static void draw_line(pen *state, point to) {
    const sl_glyph *glyph = state->glyph;
    point from = state->at;
    float reach = state->radius + 1;
    int left = SL_MAX((int)(fminf(from.x, to.x) - reach), 0);
    int right = SL_MIN((int)(fmaxf(from.x, to.x) + reach), glyph->width - 1);
    int top = SL_MAX((int)(fminf(from.y, to.y) - reach), 0);
    int bottom = SL_MIN((int)(fmaxf(from.y, to.y) + reach), glyph->height - 1);
    for (int y = top; y <= bottom; y++) {
        for (int x = left; x <= right; x++) {
            float away = distance_to_line((point){(float)x + 0.5f, (float)y + 0.5f}, from, to);
            float share = fminf(fmaxf(state->radius + 0.5f - away, 0), 1);
            uint8_t *pixel = &glyph->coverage[y * glyph->width + x];
            *pixel = SL_MAX(*pixel, (uint8_t)lroundf(share * SL_FULL_COVERAGE));
        }
    }
    state->at = to;
}

static void draw_curve(pen *state, point pull, point to) {
    point from = state->at;
    for (int step = 1; step <= CURVE_STEPS; step++) {
        float share = (float)step / CURVE_STEPS;
        draw_line(state, between(between(from, pull, share), between(pull, to, share), share));
    }
}

static float digit_value(char digit) {
    return (float)(digit >= 'a' ? digit - 'a' + 10 : digit - '0');
}

/* A stroke of an odd number of pixels runs through their centres, and an even one between them. */
static point place(const sl_font *font, const sl_glyph *glyph, const char *digits) {
    float inset = (float)glyph->margin + roundf(font->scale) / 2;
    return (point){inset + roundf(digit_value(digits[0]) * font->scale),
                   inset + roundf(digit_value(digits[1]) * font->scale)};
}

static void draw_strokes(const sl_font *font, sl_glyph *glyph, const char *next) {
    pen state = {glyph, pen_width * font->scale / 2, {0, 0}};
    point pull = {0, 0};
    bool pulled = false;
    for (char before = '|'; before; before = next[2], next += 3) {
        bool pulls = *next == '~';
        next += pulls;
        point given = place(font, glyph, next);
        if (before == '|') {
            state.at = given;
        } else if (pulled) {
            draw_curve(&state, pull, pulls ? between(pull, given, 0.5f) : given);
        } else if (!pulls) {
            draw_line(&state, given);
        }
        pull = given;
        pulled = pulls;
    }
}

static float width_of(const char *next) {
    float width = 0;
    for (char before = '|'; before; before = next[2], next += 3) {
        next += *next == '~';
        width = fmaxf(width, digit_value(*next));
    }
    return width;
}

const sl_glyph *sl_font_glyph(sl_font *font, uint32_t character) {
    if (character != ' ' && (character >= SL_COUNT(letters) || !letters[character])) {
        character = '?';
    }
    sl_glyph *glyph = &font->glyphs[character];
    const char *strokes = letters[character];
    if (!strokes) {
        glyph->advance = (int)lroundf(space_width * font->scale);
    } else if (!glyph->coverage) {
        float width = width_of(strokes);
        glyph->advance = (int)lroundf((width + gap) * font->scale);
        glyph->margin = 1;
        glyph->width = (int)ceilf((width + 1) * font->scale) + 3 * glyph->margin;
        glyph->height = (int)ceilf((LOWEST + 1) * font->scale) + 3 * glyph->margin;
        glyph->coverage =
            sl_arena_allocate(font->arena, (size_t)glyph->width, (size_t)glyph->height);
        draw_strokes(font, glyph, strokes);
    }
    return glyph;
}

#include "server/cli/usage/option_values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool refuse(const sl_given *given, const char *expected, sl_error *error) {
    return SL_FAIL(error, SL_ERROR_USAGE, "--%s takes %s, not \"%s\"", given->option->name,
                   expected, given->text);
}

/* Text. */

bool sl_read_flag(const sl_given *given, sl_error *error) {
    (void)error;
    *(bool *)given->place = true;
    return true;
}

/* An empty value is most often a script's variable that was never set. */
bool sl_read_text(const sl_given *given, sl_error *error) {
    *(const char **)given->place = given->text;
    return *given->text ||
           SL_FAIL(error, SL_ERROR_USAGE, "--%s cannot be empty", given->option->name);
}

static bool has_extension(const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool sl_read_png(const sl_given *given, sl_error *error) {
    return has_extension(given->text, ".png") ? sl_read_text(given, error)
                                              : refuse(given, "a name that ends in .png", error);
}

bool sl_read_map_file(const sl_given *given, sl_error *error) {
    return has_extension(given->text, ".png") || has_extension(given->text, ".pfm")
               ? sl_read_text(given, error)
               : refuse(given, "a name that ends in .png or .pfm", error);
}

bool sl_read_list(const sl_given *given, sl_error *error) {
    (void)error;
    SL_PUSH(given->arena, (sl_strings *)given->place, given->text);
    return true;
}

bool sl_read_assignment(const sl_given *given, sl_error *error) {
    return strchr(given->text, '=') && given->text[0] != '='
               ? sl_read_list(given, error)
               : refuse(given, given->option->placeholder, error);
}

/* Whole numbers. */

/* Digits, and nothing but, up to the terminator. */
static bool scan_whole(const char *text, char terminator, uint32_t least, uint32_t most,
                       uint32_t *value) {
    size_t digits = strspn(text, "0123456789");
    unsigned long long parsed = strtoull(text, NULL, 10);
    *value = (uint32_t)parsed;
    return digits && text[digits] == terminator && parsed >= least && parsed <= most;
}

static bool read_between(const sl_given *given, uint32_t least, uint32_t most, uint32_t *value,
                         sl_error *error) {
    return scan_whole(given->text, '\0', least, most, value) ||
           refuse(given, sl_format(given->arena, "a whole number from %u to %u", least, most),
                  error);
}

bool sl_read_whole(const sl_given *given, sl_error *error) {
    return read_between(given, 0, INT32_MAX, given->place, error);
}

bool sl_read_count(const sl_given *given, sl_error *error) {
    return read_between(given, 1, INT32_MAX, given->place, error);
}

bool sl_read_index(const sl_given *given, sl_error *error) {
    uint32_t *index = SL_NEW(given->arena, uint32_t);
    *(const uint32_t **)given->place = index;
    return read_between(given, 0, UINT32_MAX - 1, index, error);
}

bool sl_read_loop_limit(const sl_given *given, sl_error *error) {
    sl_edit_options *edit = given->place;
    bool valid = read_between(given, 0, INT32_MAX, &edit->loop_limit, error);
    edit->unguarded = !edit->loop_limit;
    return valid;
}

bool sl_read_timed_frames(const sl_given *given, sl_error *error) {
    sl_profile_request *profile = given->place;
    bool valid = read_between(given, 0, SL_TIMED_FRAME_LIMIT, &profile->timed_frames, error);
    profile->untimed = !profile->timed_frames;
    return valid;
}

/* Those after the first `least` may be left out, and are 0 then. */
static bool read_coordinates(const sl_given *given, size_t least, size_t count, sl_error *error) {
    sl_strings parts = sl_string_split(given->arena, given->text, ',');
    uint32_t *numbers = SL_NEW_ARRAY(given->arena, uint32_t, count);
    bool valid = parts.count >= least && parts.count <= count;
    for (size_t i = 0; valid && i < parts.count; i++) {
        valid = scan_whole(parts.items[i], '\0', 0, UINT32_MAX - 1, &numbers[i]);
    }
    *(sl_numbers *)given->place = (sl_numbers){numbers, count, count};
    return valid ||
           refuse(given,
                  sl_format(given->arena, "%s, whole and from 0", given->option->placeholder),
                  error);
}

bool sl_read_pixel(const sl_given *given, sl_error *error) {
    return read_coordinates(given, 2, 2, error);
}

bool sl_read_invocation(const sl_given *given, sl_error *error) {
    return read_coordinates(given, 1, 3, error);
}

bool sl_read_size(const sl_given *given, sl_error *error) {
    sl_player_settings *player = given->place;
    return (scan_whole(given->text, 'x', 1, SL_PLAYER_SIZE_LIMIT, &player->width) &&
            scan_whole(strchr(given->text, 'x') + 1, '\0', 1, SL_PLAYER_SIZE_LIMIT,
                       &player->height)) ||
           refuse(given, sl_format(given->arena, "WxH, each from 1 to %d", SL_PLAYER_SIZE_LIMIT),
                  error);
}

/* Lines. */

bool sl_read_map_line(const sl_given *given, sl_error *error) {
    sl_map_request *maps = given->place;
    const char *text = given->text;
    const char *colon = strrchr(text, ':');
    maps->file = colon ? sl_string_slice(given->arena, text, (size_t)(colon - text)) : NULL;
    return (colon != text &&
            scan_whole(colon ? colon + 1 : text, '\0', 1, INT32_MAX, &maps->line)) ||
           refuse(given, "a line's number, or FILE:NUMBER", error);
}

static bool scan_range(const char *text, sl_line_range *range) {
    const char *dash = strchr(text, '-');
    return scan_whole(text, dash ? '-' : '\0', 1, INT32_MAX, &range->first) &&
           scan_whole(dash ? dash + 1 : text, '\0', range->first, INT32_MAX, &range->last);
}

/* "12-20,31,wave.glsl:2-4". A file's name holds for the ranges after it too. */
bool sl_read_line_ranges(const sl_given *given, sl_error *error) {
    sl_strings parts = sl_string_split(given->arena, given->text, ',');
    sl_line_range range = {0};
    SL_EACH (part, parts) {
        const char *colon = strrchr(*part, ':');
        const char *numbers = colon ? colon + 1 : *part;
        if (colon) {
            range.file = sl_string_slice(given->arena, *part, (size_t)(colon - *part));
        }
        if (!scan_range(numbers + strspn(numbers, " "), &range)) {
            return refuse(&(sl_given){.option = given->option, .text = *part},
                          "rising ranges from 1, such as 12-20,31 or wave.glsl:2-4", error);
        }
        SL_PUSH(given->arena, (sl_line_ranges *)given->place, range);
    }
    return true;
}

/* Real numbers. */

/* A finite number, after which only the unit may follow. */
static bool scan_real(const char *text, const char *unit, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end != text && (!*end || sl_string_equal(end, unit)) && isfinite(*value);
}

bool sl_read_time(const sl_given *given, sl_error *error) {
    return scan_real(given->text, NULL, given->place) ||
           refuse(given, "a number of seconds", error);
}

bool sl_read_duration(const sl_given *given, sl_error *error) {
    double *seconds = given->place;
    return (scan_real(given->text, NULL, seconds) && *seconds > 0) ||
           refuse(given, "a number of seconds above 0", error);
}

bool sl_read_fraction(const sl_given *given, sl_error *error) {
    double *value = given->place;
    char *end;
    *value = strtod(given->text, &end);
    if (*end == '/') {
        *value /= strtod(end + 1, &end);
    }
    return (!*end && isfinite(*value) && *value > 0) ||
           refuse(given, "a number above 0, such as 0.01 or 2/255", error);
}

bool sl_read_percentage(const sl_given *given, sl_error *error) {
    double *value = SL_NEW(given->arena, double);
    *(const double **)given->place = value;
    return (scan_real(given->text, "%", value) && *value >= 0) ||
           refuse(given, "a percentage from 0", error);
}

/* Names. */

static bool check_choice(const sl_given *given, const char *name, sl_error *error) {
    const char *const *choices = given->option->choices;
    sl_text listed = {.arena = given->arena};
    for (size_t i = 0; choices[i]; i++) {
        if (sl_string_equal(choices[i], name)) {
            return true;
        }
        sl_text_format(&listed, "%s%s", !i ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    }
    return refuse(given, sl_text_string(&listed), error);
}

bool sl_read_stage(const sl_given *given, sl_error *error) {
    sl_stage *stage = given->place;
    *stage = sl_stage_from_name(given->text);
    return *stage || refuse(given, "a stage such as vertex, fragment or compute", error);
}

bool sl_read_language(const sl_given *given, sl_error *error) {
    sl_language *language = given->place;
    *language = sl_language_from_name(given->text);
    return check_choice(given, sl_language_names[*language], error);
}

/* The index of the name, or that of the NULL at the end. */
static unsigned find_name(const char *const *names, const char *name) {
    unsigned index = 0;
    while (names[index] && !sl_string_equal(names[index], name)) {
        index++;
    }
    return index;
}

bool sl_read_tool(const sl_given *given, sl_error *error) {
    *(sl_tool *)given->place = find_name(sl_tool_names, given->text);
    return check_choice(given, given->text, error);
}

bool sl_read_metric(const sl_given *given, sl_error *error) {
    *(sl_metric *)given->place = find_name(sl_metric_type.names, given->text);
    return check_choice(given, given->text, error);
}

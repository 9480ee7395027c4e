#include "server/cli/options.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    LARGEST_SIZE = 16384,
};

_Noreturn void sl_refuse_usage(const struct argp_state *state, const char *format, ...) {
    va_list values;
    va_start(values, format);
    fprintf(stderr, "%s: ", state->name);
    vfprintf(stderr, format, values);
    va_end(values);
    fprintf(stderr, "\nTry `%s --help`.\n", state->name);
    exit(SL_EXIT_USAGE);
}

/* Digits, and nothing but, up to the terminator. */
static bool read_whole(const char *text, char terminator, uint32_t least, uint32_t most,
                       uint32_t *value) {
    size_t digits = strspn(text, "0123456789");
    unsigned long long parsed = strtoull(text, NULL, 10);
    *value = (uint32_t)parsed;
    return digits && text[digits] == terminator && parsed >= least && parsed <= most;
}

static uint32_t whole(const struct argp_state *state, const char *name, const char *text,
                      uint32_t least) {
    uint32_t value;
    if (!read_whole(text, '\0', least, INT32_MAX, &value)) {
        sl_refuse_usage(state, "--%s takes a whole number from %u, not \"%s\"", name, least, text);
    }
    return value;
}

static double seconds(const struct argp_state *state, const char *name, const char *text,
                      bool positive) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value) || (positive && value <= 0)) {
        sl_refuse_usage(state, "--%s takes a number of seconds%s, not \"%s\"", name,
                        positive ? " above 0" : "", text);
    }
    return value;
}

static sl_language language(const struct argp_state *state, const char *text, sl_language excluded,
                            const char *choices) {
    sl_language chosen = sl_language_from_name(text);
    if (!chosen || chosen == excluded) {
        sl_refuse_usage(state, "--lang takes %s, not \"%s\"", choices, text);
    }
    return chosen;
}

static sl_tool tool(const struct argp_state *state, const char *text) {
    for (sl_tool known = SL_TOOL_GLSLANG; sl_tool_names[known]; known++) {
        if (sl_string_equal(text, sl_tool_names[known])) {
            return known;
        }
    }
    sl_refuse_usage(state, "--compiler takes glslang, dxc or slangc, not \"%s\"", text);
}

static bool parse_source_option(const struct argp_state *state, int key, const char *text) {
    const sl_parsing *input = state->input;
    sl_source_options *options = &input->arguments->shader.options;
    switch (key) {
    case SL_KEY_INCLUDE:
        SL_PUSH(input->arena, &options->include, text);
        return true;
    case SL_KEY_DEFINE:
        SL_PUSH(input->arena, &options->define, text);
        return true;
    case SL_KEY_STAGE:
        options->stage = sl_stage_from_name(text);
        if (!options->stage) {
            sl_refuse_usage(state,
                            "--stage takes a stage such as vertex, fragment or compute, not \"%s\"",
                            text);
        }
        return true;
    case SL_KEY_ENTRY:
        options->entry = text;
        return true;
    case SL_KEY_LANG:
        options->lang = language(state, text, SL_LANGUAGE_MSL, "glsl, hlsl or slang");
        return true;
    case SL_KEY_COMPILER:
        options->compiler = tool(state, text);
        return true;
    default:
        return false;
    }
}

static const char *assignment(const struct argp_state *state, const char *name, const char *text) {
    if (!strchr(text, '=') || text[0] == '=') {
        sl_refuse_usage(state, "%s takes NAME=VALUE, not \"%s\"", name, text);
    }
    return text;
}

static bool parse_player_option(const struct argp_state *state, int key, const char *text) {
    const sl_parsing *input = state->input;
    sl_player_settings *player = &input->arguments->player;
    const char **given = &input->arguments->player_option;
    switch (key) {
    case SL_KEY_SIZE:
        *given = "--size";
        if (!read_whole(text, 'x', 1, LARGEST_SIZE, &player->width) ||
            !read_whole(strchr(text, 'x') + 1, '\0', 1, LARGEST_SIZE, &player->height)) {
            sl_refuse_usage(state, "--size takes WxH, each from 1 to %d, not \"%s\"", LARGEST_SIZE,
                            text);
        }
        return true;
    case SL_KEY_TIME:
        *given = "--time";
        player->time = seconds(state, "time", text, false);
        return true;
    case SL_KEY_TEXTURE:
        *given = "--texture";
        SL_PUSH(input->arena, &player->textures, assignment(state, *given, text));
        return true;
    case SL_KEY_SET:
        *given = "--set";
        SL_PUSH(input->arena, &player->sets, assignment(state, *given, text));
        return true;
    case SL_KEY_OUT:
        if (strlen(text) < 4 || strcasecmp(text + strlen(text) - 4, ".png") != 0) {
            sl_refuse_usage(
                state, "--out writes a PNG, so its name must end in .png, unlike \"%s\"", text);
        }
        player->out = text;
        return true;
    default:
        return false;
    }
}

/* A number, or a fraction. */
static double budget(const struct argp_state *state, const char *text) {
    char *end;
    double value = strtod(text, &end);
    if (*end == '/') {
        value /= strtod(end + 1, &end);
    }
    if (*end || !isfinite(value) || value <= 0) {
        sl_refuse_usage(
            state, "--max-error takes a number above 0, such as 0.01 or 2/255, not \"%s\"", text);
    }
    return value;
}

static bool parse_half_option(const struct argp_state *state, int key, const char *text) {
    const sl_parsing *input = state->input;
    sl_half_arguments *half = &input->arguments->half;
    switch (key) {
    case SL_KEY_LINES:
        SL_PUSH(input->arena, &half->lines, text);
        return true;
    case SL_KEY_FUNCTION:
        SL_PUSH(input->arena, &half->request.functions, text);
        return true;
    case SL_KEY_MAX_ERROR:
        half->request.max_error = budget(state, text);
        return true;
    case SL_KEY_SHADER:
        half->request.id = text;
        return true;
    case SL_KEY_EMIT:
        half->emit = text;
        return true;
    case SL_KEY_PATCH:
        half->patch = text;
        return true;
    case SL_KEY_IMAGE:
        half->image = text;
        return true;
    default:
        return false;
    }
}

/* Those after the first `least` may be left out, and are 0 then. */
static sl_numbers coordinates(const struct argp_state *state, const char *usage, const char *text,
                              size_t least, size_t count) {
    sl_arena *arena = ((const sl_parsing *)state->input)->arena;
    sl_strings given = sl_string_split(arena, text, ',');
    sl_numbers numbers = {SL_NEW_ARRAY(arena, uint32_t, count), count, count};
    bool valid = given.count >= least && given.count <= count;
    for (size_t i = 0; valid && i < given.count; i++) {
        valid = read_whole(given.items[i], '\0', 0, UINT32_MAX - 1, &numbers.items[i]);
    }
    if (!valid) {
        sl_refuse_usage(state, "%s, whole and from 0, not \"%s\"", usage, text);
    }
    return numbers;
}

static bool parse_inspect_option(const struct argp_state *state, int key, const char *text) {
    sl_inspect_point *point = &((const sl_parsing *)state->input)->arguments->point;
    switch (key) {
    case SL_KEY_PIXEL:
        point->pixel = coordinates(state, "--pixel takes X,Y", text, 2, 2);
        return true;
    case SL_KEY_INVOCATION:
        point->invocation = coordinates(state, "--invocation takes X,Y,Z", text, 1, 3);
        return true;
    case SL_KEY_VERTEX:
        point->vertex = coordinates(state, "--vertex takes a number", text, 1, 1).items;
        return true;
    case SL_KEY_INSTANCE:
        point->instance = coordinates(state, "--instance takes a number", text, 1, 1).items;
        return true;
    case SL_KEY_DRAW:
        point->draw = coordinates(state, "--draw takes a number", text, 1, 1).items;
        return true;
    default:
        return false;
    }
}

static const char *map_file(const struct argp_state *state, const char *name, const char *text) {
    const char *dot = strrchr(text, '.');
    if (!dot || (strcasecmp(dot, ".png") != 0 && strcasecmp(dot, ".pfm") != 0)) {
        sl_refuse_usage(state, "--%s takes a name that ends in .png or .pfm, not \"%s\"", name,
                        text);
    }
    return text;
}

static void read_map_line(const struct argp_state *state, const char *text) {
    const sl_parsing *input = state->input;
    sl_map_request *maps = &input->arguments->maps;
    const char *colon = strrchr(text, ':');
    if (colon == text || !read_whole(colon ? colon + 1 : text, '\0', 1, INT32_MAX, &maps->line)) {
        sl_refuse_usage(state, "--line takes a line's number, or FILE:NUMBER, not \"%s\"", text);
    }
    maps->file = colon ? sl_string_slice(input->arena, text, (size_t)(colon - text)) : NULL;
}

static const double *percentage(const struct argp_state *state, const char *text) {
    const sl_parsing *input = state->input;
    char *end;
    double value = strtod(text, &end);
    if (end == text || (*end && !sl_string_equal(end, "%")) || !isfinite(value) || value < 0) {
        sl_refuse_usage(state, "--fail-above takes a percentage from 0, not \"%s\"", text);
    }
    return sl_arena_copy(input->arena, &value, sizeof value);
}

static bool parse_report_option(const struct argp_state *state, int key, const char *text) {
    sl_arguments *arguments = ((const sl_parsing *)state->input)->arguments;
    switch (key) {
    case SL_KEY_TRACE:
        arguments->trace = text;
        return true;
    case SL_KEY_HTML:
        arguments->html = text;
        return true;
    case SL_KEY_CSV:
        arguments->csv = text;
        return true;
    case SL_KEY_FOLDED:
        arguments->folded = text;
        return true;
    case SL_KEY_HEAT_MAP:
        arguments->heat_map = map_file(state, "heat-map", text);
        return true;
    case SL_KEY_OVERDRAW:
        arguments->overdraw = map_file(state, "overdraw", text);
        return true;
    case SL_KEY_MAP_LINE:
        read_map_line(state, text);
        return true;
    case SL_KEY_HALF_FILE:
        arguments->half_file = text;
        return true;
    case SL_KEY_METRIC:
        arguments->metric = sl_string_equal(text, "frame") ? SL_METRIC_FRAME : SL_METRIC_INVOCATION;
        if (!sl_string_equal(text, sl_metric_type.names[arguments->metric])) {
            sl_refuse_usage(state, "--metric takes invocation or frame, not \"%s\"", text);
        }
        return true;
    case SL_KEY_FAIL_ABOVE:
        arguments->fail_above = percentage(state, text);
        return true;
    default:
        return false;
    }
}

static bool *flag_of(sl_arguments *arguments, int key) {
    switch (key) {
    case SL_KEY_JSON:
        return &arguments->json;
    case SL_KEY_AUTO:
        return &arguments->half.request.search;
    case SL_KEY_COORDINATES:
        return &arguments->half.request.coordinates;
    case SL_KEY_KEEP:
        return &arguments->half.request.keep;
    case SL_KEY_FORCE:
        return &arguments->shader.edit.force;
    case SL_KEY_WAIT:
        return &arguments->shader.wait;
    case SL_KEY_SAVE:
        return &arguments->shader.save;
    case SL_KEY_STDIO:
        return &arguments->stdio;
    case SL_KEY_UNTIL_IDLE:
        return &arguments->until_idle;
    case SL_KEY_PLAIN:
        return &arguments->plain;
    case SL_KEY_PLAYER:
        return &arguments->in_player;
    case SL_KEY_MAP_VALUES:
        return &arguments->maps.values;
    case SL_KEY_LIVE:
        return &arguments->live;
    case SL_KEY_COMPARE:
        return &arguments->profile.compare;
    case SL_KEY_DRIVER_STATS:
        return &arguments->driver_stats;
    case SL_KEY_MACHINE_CODE:
        return &arguments->machine_code;
    case SL_KEY_ALL:
        return &arguments->all;
    default:
        return NULL;
    }
}

static bool parse_other_option(const struct argp_state *state, int key, const char *text) {
    const sl_parsing *input = state->input;
    sl_arguments *arguments = input->arguments;
    switch (key) {
    case SL_KEY_APP:
        arguments->shader.app = text;
        return true;
    case SL_KEY_TIMEOUT:
        arguments->shader.timeout = seconds(state, "timeout", text, true);
        return true;
    case SL_KEY_LOOP_LIMIT:
        arguments->shader.edit.loop_limit = whole(state, "loop-limit", text, 0);
        arguments->shader.edit.unguarded = !arguments->shader.edit.loop_limit;
        return true;
    case SL_KEY_WATCH:
        SL_PUSH(input->arena, &arguments->watch, text);
        return true;
    case SL_KEY_TO_LANG:
        arguments->shader.lang =
            language(state, text, SL_LANGUAGE_SLANG, "glsl, hlsl, msl or spirv");
        return true;
    case SL_KEY_FRAMES:
        arguments->profile.frames = whole(state, "frames", text, 1);
        return true;
    case SL_KEY_SKIP_FRAMES:
        arguments->profile.skip_frames = whole(state, "skip-frames", text, 0);
        return true;
    case SL_KEY_PASS:
        if (!*text) {
            sl_refuse_usage(state, "--pass takes a label, which cannot be empty");
        }
        arguments->profile.pass = text;
        return true;
    case SL_KEY_TIMED_FRAMES:
        if (!read_whole(text, '\0', 0, SL_TIMED_FRAME_LIMIT, &arguments->profile.timed_frames)) {
            sl_refuse_usage(state, "--timed-frames takes a whole number up to %d, not \"%s\"",
                            SL_TIMED_FRAME_LIMIT, text);
        }
        arguments->profile.untimed = !arguments->profile.timed_frames;
        return true;
    case SL_KEY_DEVICE:
        arguments->player.device = text;
        return true;
    case SL_KEY_MODEL:
        arguments->profile.model = text;
        return true;
    default:
        return false;
    }
}

bool sl_option_read(const struct argp_state *state, int key, const char *text) {
    bool *flag = flag_of(((const sl_parsing *)state->input)->arguments, key);
    if (flag) {
        *flag = true;
    }
    return flag || parse_source_option(state, key, text) || parse_player_option(state, key, text) ||
           parse_half_option(state, key, text) || parse_report_option(state, key, text) ||
           parse_inspect_option(state, key, text) || parse_other_option(state, key, text);
}

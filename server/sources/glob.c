#include "server/sources/glob.h"

#include <fnmatch.h>
#include <string.h>

static const char wildcards[] = "*?[{}\\";

/* Row by row, `reached[n]` says whether the pattern so far can match the first n names. */
static bool names_match(sl_arena *arena, sl_strings parts, sl_strings names) {
    bool *reached = SL_NEW_ARRAY(arena, bool, names.count + 1);
    reached[0] = true;
    SL_EACH (part, parts) {
        if (sl_string_equal(*part, "**")) {
            for (size_t n = 1; n <= names.count; n++) {
                reached[n] = reached[n] || reached[n - 1];
            }
        } else if (**part && !sl_string_equal(*part, ".")) {
            for (size_t n = names.count; n > 0; n--) {
                reached[n] = reached[n - 1] && fnmatch(*part, names.items[n - 1], 0) == 0;
            }
            reached[0] = false;
        }
    }
    return reached[names.count];
}

static const char *find_unescaped(const char *text, char wanted) {
    for (; *text && *text != wanted; text++) {
        text += text[0] == '\\' && text[1];
    }
    return *text ? text : NULL;
}

/* The patterns without braces that one stands for. False if they, and the steps on the way, come
 * to more than the limit. */
static bool expand(sl_arena *arena, const char *pattern, sl_strings *plain) {
    sl_strings pending = {0};
    SL_PUSH(arena, &pending, pattern);
    size_t size = strlen(pattern);
    while (pending.count && size <= SL_GLOB_SIZE_LIMIT) {
        pattern = pending.items[--pending.count];
        const char *open = find_unescaped(pattern, '{');
        const char *close = open ? find_unescaped(open, '}') : NULL;
        if (!close) {
            SL_PUSH(arena, plain, pattern);
            continue;
        }
        for (const char *choice = open; choice < close && size <= SL_GLOB_SIZE_LIMIT;) {
            int length = (int)SL_MIN(strcspn(choice + 1, ","), (size_t)(close - choice - 1));
            SL_PUSH(arena, &pending,
                    sl_format(arena, "%.*s%.*s%s", (int)(open - pattern), pattern, length,
                              choice + 1, close + 1));
            size += strlen(pending.items[pending.count - 1]) + 1;
            choice += length + 1;
        }
    }
    return size <= SL_GLOB_SIZE_LIMIT;
}

bool sl_glob_is_within_limit(const char *pattern) {
    sl_arena *arena = sl_arena_create();
    bool within = expand(arena, pattern, &(sl_strings){0});
    sl_arena_destroy(arena);
    return within;
}

bool sl_glob_matches(const char *pattern, const char *path) {
    sl_arena *arena = sl_arena_create();
    sl_strings names = sl_string_split(arena, path, '/');
    sl_strings plain = {0};
    bool matched = false;
    expand(arena, pattern, &plain);
    SL_EACH (each, plain) {
        matched = matched || names_match(arena, sl_string_split(arena, *each, '/'), names);
    }
    sl_arena_destroy(arena);
    return matched;
}

const char *sl_glob_root(sl_arena *arena, const char *pattern) {
    size_t length = strcspn(pattern, wildcards);
    while (pattern[length] && length && pattern[length] != '/') {
        length--;
    }
    return sl_string_slice(arena, pattern, length);
}

const char *sl_glob_escape(sl_arena *arena, const char *path) {
    sl_text pattern = {.arena = arena};
    for (; *path; path++) {
        sl_text_format(&pattern, "%s%c", strchr(wildcards, *path) ? "\\" : "", *path);
    }
    return sl_text_string(&pattern);
}

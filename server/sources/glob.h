/* Patterns over relative paths: `*`, `?` and `[a-z]` within a name, `**` for any number of folders,
 * `{a,b}` for either, and a backslash to take the next character as it is. */
#ifndef SL_SERVER_SOURCES_GLOB_H
#define SL_SERVER_SOURCES_GLOB_H

#include "base/text.h"

enum {
    SL_GLOB_SIZE_LIMIT = 256 << 10, /* bytes of a pattern with its braces multiplied out */
};

bool sl_glob_is_within_limit(const char *pattern);

/* Of a pattern that is not, only a part is tried. */
bool sl_glob_matches(const char *pattern, const char *path);

/* The leading names that hold no wildcard, under which all matches lie; "" if there are none. */
const char *sl_glob_root(sl_arena *arena, const char *pattern);

/* A pattern that matches just this path. */
const char *sl_glob_escape(sl_arena *arena, const char *path);

#endif

#include "server/cli/usage/typed_line.h"

#include <string.h>

static bool escapes(const char *next, char quote) {
    return *next == '\\' && quote != '\'' && (!quote || strchr("\"\\$`", next[1]));
}

sl_strings sl_typed_words(sl_arena *arena, const char *line) {
    sl_strings words = {0};
    sl_text word = {.arena = arena};
    bool begun = false; /* a word may be only a pair of quotes */
    char quote = 0;
    for (const char *next = line; *next; next++) {
        bool parts = !quote && strchr(" \t\n", *next);
        if (parts && begun) {
            SL_PUSH(arena, &words, sl_text_string(&word));
            word = (sl_text){.arena = arena};
        } else if (escapes(next, quote)) {
            if (next[1]) {
                sl_text_append_bytes(&word, ++next, 1);
            }
        } else if (quote ? *next == quote : *next == '"' || *next == '\'') {
            quote = (char)(quote ? 0 : *next);
        } else if (!parts) {
            sl_text_append_bytes(&word, next, 1);
        }
        begun = !parts;
    }
    SL_PUSH(arena, &words, sl_text_string(&word));
    return words;
}

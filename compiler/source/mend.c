/* The copy of a file that glslang sees: the same lines, without what it would stumble over. */
#include "compiler/source/unit.h"

#include <string.h>

void sl_unit_blank(sl_unit_file *file, size_t first, size_t end) {
    for (size_t i = first; i < end && i < file->tokens.count; i++) {
        const sl_token *token = &file->tokens.items[i];
        memset(file->mended + (token->start - file->mended), ' ', token->length);
    }
}

/* Text pasted from a web page has no-break spaces, and joined files have byte-order marks. */
static void blank_invisible_characters(char *text) {
    static const char *const invisible[] = {"\xC2\xA0", "\xEF\xBB\xBF", "\xE2\x80\x8B",
                                            "\xE3\x80\x80", "\f"};
    for (char *line = text; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        /* What follows a quote may be a path. */
        size_t length = strcspn(line, "\"\n");
        for (size_t i = 0; i < SL_COUNT(invisible); i++) {
            size_t size = strlen(invisible[i]);
            for (char *found = line;
                 (found = memmem(found, (size_t)(line + length - found), invisible[i], size));) {
                memset(found, ' ', size);
            }
        }
    }
}

/* glslang lacks #pragma once. #line goes because a report shows the file as it is. */
static void blank_directives(sl_unit_file *file) {
    for (size_t i = 0; i < file->tokens.count; i++) {
        bool once = sl_token_is_directive(file->tokens, i, "pragma") &&
                    sl_token_is(file->tokens, i + 2, "once");
        if (once || sl_token_is_directive(file->tokens, i, "line")) {
            sl_unit_blank(file, i, sl_directive_end(file->tokens, i));
        }
        file->once |= once;
    }
}

void sl_unit_mend(sl_arena *arena, sl_unit_file *file) {
    file->mended = sl_string_copy(arena, file->text);
    blank_invisible_characters(file->mended);
    file->tokens = sl_tokens_scan(arena, file->mended);
    if (strstr(file->mended, "[[")) {
        file->mended = sl_push_constants_mend(arena, file->mended, file->tokens);
        file->tokens = sl_tokens_scan(arena, file->mended);
    }
    blank_directives(file);
}

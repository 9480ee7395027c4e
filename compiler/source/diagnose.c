/* glslang's log as diagnostics. Its lines look like
 *
 *     ERROR: shadeline-file-3:12: 'name' : undeclared identifier
 *     ERROR: Linking fragment stage: No function definition (body) found:
 *         helper(f1;
 */
#include "compiler/source/unit.h"

#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>

/* Lines that only say that there was an error, or that are about Shadeline's own doing. */
static const char *const noise[] = {"compilation terminated", "compilation errors.",
                                    "version is unknown", "is not yet complete", NULL};

/* What glslang adds when an earlier error has made it stop reading. */
static const char *const echoes[] = {"missing #endif", "syntax error", ": Expected", NULL};

static bool holds_any(const char *text, const char *const *phrases) {
    while (*phrases && !strstr(text, *phrases)) {
        phrases++;
    }
    return *phrases != NULL;
}

const sl_diagnostic *sl_unit_first_error(const sl_unit *unit) {
    SL_EACH (diagnostic, unit->result->diagnostics) {
        if (!diagnostic->warning) {
            return diagnostic;
        }
    }
    return NULL;
}

bool sl_unit_complains(const sl_unit *unit, const char *const *phrases) {
    SL_EACH (diagnostic, unit->result->diagnostics) {
        if (!diagnostic->warning && holds_any(diagnostic->message, phrases)) {
            return true;
        }
    }
    return false;
}

/* Sets the file and line, and gives the rest of the text. */
static const char *parse_place(sl_unit *unit, const char *text, sl_diagnostic *diagnostic) {
    const sl_unit_file *main_file = &unit->files.items[0];
    diagnostic->file = main_file->path;
    size_t number;
    const char *rest = sl_unit_parse_name(unit, text, &number);
    if (!rest || *rest != ':') {
        const char *after_stage = sl_starts_with(text, "Linking ") ? strstr(text, ": ") : NULL;
        diagnostic->line = sl_starts_with(text, "#version") || sl_starts_with(text, "version")
                               ? unit->version_line
                               : 0;
        return after_stage ? after_stage + 2 : text;
    }
    char *end;
    diagnostic->line = (uint32_t)strtoul(rest + 1, &end, 10);
    end += strspn(end, ": ");
    if (number == SL_UNIT_VERSION) {
        diagnostic->line = unit->version_line;
    } else if (number == SL_UNIT_PRELUDE) {
        diagnostic->line = 0;
        return sl_format(unit->arena, "in the defines: %s", end);
    } else if (number == SL_UNIT_WRAPPER) {
        diagnostic->line = 0;
        return sl_format(unit->arena, "in the code that calls mainImage: %s", end);
    } else {
        /* The end of the input is on the line after the last. */
        const sl_unit_file *file = &unit->files.items[number - SL_UNIT_MAIN];
        uint32_t last = file->tokens.count ? file->tokens.items[file->tokens.count - 1].line : 1;
        diagnostic->file = file->path;
        diagnostic->line = SL_MIN(diagnostic->line, last);
    }
    return end;
}

/* Drops the empty quotation, and the spaces that glslang leaves around its empty fields. */
static const char *tidy(sl_arena *arena, const char *message) {
    if (sl_starts_with(message, "'' : ")) {
        message += strlen("'' : ");
    }
    const char *expected = strstr(message, "' : Expected");
    if (expected && *message == '\'') {
        return sl_format(arena, "expected %.*s", (int)(expected + 1 - message), message);
    }
    sl_text text = {.arena = arena};
    for (const char *cursor = message; *cursor; cursor++) {
        bool is_spare = *cursor == ' ' && (!text.length || strchr(" :", cursor[1]));
        if (!is_spare) {
            sl_text_append_bytes(&text, cursor, 1);
        }
    }
    return sl_utf8_printable(arena, sl_text_string(&text));
}

/* After an error glslang skips the rest of that file, and stumbles in the one that included it. It
 * takes an unknown name for a float, and then finds fault with that on the same line. */
static bool is_consequence(const sl_diagnostic *first, const sl_diagnostic *diagnostic) {
    static const char *const unknown[] = {"undeclared identifier", "unknown variable",
                                          "no matching overloaded", NULL};
    return first && (first->file != diagnostic->file ||
                     (first->line == diagnostic->line && holds_any(first->message, unknown)));
}

/* `first` is the first error so far, or NULL. */
static void add_line(sl_unit *unit, const char *line, const sl_diagnostic *first) {
    sl_diagnostic diagnostic = {.warning = sl_starts_with(line, "WARNING: ")};
    const char *text = strstr(line, "ERROR: ");
    text = diagnostic.warning ? line + strlen("WARNING: ") : text ? text + strlen("ERROR: ") : NULL;
    if (!text || holds_any(text, noise) || (first && holds_any(text, echoes))) {
        return;
    }
    const char *message = parse_place(unit, text, &diagnostic);
    if (is_consequence(first, &diagnostic)) {
        return;
    }
    if (unit->include_error.code && !diagnostic.warning) {
        if (first) {
            return;
        }
        message = unit->include_error.message;
    }
    diagnostic.message = tidy(unit->arena, message);
    SL_PUSH(unit->arena, &unit->result->diagnostics, diagnostic);
}

void sl_unit_diagnose(sl_unit *unit, const char *log) {
    char *joined = sl_string_copy(unit->arena, log);
    for (char *indented = joined; (indented = strstr(indented, "\n "));) {
        *indented = ' ';
    }
    unit->result->diagnostics = (sl_diagnostics){0};
    sl_strings lines = sl_string_split(unit->arena, joined, '\n');
    const sl_diagnostics *found = &unit->result->diagnostics;
    size_t warnings = 0; /* before the first error */
    SL_EACH (line, lines) {
        add_line(unit, *line, warnings < found->count ? &found->items[warnings] : NULL);
        warnings += warnings < found->count && found->items[warnings].warning;
    }
}

bool sl_unit_fail(sl_unit *unit, sl_error *error) {
    if (!sl_unit_first_error(unit)) {
        SL_PUSH(unit->arena, &unit->result->diagnostics,
                {.file = unit->files.items[0].path, .message = "glslang cannot compile this"});
    }
    sl_strings lines = {0};
    sl_string_index seen = {0};
    SL_EACH (diagnostic, unit->result->diagnostics) {
        const char *line = sl_diagnostic_format(unit->arena, diagnostic);
        if (!diagnostic->warning && sl_index_add(unit->arena, &seen, line)) {
            SL_PUSH(unit->arena, &lines, line);
        }
    }
    sl_error_code code = unit->include_error.code ? unit->include_error.code : SL_ERROR_COMPILE;
    return SL_FAIL(error, code, "%s", sl_strings_join(unit->arena, lines, "\n"));
}

bool sl_unit_refuse(sl_unit *unit, const char *message, sl_error *error) {
    SL_PUSH(unit->arena, &unit->result->diagnostics,
            {.file = unit->files.items[0].path, .message = sl_string_copy(unit->arena, message)});
    return sl_unit_fail(unit, error);
}

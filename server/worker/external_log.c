#include "server/worker/external_log.h"

#include "base/path.h"
#include "compiler/compile.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

/* Each gives the groups that hold the file, line, severity and message. */
static const struct {
    const char *pattern;
    int file, line, severity, message;
} forms[] = {
    {"^(ERROR|WARNING): (.+):([0-9]+): (.*)$", 2, 3, 1, 4}, /* glslang */
    {"^(.+)\\(([0-9]+)[0-9, ]*\\) ?: (fatal )?(error|warning)[^:]*: (.*)$", 1, 2, 4, 5}, /* Slang */
    {"^([^:]+):([0-9]+):[0-9:]* (fatal )?(error|warning): (.*)$", 1, 2, 4, 5}, /* DXC, glslc */
};

static bool parse_line(sl_arena *arena, const char *line, const char *folder,
                       sl_diagnostic *diagnostic) {
    for (size_t i = 0; i < SL_COUNT(forms); i++) {
        regex_t expression;
        regmatch_t groups[6];
        if (regcomp(&expression, forms[i].pattern, REG_EXTENDED) != 0) {
            continue;
        }
        bool matched = regexec(&expression, line, SL_COUNT(groups), groups, 0) == 0;
        regfree(&expression);
        if (matched) {
            regmatch_t file = groups[forms[i].file];
            *diagnostic = (sl_diagnostic){
                .file = sl_path_join(
                    arena, folder,
                    sl_string_slice(arena, line + file.rm_so, (size_t)(file.rm_eo - file.rm_so))),
                .line = (uint32_t)strtoul(line + groups[forms[i].line].rm_so, NULL, 10),
                .warning = strchr("Ww", line[groups[forms[i].severity].rm_so]),
                .message = line + groups[forms[i].message].rm_so,
            };
            return !strstr(diagnostic->message, "compilation terminated");
        }
    }
    return false;
}

void sl_external_log_parse(sl_arena *arena, const char *output, const char *folder,
                           sl_diagnostics *diagnostics) {
    sl_strings lines = sl_string_split(arena, output, '\n');
    SL_EACH (line, lines) {
        sl_diagnostic diagnostic;
        if (parse_line(arena, *line, folder, &diagnostic)) {
            SL_PUSH(arena, diagnostics, diagnostic);
        }
    }
}

bool sl_external_log_fail(sl_arena *arena, const char *file, const char *program,
                          const char *output, sl_diagnostics *diagnostics, sl_error *error) {
    sl_strings errors = {0};
    SL_EACH (diagnostic, *diagnostics) {
        if (!diagnostic->warning) {
            SL_PUSH(arena, &errors, sl_diagnostic_format(arena, diagnostic));
        }
    }
    if (!errors.count) {
        enum {
            SHOWN_LINES = 10
        };
        sl_strings lines = sl_string_split(arena, output, '\n');
        lines.count = SL_MIN(lines.count - !*lines.items[lines.count - 1], (size_t)SHOWN_LINES);
        output = sl_strings_join(arena, lines, "\n");
        sl_diagnostic whole = {.file = file,
                               .message = sl_format(arena, "%s wrote no module%s%s", program,
                                                    *output ? ":\n" : "", output)};
        SL_PUSH(arena, diagnostics, whole);
        SL_PUSH(arena, &errors, sl_diagnostic_format(arena, &whole));
    }
    return SL_FAIL(error, SL_ERROR_COMPILE, "%s", sl_strings_join(arena, errors, "\n"));
}

#include "server/cli/usage/manual.h"

#include "server/cli/usage/options.h"

#include <string.h>

/* So that what is copied from the page can be pasted into a shell. `Code` is set in bold. */
static const char *roff(sl_arena *arena, const char *plain) {
    static const char special[] = "\\-'\"~^";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(dq", "\\(ti", "\\(ha"};
    sl_text text = {.arena = arena};
    bool in_code = false;
    sl_text_append(&text, *plain == '.' ? "\\&" : "");
    for (const char *next = plain; *next; next++) {
        const char *found = strchr(special, *next);
        if (found) {
            sl_text_append(&text, escapes[found - special]);
        } else if (*next == '`') {
            in_code = !in_code;
            sl_text_append(&text, in_code ? "\\fB" : "\\fR");
        } else {
            sl_text_append_bytes(&text, next, 1);
        }
    }
    return sl_text_string(&text);
}

static void write_options(sl_text *page, unsigned sets) {
    sl_arena *arena = page->arena;
    sl_options options = sl_options_in(arena, sets);
    SL_EACH (option, options) {
        sl_text_append(page, ".TP\n");
        if (option->letter) {
            sl_text_format(page, "\\fB\\-%c\\fR, ", option->letter);
        }
        sl_text_format(page, "\\fB\\-\\-%s\\fR", roff(arena, option->name));
        if (option->placeholder) {
            sl_text_format(page, " \\fI%s\\fR", roff(arena, option->placeholder));
        }
        sl_text_format(page, "\n%s.\n", roff(arena, option->help));
    }
}

static void write_usage(sl_text *page, const sl_command *command) {
    sl_strings forms = sl_string_split(page->arena, command->usage ? command->usage : "", '\n');
    sl_text_append(page, ".nf\n");
    SL_EACH (form, forms) {
        sl_text_format(page, "\\fBshadeline %s\\fR%s%s%s\n", command->name,
                       command->options ? " [OPTION...]" : "", **form ? " " : "",
                       roff(page->arena, *form));
    }
    sl_text_append(page, ".fi\n");
}

static void write_command(sl_text *page, const sl_command *command) {
    sl_arena *arena = page->arena;
    const char *examples = strstr(command->details, "Example");
    examples = examples ? examples : strchr(command->details, '\0');
    sl_strings paragraphs = sl_string_split(
        arena, sl_string_slice(arena, command->details, (size_t)(examples - command->details)),
        '\n');

    sl_text_format(page, ".SS %s\n", command->name);
    write_usage(page, command);
    sl_text_format(page, ".PP\n%s.\n", roff(arena, command->summary));
    SL_EACH (paragraph, paragraphs) {
        sl_text_format(page, **paragraph ? "%s\n" : "%s", roff(arena, *paragraph));
    }
    unsigned own = command->options;
    for (size_t i = 0; i < SL_COUNT(sl_option_groups); i++) {
        if (own & sl_option_groups[i].set) {
            sl_text_format(page, "\\fB%s\\fR apply.\n", sl_option_groups[i].title);
        }
        own &= ~sl_option_groups[i].set;
    }
    write_options(page, own);
    sl_text_format(page, ".PP\n.EX\n%s\n.EE\n", roff(arena, examples));
}

const char *sl_manual_commands(sl_arena *arena, sl_commands commands) {
    sl_text page = {.arena = arena};
    sl_text_append(&page, ".SH COMMANDS\n");
    SL_EACH (command, commands) {
        write_command(&page, *command);
    }
    sl_text_append(&page, ".SH OPTIONS\n");
    for (size_t i = 0; i < SL_COUNT(sl_option_groups); i++) {
        const sl_option_group *group = &sl_option_groups[i];
        sl_text_format(&page, ".SS %s%s\n", group->title, group->remark);
        write_options(&page, group->set);
    }
    return sl_text_string(&page);
}

/* Walks a command line with argp, which also lays out --help. */
#include "server/cli/usage/options.h"

#include <argp.h>
#include <stdlib.h>

enum {
    FIRST_LONG_KEY = 256, /* argp takes the keys below for letters */
    HELP_KEY = 'h',
};

typedef struct parsing {
    sl_arena *arena;
    const sl_command *command;
    sl_options options;
    sl_arguments *arguments;
    sl_error *error;
} parsing;

static int key_of(const parsing *input, const sl_option *option) {
    return option->letter ? option->letter : FIRST_LONG_KEY + (int)(option - input->options.items);
}

static const struct argp_option *describe_options(const parsing *input) {
    sl_arena *arena = input->arena;
    SL_ARRAY(struct argp_option) rows = {0};
    int group = 1;
    SL_EACH (option, input->options) {
        for (int i = group - 1; i < (int)SL_COUNT(sl_option_groups); i++) {
            const sl_option_group *next = &sl_option_groups[i];
            if (option->sets == next->set) {
                group = i + 2;
                SL_PUSH(
                    arena, &rows,
                    {.doc = sl_format(arena, "%s%s:", next->title, next->remark), .group = group});
            }
        }
        SL_PUSH(arena, &rows,
                {option->name, key_of(input, option), option->placeholder, 0, option->help, group});
    }
    SL_PUSH(arena, &rows, {"help", HELP_KEY, .doc = "Show this help", .group = -1});
    SL_PUSH(arena, &rows, {0});
    return rows.items;
}

/* APP follows "--", or is the first word of a command that takes no other. */
static bool take_word(struct argp_state *state, const char *word) {
    const parsing *input = state->input;
    const sl_command *command = input->command;
    sl_arguments *arguments = input->arguments;
    if ((command->options & SL_TAKES_COMMAND) && (state->quoted || !command->most_words)) {
        SL_PUSH(input->arena, &arguments->command, word);
        while (state->next < state->argc) {
            SL_PUSH(input->arena, &arguments->command, state->argv[state->next++]);
        }
        return true;
    }
    if (arguments->words.count == command->most_words) {
        return SL_FAIL(input->error, SL_ERROR_USAGE, "\"%s\" is one argument too many", word);
    }
    SL_PUSH(input->arena, &arguments->words, word);
    return *word || SL_FAIL(input->error, SL_ERROR_USAGE, "an argument is empty");
}

static bool take_option(const parsing *input, const sl_option *option, const char *text) {
    if (option->sets == SL_TAKES_PLAYER) {
        input->arguments->player_option = sl_format(input->arena, "--%s", option->name);
    }
    sl_given given = {input->arena, option, text, (char *)input->arguments + option->offset};
    return option->read(&given, input->error);
}

static bool has_enough_words(const parsing *input) {
    const sl_command *command = input->command;
    return input->arguments->words.count >= command->fewest_words ||
           SL_FAIL(input->error, SL_ERROR_USAGE, "expected %s",
                   sl_strings_join(input->arena,
                                   sl_string_split(input->arena, command->usage, '\n'), " or "));
}

static error_t parse(int key, char *text, struct argp_state *state) {
    const parsing *input = state->input;
    if (key == HELP_KEY) {
        setenv("ARGP_HELP_FMT", "no-dup-args-note", false);
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP & ~ARGP_HELP_EXIT_OK);
        input->arguments->help = true;
        return ECANCELED;
    }
    if (key == ARGP_KEY_ARG) {
        return take_word(state, text) ? 0 : EINVAL;
    }
    if (key == ARGP_KEY_END) {
        return has_enough_words(input) ? 0 : EINVAL;
    }
    SL_EACH (option, input->options) {
        if (key == key_of(input, option)) {
            return take_option(input, option, text) ? 0 : EINVAL;
        }
    }
    /* Without a stream argp adds no advice of its own to what getopt says, and does not exit. */
    if (key == ARGP_KEY_INIT) {
        state->err_stream = NULL;
    }
    return ARGP_ERR_UNKNOWN;
}

bool sl_arguments_parse(sl_arena *arena, const sl_command *command, int argc, char **argv,
                        sl_arguments *arguments, sl_error *error) {
    parsing input = {arena, command, sl_options_in(arena, command->options), arguments, error};
    struct argp parser = {
        .options = describe_options(&input),
        .parser = parse,
        .args_doc = command->usage,
        .doc = sl_format(arena, "%s.\v%s", command->summary, command->details),
    };
    argv[0] = sl_format(arena, "shadeline %s", command->name);
    *error = (sl_error){.code = SL_ERROR_USAGE};
    return argp_parse(&parser, argc, argv, ARGP_IN_ORDER | ARGP_NO_HELP, NULL, &input) == 0 ||
           arguments->help;
}

/* Finds what the word under the cursor stands for: a command, an option, or one of the placeholders
 * of the options' table and the commands' usage. */
#include "server/cli/usage/complete.h"

#include "server/cli/usage/complete_values.h"
#include "server/cli/usage/options.h"
#include "server/cli/usage/typed_line.h"

#include <stdio.h>
#include <string.h>

static const sl_option *find_option(sl_options options, const char *word) {
    SL_EACH (option, options) {
        if (word[0] == '-' && (word[1] == '-' ? sl_string_equal(word + 2, option->name)
                                              : word[1] && word[1] == option->letter && !word[2])) {
            return option;
        }
    }
    return NULL;
}

static bool takes_value(const sl_option *option) {
    return option && option->placeholder;
}

/* The value starts after `head` bytes of the word. */
static void offer_values(sl_completion *completion, const sl_option *option, size_t head) {
    completion->head = head;
    for (const char *const *choice = option->choices; choice && *choice; choice++) {
        sl_offer(completion, *choice);
    }
    sl_offer_for_placeholder(completion, option->placeholder, false);
}

static void offer_options(sl_completion *completion, sl_options options) {
    sl_arena *arena = completion->cli->arena;
    const char *word = completion->word;
    bool is_long = sl_starts_with(word, "--");
    size_t length = is_long ? strcspn(word, "=") : SL_MIN(strlen(word), 2);
    const sl_option *named = find_option(options, sl_string_slice(arena, word, length));
    if (takes_value(named) && (!is_long || word[length])) {
        offer_values(completion, named, length + is_long);
        return;
    }
    SL_EACH (option, options) {
        sl_offer(completion, sl_format(arena, "--%s", option->name));
    }
    sl_offer(completion, "--help");
}

/* A form is such as "ID FILE", "DIR...", "[DIR]" or "FILE --pixel X,Y". */
static const char *placeholder_at(sl_arena *arena, const char *form, size_t position) {
    sl_strings parts = sl_string_split(arena, form, ' ');
    for (size_t i = 0; i < parts.count && !strchr("-", parts.items[i][parts.items[i][0] == '[']);
         i++) {
        const char *part = parts.items[i] + (parts.items[i][0] == '[');
        const char *dots = strstr(part, "...");
        if (i == position || dots) {
            return sl_string_slice(arena, part, dots ? (size_t)(dots - part) : strcspn(part, "]"));
        }
    }
    return NULL;
}

/* False if the command takes no word there. */
static bool offer_words(sl_completion *completion, const sl_command *command, size_t position) {
    sl_arena *arena = completion->cli->arena;
    sl_strings forms = sl_string_split(arena, command->usage ? command->usage : "", '\n');
    bool any = false;
    SL_EACH (form, forms) {
        const char *placeholder = placeholder_at(arena, *form, position);
        if (placeholder) {
            sl_offer_for_placeholder(completion, placeholder, true);
            any = true;
        }
    }
    return any;
}

/* `words` start with the command's name. Gives the number of words from APP on, if any. */
static size_t offer_arguments(sl_completion *completion, const sl_command *command,
                              sl_strings words) {
    sl_options options = sl_options_in(completion->cli->arena, command->options);
    bool takes_app = command->options & SL_TAKES_COMMAND;
    size_t last = words.count - 1;
    size_t position = 0;
    for (size_t i = 1; i < last; i++) {
        const char *word = words.items[i];
        const sl_option *option = find_option(options, word);
        if (takes_app && sl_string_equal(word, "--")) {
            return last - i;
        }
        if (takes_app && !command->most_words && *word != '-') {
            return last - i + 1;
        }
        if (takes_value(option) && ++i == last) {
            offer_values(completion, option, 0);
            return 0;
        }
        position += *word != '-' || !word[1];
    }
    if (*completion->word == '-' || !offer_words(completion, command, position)) {
        offer_options(completion, options);
    }
    return takes_app && !command->most_words && *completion->word && *completion->word != '-';
}

static size_t offer_all(sl_completion *completion, sl_commands commands, sl_strings words) {
    bool is_first = words.count == 2;
    SL_EACH (command, commands) {
        if (is_first || (words.count == 3 && sl_string_equal(words.items[1], "help"))) {
            sl_offer(completion, (*command)->name);
        } else if (sl_string_equal(words.items[1], (*command)->name)) {
            return offer_arguments(completion, *command,
                                   (sl_strings){words.items + 1, words.count - 1, 0});
        }
    }
    if (is_first && *completion->word == '-') {
        sl_offer(completion, "--help");
        sl_offer(completion, "--version");
    } else if (is_first) {
        sl_offer(completion, "help");
    }
    return 0;
}

void sl_complete(sl_cli *cli, sl_commands commands, const char *line, const char *replaced) {
    sl_arena *arena = cli->arena;
    sl_strings words = sl_typed_words(arena, line);
    if (words.count < 2 || !sl_ends_with(line, replaced)) {
        return;
    }
    sl_completion completion = {.cli = cli, .word = words.items[words.count - 1]};
    size_t app_words = offer_all(&completion, commands, words);
    if (app_words) {
        printf("app%c%zu%c", 0, app_words, 0);
        return;
    }
    sl_strings kept =
        sl_typed_words(arena, sl_string_slice(arena, line, strlen(line) - strlen(replaced)));
    size_t skipped = kept.count == words.count ? strlen(kept.items[kept.count - 1]) : 0;
    printf("%s%c", completion.has_files ? "files" : "words", 0);
    SL_EACH (offer, completion.offers) {
        printf("%s%c", *offer + SL_MIN(skipped, strlen(*offer)), 0);
    }
}

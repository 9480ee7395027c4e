#include "server/cli/target.h"

#include "base/file.h"
#include "server/cli/children/rehearsal.h"
#include "server/sources/recipe.h"

static bool refuse_player_options(const sl_arguments *arguments, sl_error *error) {
    const char *option = arguments->in_player ? "--player" : arguments->player_option;
    return !option ||
           SL_FAIL(error, SL_ERROR_USAGE, "%s is for a FILE that runs in the player", option);
}

bool sl_target_read(sl_arguments *arguments, const char *command, const char **file,
                    sl_error *error) {
    *file = NULL;
    arguments->profile.app = arguments->shader.app;
    arguments->profile.options = arguments->shader.options;
    arguments->profile.timeout = arguments->shader.timeout;
    bool is_whole_app = arguments->shader.app && !arguments->words.count;
    if (!arguments->words.count == !arguments->command.count && !is_whole_app) {
        return SL_FAIL(error, SL_ERROR_USAGE,
                       "%s takes one target: a shader's ID, a FILE, --app NAME, or -- APP ARGS",
                       command);
    }
    if (!arguments->words.count) {
        return refuse_player_options(arguments, error);
    }
    const char *target = arguments->words.items[0];
    if (sl_cli_is_id(target)) {
        arguments->profile.id = target;
        return refuse_player_options(arguments, error);
    }
    *file = target;
    return sl_file_exists(target) || !sl_program_is_installed(target) ||
           SL_FAIL(error, SL_ERROR_FILE,
                   "there is no file %s; to start that program, use `shadeline %s -- %s`", target,
                   command, target);
}

const char *sl_target_idle_player_option(const sl_cli *cli) {
    const char *option = cli->arguments.player_option;
    return option ? sl_format(cli->arena,
                              "%s has no effect on an app; add --player to use the player", option)
                  : NULL;
}

bool sl_target_try_file(sl_cli *cli, sl_file_attempt *attempt, void *context, sl_strings *notes,
                        sl_error *error) {
    bool in_player = cli->arguments.in_player;
    if (in_player || !attempt(context, false, error)) {
        return (in_player || error->code == SL_ERROR_NO_APP) &&
               sl_rehearse(cli, cli->arguments.words.items[0], error) &&
               attempt(context, true, error);
    }
    const char *note = sl_target_idle_player_option(cli);
    if (note) {
        SL_PUSH(cli->arena, notes, note);
    }
    return true;
}

void sl_target_note_idle_source_options(const sl_cli *cli, sl_strings *notes) {
    if (!sl_options_are_empty(&cli->arguments.shader.options)) {
        SL_PUSH(cli->arena, notes,
                "source options apply to a FILE only; `shadeline bind` or shadeline.json gives "
                "them to a shader");
    }
}

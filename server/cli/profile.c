#include "server/cli/cli.h"

#include "base/file.h"
#include "server/cli/profile_live.h"
#include "server/cli/profile_maps.h"
#include "server/cli/profile_session.h"
#include "server/cli/saved.h"
#include "server/sources/recipe.h"

static bool refuse_player_options(const sl_arguments *arguments, sl_error *error) {
    const char *option = arguments->in_player ? "--player" : arguments->player_option;
    return !option ||
           SL_FAIL(error, SL_ERROR_USAGE, "%s is for a FILE that runs in the player", option);
}

static bool profile_file(sl_cli *cli, const char *file, sl_profile *profile, sl_error *error) {
    sl_arguments *arguments = &cli->arguments;
    if (arguments->in_player) {
        return sl_profile_in_player(cli, file, profile, error);
    }
    sl_profile_request request = arguments->profile;
    request.file = file;
    if (!sl_profile_running(cli, &request, profile, error)) {
        return error->code == SL_ERROR_NO_APP && sl_profile_in_player(cli, file, profile, error);
    }
    if (arguments->player_option) {
        SL_PUSH(cli->arena, &profile->notes,
                sl_format(cli->arena, "%s has no effect on an app; add --player to use the player",
                          arguments->player_option));
    }
    return true;
}

bool sl_cli_read_target(sl_arguments *arguments, const char *command, const char **file,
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

static bool check_comparing(const sl_arguments *arguments, sl_error *error) {
    if (arguments->profile.compare && arguments->profile.untimed) {
        return SL_FAIL(error, SL_ERROR_USAGE, "--compare needs timed frames");
    }
    return !(arguments->profile.compare && arguments->live) ||
           SL_FAIL(error, SL_ERROR_USAGE, "--compare with --live would flicker without end");
}

static bool take_profile(sl_cli *cli, const char *file, sl_profile *profile, sl_error *error) {
    if (file) {
        return profile_file(cli, file, profile, error);
    }
    return cli->arguments.command.count
               ? sl_profile_app(cli, profile, error)
               : sl_profile_running(cli, &cli->arguments.profile, profile, error);
}

static bool run(sl_cli *cli, sl_error *error) {
    const char *file;
    if (!sl_cli_read_target(&cli->arguments, "profile", &file, error) ||
        !check_comparing(&cli->arguments, error) || !sl_cli_request_maps(cli, error) ||
        !sl_cli_check_exports(cli, error)) {
        return false;
    }
    if (cli->arguments.live) {
        return sl_cli_exports_to_output(cli)
                   ? SL_FAIL(error, SL_ERROR_USAGE,
                             "with --live an export needs a file, which gets the last update")
                   : sl_profile_live(cli, file, error);
    }
    sl_profile profile;
    if (!take_profile(cli, file, &profile, error)) {
        return false;
    }
    if (!file && !sl_options_are_empty(&cli->arguments.shader.options)) {
        SL_PUSH(cli->arena, &profile.notes,
                "source options apply to a FILE only; `shadeline bind` or shadeline.json gives "
                "them to a shader");
    }
    return sl_cli_present(cli, &profile, error);
}

const sl_command sl_command_profile = {
    .name = "profile",
    .usage = "ID\nFILE\n--app PID|NAME\n-- APP [ARG...]",
    .summary = "Show what each line of a shader costs",
    .details =
        "An ID is a shader of a running app, or the start of one. A FILE stands for the shaders "
        "that it is bound to, or runs in the player if no app is connected. "
        "--app alone covers all the shaders of that running app. An APP is started, "
        "and all its shaders are counted until it exits or has run --frames. The frames that "
        "follow the counted ones give the GPU time of the passes that use each shader.\n\n"
        "Examples:\n"
        "  shadeline profile examples/water.frag\n"
        "  shadeline profile 9f3c --frames 10\n"
        "  shadeline profile examples/water.frag --heat-map heat.png\n"
        "  shadeline profile --live shaders/water.frag\n"
        "  shadeline profile -- vkcube --c 30",
    .options = SL_FOR_PROFILE | SL_TAKES_EXPORTS | SL_TAKES_JSON | SL_TAKES_APP | SL_TAKES_SOURCE |
               SL_TAKES_PLAYER | SL_TAKES_COMMAND,
    .most_words = 1,
    .run = run,
};

#include "server/cli/cli.h"

#include "server/cli/exports.h"
#include "server/cli/profile_live.h"
#include "server/cli/profile_maps.h"
#include "server/cli/profile_session.h"
#include "server/cli/target.h"

typedef struct attempt {
    sl_cli *cli;
    const char *file;
    sl_profile *profile;
} attempt;

static bool profile_file(void *context, bool in_player, sl_error *error) {
    const attempt *state = context;
    sl_profile_request request = state->cli->arguments.profile;
    request.file = state->file;
    return in_player ? sl_profile_in_player(state->cli, state->file, state->profile, error)
                     : sl_profile_running(state->cli, &request, state->profile, error);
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
        return sl_target_try_file(cli, profile_file, &(attempt){cli, file, profile},
                                  &profile->notes, error);
    }
    return cli->arguments.command.count
               ? sl_profile_app(cli, profile, error)
               : sl_profile_running(cli, &cli->arguments.profile, profile, error);
}

static bool run(sl_cli *cli, sl_error *error) {
    const char *file;
    if (!sl_target_read(&cli->arguments, "profile", &file, error) ||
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
    if (!file) {
        sl_target_note_idle_source_options(cli, &profile.notes);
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

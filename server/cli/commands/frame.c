#include "server/cli/cli.h"

#include "server/cli/exports.h"
#include "server/cli/profile_session.h"

static bool run(sl_cli *cli, sl_error *error) {
    sl_arguments *arguments = &cli->arguments;
    if (arguments->command.count && arguments->shader.app) {
        return SL_FAIL(error, SL_ERROR_USAGE, "--app picks a running app, and -- APP starts one");
    }
    sl_profile_request *request = &arguments->profile;
    request->app = arguments->shader.app;
    request->timeout = arguments->shader.timeout;
    sl_frame frame;
    sl_aimed_call call = {&sl_method_frame, request, request, &frame, &frame.notes};
    if (!sl_cli_check_exports(cli, error)) {
        return false;
    }
    if (arguments->command.count ? sl_call_app(cli, &call, error)
                                 : sl_call_running(cli, &call, error)) {
        return sl_cli_present_frame(cli, &frame, error);
    }
    return error->code == SL_ERROR_NO_APP && !arguments->command.count &&
           SL_FAIL(error, error->code, "%s; `shadeline frame -- APP` starts one", error->message);
}

const sl_command sl_command_frame = {
    .name = "frame",
    .usage = "[-- APP [ARG...]]",
    .summary = "Show where a frame's time goes, and which shader to open",
    .details =
        "Records one frame of the connected app, or of an APP that it starts and then ends: its "
        "passes, draws, state and resources, what its shaders cost, and what it wastes. The times "
        "are measured on the frames around it, which run without counters. An app that loads for a "
        "while needs --skip-frames, or `shadeline run` and then this command.\n\n"
        "Examples:\n"
        "  shadeline frame -- vkcube\n"
        "  shadeline frame --skip-frames 300 --html frame.html -- ./game\n"
        "  shadeline frame --app game --pass shadows --json",
    .options = SL_FOR_FRAME | SL_TAKES_JSON | SL_TAKES_APP | SL_TAKES_COMMAND,
    .run = run,
};

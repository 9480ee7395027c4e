#include "server/cli/cli.h"

#include "base/clock.h"
#include "server/cli/subscription.h"

static bool run(sl_cli *cli, sl_error *error) {
    sl_subscription subscription = {.cli = cli, .directories = cli->arguments.words};
    if (!sl_subscription_open(&subscription, error)) {
        return false;
    }
    sl_subscription_wait(&subscription, -1, SL_NEVER);
    return true;
}

const sl_command sl_command_watch = {
    .name = "watch",
    .usage = "DIR...",
    .summary = "Swap saved shaders into the connected apps, until stopped",
    .details =
        "This serves every app that is connected, whether by `shadeline run` or by the variables "
        "of `shadeline env`. With --json, each event is a line on standard output.\n\n"
        "Example:\n"
        "  shadeline watch shaders",
    .options = SL_TAKES_JSON | SL_TAKES_SOURCE | SL_TAKES_EDIT,
    .fewest_words = 1,
    .most_words = SIZE_MAX,
    .run = run,
};

#include "server/cli/cli.h"

#include "server/cli/children/driver_stats.h"
#include "server/cli/exports.h"
#include "server/cli/output.h"

static bool run(sl_cli *cli, sl_error *error) {
    const sl_arguments *arguments = &cli->arguments;
    sl_analyze_request request = {.files = arguments->words,
                                  .options = arguments->shader.options,
                                  .model = arguments->profile.model,
                                  .code = arguments->driver_stats || arguments->machine_code};
    sl_profile profile;
    if (!sl_cli_check_exports(cli, error) ||
        !sl_cli_call(cli, &sl_method_analyze, &request, &profile, error)) {
        return false;
    }
    sl_error no_driver;
    bool has_statistics = !request.code || sl_driver_stats_add(cli, &profile, &no_driver);
    if (!sl_cli_present(cli, &profile, error)) {
        return false;
    }
    SL_EACH (message, profile.errors) {
        sl_error_set(error, SL_ERROR_COMPILE, "%s", *message);
        sl_show_error(cli->arena, cli->directory, error);
    }
    if (!has_statistics) {
        *error = no_driver;
        return false;
    }
    return !profile.errors.count ||
           SL_FAIL(error, SL_ERROR_FILE, "%zu of the %zu files could not be analysed",
                   profile.errors.count, request.files.count);
}

const sl_command sl_command_analyze = {
    .name = "analyze",
    .usage = "FILE...",
    .summary = "Price each line of a shader without running it",
    .details = "Needs no device. Every block is counted once: both sides of a branch, and one turn "
               "of a loop. A FILE is a source or a .spv module.\n\n"
               "Examples:\n"
               "  shadeline analyze examples/water.frag --model adreno\n"
               "  shadeline analyze lit.frag --driver-stats\n"
               "  shadeline analyze --json shaders/*.frag > costs.json",
    .options = SL_FOR_ANALYZE | SL_TAKES_EXPORTS | SL_TAKES_JSON | SL_TAKES_SOURCE,
    .fewest_words = 1,
    .most_words = SIZE_MAX,
    .run = run,
};

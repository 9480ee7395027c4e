/* swap, and revert, which undoes it. */
#include "server/cli/cli.h"

#include "server/cli/events.h"
#include "server/cli/output.h"

static bool change(sl_cli *cli, const sl_method *method, sl_error *error) {
    sl_shader_request request;
    sl_swapped swapped;
    if (!sl_cli_shader_request(cli, &request, error) ||
        !sl_cli_call(cli, method, &request, &swapped, error)) {
        return false;
    }
    if (cli->arguments.json) {
        sl_show_json(cli->arena, method->result, &swapped);
        return true;
    }
    sl_page page = sl_page_for(cli->arena, stdout);
    sl_describe_swap(&page, cli->directory, &swapped, method == &sl_method_revert);
    sl_show_page(&page, stdout);
    sl_show_diagnostics(cli->arena, cli->directory, swapped.diagnostics);
    sl_show_notes(cli->arena, swapped.notes);
    return true;
}

static bool swap(sl_cli *cli, sl_error *error) {
    return change(cli, &sl_method_swap, error);
}

static bool revert(sl_cli *cli, sl_error *error) {
    return change(cli, &sl_method_revert, error);
}

const sl_command sl_command_swap = {
    .name = "swap",
    .usage = "ID FILE",
    .summary = "Replace a running shader with a source or .spv file",
    .details = "The edit goes into all the shader's pipelines or none, and into those that the app "
               "creates later. One that does not compile or fit changes nothing.\n\n"
               "Example:\n"
               "  shadeline source 9f3c > cube.frag\n"
               "  $EDITOR cube.frag\n"
               "  shadeline swap 9f3c cube.frag",
    .options = SL_TAKES_JSON | SL_TAKES_APP | SL_TAKES_SOURCE | SL_TAKES_EDIT | SL_TAKES_WAIT,
    .fewest_words = 2,
    .most_words = 2,
    .run = swap,
};

const sl_command sl_command_revert = {
    .name = "revert",
    .usage = "ID",
    .summary = "Put an app's own shader back",
    .details = "Example:\n"
               "  shadeline revert 9f3c",
    .options = SL_TAKES_JSON | SL_TAKES_APP | SL_TAKES_WAIT,
    .fewest_words = 1,
    .most_words = 1,
    .run = revert,
};

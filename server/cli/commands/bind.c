#include "server/cli/cli.h"

#include "base/path.h"
#include "server/cli/output.h"

static bool run(sl_cli *cli, sl_error *error) {
    sl_shader_request request;
    sl_bound bound;
    if (!sl_cli_shader_request(cli, &request, error) ||
        !sl_cli_call(cli, &sl_method_bind, &request, &bound, error)) {
        return false;
    }
    if (cli->arguments.json) {
        sl_show_json(cli->arena, sl_method_bind.result, &bound);
        return true;
    }
    sl_show_diagnostics(cli->arena, cli->directory, bound.diagnostics);
    sl_show_notes(cli->arena, bound.notes);
    sl_page page = sl_page_for(cli->arena, stdout);
    sl_page_print(&page, SL_INK_PLAIN, "bound %s to %s, %s\n",
                  sl_path_shorten(bound.file, cli->directory), bound.id,
                  bound.source == SL_PROVENANCE_MATCHED
                      ? "which it compiles to"
                      : "unverified: it does not compile to what the app runs");
    if (bound.saved) {
        sl_page_print(&page, SL_INK_PLAIN, "saved in %s\n",
                      sl_path_shorten(bound.saved, cli->directory));
    }
    sl_show_page(&page, stdout);
    return true;
}

const sl_command sl_command_bind = {
    .name = "bind",
    .usage = "ID FILE",
    .summary = "Say that a file is a shader's source",
    .details = "Profiles then show the file's lines, and under a watch its saves are swapped in, "
               "compiled with the options given here.\n\n"
               "Example:\n"
               "  shadeline bind 9f3c shaders/water.frag -D FOAM=1 --save",
    .options = SL_FOR_BIND | SL_TAKES_JSON | SL_TAKES_APP | SL_TAKES_SOURCE,
    .fewest_words = 2,
    .most_words = 2,
    .run = run,
};

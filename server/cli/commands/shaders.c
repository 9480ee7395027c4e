#include "server/cli/cli.h"

#include "report/text.h"
#include "server/cli/output.h"

static bool run(sl_cli *cli, sl_error *error) {
    sl_shader_list list;
    if (!sl_cli_call(cli, &sl_method_shaders, &cli->arguments.shader, &list, error)) {
        return false;
    }
    if (cli->arguments.json) {
        sl_show_json(cli->arena, sl_method_shaders.result, &list);
    } else {
        sl_page page = sl_page_for(cli->arena, stdout);
        sl_report_shaders(&page, &list, cli->directory);
        sl_show_page(&page, stdout);
    }
    return true;
}

const sl_command sl_command_shaders = {
    .name = "shaders",
    .summary = "List the shaders of the connected apps",
    .details = "Example:\n"
               "  shadeline run -- vkcube &\n"
               "  shadeline shaders",
    .options = SL_TAKES_JSON | SL_TAKES_APP,
    .run = run,
};

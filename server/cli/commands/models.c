#include "server/cli/cli.h"

#include "report/text.h"
#include "server/cli/output.h"

static bool run(sl_cli *cli, sl_error *error) {
    sl_strings words = cli->arguments.words;
    sl_models_request request = {words.count ? words.items[0] : NULL};
    sl_models list;
    if (!sl_cli_call(cli, &sl_method_models, &request, &list, error)) {
        return false;
    }
    if (cli->arguments.json) {
        sl_show_json(cli->arena, sl_method_models.result, &list);
        return true;
    }
    sl_page page = sl_page_for(cli->arena, stdout);
    if (request.model && list.models.count) {
        sl_report_model(&page, &list.models.items[0]);
    } else {
        sl_report_models(&page, &list);
    }
    sl_show_page(&page, stdout);
    return true;
}

const sl_command sl_command_models = {
    .name = "models",
    .usage = "[NAME|FILE]",
    .summary = "List the GPU models, or show the prices of one",
    .details = "Your own models are NAME.json in $XDG_CONFIG_HOME/shadeline/models, or in "
               "~/.config/shadeline/models.\n\n"
               "Example:\n"
               "  shadeline models adreno",
    .options = SL_TAKES_JSON,
    .most_words = 1,
    .run = run,
};

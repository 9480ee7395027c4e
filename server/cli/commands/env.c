#include "server/cli/cli.h"

#include "server/cli/children/launch.h"
#include "server/cli/output.h"

#include <ctype.h>
#include <string.h>

static const char *quote(sl_arena *arena, const char *value) {
    const char *next = value;
    while (isascii(*next) && (isalnum(*next) || (*next && strchr("_-+./:,@", *next)))) {
        next++;
    }
    return !*next ? value
                  : sl_format(arena, "'%s'",
                              sl_strings_join(arena, sl_string_split(arena, value, '\''), "'\\''"));
}

static void show_json(sl_arena *arena, sl_variables variables) {
    cJSON *document = sl_json_adopt(arena, cJSON_CreateObject());
    cJSON_AddNumberToObject(document, "format", SL_DOCUMENT_FORMAT);
    cJSON *values = cJSON_AddObjectToObject(document, "variables");
    SL_EACH (variable, variables) {
        cJSON_AddStringToObject(values, variable->name, variable->value);
    }
    sl_show_json(arena, &sl_json_type, &document);
}

static bool run(sl_cli *cli, sl_error *error) {
    sl_address address;
    sl_variables variables;
    if (!sl_address_from_environment(cli->arena, &address, error) ||
        !sl_layer_variables(cli, &address, &variables, error)) {
        return false;
    }
    if (cli->arguments.json) {
        show_json(cli->arena, variables);
        return true;
    }
    bool plain = cli->arguments.plain;
    sl_page page = {.text.arena = cli->arena};
    SL_EACH (variable, variables) {
        sl_text_format(&page.text, "%s%s=%s\n", plain ? "" : "export ", variable->name,
                       plain ? variable->value : quote(cli->arena, variable->value));
    }
    sl_show_page(&page, stdout);
    return true;
}

const sl_command sl_command_env = {
    .name = "env",
    .summary = "Print the variables that load the layer",
    .details = "For launchers, IDEs and debuggers. An app that has them connects whenever a server "
               "runs.\n\n"
               "Example:\n"
               "  eval \"$(shadeline env)\"; ./game",
    .options = SL_FOR_ENV | SL_TAKES_JSON,
    .run = run,
};

#include "server/cli/children/launch.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

static sl_variable prepend(sl_arena *arena, const char *name, const char *first) {
    const char *old = getenv(name);
    sl_strings items = {0};
    sl_strings others = sl_string_split(arena, old ? old : "", ':');
    SL_PUSH(arena, &items, first);
    SL_EACH (other, others) {
        if (**other) {
            sl_strings_add(arena, &items, *other);
        }
    }
    return (sl_variable){name, sl_strings_join(arena, items, ":")};
}

bool sl_layer_variables(const sl_cli *cli, const sl_address *address, sl_variables *variables,
                        sl_error *error) {
    sl_arena *arena = cli->arena;
    if (!sl_file_exists(cli->layout.layer_manifest)) {
        return SL_FAIL(error, SL_ERROR_FILE, "the layer is missing: there is no %s",
                       cli->layout.layer_manifest);
    }
    if (strchr(cli->layout.layer_folder, ':')) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED,
                       "Vulkan's loader cannot be given %s, since it parts paths at \":\"; move "
                       "Shadeline to a folder without one",
                       cli->layout.layer_folder);
    }
    /* The loader ignores the first of these where the second is set. */
    const char *search = getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH";
    *variables = (sl_variables){0};
    SL_PUSH(arena, variables, prepend(arena, search, cli->layout.layer_folder));
    SL_PUSH(arena, variables, prepend(arena, "VK_INSTANCE_LAYERS", SL_LAYER_NAME));
    SL_PUSH(arena, variables, (sl_variable){"SHADELINE_LAYER", cli->layout.layer_library});
    SL_PUSH(arena, variables, (sl_variable){"SHADELINE_SERVER", address->text});
    if (address->host) {
        SL_PUSH(arena, variables, (sl_variable){"SHADELINE_TOKEN", address->token});
    }
    if (cli->arguments.hud) {
        SL_PUSH(arena, variables, (sl_variable){"SHADELINE_HUD", "1"});
    }
    return true;
}

bool sl_layer_enable(const sl_cli *cli, sl_error *error) {
    sl_address address;
    sl_variables variables;
    if (!sl_address_from_environment(cli->arena, &address, error) ||
        !sl_layer_variables(cli, &address, &variables, error)) {
        return false;
    }
    SL_EACH (variable, variables) {
        setenv(variable->name, variable->value, true);
    }
    return true;
}

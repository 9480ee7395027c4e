#include "server/cli/children/driver_stats.h"

#include "server/cli/children/player_link.h"

#include <stdlib.h>

static bool has_machine_code(const sl_driver_report *report) {
    bool any = false;
    SL_EACH (program, report->programs) {
        any |= program->machine_code != NULL;
    }
    return any;
}

static void blame_driver(sl_arena *arena, sl_error *error) {
    const char *family = getenv("RADV_FORCE_FAMILY");
    sl_error_set(error, SL_ERROR_VULKAN, "the driver crashed on the shader%s%s (%s)",
                 family ? ", or does not know RADV_FORCE_FAMILY=" : "", family ? family : "",
                 sl_string_copy(arena, error->message));
}

/* A player that the driver took down with the last shader is replaced. */
static bool ask(sl_cli *cli, sl_player_link **player, sl_shader_profile *shader, sl_error *error) {
    sl_player_statistics request = {*shader->code, cli->arguments.machine_code};
    sl_driver_report *report = SL_NEW(cli->arena, sl_driver_report);
    if (!*player || (*player)->finished) {
        *player = sl_player_start(cli, error);
    }
    if (!*player) {
        return false;
    }
    if (!sl_player_call(*player, cli->arena, &sl_method_player_statistics, &request, report,
                        error)) {
        if ((*player)->finished) {
            blame_driver(cli->arena, error);
        }
        return false;
    }
    if (!report->programs.count) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED, "%s reports nothing", report->device);
    }
    if (request.machine_code && !has_machine_code(report)) {
        SL_PUSH(cli->arena, &shader->notes,
                sl_format(cli->arena, "The driver of %s does not show its machine code.",
                          report->device));
    }
    shader->driver = report;
    return true;
}

bool sl_driver_stats_add(sl_cli *cli, sl_profile *profile, sl_error *error) {
    sl_player_link *player = NULL;
    bool any = false;
    bool has_driver = true;
    sl_error_set(error, SL_ERROR_PROTOCOL, "the server is too old to hand out the modules");
    SL_EACH (shader, profile->shaders) {
        if (shader->code && has_driver && !ask(cli, &player, shader, error)) {
            has_driver = error->code != SL_ERROR_NOT_FOUND;
            if (has_driver && profile->shaders.count > 1) {
                SL_PUSH(cli->arena, &shader->notes,
                        sl_format(cli->arena, "There are no figures from the driver: %s.",
                                  error->message));
            }
        }
        any |= shader->driver != NULL;
        shader->code = NULL;
    }
    return any;
}

#include "server/cli/children/rehearsal.h"

#include "base/clock.h"
#include "base/path.h"
#include "server/cli/children/player_link.h"
#include "server/cli/interrupt.h"
#include "server/cli/profile_session.h"

#include <stdlib.h>

enum {
    /* About as many turns as a GPU finishes before its driver gives up on it. */
    REHEARSAL_LOOP_LIMIT = 1 << 20,
};

static bool plays_on_gpu(sl_cli *cli) {
    sl_player_devices found = {0};
    sl_error ignored;
    sl_player_find_devices(cli, &found, &ignored);
    SL_EACH (device, found.devices) {
        if (device->chosen) {
            return !device->software;
        }
    }
    return false;
}

/* The counted module is the one whose guard can report, and ends all loops once one has tripped.
 * The command goes on afterwards, with its own settings and its own handling of Ctrl-C. */
static bool count_guarded(sl_cli *cli, const sl_shader_request *shader, const sl_compiled *compiled,
                          sl_profile *profile) {
    const sl_profile_request *real = &cli->arguments.profile;
    sl_profile_request request = {.file = shader->file,
                                  .options = shader->options,
                                  .edit = shader->edit,
                                  .frames = real->skip_frames + SL_MAX(real->frames, 1),
                                  .untimed = true};
    sl_aimed_call call = {&sl_method_profile, &request, &request, profile, &profile->notes};
    sl_player_settings settings = cli->arguments.player;
    cli->arguments.player.out = NULL;
    sl_error ignored;
    bool counted = sl_call_in_player(cli, shader->file, compiled, &call, &ignored);
    cli->arguments.player = settings;
    unsetenv("SHADELINE_LAUNCH");
    sl_interrupt_release();
    return counted;
}

bool sl_rehearse(sl_cli *cli, const char *file, sl_error *error) {
    sl_shader_request shader = cli->arguments.shader;
    shader.file = file;
    shader.edit.loop_limit = shader.edit.loop_limit ? shader.edit.loop_limit : REHEARSAL_LOOP_LIMIT;
    sl_compiled compiled;
    sl_error ignored;
    if (shader.edit.unguarded || !sl_cli_connect(cli, &ignored) ||
        !sl_client_call(&cli->client, cli->arena, &sl_method_compile, &shader, &compiled, SL_NEVER,
                        &ignored) ||
        !compiled.guarded || !plays_on_gpu(cli)) {
        return true;
    }
    sl_profile profile = {0};
    bool counted = count_guarded(cli, &shader, &compiled, &profile);
    if (sl_is_interrupted()) {
        return SL_FAIL(error, SL_ERROR_CANCELLED, "interrupted");
    }
    const sl_diagnostic *trip =
        counted && profile.shaders.count ? profile.shaders.items->guard : NULL;
    return !trip ||
           SL_FAIL(error, SL_ERROR_LIMIT,
                   "%s:%u: this loop had not ended after %u iterations, and could hang the "
                   "GPU; if it only needs more, raise --loop-limit",
                   trip->line ? sl_path_shorten(trip->file, cli->directory) : file, trip->line,
                   shader.edit.loop_limit);
}

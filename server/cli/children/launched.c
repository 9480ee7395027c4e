#include "server/cli/children/launched.h"

#include "base/clock.h"
#include "protocol/client/player.h"
#include "server/cli/children/marks.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define LAUNCH_VARIABLE "SHADELINE_LAUNCH"

const char *sl_launched_prepare(sl_cli *cli, sl_launched *state, sl_error *error) {
    if (!sl_layer_enable(cli, error)) {
        return NULL;
    }
    state->mark = sl_mark_descendants(cli->arena, LAUNCH_VARIABLE);
    return sl_launched_name(state);
}

void sl_launched_rename(sl_cli *cli, sl_launched *state, const char *name) {
    setenv(LAUNCH_VARIABLE, name, true);
    state->mark = sl_format(cli->arena, LAUNCH_VARIABLE "=%s", name);
}

bool sl_launched_start_app(sl_cli *cli, sl_launched *state, sl_error *error) {
    pid_t app = sl_spawn(cli->arena, cli->arguments.command, -1, error);
    state->app = SL_MAX(app, 0);
    return app > 0;
}

void sl_launched_end(sl_launched *state, double patience) {
    if (state->player) {
        sl_player_end(state->player);
        return;
    }
    if (state->app && !sl_child_has_ended(state->app, sl_clock_now() + patience, &state->status)) {
        sl_child_end(state->app);
    }
    state->app = 0;
    if (state->mark) {
        sl_signal_marked(state->mark, SIGTERM);
    }
}

/* A launcher may exit and leave the app running. */
bool sl_launched_has_ended(sl_launched *state, sl_arena *arena) {
    if (state->player) {
        return sl_player_has_finished(state->player, arena, 0);
    }
    if (state->app && sl_child_has_ended(state->app, 0, &state->status)) {
        state->app = 0;
    }
    if (!state->mark || state->app || sl_clock_now() < state->next_search) {
        return false;
    }
    state->next_search = sl_clock_now() + 0.2;
    return sl_marked_are_gone(state->mark);
}

const char *sl_launched_name(const sl_launched *state) {
    return state->mark ? strchr(state->mark, '=') + 1 : NULL;
}

bool sl_launched_restart(sl_cli *cli, sl_launched *state, const sl_message *ready,
                         sl_error *error) {
    sl_ready next;
    if (!sl_message_params(cli->arena, ready, &sl_method_profile_ready, &next, error)) {
        return false;
    }
    sl_launched_end(state, 2);
    sl_launched_rename(cli, state, next.launch);
    if (state->player) {
        sl_player_link *player = sl_player_start(cli, error);
        state->player = player ? player : state->player;
        return player && sl_player_show(cli, player, cli->arena, state->file, state->compiled,
                                        &(sl_player_loaded){0}, error);
    }
    return sl_launched_start_app(cli, state, error);
}

bool sl_launched_explain_silence(sl_cli *cli, const sl_launched *state, sl_error *error) {
    sl_player_devices devices;
    sl_error cause;
    unsetenv(LAUNCH_VARIABLE);
    if (!sl_player_find_devices(cli, &devices, &cause) && cause.code == SL_ERROR_VULKAN) {
        *error = cause;
    } else if (state->status) {
        sl_error_set(error, error->code, "%s; it %s", error->message,
                     sl_status_text(cli->arena, state->status));
    }
    return false;
}

const char *sl_player_inputs_note(sl_arena *arena, const sl_player_settings *settings,
                                  const sl_player_loaded *loaded) {
    return sl_player_describe_inputs(arena, settings, loaded, " that --set and --texture change");
}

#include "server/cli/children/player_link.h"

#include "base/clock.h"
#include "base/path.h"
#include "protocol/client/player.h"
#include "server/cli/children/launch.h"
#include "server/cli/output.h"

#include <sys/socket.h>

/* A driver may take long over a large shader. */
static const double load_patience = 300;
static const double exit_patience = 2;
static const double connection_patience = 10;
static const double connection_glance = 0.02;

static void take_notification(void *context, sl_arena *arena, const sl_message *message) {
    sl_player_link *player = context;
    player->finished =
        player->finished || sl_player_says_finished(arena, message, &player->failure);
}

static void reap(sl_player_link *player) {
    if (player->pid &&
        !sl_child_has_ended(player->pid, sl_clock_now() + exit_patience, &player->status)) {
        sl_child_end(player->pid);
    }
    player->pid = 0;
}

static void end_player(void *data) {
    sl_player_link *player = data;
    sl_channel_close(&player->client.channel);
    reap(player);
}

sl_player_link *sl_player_start(sl_cli *cli, sl_error *error) {
    pid_t pid;
    int socket = sl_player_spawn(cli->arena, cli->layout.player, (sl_variables){0}, &pid, error);
    if (socket < 0) {
        return NULL;
    }
    sl_player_link *player = SL_NEW(cli->arena, sl_player_link);
    player->client =
        (sl_client){.channel.socket = socket, .notified = take_notification, .context = player};
    player->pid = pid;
    sl_arena_defer(cli->arena, end_player, player);
    return player;
}

static void note_death(sl_player_link *player, sl_arena *arena) {
    reap(player);
    if (!player->finished) {
        player->finished = true;
        sl_error_set(&player->failure, SL_ERROR_VULKAN, "the player %s",
                     sl_status_text(arena, player->status));
    }
}

bool sl_player_call(sl_player_link *player, sl_arena *arena, const sl_method *method,
                    const void *params, void *result, sl_error *error) {
    if (sl_client_call(&player->client, arena, method, params, result,
                       sl_clock_now() + load_patience, error)) {
        return true;
    }
    if (error->code == SL_ERROR_CONNECTION) {
        note_death(player, arena);
        sl_player_outcome(player, error);
    }
    return false;
}

bool sl_player_compile(sl_cli *cli, sl_arena *arena, const char *file, bool guarded,
                       sl_compiled *compiled, sl_error *error) {
    sl_shader_request request = cli->arguments.shader;
    request.file = file;
    request.edit.unguarded = request.edit.unguarded || !guarded;
    if (!sl_cli_connect(cli, error) || !sl_client_call(&cli->client, arena, &sl_method_compile,
                                                       &request, compiled, SL_NEVER, error)) {
        return false;
    }
    sl_show_diagnostics(arena, cli->directory, compiled->diagnostics);
    sl_show_notes(arena, compiled->notes);
    return true;
}

bool sl_player_show(sl_cli *cli, sl_player_link *player, sl_arena *arena, const char *file,
                    const sl_compiled *compiled, sl_player_loaded *loaded, sl_error *error) {
    sl_player_load load = {compiled->shader, compiled->shadertoy, sl_path_name(file),
                           cli->arguments.player};
    return sl_player_call(player, arena, &sl_method_player_load, &load, loaded, error);
}

bool sl_player_await_shader(sl_cli *cli, sl_player_link *player, sl_arena *arena, const char *id,
                            sl_error *error) {
    sl_shader_request request = {.app = sl_format(arena, "%d", (int)player->pid)};
    double deadline = sl_clock_now() + connection_patience;
    do {
        sl_shader_list list = {0};
        if (!sl_client_call(&cli->client, arena, &sl_method_shaders, &request, &list, SL_NEVER,
                            error) &&
            error->code != SL_ERROR_NOT_FOUND) {
            return false;
        }
        SL_EACH (shader, list.shaders) {
            if (sl_string_equal(shader->id, id)) {
                return true;
            }
        }
    } while (sl_clock_now() < deadline &&
             !sl_player_has_finished(player, arena, sl_clock_now() + connection_glance));
    return sl_player_outcome(player, error) &&
           SL_FAIL(error, SL_ERROR_NO_APP, "the player has not reached the server");
}

bool sl_player_name_loops(sl_cli *cli, sl_player_link *player, sl_arena *arena, const char *file,
                          const sl_compiled *compiled, sl_error *error) {
    sl_shader_request request = cli->arguments.shader;
    request.id = compiled->id;
    request.file = file;
    request.app = sl_format(arena, "%d", (int)player->pid);
    return !compiled->guarded || (sl_player_await_shader(cli, player, arena, compiled->id, error) &&
                                  sl_client_call(&cli->client, arena, &sl_method_swap, &request,
                                                 &(sl_swapped){0}, SL_NEVER, error));
}

void sl_player_end(sl_player_link *player) {
    end_player(player);
}

void sl_player_dismiss(sl_player_link *player) {
    shutdown(player->client.channel.socket, SHUT_WR);
}

bool sl_player_has_finished(sl_player_link *player, sl_arena *arena, double deadline) {
    sl_message message;
    sl_error error;
    while (!player->finished) {
        if (sl_channel_receive(&player->client.channel, arena, deadline, &message, &error)) {
            take_notification(player, arena, &message);
        } else if (error.code == SL_ERROR_TIMEOUT) {
            return false;
        } else {
            note_death(player, arena);
        }
    }
    return true;
}

bool sl_player_outcome(const sl_player_link *player, sl_error *error) {
    if (player->failure.code) {
        *error = player->failure;
    }
    return !player->failure.code;
}

bool sl_player_find_devices(sl_cli *cli, sl_player_devices *devices, sl_error *error) {
    sl_player_link *player = sl_player_start(cli, error);
    return player &&
           sl_player_call(player, cli->arena, &sl_method_player_devices, NULL, devices, error);
}

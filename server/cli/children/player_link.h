/* A command's hold on the player that it started. */
#ifndef SL_SERVER_CLI_CHILDREN_PLAYER_LINK_H
#define SL_SERVER_CLI_CHILDREN_PLAYER_LINK_H

#include "server/cli/cli.h"

#include <sys/types.h>

typedef struct sl_player_link {
    sl_client client;
    pid_t pid; /* 0 once it has been reaped */
    int status;
    bool finished;
    sl_error failure; /* that it finished with */
} sl_player_link;

/* The command's arena owns the player, and ends it. It has the layer if the environment says so. */
sl_player_link *sl_player_start(sl_cli *cli, sl_error *error);

/* A player that dies instead of answering gives an error that says how. */
bool sl_player_call(sl_player_link *player, sl_arena *arena, const sl_method *method,
                    const void *params, void *result, sl_error *error);

/* Has the server compile the file for the player, and shows any warnings. */
bool sl_player_compile(sl_cli *cli, sl_arena *arena, const char *file, bool guarded,
                       sl_compiled *compiled, sl_error *error);

bool sl_player_show(sl_cli *cli, sl_player_link *player, sl_arena *arena, const char *file,
                    const sl_compiled *compiled, sl_player_loaded *loaded, sl_error *error);

/* Waits until the server knows the player and that shader of it. It needs the layer. */
bool sl_player_await_shader(sl_cli *cli, sl_player_link *player, sl_arena *arena, const char *id,
                            sl_error *error);

/* A guarded module that the player was given ends a runaway loop in silence. This swaps the same
 * file in through the layer, so that the loop's line is named and a profile leaves the guard out.
 */
bool sl_player_name_loops(sl_cli *cli, sl_player_link *player, sl_arena *arena, const char *file,
                          const sl_compiled *compiled, sl_error *error);

/* Lets a player that repeats its frame go now, and not only when the command ends. */
void sl_player_dismiss(sl_player_link *player);

/* Ends and reaps it now, for a command that starts many. */
void sl_player_end(sl_player_link *player);

/* Reads what the player has said by the deadline. True once it has finished or died. */
bool sl_player_has_finished(sl_player_link *player, sl_arena *arena, double deadline);

/* How it finished. */
bool sl_player_outcome(const sl_player_link *player, sl_error *error);

/* The Vulkan devices of this machine. Fails with SL_ERROR_VULKAN if there is no driver. */
bool sl_player_find_devices(sl_cli *cli, sl_player_devices *devices, sl_error *error);

#endif

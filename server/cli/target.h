/* The TARGET of profile, half and inspect: a shader's ID, a FILE, or an app. */
#ifndef SL_SERVER_CLI_TARGET_H
#define SL_SERVER_CLI_TARGET_H

#include "server/cli/cli.h"

/* Completes `arguments->profile`. `*file` is NULL unless the target is one. */
bool sl_target_read(sl_arguments *arguments, const char *command, const char **file,
                    sl_error *error);

typedef bool sl_file_attempt(void *context, bool in_player, sl_error *error);

/* Attempts the work on a FILE in the connected apps, or in the player if there is none or --player
 * says so. `notes` are those of its result. */
bool sl_target_try_file(sl_cli *cli, sl_file_attempt *attempt, void *context, sl_strings *notes,
                        sl_error *error);

/* What to say of a player's option where an app runs the FILE; NULL if none was given. */
const char *sl_target_idle_player_option(const sl_cli *cli);

/* For any other target: adds a note if source options were given. */
void sl_target_note_idle_source_options(const sl_cli *cli, sl_strings *notes);

#endif

/* An app or a player that a command has started for the server to count in. */
#ifndef SL_SERVER_CLI_CHILDREN_LAUNCHED_H
#define SL_SERVER_CLI_CHILDREN_LAUNCHED_H

#include "server/cli/children/launch.h"
#include "server/cli/children/player_link.h"

typedef struct sl_launched {
    const char *mark;       /* NULL if nothing is launched */
    sl_player_link *player; /* or else an app: */
    pid_t app;              /* 0 once it has been reaped */
    int status;
    double next_search;

    /* What the player shows. */
    const char *file;
    const sl_compiled *compiled;
} sl_launched;

/* Gives what is started from now on the layer, and a name of its own. NULL on failure. */
const char *sl_launched_prepare(sl_cli *cli, sl_launched *state, sl_error *error);

/* Gives it a name that the server has chosen. */
void sl_launched_rename(sl_cli *cli, sl_launched *state, const char *name);

/* Starts the command line's APP. */
bool sl_launched_start_app(sl_cli *cli, sl_launched *state, sl_error *error);

/* Ends the player, or the app and all that it started. An app that is past its last frame may still
 * be writing its results, and gets `patience` seconds for that. */
void sl_launched_end(sl_launched *state, double patience);

bool sl_launched_has_ended(sl_launched *state, sl_arena *arena);

/* The value of SHADELINE_LAUNCH that it has. */
const char *sl_launched_name(const sl_launched *state);

/* Ends the program, and starts it afresh as the launch that a profile/ready names. */
bool sl_launched_restart(sl_cli *cli, sl_launched *state, const sl_message *ready, sl_error *error);

/* Adds the cause to the error about an app that drew nothing, and returns false. An app that finds
 * no driver ends as one that never looked for it does. */
bool sl_launched_explain_silence(sl_cli *cli, const sl_launched *state, sl_error *error);

/* The size and the time of a run in the player, and which inputs were made up. */
const char *sl_player_inputs_note(sl_arena *arena, const sl_player_settings *settings,
                                  const sl_player_loaded *loaded);

#endif

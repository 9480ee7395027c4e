/* The part of the man page that follows from the commands' tables. docs/shadeline.1.in is the rest.
 */
#ifndef SL_SERVER_CLI_USAGE_MANUAL_H
#define SL_SERVER_CLI_USAGE_MANUAL_H

#include "server/cli/cli.h"

/* In roff: a section of the commands, and one for each group of options. */
const char *sl_manual_commands(sl_arena *arena, sl_commands commands);

#endif

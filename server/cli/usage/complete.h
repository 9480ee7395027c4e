/* What completion.bash asks for at a press of Tab. */
#ifndef SL_SERVER_CLI_USAGE_COMPLETE_H
#define SL_SERVER_CLI_USAGE_COMPLETE_H

#include "server/cli/cli.h"

/* `line` is the command line up to the cursor, and `replaced` is the end of it that the shell will
 * replace: the last word, or what follows a quote, a "=" or a ":" in it.
 *
 * Prints items that each end in a NUL. The first is "words" or "files", and the others are the
 * replacements. Or else the first is "app", and the second is the number of words from APP on. */
void sl_complete(sl_cli *cli, sl_commands commands, const char *line, const char *replaced);

#endif

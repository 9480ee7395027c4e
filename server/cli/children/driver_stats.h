/* analyze --driver-stats. The player asks the driver, since it has the user's environment and a
 * driver may crash. */
#ifndef SL_SERVER_CLI_CHILDREN_DRIVER_STATS_H
#define SL_SERVER_CLI_CHILDREN_DRIVER_STATS_H

#include "server/cli/cli.h"

/* Turns each shader's `code` into its `driver`, or into a note that says why not. Fails if no
 * shader gets one, and leaves the profile fit to be shown even then. */
bool sl_driver_stats_add(sl_cli *cli, sl_profile *profile, sl_error *error);

#endif

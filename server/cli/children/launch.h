/* The environment that starts programs with the layer in them. */
#ifndef SL_SERVER_CLI_CHILDREN_LAUNCH_H
#define SL_SERVER_CLI_CHILDREN_LAUNCH_H

#include "base/process.h"
#include "server/cli/cli.h"

/* What loads the layer, above any layers that the environment already asks for. */
bool sl_layer_variables(const sl_cli *cli, const sl_address *address, sl_variables *variables,
                        sl_error *error);

/* Puts them into this process's environment, for what it starts or becomes. */
bool sl_layer_enable(const sl_cli *cli, sl_error *error);

#endif

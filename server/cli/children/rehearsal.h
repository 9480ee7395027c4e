/* A headless player runs a file exactly as it is, and an endless loop there would hang the GPU. So
 * the same frames are first run under the loop guard, and their results thrown away. */
#ifndef SL_SERVER_CLI_CHILDREN_REHEARSAL_H
#define SL_SERVER_CLI_CHILDREN_REHEARSAL_H

#include "server/cli/cli.h"

/* Fails, and names the loop, if the guard stops one. It does nothing for a shader without loops,
 * under --loop-limit 0, or on a CPU, where Ctrl-C ends any loop. Whatever else is wrong with the
 * file is left for the real run to report. */
bool sl_rehearse(sl_cli *cli, const char *file, sl_error *error);

#endif

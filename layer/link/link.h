/* The thread that talks to the server. It connects whenever there is none, for ever, and is the
 * only one that touches the socket. */
#ifndef SL_LAYER_LINK_LINK_H
#define SL_LAYER_LINK_LINK_H

#include "base/error.h"

/* Locked. Reads the environment, which only the app's threads can do safely. */
bool sl_link_prepare(sl_error *error);

void *sl_link_run(void *unused);

#endif

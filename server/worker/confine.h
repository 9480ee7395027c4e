/* What a worker does about a library that runs away with it. The libraries cannot be asked to stop,
 * and each fails in its own way when an allocation does, so signal handlers end the process with a
 * status that tells the server why. */
#ifndef SL_SERVER_WORKER_CONFINE_H
#define SL_SERVER_WORKER_CONFINE_H

#include <stddef.h>

enum {
    SL_WORKER_OUT_OF_MEMORY = 101,
    SL_WORKER_OUT_OF_STACK = 102,
};

/* Once, from near the top of the stack. `socket` leads to the server. */
void sl_confine_prepare(int socket, size_t memory_limit);

/* Between these two the process ends if it holds more memory than the limit, and ends together with
 * any program that it has started if the server does. */
void sl_confine_begin(void);
void sl_confine_end(void);

/* Gives what a large step has freed back to the system, so that it counts against no later one. */
void sl_confine_tidy(void);

#endif

/* How much the server takes on. docs/limits.md states these for users. */
#ifndef SL_SERVER_LIMITS_H
#define SL_SERVER_LIMITS_H

#include "base/error.h"

typedef struct sl_limits {
    size_t connections; /* that have shaken hands; as many again may be about to */
    size_t requests;    /* open on all connections together */
    size_t message;     /* bytes, as are the next four */
    size_t queue;       /* that one peer has yet to read */
    size_t traffic;     /* held for all peers: half-received, being handled, or unread */
    size_t library;     /* of the records of sources and shaders */
    size_t modules;     /* kept to spare compiling them again */
    size_t worker_memory;
    uint32_t worker_seconds; /* for one step */
} sl_limits;

/* The usual limits, lowered to fit this process's own on memory and open files. Fails if one of the
 * environment's settings for workers makes no sense. */
bool sl_limits_find(sl_limits *limits, sl_error *error);

#endif

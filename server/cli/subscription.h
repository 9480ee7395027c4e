/* A command's subscription to what happens on saves, kept up when the server is restarted. */
#ifndef SL_SERVER_CLI_SUBSCRIPTION_H
#define SL_SERVER_CLI_SUBSCRIPTION_H

#include "server/cli/cli.h"
#include "server/cli/events.h"

/* Fill in the first part and zero the rest. */
typedef struct sl_subscription {
    sl_cli *cli;
    sl_strings directories;
    const char *file;
    void (*saved)(void *context); /* called for each save of `file`, which is then not shown */
    void *context;

    sl_arena *arena; /* of the connection; NULL while there is none */
    sl_client client;
    double retry_at;
    sl_event_history history;
} sl_subscription;

/* Connects, starting a server if need be, and begins to watch. */
bool sl_subscription_open(sl_subscription *subscription, sl_error *error);

/* Shows events as they come, until the deadline or until `other`, unless it is -1, can be read. */
void sl_subscription_wait(sl_subscription *subscription, int other, double deadline);

void sl_subscription_close(sl_subscription *subscription);

#endif

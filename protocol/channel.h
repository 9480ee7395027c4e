/* Messages over a socket, for programs without an event loop: commands, workers, the player and
 * the layer's own thread. Every call returns by its deadline (see base/clock.h), and a peer that
 * has gone raises no SIGPIPE. One thread uses a channel at a time. */
#ifndef SL_PROTOCOL_CHANNEL_H
#define SL_PROTOCOL_CHANNEL_H

#include "protocol/framing.h"
#include "protocol/rpc.h"

/* Start with `sl_channel channel = {.socket = connected}`. */
typedef struct sl_channel {
    int socket;
    sl_framing_reader reader;
    uint32_t last_id; /* of the requests sent */
} sl_channel;

/* After a failure the channel is of no further use, since a part may have been sent. */
bool sl_channel_send(sl_channel *channel, sl_bytes frame, double deadline, sl_error *error);

/* Fails with SL_ERROR_TIMEOUT, after which the channel is still good, if no whole message has come
 * by the deadline. A deadline of 0 takes only what has already arrived: call it until it fails
 * before polling the socket, since one read may bring several messages. */
bool sl_channel_receive(sl_channel *channel, sl_arena *arena, double deadline, sl_message *message,
                        sl_error *error);

/* Closes the socket and sets it to -1. Closing twice is harmless. */
void sl_channel_close(sl_channel *channel);

#endif

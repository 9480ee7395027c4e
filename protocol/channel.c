#include "protocol/channel.h"

#include "base/clock.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Decides what follows a send or receive that moved nothing: true to try again. */
static bool wait_to_retry(int socket, short event, double deadline, sl_error *error) {
    if (errno != EAGAIN && errno != EINTR) {
        return SL_FAIL(error, SL_ERROR_CONNECTION, "the connection was lost: %s", strerror(errno));
    }
    struct pollfd waited = {.fd = socket, .events = event};
    return poll(&waited, 1, sl_clock_milliseconds_until(deadline)) != 0 ||
           SL_FAIL(error, SL_ERROR_TIMEOUT, "the other side did not answer in time");
}

bool sl_channel_send(sl_channel *channel, sl_bytes frame, double deadline, sl_error *error) {
    for (size_t sent = 0; sent < frame.size;) {
        ssize_t moved = send(channel->socket, frame.data + sent, frame.size - sent,
                             MSG_NOSIGNAL | MSG_DONTWAIT);
        if (moved >= 0) {
            sent += (size_t)moved;
        } else if (!wait_to_retry(channel->socket, POLLOUT, deadline, error)) {
            return false;
        }
    }
    return true;
}

bool sl_channel_receive(sl_channel *channel, sl_arena *arena, double deadline, sl_message *message,
                        sl_error *error) {
    for (;;) {
        sl_bytes body;
        sl_framing_status status = sl_framing_reader_next(&channel->reader, &body, error);
        if (status != SL_FRAMING_INCOMPLETE) {
            return status == SL_FRAMING_READY && sl_message_parse(arena, body, message, error);
        }
        unsigned char bytes[16384];
        ssize_t moved = recv(channel->socket, bytes, sizeof bytes, MSG_DONTWAIT);
        if (moved > 0) {
            sl_framing_reader_feed(&channel->reader, bytes, (size_t)moved);
        } else if (moved == 0) {
            return SL_FAIL(error, SL_ERROR_CONNECTION, "the connection was closed");
        } else if (!wait_to_retry(channel->socket, POLLIN, deadline, error)) {
            return false;
        }
    }
}

void sl_channel_close(sl_channel *channel) {
    if (channel->socket >= 0) {
        close(channel->socket);
    }
    sl_framing_reader_free(&channel->reader);
    channel->socket = -1;
}

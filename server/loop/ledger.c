#include "server/loop/ledger.h"

#include <utlist.h>

enum {
    MOST_REQUESTS = 256, /* open on one connection */
    SURE_REQUESTS = 4,   /* that it may open whatever the others do */
};

void sl_ledger_enter(sl_ledger *ledger, sl_peer *peer) {
    peer->ledger = ledger;
    DL_APPEND(ledger->peers, peer);
}

void sl_ledger_leave(sl_peer *peer) {
    if (peer->ledger) {
        DL_DELETE(peer->ledger->peers, peer);
        peer->ledger = NULL;
    }
}

bool sl_ledger_admits_request(const sl_peer *peer, sl_error *error) {
    if (!peer->ledger || peer->served_count < SURE_REQUESTS) {
        return true;
    }
    if (peer->served_count >= MOST_REQUESTS) {
        return SL_FAIL(error, SL_ERROR_LIMIT, "a connection may have %d requests open at once",
                       MOST_REQUESTS);
    }
    size_t open = 0;
    const sl_peer *other;
    DL_FOREACH (peer->ledger->peers, other) {
        open += other->served_count;
    }
    return open < peer->ledger->limits->requests ||
           SL_FAIL(error, SL_ERROR_LIMIT,
                   "the server has its limit of %zu requests open; wait for an answer first",
                   peer->ledger->limits->requests);
}

static size_t held_for(const sl_peer *peer) {
    size_t unparsed = peer->reader.end - peer->reader.start;
    return peer->refusal.code ? 0 : unparsed + peer->kept_bytes + peer->queued_bytes;
}

void sl_ledger_review(sl_peer *peer) {
    if (!peer->ledger) {
        return;
    }
    const sl_limits *limits = peer->ledger->limits;
    sl_error error;
    if (peer->queued_bytes > limits->queue) {
        sl_error_set(&error, SL_ERROR_LIMIT, "a connection has left more than %zu MiB unread",
                     limits->queue >> 20);
        sl_peer_refuse(peer, &error);
    }
    size_t held = 0;
    sl_peer *greediest = peer;
    sl_peer *other;
    DL_FOREACH (peer->ledger->peers, other) {
        held += held_for(other);
        greediest = held_for(other) > held_for(greediest) ? other : greediest;
    }
    if (held > limits->traffic) {
        sl_error_set(&error, SL_ERROR_LIMIT,
                     "the server holds more than %zu MiB of messages, and the most for this "
                     "connection",
                     limits->traffic >> 20);
        sl_peer_refuse(greediest, &error);
    }
}

/* Holds peers to their limits, each alone and all together. When all together ask too much, it is
 * the greediest that pays, and not whoever happens to come next. */
#ifndef SL_SERVER_LOOP_LEDGER_H
#define SL_SERVER_LOOP_LEDGER_H

#include "server/limits.h"
#include "server/loop/peer.h"

typedef struct sl_ledger {
    const sl_limits *limits;
    sl_peer *peers;
} sl_ledger;

/* The peer leaves it by closing. */
void sl_ledger_enter(sl_ledger *ledger, sl_peer *peer);
void sl_ledger_leave(sl_peer *peer);

/* The following take any peer, and let one that is in no ledger do as it likes. */

/* Whether the peer may open one more request. */
bool sl_ledger_admits_request(const sl_peer *peer, sl_error *error);

/* For when more memory is held for the peer. May refuse it, or another. */
void sl_ledger_review(sl_peer *peer);

#endif

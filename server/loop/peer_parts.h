/* What the three files of a peer need of each other. */
#ifndef SL_SERVER_LOOP_PEER_PARTS_H
#define SL_SERVER_LOOP_PEER_PARTS_H

#include "server/loop/peer.h"

/* Takes over the arena, which owns the frame. */
void sl_peer_send(sl_peer *peer, sl_arena *arena, sl_bytes frame);
void sl_peer_send_error(sl_peer *peer, const cJSON *id, const sl_error *error);

/* `arena` owns the message, and is held for as long as that is needed. */
void sl_peer_take_answer(sl_peer *peer, sl_arena *arena, const sl_message *message);
bool sl_peer_serve(sl_peer *peer, sl_arena *arena, const sl_message *message, sl_error *error);

/* Obeys a $/cancelRequest. */
void sl_peer_cancel_request(sl_peer *peer, const sl_message *message);

/* For a peer that has closed. */
void sl_peer_wake_calls(sl_peer *peer);
void sl_peer_cancel_requests(sl_peer *peer);

#endif

/* One connection's conversation with the server, apart from the socket. For the link's thread. */
#ifndef SL_LAYER_LINK_SESSION_H
#define SL_LAYER_LINK_SESSION_H

#include "protocol/app.h"

typedef struct sl_draw_watch sl_draw_watch;

/* Start with a zeroed one that has a number and an arena. */
typedef struct sl_session {
    uint32_t number; /* that no earlier connection had */
    uint32_t last_request;
    bool change_announced;
    bool hud_announced;
    double next_announcement;
    sl_draw_watch *watches;

    sl_arena *arena; /* the link resets it whenever it has sent the outbox */
    SL_ARRAY(sl_bytes) outbox;
} sl_session;

void sl_session_receive(sl_session *session, const sl_message *message);

/* Adds to the outbox whatever has become due. Returns when to call it again at the latest. */
double sl_session_advance(sl_session *session);

/* Counting and timing end; edits stay. */
void sl_session_end(sl_session *session);

#endif

/* LSP's framing: "Content-Length: N\r\n\r\n", then N bytes. No I/O happens here. */
#ifndef SL_PROTOCOL_FRAMING_H
#define SL_PROTOCOL_FRAMING_H

#include "base/error.h"

enum {
    SL_FRAMING_HEADER_LIMIT = 4096,
    SL_FRAMING_BODY_LIMIT = 256 << 20,
};

/* A zeroed reader is ready. */
typedef struct sl_framing_reader {
    unsigned char *data;
    size_t start; /* of the first byte not yet handed out */
    size_t end;
    size_t capacity;
    size_t body_limit; /* 0 for SL_FRAMING_BODY_LIMIT */
} sl_framing_reader;

typedef enum sl_framing_status {
    SL_FRAMING_READY,
    SL_FRAMING_INCOMPLETE,
    SL_FRAMING_BROKEN, /* the stream cannot be read any further */
} sl_framing_status;

void sl_framing_reader_feed(sl_framing_reader *reader, const void *bytes, size_t size);

/* Lets go of the room that a large message took. Feeding does so too. */
void sl_framing_reader_shrink(sl_framing_reader *reader);

/* Takes the next body, which stays valid until either of those. */
sl_framing_status sl_framing_reader_next(sl_framing_reader *reader, sl_bytes *body,
                                         sl_error *error);

void sl_framing_reader_free(sl_framing_reader *reader);

/* The body behind its header. */
sl_bytes sl_framing_wrap(sl_arena *arena, const char *body);

#endif

#include "protocol/framing.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    IDLE_CAPACITY = 1 << 20, /* a reader keeps no more than this after a large message */
};

void sl_framing_reader_shrink(sl_framing_reader *reader) {
    size_t pending = reader->end - reader->start;
    if (reader->capacity > IDLE_CAPACITY && pending < reader->capacity / 4) {
        memmove(reader->data, reader->data + reader->start, pending);
        reader->data = sl_reallocate(reader->data, pending, 1);
        reader->start = 0;
        reader->end = reader->capacity = pending;
    }
}

void sl_framing_reader_feed(sl_framing_reader *reader, const void *bytes, size_t size) {
    sl_framing_reader_shrink(reader);
    size_t pending = reader->end - reader->start;
    if (reader->start) {
        memmove(reader->data, reader->data + reader->start, pending);
    }
    if (!reader->data || pending + size > reader->capacity) {
        reader->capacity = SL_MAX(pending + size, 2 * reader->capacity);
        reader->data = sl_reallocate(reader->data, reader->capacity, 1);
    }
    memcpy(reader->data + pending, bytes, size);
    reader->start = 0;
    reader->end = pending + size;
}

/* `header` is NUL-terminated, and each of its lines ends in "\r\n". */
static bool parse_length(const char *header, size_t limit, size_t *length, sl_error *error) {
    static const char name[] = "Content-Length:";
    const char *line = header;
    while (line && strncasecmp(line, name, strlen(name)) != 0) {
        line = strchr(line, '\n');
        line = line ? line + 1 : NULL;
    }
    if (!line) {
        return SL_FAIL(error, SL_ERROR_PROTOCOL, "a message has no Content-Length header");
    }
    const char *value = line + strlen(name);
    value += strspn(value, " \t");
    size_t digits = strspn(value, "0123456789");
    if (!digits || value[digits + strspn(value + digits, " \t")] != '\r') {
        return SL_FAIL(error, SL_ERROR_PROTOCOL, "a message's Content-Length is not a number");
    }
    unsigned long long parsed = strtoull(value, NULL, 10);
    if (parsed > limit) {
        return SL_FAIL(error, SL_ERROR_LIMIT, "a message is larger than the limit of %zu bytes",
                       limit);
    }
    *length = (size_t)parsed;
    return true;
}

sl_framing_status sl_framing_reader_next(sl_framing_reader *reader, sl_bytes *body,
                                         sl_error *error) {
    size_t pending = reader->end - reader->start;
    if (!pending) {
        return SL_FRAMING_INCOMPLETE;
    }
    const unsigned char *start = reader->data + reader->start;
    const unsigned char *blank =
        memmem(start, SL_MIN(pending, (size_t)SL_FRAMING_HEADER_LIMIT), "\r\n\r\n", 4);
    if (!blank && pending < SL_FRAMING_HEADER_LIMIT) {
        return SL_FRAMING_INCOMPLETE;
    }
    if (!blank) {
        sl_error_set(error, SL_ERROR_PROTOCOL, "a message's header is longer than %d bytes",
                     SL_FRAMING_HEADER_LIMIT);
        return SL_FRAMING_BROKEN;
    }
    size_t header_size = (size_t)(blank - start) + 4;
    char header[SL_FRAMING_HEADER_LIMIT + 1];
    memcpy(header, start, header_size);
    header[header_size] = '\0';

    size_t length = 0;
    size_t limit = reader->body_limit ? reader->body_limit : SL_FRAMING_BODY_LIMIT;
    if (!parse_length(header, limit, &length, error)) {
        return SL_FRAMING_BROKEN;
    }
    if (pending - header_size < length) {
        return SL_FRAMING_INCOMPLETE;
    }
    *body = (sl_bytes){start + header_size, length};
    reader->start += header_size + length;
    return SL_FRAMING_READY;
}

void sl_framing_reader_free(sl_framing_reader *reader) {
    free(reader->data);
    *reader = (sl_framing_reader){.body_limit = reader->body_limit};
}

sl_bytes sl_framing_wrap(sl_arena *arena, const char *body) {
    sl_text frame = {.arena = arena};
    sl_text_format(&frame, "Content-Length: %zu\r\n\r\n", strlen(body));
    sl_text_append(&frame, body);
    return (sl_bytes){(const unsigned char *)frame.data, frame.length};
}

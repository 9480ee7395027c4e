#include "editor-plugin/lsp/text/buffer.h"

#include <string.h>

sl_buffer sl_buffer_create(sl_arena *arena, const char *text) {
    return (sl_buffer){.arena = arena, .data = sl_string_copy(arena, text), .end = strlen(text)};
}

size_t sl_buffer_size(const sl_buffer *buffer) {
    return buffer->gap_start + buffer->end - buffer->gap_end;
}

static void move_gap_up(sl_buffer *buffer) {
    char *data = buffer->data;
    size_t start = buffer->gap_start - 1;
    start -= start && data[start] == '\n' && data[start - 1] == '\r';
    while (start && !strchr("\r\n", data[start - 1])) {
        start--;
    }
    buffer->gap_end -= buffer->gap_start - start;
    memmove(data + buffer->gap_end, data + start, buffer->gap_start - start);
    buffer->gap_start = start;
    buffer->line--;
}

/* To the line, or else the last one. */
static void move_gap(sl_buffer *buffer, uint32_t line) {
    while (buffer->line > line) {
        move_gap_up(buffer);
    }
    for (; buffer->line < line; buffer->line++) {
        const char *rest = buffer->data + buffer->gap_end;
        if (!rest[strcspn(rest, "\r\n")]) {
            break;
        }
        size_t size = sl_position_offset(rest, (sl_position){.line = 1});
        memmove(buffer->data + buffer->gap_start, rest, size);
        buffer->gap_start += size;
        buffer->gap_end += size;
    }
}

static void widen_gap(sl_buffer *buffer, size_t needed) {
    if (buffer->gap_end - buffer->gap_start < needed) {
        size_t added = needed + buffer->end;
        char *data = SL_NEW_ARRAY(buffer->arena, char, buffer->end + added + 1);
        memcpy(data, buffer->data, buffer->gap_start);
        memcpy(data + buffer->gap_end + added, buffer->data + buffer->gap_end,
               buffer->end - buffer->gap_end);
        buffer->data = data;
        buffer->gap_end += added;
        buffer->end += added;
    }
}

static size_t offset_after_gap(const sl_buffer *buffer, sl_position position) {
    position.line -= buffer->line;
    return sl_position_offset(buffer->data + buffer->gap_end, position);
}

/* The gap goes a line further up, since an edit at a line's start can make one line end of two. */
void sl_buffer_replace(sl_buffer *buffer, sl_range range, const char *text) {
    move_gap(buffer, SL_MIN(range.start.line, range.end.line));
    move_gap(buffer, buffer->line - (buffer->line > 0));
    size_t start = offset_after_gap(buffer, range.start);
    size_t end = offset_after_gap(buffer, range.end);
    size_t kept = SL_MIN(start, end);
    size_t size = strlen(text);
    widen_gap(buffer, size);
    size_t moved_to = buffer->gap_end + SL_MAX(start, end) - size - kept;
    memmove(buffer->data + moved_to, buffer->data + buffer->gap_end, kept);
    memcpy(buffer->data + moved_to + kept, text, size);
    buffer->gap_end = moved_to;
}

const char *sl_buffer_text(sl_buffer *buffer) {
    move_gap(buffer, 0);
    return buffer->data + buffer->gap_end;
}

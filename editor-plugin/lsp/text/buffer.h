/* A text that takes many edits in a row. Replacing a word everywhere comes as thousands, in order
 * or in reverse, and each costs only its own line and the way there from the one before. */
#ifndef SL_LSP_TEXT_BUFFER_H
#define SL_LSP_TEXT_BUFFER_H

#include "editor-plugin/lsp/text/lines.h"

/* The text has a gap, which is at the start of a line. */
typedef struct sl_buffer {
    sl_arena *arena;
    char *data;
    size_t gap_start;
    size_t gap_end;
    size_t end;    /* of the text, where a NUL is */
    uint32_t line; /* that follows the gap */
} sl_buffer;

sl_buffer sl_buffer_create(sl_arena *arena, const char *text);

size_t sl_buffer_size(const sl_buffer *buffer);

/* The range's ends may come in either order, and lie beyond their lines or the text. */
void sl_buffer_replace(sl_buffer *buffer, sl_range range, const char *text);

/* Valid until the next edit. */
const char *sl_buffer_text(sl_buffer *buffer);

#endif

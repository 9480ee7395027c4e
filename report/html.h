/* A page carries its documents as JSON, and its script (page/) puts them on the screen as text
 * nodes. So nothing of the user's is ever parsed as markup. */
#ifndef SL_REPORT_HTML_H
#define SL_REPORT_HTML_H

#include "protocol/json.h"

/* `style` and `script` follow those that all pages share. */
void sl_html_begin(sl_text *out, const char *style);
void sl_html_document(sl_text *out, const char *id, const char *json);
void sl_html_end(sl_text *out, const char *script);

const char *sl_html_json(sl_arena *arena, const sl_type *type, const void *value);

#endif

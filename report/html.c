#include "report/html.h"

#include "report/export.h"

#include <string.h>

extern const char sl_page_style[], sl_page_script[], sl_profile_script[];

void sl_html_begin(sl_text *out, const char *style) {
    sl_text_format(out,
                   "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                   "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<title>Shadeline</title>\n<link rel=\"icon\" href=\"data:,\">\n"
                   "<style>\n%s%s</style>\n<body>\n"
                   "<noscript>This page needs JavaScript. <code>shadeline report</code> shows "
                   "a saved profile or frame as text.</noscript>\n",
                   sl_page_style, style);
}

/* Inside a script element only "<" can end it or change how it is read. */
void sl_html_document(sl_text *out, const char *id, const char *json) {
    sl_text_format(out, "<script type=\"application/json\" id=\"%s\">", id);
    for (const char *found; (found = strchr(json, '<')); json = found + 1) {
        sl_text_append_bytes(out, json, (size_t)(found - json));
        sl_text_append(out, "\\u003c");
    }
    sl_text_append(out, json);
    sl_text_append(out, "</script>\n");
}

void sl_html_end(sl_text *out, const char *script) {
    sl_text_format(out, "<script>\n\"use strict\";\n%s%s</script>\n</html>\n", sl_page_script,
                   script);
}

const char *sl_html_json(sl_arena *arena, const sl_type *type, const void *value) {
    return sl_json_print(arena, sl_json_adopt(arena, sl_json_encode(type, value)), false);
}

const char *sl_export_html(sl_arena *arena, const sl_profile *profile, const sl_half *half) {
    sl_text out = {.arena = arena};
    sl_html_begin(&out, "");
    sl_html_document(&out, "profile-document", sl_html_json(arena, &sl_profile_type, profile));
    if (half) {
        sl_half shown = *half;
        shown.shader = NULL;
        shown.files.count = 0;
        sl_html_document(&out, "half-document", sl_html_json(arena, &sl_half_type, &shown));
    }
    sl_html_end(&out, sl_profile_script);
    return sl_text_string(&out);
}

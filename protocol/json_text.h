/* The limits of JSON as text, and the lines of its faults, for files that people write. */
#ifndef SL_PROTOCOL_JSON_TEXT_H
#define SL_PROTOCOL_JSON_TEXT_H

#include "protocol/json.h"

/* Past these, sl_json_parse and sl_json_decode fail with SL_ERROR_LIMIT. */
enum {
    SL_JSON_DEPTH_LIMIT = 256,       /* all that walks a document recurses, on a task's stack too */
    SL_JSON_VALUE_LIMIT = 1 << 24,   /* two bytes of text become eighty of memory */
    SL_JSON_DECODED_LIMIT = 1 << 30, /* bytes of structs, of which three bytes make a whole one */
};

/* As sl_json_parse, with the line of the fault apart from its message. */
cJSON *sl_json_parse_placed(sl_arena *arena, sl_bytes text, uint32_t *line, sl_error *error);

/* As sl_json_decode. The culprit is the wrong value, or the object that lacks one. */
bool sl_json_decode_placed(sl_arena *arena, const sl_type *type, const cJSON *json, void *value,
                           const cJSON **culprit, sl_error *error);

/* The line on which a value of `document` starts, in the text that it was parsed from. */
uint32_t sl_json_line(sl_bytes text, const cJSON *document, const cJSON *value);

#endif

/* cJSON reads and writes the text. It keeps no positions and has no say in memory, so a scanner
 * goes over the text first, which knows just enough to tell where each value starts. */
#include "protocol/json_text.h"

#include "base/utf8.h"

#include <string.h>

typedef struct scanner {
    sl_bytes text;
    size_t at;     /* the start of the value that was found last */
    size_t values; /* so far */
    size_t depth;  /* of that value */
    bool in_object[SL_JSON_DEPTH_LIMIT + 1];
} scanner;

/* For cJSON, as for this, every control character is blank. */
static size_t skip_blanks(sl_bytes text, size_t at) {
    while (at < text.size && text.data[at] <= ' ') {
        at++;
    }
    return at;
}

/* From the opening quote to the closing one. */
static size_t skip_string(sl_bytes text, size_t at) {
    for (at++; at < text.size && text.data[at] != '"'; at++) {
        at += text.data[at] == '\\';
    }
    return at;
}

/* A value follows a colon, or a bracket or comma of a list. False at the text's end. */
static bool next_value(scanner *self) {
    sl_bytes text = self->text;
    for (size_t at = self->at; at < text.size; at++) {
        unsigned char character = text.data[at];
        if (character == '"') {
            at = skip_string(text, at);
        } else if (character == '[' || character == '{') {
            self->depth++;
            self->in_object[SL_MIN(self->depth, SL_JSON_DEPTH_LIMIT)] = character == '{';
        } else if (character == ']' || character == '}') {
            self->depth -= self->depth > 0;
        }
        bool in_object = self->in_object[SL_MIN(self->depth, SL_JSON_DEPTH_LIMIT)];
        if (character == ':' || ((character == '[' || character == ',') && !in_object)) {
            self->at = skip_blanks(text, at + 1);
            if (self->at < text.size && text.data[self->at] != ']') {
                self->values++;
                return true;
            }
        }
    }
    return false;
}

static scanner start_scanning(sl_bytes text) {
    return (scanner){.text = text, .at = skip_blanks(text, 0), .values = 1};
}

static uint32_t line_at(sl_bytes text, size_t offset) {
    uint32_t line = 1;
    for (size_t i = 0; i < offset; i++) {
        line += text.data[i] == '\n';
    }
    return line;
}

static bool check_limits(sl_bytes text, size_t *offset, sl_error *error) {
    for (scanner self = start_scanning(text); next_value(&self);) {
        *offset = self.at;
        if (self.depth > SL_JSON_DEPTH_LIMIT) {
            return SL_FAIL(error, SL_ERROR_LIMIT, "nested more than the limit of %d levels deep",
                           SL_JSON_DEPTH_LIMIT);
        }
        if (self.values > SL_JSON_VALUE_LIMIT) {
            return SL_FAIL(error, SL_ERROR_LIMIT, "over the limit of %d values",
                           SL_JSON_VALUE_LIMIT);
        }
    }
    return true;
}

static void delete_json(void *json) {
    cJSON_Delete(json);
}

cJSON *sl_json_adopt(sl_arena *arena, cJSON *json) {
    sl_arena_defer(arena, delete_json, json);
    return json;
}

cJSON *sl_json_parse_placed(sl_arena *arena, sl_bytes text, uint32_t *line, sl_error *error) {
    size_t offset = 0;
    if (check_limits(text, &offset, error)) {
        const char *start = (const char *)text.data;
        const char *end = start;
        cJSON *json = cJSON_ParseWithLengthOpts(start, text.size, &end, false);
        offset = (size_t)(end - start);
        if (sl_json_adopt(arena, json) && (offset = skip_blanks(text, offset)) == text.size) {
            return json;
        }
        sl_error_set(error, SL_ERROR_PROTOCOL, "not valid JSON");
    }
    *line = line_at(text, offset);
    return NULL;
}

cJSON *sl_json_parse(sl_arena *arena, sl_bytes text, sl_error *error) {
    uint32_t line = 0;
    cJSON *json = sl_json_parse_placed(arena, text, &line, error);
    if (!json) {
        sl_error_set(error, error->code, "%s at line %u", error->message, line);
    }
    return json;
}

/* Takes the scanner through `json` in step, and stops at the wanted value. */
static bool scan_to(scanner *self, const cJSON *json, const cJSON *wanted) {
    for (const cJSON *each = json->child; json != wanted && each; each = each->next) {
        if (next_value(self) && scan_to(self, each, wanted)) {
            return true;
        }
    }
    return json == wanted;
}

uint32_t sl_json_line(sl_bytes text, const cJSON *document, const cJSON *value) {
    scanner self = start_scanning(text);
    return scan_to(&self, document, value) ? line_at(text, self.at) : 1;
}

/* Strings that were only passed through may hold any bytes. */
const char *sl_json_print(sl_arena *arena, const cJSON *json, bool indented) {
    char *text = indented ? cJSON_Print(json) : cJSON_PrintUnformatted(json);
    sl_arena_defer(arena, cJSON_free, text);
    return text ? sl_utf8_repair(arena, text) : "null";
}

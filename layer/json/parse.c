#include "layer/json/nodes.h"

#include "base/array.h"

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATE_BITS = 10,
};

typedef struct reader {
    const char *at;
    const char *end;
} reader;

static bool take(reader *input, const char *word) {
    size_t length = strlen(word);
    bool found = (size_t)(input->end - input->at) >= length && !memcmp(input->at, word, length);
    input->at += found ? length : 0;
    return found;
}

static bool is_at(const reader *input, const char *characters) {
    return input->at < input->end && *input->at && strchr(characters, *input->at);
}

static bool take_token(reader *input, const char *word) {
    while (is_at(input, " \t\r\n")) {
        input->at++;
    }
    return take(input, word);
}

static bool read_code_unit(reader *input, uint32_t *unit) {
    char digits[5] = "";
    for (int i = 0; i < 4 && is_at(input, "0123456789abcdefABCDEF"); i++) {
        digits[i] = *input->at++;
    }
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    return digits[3];
}

static bool read_code_point(reader *input, uint32_t *point) {
    const uint32_t mask = (1 << SURROGATE_BITS) - 1;
    if (!read_code_unit(input, point) || (*point & ~mask) == LOW_SURROGATE) {
        return false;
    }
    if ((*point & ~mask) != HIGH_SURROGATE) {
        return true;
    }
    uint32_t low = 0;
    bool paired = take(input, "\\u") && read_code_unit(input, &low);
    *point = 0x10000 + ((*point & mask) << SURROGATE_BITS) + (low & mask);
    return paired && (low & ~mask) == LOW_SURROGATE;
}

/* After the backslash. Returns the end of what it has written, or NULL. */
static char *read_escape(reader *input, char *out) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (is_at(input, letters)) {
        *out = meanings[strchr(letters, *input->at++) - letters];
        return out + 1;
    }
    uint32_t point;
    if (!take(input, "u") || !read_code_point(input, &point)) {
        return NULL;
    }
    int following = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *out++ = (char)((following ? 0xff80u >> following : 0) | point >> 6 * following);
    while (following--) {
        *out++ = (char)(0x80 | (point >> 6 * following & 0x3f));
    }
    return out;
}

/* After the opening quote. */
static char *read_string(reader *input) {
    size_t room = (size_t)(input->end - input->at), length = 0;
    while (length < room && input->at[length] != '"') {
        length += input->at[length] == '\\' ? 2 : 1;
    }
    if (length >= room) {
        return NULL;
    }
    reader inside = {input->at, input->at + length};
    char *text = sl_allocate(length + 1, 1);
    char *out = text;
    while (out && inside.at < inside.end) {
        char next = *inside.at++;
        *out = next;
        out = next == '\\' ? read_escape(&inside, out) : out + 1;
    }
    input->at = inside.at + (out != NULL);
    free(out ? NULL : text);
    return out ? text : NULL;
}

static cJSON *read_number(reader *input) {
    reader ahead = *input;
    while (is_at(&ahead, "0123456789+-.eE")) {
        ahead.at++;
    }
    size_t length = (size_t)(ahead.at - input->at);
    char *text = memcpy(sl_allocate(length + 1, 1), input->at, length);
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); /* the app's may have a decimal comma */
    char *end;
    double number = strtod_l(text, &end, plain);
    freelocale(plain);
    size_t taken = (size_t)(end - text);
    free(text);
    input->at += taken;
    return taken ? cJSON_CreateNumber(number) : NULL;
}

static cJSON *read_value(reader *input, int depth);

static bool read_child(reader *input, cJSON *parent, int depth) {
    char *name = NULL;
    bool is_named =
        !cJSON_IsObject(parent) ||
        (take_token(input, "\"") && (name = read_string(input)) && take_token(input, ":"));
    cJSON *child = is_named ? read_value(input, depth) : NULL;
    if (!child) {
        free(name);
        return false;
    }
    child->string = name;
    return cJSON_AddItemToArray(parent, child);
}

static cJSON *read_children(reader *input, int type, const char *closing, int depth) {
    cJSON *parent = sl_json_node(type);
    bool valid = depth <= CJSON_NESTING_LIMIT;
    while (valid && !take_token(input, closing)) {
        valid = (!parent->child || take(input, ",")) && read_child(input, parent, depth);
    }
    cJSON_Delete(valid ? NULL : parent);
    return valid ? parent : NULL;
}

static cJSON *read_value(reader *input, int depth) {
    if (take_token(input, "\"")) {
        char *text = read_string(input);
        cJSON *json = text ? sl_json_node(cJSON_String) : NULL;
        if (json) {
            json->valuestring = text;
        }
        return json;
    }
    return take(input, "{")              ? read_children(input, cJSON_Object, "}", depth + 1)
           : take(input, "[")            ? read_children(input, cJSON_Array, "]", depth + 1)
           : take(input, "null")         ? cJSON_CreateNull()
           : take(input, "true")         ? cJSON_CreateBool(true)
           : take(input, "false")        ? cJSON_CreateBool(false)
           : is_at(input, "-0123456789") ? read_number(input)
                                         : NULL;
}

/* The caller looks at what follows the value. */
cJSON *cJSON_ParseWithLengthOpts(const char *value, size_t buffer_length,
                                 const char **return_parse_end,
                                 cJSON_bool require_null_terminated) {
    (void)require_null_terminated;
    reader input = {value, value + buffer_length};
    cJSON *json = read_value(&input, 0);
    *return_parse_end = input.at;
    return json;
}

/* The layer's own JSON, with cJSON as the oracle. The build gives the layer's functions a prefix.
 *
 * Both must read the same from a text, and each must read what the other prints. */
#include "tests/fuzz/message.h"

#include <math.h>
#include <string.h>

/* NOLINTBEGIN(readability-identifier-naming): cJSON's names */
__typeof__(cJSON_ParseWithLengthOpts) layer_cJSON_ParseWithLengthOpts;
__typeof__(cJSON_PrintUnformatted) layer_cJSON_PrintUnformatted;
__typeof__(cJSON_Duplicate) layer_cJSON_Duplicate;
__typeof__(cJSON_Delete) layer_cJSON_Delete;
__typeof__(cJSON_free) layer_cJSON_free;
/* NOLINTEND(readability-identifier-naming) */

/* A number that is too large is printed as null. */
static int printed_type(const cJSON *json) {
    return cJSON_IsNumber(json) && !isfinite(json->valuedouble) ? cJSON_NULL : json->type;
}

/* Exact and in order, unlike cJSON_Compare. */
static bool are_same(const cJSON *a, const cJSON *b) {
    for (; a && b; a = a->next, b = b->next) {
        if (printed_type(a) != printed_type(b) || !sl_string_equal(a->string, b->string) ||
            !sl_string_equal(a->valuestring, b->valuestring) ||
            (printed_type(a) == cJSON_Number && a->valuedouble != b->valuedouble) ||
            !are_same(a->child, b->child)) {
            return false;
        }
    }
    return a == b;
}

/* cJSON takes more than JSON: a byte-order mark, any control character as a blank, and \u without
 * its digits. It prints none of them. */
static bool may_be_lax(sl_bytes text) {
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = text.data[i];
        if ((byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r') || (!i && byte == 0xef) ||
            (i && byte == 'u' && text.data[i - 1] == '\\')) {
            return true;
        }
    }
    return false;
}

static void check_printing(const cJSON *ours) {
    cJSON *copy = layer_cJSON_Duplicate(ours, true);
    char *text = layer_cJSON_PrintUnformatted(copy);
    cJSON *theirs = cJSON_Parse(text);
    CHECK(are_same(ours, theirs), "cJSON reads something else from the layer's %s", text);
    cJSON_Delete(theirs);
    layer_cJSON_free(text);
    layer_cJSON_Delete(copy);
}

/* Gives what cJSON has read, or NULL. */
static cJSON *read_with_both(sl_bytes text, bool may_refuse) {
    const char *start = (const char *)text.data;
    const char *our_end;
    const char *their_end;
    cJSON *ours = layer_cJSON_ParseWithLengthOpts(start, text.size, &our_end, false);
    cJSON *theirs = cJSON_ParseWithLengthOpts(start, text.size, &their_end, false);
    CHECK(ours ? are_same(ours, theirs) && our_end == their_end : !theirs || may_refuse,
          "the layer and cJSON disagree about %.*s", (int)text.size, start);
    if (ours) {
        check_printing(ours);
    }
    layer_cJSON_Delete(ours);
    return theirs;
}

void check_layer_json(sl_bytes text) {
    cJSON *json = text.size ? read_with_both(text, may_be_lax(text)) : NULL;
    if (json) {
        char *printed = cJSON_PrintUnformatted(json);
        cJSON_Delete(read_with_both(sl_string_bytes(printed), false));
        cJSON_free(printed);
    }
    cJSON_Delete(json);
}

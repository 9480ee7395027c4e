#include "editor-plugin/lsp/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const cJSON *sl_get(const cJSON *json, const char *path) {
    size_t length = strcspn(path, ".");
    for (const cJSON *member = cJSON_IsObject(json) ? json->child : NULL; member;
         member = member->next) {
        if (strncmp(member->string, path, length) == 0 && !member->string[length]) {
            return path[length] ? sl_get(member, path + length + 1) : member;
        }
    }
    return NULL;
}

const char *sl_get_string(const cJSON *json, const char *path) {
    return cJSON_GetStringValue(sl_get(json, path));
}

bool sl_get_flag(const cJSON *json, const char *path) {
    return cJSON_IsTrue(sl_get(json, path));
}

/* Editors say "the end" with all sorts of large and negative numbers. */
static bool get_index(const cJSON *json, const char *name, uint32_t *index) {
    double number = cJSON_GetNumberValue(sl_get(json, name));
    *index = number > 0 ? (uint32_t)fmin(number, INT32_MAX) : 0;
    return !isnan(number);
}

bool sl_get_position(const cJSON *json, const char *path, sl_position *position) {
    json = sl_get(json, path);
    return get_index(json, "line", &position->line) &&
           get_index(json, "character", &position->character);
}

bool sl_get_range(const cJSON *json, const char *path, sl_range *range) {
    json = sl_get(json, path);
    return sl_get_position(json, "start", &range->start) &&
           sl_get_position(json, "end", &range->end);
}

cJSON *sl_new_object(sl_arena *arena) {
    return sl_json_adopt(arena, cJSON_CreateObject());
}

cJSON *sl_new_list(sl_arena *arena) {
    return sl_json_adopt(arena, cJSON_CreateArray());
}

cJSON *sl_put_item(cJSON *list) {
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(list, item);
    return item;
}

void sl_put_string(cJSON *object, const char *name, const char *string) {
    if (string) {
        cJSON_AddItemToObject(object, name, sl_json_encode(&sl_string_type, &string));
    }
}

void sl_put_amount(cJSON *object, const char *name, double amount) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.4g", amount);
    cJSON_AddNumberToObject(object, name, strtod(digits, NULL));
}

void sl_put_position(cJSON *object, const char *name, sl_position position) {
    cJSON *json = cJSON_AddObjectToObject(object, name);
    cJSON_AddNumberToObject(json, "line", position.line);
    cJSON_AddNumberToObject(json, "character", position.character);
}

void sl_put_range(cJSON *object, const char *name, sl_range range) {
    cJSON *json = cJSON_AddObjectToObject(object, name);
    sl_put_position(json, "start", range.start);
    sl_put_position(json, "end", range.end);
}

void sl_put_markup(cJSON *object, const char *name, const sl_markup *markup) {
    cJSON *json = cJSON_AddObjectToObject(object, name);
    sl_put_string(json, "kind", markup->markdown ? "markdown" : "plaintext");
    sl_put_string(json, "value", sl_text_string(&markup->text));
}

void sl_put_strings(cJSON *list, sl_strings strings) {
    SL_EACH (string, strings) {
        cJSON_AddItemToArray(list, sl_json_encode(&sl_string_type, string));
    }
}

/* As in cJSON, a node's children are a list whose first has the last as its `prev`. */
#include "layer/json/nodes.h"

#include "base/array.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is(const cJSON *json, int types) {
    return json && (json->type & types);
}

static char *copy_string(const char *string) {
    size_t size = string ? strlen(string) + 1 : 0;
    return string ? memcpy(sl_allocate(size, 1), string, size) : NULL;
}

cJSON *sl_json_node(int type) {
    cJSON *json = sl_allocate(1, sizeof *json);
    json->type = type;
    return json;
}

cJSON *cJSON_CreateNull(void) {
    return sl_json_node(cJSON_NULL);
}

cJSON *cJSON_CreateBool(cJSON_bool boolean) {
    return sl_json_node(boolean ? cJSON_True : cJSON_False);
}

cJSON *cJSON_CreateNumber(double num) {
    cJSON *json = sl_json_node(cJSON_Number);
    json->valuedouble = num;
    return json;
}

cJSON *cJSON_CreateString(const char *string) {
    cJSON *json = string ? sl_json_node(cJSON_String) : NULL;
    if (json) {
        json->valuestring = copy_string(string);
    }
    return json;
}

cJSON *cJSON_CreateArray(void) {
    return sl_json_node(cJSON_Array);
}

cJSON *cJSON_CreateObject(void) {
    return sl_json_node(cJSON_Object);
}

void cJSON_Delete(cJSON *item) {
    while (item) {
        cJSON *next = item->next;
        cJSON_Delete(item->child);
        free(item->valuestring);
        free(is(item, cJSON_StringIsConst) ? NULL : item->string);
        free(item);
        item = next;
    }
}

void cJSON_free(void *object) {
    free(object);
}

cJSON_bool cJSON_AddItemToArray(cJSON *array, cJSON *item) {
    if (!array || !item) {
        return false;
    }
    item->prev = array->child ? array->child->prev : item;
    *(array->child ? &item->prev->next : &array->child) = item;
    array->child->prev = item;
    return true;
}

cJSON_bool cJSON_AddItemToObject(cJSON *object, const char *string, cJSON *item) {
    if (object && item) {
        free(is(item, cJSON_StringIsConst) ? NULL : item->string);
        item->string = copy_string(string);
        item->type &= ~cJSON_StringIsConst;
    }
    return cJSON_AddItemToArray(object, item);
}

cJSON_bool cJSON_AddItemToObjectCS(cJSON *object, const char *string, cJSON *item) {
    bool added = cJSON_AddItemToObject(object, NULL, item);
    if (added) {
        item->string = (char *)string;
        item->type |= cJSON_StringIsConst;
    }
    return added;
}

static cJSON *add_new(cJSON *object, const char *name, cJSON *item) {
    if (cJSON_AddItemToObject(object, name, item)) {
        return item;
    }
    cJSON_Delete(item);
    return NULL;
}

cJSON *cJSON_AddNumberToObject(cJSON *object, const char *name, double number) {
    return add_new(object, name, cJSON_CreateNumber(number));
}

cJSON *cJSON_AddStringToObject(cJSON *object, const char *name, const char *string) {
    return add_new(object, name, cJSON_CreateString(string));
}

cJSON *cJSON_AddObjectToObject(cJSON *object, const char *name) {
    return add_new(object, name, cJSON_CreateObject());
}

cJSON *cJSON_Duplicate(const cJSON *item, cJSON_bool recurse) {
    if (!item) {
        return NULL;
    }
    cJSON *copy = sl_json_node(item->type & ~cJSON_StringIsConst);
    copy->valuedouble = item->valuedouble;
    copy->valuestring = copy_string(item->valuestring);
    copy->string = copy_string(item->string);
    for (const cJSON *child = recurse ? item->child : NULL; child; child = child->next) {
        cJSON_AddItemToArray(copy, cJSON_Duplicate(child, true));
    }
    return copy;
}

cJSON_bool cJSON_IsNull(const cJSON *item) {
    return is(item, cJSON_NULL);
}

cJSON_bool cJSON_IsBool(const cJSON *item) {
    return is(item, cJSON_True | cJSON_False);
}

cJSON_bool cJSON_IsTrue(const cJSON *item) {
    return is(item, cJSON_True);
}

cJSON_bool cJSON_IsNumber(const cJSON *item) {
    return is(item, cJSON_Number);
}

cJSON_bool cJSON_IsString(const cJSON *item) {
    return is(item, cJSON_String);
}

cJSON_bool cJSON_IsArray(const cJSON *item) {
    return is(item, cJSON_Array);
}

cJSON_bool cJSON_IsObject(const cJSON *item) {
    return is(item, cJSON_Object);
}

double cJSON_GetNumberValue(const cJSON *item) {
    return is(item, cJSON_Number) ? item->valuedouble : NAN;
}

char *cJSON_GetStringValue(const cJSON *item) {
    return is(item, cJSON_String) ? item->valuestring : NULL;
}

int cJSON_GetArraySize(const cJSON *array) {
    int count = 0;
    for (const cJSON *child = array ? array->child : NULL; child; child = child->next) {
        count++;
    }
    return count;
}

cJSON *cJSON_GetObjectItemCaseSensitive(const cJSON *object, const char *string) {
    cJSON *child = is(object, cJSON_Object) ? object->child : NULL;
    while (child && !sl_string_equal(child->string, string)) {
        child = child->next;
    }
    return child;
}

/* Names are always compared exactly. */
cJSON_bool cJSON_Compare(const cJSON *a, const cJSON *b, cJSON_bool case_sensitive) {
    if (!a || !b || ((a->type ^ b->type) & ~cJSON_StringIsConst) ||
        a->valuedouble != b->valuedouble || cJSON_GetArraySize(a) != cJSON_GetArraySize(b) ||
        (cJSON_IsString(a) && !sl_string_equal(a->valuestring, b->valuestring))) {
        return false;
    }
    bool equal = true;
    for (const cJSON *ours = a->child, *theirs = b->child; equal && ours && theirs;
         ours = ours->next, theirs = theirs->next) {
        const cJSON *match =
            cJSON_IsObject(a) ? cJSON_GetObjectItemCaseSensitive(b, ours->string) : theirs;
        equal = cJSON_Compare(ours, match, case_sensitive);
    }
    return equal;
}

#include "protocol/json.h"

#include "base/utf8.h"
#include "protocol/base64.h"
#include "protocol/json_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const sl_type sl_bool_type = {.kind = SL_TYPE_BOOL, .size = sizeof(bool)};
const sl_type sl_uint32_type = {.kind = SL_TYPE_UINT32, .size = sizeof(uint32_t)};
const sl_type sl_uint64_type = {.kind = SL_TYPE_UINT64, .size = sizeof(uint64_t)};
const sl_type sl_double_type = {.kind = SL_TYPE_DOUBLE, .size = sizeof(double)};
const sl_type sl_string_type = {.kind = SL_TYPE_STRING, .size = sizeof(const char *)};
const sl_type sl_bytes_type = {.kind = SL_TYPE_BYTES, .size = sizeof(sl_bytes)};
const sl_type sl_spirv_type = {.kind = SL_TYPE_SPIRV, .size = sizeof(sl_spirv)};
const sl_type sl_json_type = {.kind = SL_TYPE_JSON, .size = sizeof(const cJSON *)};

/* Every SL_ARRAY has this layout. It is copied in and out, since the types differ. */
typedef SL_ARRAY(char) any_array;

/* Writing. NULL stands for a member that is left out. */

static cJSON *encode_string(const char *string) {
    if (sl_utf8_is_valid(string)) {
        return cJSON_CreateString(string);
    }
    sl_arena *arena = sl_arena_create();
    cJSON *json = cJSON_CreateString(sl_utf8_repair(arena, string));
    sl_arena_destroy(arena);
    return json;
}

static cJSON *encode_bytes(sl_bytes bytes) {
    if (!bytes.size) {
        return NULL;
    }
    char *text = sl_base64_encode(bytes);
    cJSON *json = cJSON_CreateString(text);
    free(text);
    return json;
}

static cJSON *encode_field(const sl_field *field, const char *member) {
    if (field->shape == SL_SHAPE_POINTER) {
        const void *target;
        memcpy(&target, member, sizeof target);
        return target ? sl_json_encode(field->type, target) : NULL;
    }
    if (field->shape != SL_SHAPE_LIST) {
        return sl_json_encode(field->type, member);
    }
    any_array array;
    memcpy(&array, member, sizeof array);
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < array.count; i++) {
        cJSON *item = sl_json_encode(field->type, array.items + i * field->type->size);
        cJSON_AddItemToArray(list, item ? item : cJSON_CreateNull());
    }
    return list;
}

static cJSON *encode_struct(const sl_type *type, const char *value) {
    cJSON *object = cJSON_CreateObject();
    for (const sl_field *field = type->fields; field->name; field++) {
        cJSON *member = encode_field(field, value + field->offset);
        if (member) {
            cJSON_AddItemToObjectCS(object, field->name, member);
        }
    }
    return object;
}

cJSON *sl_json_encode(const sl_type *type, const void *value) {
    switch (type->kind) {
    case SL_TYPE_BOOL:
        return cJSON_CreateBool(*(const bool *)value);
    case SL_TYPE_UINT32:
        return cJSON_CreateNumber(*(const uint32_t *)value);
    case SL_TYPE_UINT64: /* the largest would round up to 2^64, which no reader takes back */
        return cJSON_CreateNumber(SL_MIN((double)*(const uint64_t *)value, 0x1.fffffffffffffp63));
    case SL_TYPE_DOUBLE:
        return cJSON_CreateNumber(*(const double *)value);
    case SL_TYPE_STRING:
        return *(const char *const *)value ? encode_string(*(const char *const *)value) : NULL;
    case SL_TYPE_BYTES:
        return encode_bytes(*(const sl_bytes *)value);
    case SL_TYPE_SPIRV: {
        const sl_spirv *spirv = value;
        return encode_bytes((sl_bytes){(const unsigned char *)spirv->words, spirv->count * 4});
    }
    case SL_TYPE_JSON:
        return cJSON_Duplicate(*(const cJSON *const *)value, true);
    case SL_TYPE_ENUM:
        return cJSON_CreateString(type->names[*(const unsigned *)value]);
    case SL_TYPE_STRUCT:
        return encode_struct(type, value);
    }
    return NULL;
}

/* Reading. A failure's message starts as " must be ..." and gains its place on the way out. */

typedef struct decoder {
    sl_arena *arena;
    size_t allocated; /* for structs */
    const cJSON *culprit;
    sl_error *error;
} decoder;

static bool decode(decoder *self, const sl_type *type, const cJSON *json, void *value);

static bool add_place(decoder *self, const cJSON *json, const char *place) {
    self->culprit = self->culprit ? self->culprit : json;
    return SL_FAIL(self->error, self->error->code, "%s%s", place, self->error->message);
}

static void *allocate(decoder *self, size_t count, const sl_type *type) {
    self->allocated += count * type->size;
    if (self->allocated > SL_JSON_DECODED_LIMIT) {
        sl_error_set(self->error, SL_ERROR_LIMIT, " takes more than the limit of %d MiB of memory",
                     SL_JSON_DECODED_LIMIT >> 20);
        return NULL;
    }
    return sl_arena_allocate(self->arena, count, type->size);
}

static bool must_be(decoder *self, const char *what) {
    return SL_FAIL(self->error, SL_ERROR_PARAMETERS, " must be %s", what);
}

static bool decode_whole(decoder *self, const sl_type *type, const cJSON *json, void *value) {
    double number = cJSON_GetNumberValue(json);
    double end = type->kind == SL_TYPE_UINT32 ? 0x1p32 : 0x1p64;
    if (!(number >= 0 && number < end && number == floor(number))) {
        return must_be(self, type->kind == SL_TYPE_UINT32 ? "a whole number from 0 to 4294967295"
                                                          : "a whole number, 0 or more");
    }
    if (type->kind == SL_TYPE_UINT32) {
        *(uint32_t *)value = (uint32_t)number;
    } else {
        *(uint64_t *)value = (uint64_t)number;
    }
    return true;
}

static bool decode_bytes(decoder *self, const sl_type *type, const cJSON *json, void *value) {
    sl_bytes bytes;
    const char *text = cJSON_GetStringValue(json);
    if (!text || !sl_base64_decode(self->arena, text, &bytes)) {
        return must_be(self, "base64");
    }
    if (type->kind == SL_TYPE_BYTES) {
        *(sl_bytes *)value = bytes;
        return true;
    }
    *(sl_spirv *)value = (sl_spirv){(const uint32_t *)bytes.data, bytes.size / 4};
    return bytes.size % 4 == 0 || must_be(self, "a whole number of 32-bit words");
}

static bool decode_enum(decoder *self, const sl_type *type, const cJSON *json, unsigned *value) {
    sl_strings names = {0};
    for (unsigned i = 0; type->names[i]; i++) {
        if (sl_string_equal(type->names[i], cJSON_GetStringValue(json))) {
            *value = i;
            return true;
        }
    }
    for (unsigned i = 0; type->names[i]; i++) {
        SL_PUSH(self->arena, &names, type->names[i]);
    }
    return must_be(self,
                   sl_format(self->arena, "one of %s", sl_strings_join(self->arena, names, ", ")));
}

static bool decode_list(decoder *self, const sl_type *type, const cJSON *json, void *member) {
    if (!cJSON_IsArray(json)) {
        return must_be(self, "a list");
    }
    any_array array = {.capacity = (size_t)cJSON_GetArraySize(json)};
    array.items = allocate(self, array.capacity, type);
    if (!array.items) {
        return false;
    }
    for (const cJSON *item = json->child; item; item = item->next, array.count++) {
        if (!decode(self, type, item, array.items + array.count * type->size)) {
            return add_place(self, item, sl_format(self->arena, "[%zu]", array.count));
        }
    }
    memcpy(member, &array, sizeof array);
    return true;
}

static bool decode_field(decoder *self, const sl_field *field, const cJSON *json, void *member) {
    bool is_binary = field->type->kind == SL_TYPE_BYTES || field->type->kind == SL_TYPE_SPIRV;
    /* Empty bytes are none, as they are for the writer. */
    if (!json || cJSON_IsNull(json) || (is_binary && sl_string_equal(json->valuestring, ""))) {
        return field->shape != SL_SHAPE_REQUIRED ||
               SL_FAIL(self->error, SL_ERROR_PARAMETERS, " is missing");
    }
    if (field->shape == SL_SHAPE_LIST) {
        return decode_list(self, field->type, json, member);
    }
    if (field->shape == SL_SHAPE_POINTER) {
        void *target = allocate(self, 1, field->type);
        memcpy(member, &target, sizeof target);
        member = target;
    }
    return member && decode(self, field->type, json, member);
}

static bool decode_struct(decoder *self, const sl_type *type, const cJSON *json, char *value) {
    if (json && !cJSON_IsObject(json)) {
        return must_be(self, "an object");
    }
    for (const sl_field *field = type->fields; field->name; field++) {
        const cJSON *member = cJSON_GetObjectItemCaseSensitive(json, field->name);
        if (!decode_field(self, field, member, value + field->offset)) {
            return add_place(self, member ? member : json,
                             sl_format(self->arena, ".%s", field->name));
        }
    }
    return true;
}

static bool decode(decoder *self, const sl_type *type, const cJSON *json, void *value) {
    switch (type->kind) {
    case SL_TYPE_BOOL:
        *(bool *)value = cJSON_IsTrue(json);
        return cJSON_IsBool(json) || must_be(self, "true or false");
    case SL_TYPE_UINT32:
    case SL_TYPE_UINT64:
        return decode_whole(self, type, json, value);
    case SL_TYPE_DOUBLE:
        *(double *)value = cJSON_GetNumberValue(json);
        return isfinite(*(double *)value) || must_be(self, "a number");
    case SL_TYPE_STRING:
        *(const char **)value = sl_string_copy(self->arena, cJSON_GetStringValue(json));
        return cJSON_IsString(json) || must_be(self, "a string");
    case SL_TYPE_BYTES:
    case SL_TYPE_SPIRV:
        return decode_bytes(self, type, json, value);
    case SL_TYPE_JSON:
        *(const cJSON **)value = sl_json_adopt(self->arena, cJSON_Duplicate(json, true));
        return true;
    case SL_TYPE_ENUM:
        return decode_enum(self, type, json, value);
    case SL_TYPE_STRUCT:
        return decode_struct(self, type, json, value);
    }
    return true;
}

bool sl_json_decode_placed(sl_arena *arena, const sl_type *type, const cJSON *json, void *value,
                           const cJSON **culprit, sl_error *error) {
    decoder self = {.arena = arena, .error = error};
    memset(value, 0, type->size);
    if (decode(&self, type, cJSON_IsNull(json) ? NULL : json, value)) {
        return true;
    }
    *culprit = self.culprit ? self.culprit : json;
    bool has_place = error->message[0] == '.';
    return SL_FAIL(error, error->code, "%s%s", has_place ? "" : "the value",
                   error->message + has_place);
}

bool sl_json_decode(sl_arena *arena, const sl_type *type, const cJSON *json, void *value,
                    sl_error *error) {
    const cJSON *culprit;
    return sl_json_decode_placed(arena, type, json, value, &culprit, error);
}

void sl_json_clone(sl_arena *arena, const sl_type *type, const void *value, void *copy) {
    cJSON *json = sl_json_encode(type, value);
    sl_error unused; /* what encode writes, decode reads */
    sl_json_decode(arena, type, json, copy, &unused);
    cJSON_Delete(json);
}

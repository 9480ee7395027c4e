/* Changes one value of a document, so that it stays JSON and gets past the parser. Now and then,
 * and for what is no JSON already, libFuzzer changes the bytes. */
#include "tests/fuzz/kit/fuzz.h"

#include "protocol/base64.h"

#include <stdlib.h>
#include <string.h>

enum {
    STRING_GROWTH = 32, /* bytes, in one step */
};

typedef struct place {
    cJSON *parent;
    cJSON *value;
} place;
typedef SL_ARRAY(place) places;

static const double edge_numbers[] = {
    0,      1,      -1,         2,      0.5,    100,    100.4,   255,   65536,  1e-9,   1e15,
    0x1p31, 0x1p32, 0x1p32 - 1, 0x1p53, 0x1p63, 0x1p64, 1.7e308, 1e300, 5e-324, -1e300, 0x1p31 - 1};

/* clang-format off */
static const char *const awkward_texts[] = {
    "\n", "\r\n", "\r", "\t", " ", "\x1b[2J", "\xc2\x9b", "%s%n", "%", "%00", "%2F", "/", "/../",
    "**", "{a,b}", "[", "\\", "\"", "</script>", "<!--", ";", "=1+1", "\xc3\xa9", "\xe6\xb0\xb4",
    "\xf0\x9f\x8c\x8a", "e\xcc\x81", "\xff", "\xe2\x80", "\xed\xa0\x80", "\xef\xbb\xbf"};
/* clang-format on */

static void list_places(sl_arena *arena, cJSON *parent, places *all) {
    for (cJSON *value = parent->child; value; value = value->next) {
        SL_PUSH(arena, all, {parent, value});
        list_places(arena, value, all);
    }
}

static cJSON *other_string(sl_arena *arena, const char *old, uint64_t *random) {
    size_t length = strlen(old);
    int at = (int)choose(random, length + 1);
    switch (choose(random, 4)) {
    case 0:
        return cJSON_CreateString(sl_string_slice(arena, old, choose(random, 2) ? (size_t)at : 0));
    case 1:
        return cJSON_CreateString(
            sl_format(arena, "%.*s%s%s", at, old, CHOOSE_FROM(random, awkward_texts), old + at));
    default: {
        char *text = SL_NEW_ARRAY(arena, char, length + STRING_GROWTH + 1);
        memcpy(text, old, length + 1);
        text[LLVMFuzzerMutate((uint8_t *)text, length, length + STRING_GROWTH)] = '\0';
        return cJSON_CreateString(text);
    }
    }
}

/* A capture's table is base64 of rows of numbers. One number changes, or a row goes or doubles. */
static cJSON *other_rows(sl_arena *arena, sl_bytes old, size_t row_size, uint64_t *random) {
    static const uint32_t edge_words[] = {0, 1, 2, 63, 64, 1U << 31, UINT32_MAX - 1, UINT32_MAX};
    unsigned char *bytes = SL_NEW_ARRAY(arena, unsigned char, old.size + row_size);
    memcpy(bytes, old.data, old.size);
    uint32_t *word = (uint32_t *)bytes + choose(random, old.size / sizeof *word);
    size_t row = choose(random, old.size / row_size) * row_size;
    size_t size = old.size;
    switch (choose(random, 8)) {
    case 0:
        size -= row_size;
        memcpy(bytes + row, old.data + row + row_size, size - row);
        break;
    case 1:
        size += row_size;
        memcpy(bytes + row + row_size, old.data + row, old.size - row);
        break;
    case 2:
    case 3:
        *word ^= 1U << choose(random, 16);
        break;
    case 4:
    case 5:
        *word += choose(random, 2) ? 1 : -1;
        break;
    default:
        *word = CHOOSE_FROM(random, edge_words);
    }
    char *text = sl_base64_encode((sl_bytes){bytes, size});
    sl_arena_defer(arena, free, text);
    return cJSON_CreateString(text);
}

static cJSON *other_value(sl_arena *arena, const cJSON *old, uint64_t *random) {
    static const char *const anything[] = {"null", "true", "0",    "\"\"",
                                           "[]",   "{}",   "[{}]", "[[1]]"};
    if (choose(random, 8) == 0 || old->child || cJSON_IsNull(old)) {
        return cJSON_Parse(CHOOSE_FROM(random, anything));
    }
    if (cJSON_IsString(old)) {
        return other_string(arena, old->valuestring, random);
    }
    if (cJSON_IsNumber(old)) {
        return cJSON_CreateNumber(choose(random, 2) ? CHOOSE_FROM(random, edge_numbers)
                                                    : old->valuedouble + choose(random, 9) - 4);
    }
    return cJSON_CreateBool(!cJSON_IsTrue(old));
}

/* Mostly one with the same key, which is likely to make sense in its place. */
static const cJSON *find_donor(places all, const cJSON *old, uint64_t *random) {
    size_t first = choose(random, all.count);
    for (size_t i = 0; i < all.count; i++) {
        const cJSON *each = all.items[(first + i) % all.count].value;
        if (each != old && each->type == old->type && sl_string_equal(each->string, old->string)) {
            return each;
        }
    }
    return all.items[first].value;
}

static void replace(place at, cJSON *value) {
    cJSON_free(value->string);
    value->string = at.value->string;
    at.value->string = NULL;
    cJSON_ReplaceItemViaPointer(at.parent, at.value, value);
}

/* Puts a copy at any place among its siblings, by moving those after that place behind it. */
static void repeat(place at, uint64_t *random) {
    size_t count = (size_t)cJSON_GetArraySize(at.parent);
    int index = (int)choose(random, count + 1);
    cJSON_AddItemToArray(at.parent, cJSON_Duplicate(at.value, true));
    for (size_t moved = (size_t)index; moved < count; moved++) {
        cJSON_AddItemToArray(at.parent, cJSON_DetachItemFromArray(at.parent, index));
    }
}

/* Tables hold most of a capture's numbers in a few of its values, so they get more than their
 * share of the changes. False if there is none. */
static bool change_table(sl_arena *arena, places all, uint64_t *random) {
    places tables = {0};
    SL_EACH (each, all) {
        if (cJSON_IsString(each->value) && sl_string_equal(each->value->string, "rows")) {
            SL_PUSH(arena, &tables, *each);
        }
    }
    if (!tables.count) {
        return false;
    }
    place at = tables.items[choose(random, tables.count)];
    double row_size = cJSON_GetNumberValue(member(at.parent, "row_size"));
    sl_bytes rows;
    bool has_rows = sl_base64_decode(arena, at.value->valuestring, &rows) &&
                    row_size >= sizeof(uint32_t) && row_size <= (double)rows.size;
    if (has_rows) {
        replace(at, other_rows(arena, rows, (size_t)row_size, random));
    }
    return has_rows;
}

static void change(sl_arena *arena, places all, uint64_t *random) {
    place at = all.items[choose(random, all.count)];
    switch (choose(random, 8)) {
    case 0:
        cJSON_Delete(cJSON_DetachItemViaPointer(at.parent, at.value));
        break;
    case 1:
        replace(at, cJSON_Duplicate(find_donor(all, at.value, random), true));
        break;
    case 2:
        for (size_t i = 0; !cJSON_IsArray(at.parent) && i < all.count; i++) {
            at = all.items[choose(random, all.count)];
        }
        repeat(at, random);
        break;
    default:
        replace(at, other_value(arena, at.value, random));
    }
}

size_t mutate_json(uint8_t *data, size_t size, size_t capacity, uint64_t random) {
    sl_arena *arena = sl_arena_create();
    sl_error ignored;
    cJSON *json =
        choose(&random, 16) ? sl_json_parse(arena, (sl_bytes){data, size}, &ignored) : NULL;
    places all = {0};
    if (json) {
        list_places(arena, json, &all);
    }
    sl_bytes text = {0};
    if (all.count) {
        if (choose(&random, 2) || !change_table(arena, all, &random)) {
            change(arena, all, &random);
        }
        text = sl_string_bytes(sl_json_print(arena, json, false));
    }
    if (text.size && text.size <= capacity) {
        memcpy(data, text.data, text.size);
        size = text.size;
    } else {
        size = LLVMFuzzerMutate(data, size, capacity);
    }
    sl_arena_destroy(arena);
    return size;
}

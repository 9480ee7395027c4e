/* The layer's own JSON, against the library that it stands in for. */
#include "layer/json/nodes.h"
#include "tests/unit/unit.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void *library;
#define THEIRS(name) ((__typeof__(name) *)dlsym(library, #name))

static const char sample[] =
    "{\"id\": -12, \"list\": [1.5e3, 0.1, 4294967295, 18446744073709551615, 1e-320, [], {}],\n"
    " \"text\": \"a\\\"\\\\\\/\\b\\f\\n\\r\\t\\u0001\\u00e9\\u20AC\\ud83d\\ude00 \xc3\xa9\","
    " \"\": [true, false, null, \"\"]}";

/* Both take the text or neither does, and they mean the same by it. Returns whether they do. */
static bool check_text(const char *text, size_t length) {
    char *exact = memcpy(malloc(length), text, length); /* so that reading past it shows */
    const char *our_end, *their_end;
    cJSON *ours = cJSON_ParseWithLengthOpts(exact, length, &our_end, false);
    cJSON *theirs = THEIRS(cJSON_ParseWithLengthOpts)(exact, length, &their_end, false);
    bool taken = theirs != NULL;
    REQUIRE(!ours == !theirs, "%.*s", (int)length, text);
    if (taken) {
        assert_ptr_equal(our_end, their_end);
        cJSON *copy = cJSON_Duplicate(ours, true);
        char *printed = cJSON_PrintUnformatted(copy);
        cJSON *again = THEIRS(cJSON_Parse)(printed);
        char *expected = THEIRS(cJSON_PrintUnformatted)(theirs);
        char *found = THEIRS(cJSON_PrintUnformatted)(again);
        assert_string_equal(found, expected);
        free(found), free(expected), free(printed);
        THEIRS(cJSON_Delete)(again);
        cJSON_Delete(copy);
    }
    THEIRS(cJSON_Delete)(theirs);
    cJSON_Delete(ours);
    free(exact);
    return taken;
}

static void every_start_of_a_document_is_read_alike(void **state) {
    (void)state;
    for (size_t length = 1; length < sizeof sample; length++) {
        assert_int_equal(check_text(sample, length), length == sizeof sample - 1);
    }
}

static void every_slip_in_a_document_is_read_alike(void **state) {
    (void)state;
    for (size_t at = 0; at < sizeof sample - 1; at++) {
        /* The library reads a \u without its digits as the end of the string. */
        const char *escape = memmem(sample + at - SL_MIN(at, 5), SL_MIN(at, 5), "\\u", 2);
        for (const char *slip = escape ? "9d" : "\"{}[],:9d.- "; *slip; slip++) {
            char text[sizeof sample];
            memcpy(text, sample, sizeof text);
            text[at] = *slip;
            check_text(text, sizeof text - 1);
        }
    }
}

static void deep_nesting_is_refused(void **state) {
    char *text = memset(sl_arena_allocate(*state, 1, 1 << 20), '[', 1 << 20);
    assert_false(check_text(text, 1 << 20));
}

static void a_tree_is_built_compared_and_printed(void **state) {
    (void)state;
    cJSON *built = cJSON_CreateObject();
    cJSON_AddNumberToObject(cJSON_AddObjectToObject(built, "inner"), "half", 0.5);
    assert_null(cJSON_AddStringToObject(built, "absent", NULL));
    cJSON_AddItemToObjectCS(built, "name", cJSON_CreateString("x"));
    const char *end, *same = "{\"name\":\"x\",\"inner\":{\"half\":0.5}}";
    cJSON *read = cJSON_ParseWithLengthOpts(same, strlen(same), &end, false);
    assert_true(cJSON_Compare(built, read, true));
    cJSON_GetObjectItemCaseSensitive(read, "name")->valuestring[0] = 'y';
    assert_false(cJSON_Compare(built, read, true));

    cJSON_AddNumberToObject(built, "unknown", NAN);
    char *printed = cJSON_PrintUnformatted(built);
    assert_string_equal(printed, "{\"inner\":{\"half\":0.5},\"name\":\"x\",\"unknown\":null}");
    cJSON_free(printed);
    cJSON_Delete(read);
    cJSON_Delete(built);
}

int main(void) {
    library = dlopen("libcjson.so.1", RTLD_NOW);
    const struct CMUnitTest tests[] = {
        TEST(every_start_of_a_document_is_read_alike),
        TEST(every_slip_in_a_document_is_read_alike),
        TEST(deep_nesting_is_refused),
        TEST(a_tree_is_built_compared_and_printed),
    };
    return library ? cmocka_run_group_tests(tests, NULL, NULL) : EXIT_FAILURE;
}

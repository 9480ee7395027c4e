#include "tests/unit/unit.h"

#include "base/file.h"
#include "base/path.h"
#include "base/sanitizer.h"
#include "base/shader.h"
#include "base/utf8.h"

#include <sys/stat.h>
#include <unistd.h>

static void note_release(void *text) {
    sl_text_append(text, "released ");
}

static void an_arena_zeroes_what_it_reuses(void **state) {
    sl_text log = {.arena = *state};
    sl_arena *arena = sl_arena_create();
    memset(sl_arena_allocate(arena, 100, 1), 0xFF, 100);
    memset(sl_arena_allocate(arena, 3 << 20, 1), 0xFF, 3 << 20);
    sl_arena_defer(arena, note_release, &log);
    sl_arena_reset(arena);
    assert_memory_equal(sl_arena_allocate(arena, 100, 1), (char[100]){0}, 100);
    sl_arena_destroy(arena);
    assert_string_equal(sl_text_string(&log), "released ");
}

static void an_array_can_be_pushed_its_own_item(void **state) {
    sl_numbers numbers = {0};
    SL_PUSH(*state, &numbers, 1);
    for (int i = 0; i < 999; i++) {
        SL_PUSH(*state, &numbers, numbers.items[numbers.count - 1] + 1);
    }
    uint32_t sum = 0;
    SL_EACH (number, numbers) {
        sum += *number;
    }
    assert_int_equal(sum, 500500);
}

static void paths_fold_dots(void **state) {
    assert_string_equal(sl_path_join(*state, "/a/b", "../c/./d"), "/a/c/d");
    assert_string_equal(sl_path_join(*state, "/a", "/x//y"), "/x/y");
    assert_string_equal(sl_path_join(*state, "/", "../.."), "/");
    assert_string_equal(sl_path_join(*state, "a", "../../b"), "../b");
    assert_string_equal(sl_path_relative(*state, "/a/x/y", "/a/b/c"), "../../x/y");
    assert_string_equal(sl_path_shorten("/ab/c", "/a"), "/ab/c");
    assert_string_equal(sl_path_shorten("/a/c", "/"), "a/c");
}

static void stray_bytes_and_escapes_are_replaced(void **state) {
    assert_string_equal(sl_utf8_repair(*state, "caf\xE9 水"), "caf\uFFFD 水");
    assert_false(sl_utf8_is_valid("\xC0\x80"));
    assert_false(sl_utf8_is_valid("\xED\xA0\x80"));
    assert_true(sl_utf8_is_valid("\uFFFD \U0001F30A"));
    assert_string_equal(sl_utf8_printable(*state, "a\033[2J\t\xC2\x9B"), "a\uFFFD[2J\t\uFFFD");
}

static void an_error_can_quote_itself(void **state) {
    (void)state;
    sl_error error;
    sl_error_set(&error, SL_ERROR_FILE, "inner");
    sl_error_set(&error, SL_ERROR_PROJECT, "outer: %s", error.message);
    assert_string_equal(error.message, "outer: inner");
    assert_int_equal(sl_error_from_name("not-found"), SL_ERROR_NOT_FOUND);
}

static void files_are_replaced_through_links_and_pipes_are_refused(void **state) {
    char folder[] = "/tmp/shadeline-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    const char *file = sl_path_join(*state, folder, "file");
    const char *link = sl_path_join(*state, folder, "link");
    const char *fifo = sl_path_join(*state, folder, "fifo");
    sl_error error;
    sl_bytes contents;
    assert_succeeds(sl_file_write(file, (sl_bytes){0}, &error), error);
    assert_int_equal(symlink(file, link) + mkfifo(fifo, 0600), 0);
    assert_succeeds(sl_file_write(link, (sl_bytes){(const unsigned char *)"new", 3}, &error),
                    error);
    assert_succeeds(sl_file_read(*state, file, &contents, &error), error);
    assert_string_equal(contents.data, "new");
    assert_fails(sl_file_read(*state, fifo, &contents, &error), error, SL_ERROR_FILE);
    assert_int_equal(unlink(file) + unlink(link) + unlink(fifo) + rmdir(folder), 0);
}

static void stages_answer_to_their_usual_names(void **state) {
    (void)state;
    assert_int_equal(sl_stage_from_name("FRAG"), SL_STAGE_FRAGMENT);
    assert_int_equal(sl_stage_from_name("ps"), SL_STAGE_FRAGMENT);
    assert_int_equal(sl_stage_from_name("compute"), SL_STAGE_COMPUTE);
    assert_int_equal(sl_stage_from_name("txt"), SL_STAGE_UNKNOWN);
}

static void the_sanitizer_sees_the_bounds_of_what_an_arena_holds(void **state) {
#if SL_ADDRESS_SANITIZER
    char *first = SL_NEW_ARRAY(*state, char, 16);
    char *second = SL_NEW_ARRAY(*state, char, 5);
    assert_null(__asan_region_is_poisoned(first, 16));
    assert_true(__asan_address_is_poisoned(first - 1) && __asan_address_is_poisoned(first + 16));
    assert_true(__asan_address_is_poisoned(second - 1) && __asan_address_is_poisoned(second + 5));

    sl_numbers numbers = {0};
    while (numbers.count < 9) {
        SL_PUSH(*state, &numbers, 7);
        assert_null(__asan_region_is_poisoned(numbers.items, numbers.count * sizeof(uint32_t)));
        assert_true(__asan_address_is_poisoned(numbers.items + numbers.count));
    }
    sl_arena_reset(*state);
    assert_true(__asan_address_is_poisoned(numbers.items));
#else
    (void)state;
    skip();
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_sanitizer_sees_the_bounds_of_what_an_arena_holds),
        TEST(an_arena_zeroes_what_it_reuses),
        TEST(an_array_can_be_pushed_its_own_item),
        TEST(paths_fold_dots),
        TEST(stray_bytes_and_escapes_are_replaced),
        TEST(an_error_can_quote_itself),
        TEST(files_are_replaced_through_links_and_pipes_are_refused),
        TEST(stages_answer_to_their_usual_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/unit/unit.h"

#include "editor-plugin/lsp/loop/link.h"
#include "editor-plugin/lsp/settings.h"
#include "editor-plugin/lsp/text/buffer.h"
#include "editor-plugin/lsp/text/markup.h"
#include "editor-plugin/lsp/text/uri.h"

#include <sys/socket.h>
#include <unistd.h>

static void uris_are_decoded_and_encoded(void **state) {
    assert_string_equal(sl_uri_to_path(*state, "file:///a%20b/%c3%A4%2541"), "/a b/ä%41");
    assert_string_equal(sl_uri_to_path(*state, "FILE://localhost/a"), "/a");
    assert_string_equal(sl_uri_to_path(*state, "file:/100%/%4"), "/100%/%4");
    const char *const refused[] = {"untitled:1",   "file://host/a", "file://localhostile/a",
                                   "file:///a%00", "file:",         NULL};
    for (size_t i = 0; i < SL_COUNT(refused); i++) {
        assert_null(sl_uri_to_path(*state, refused[i]));
    }
    assert_string_equal(sl_uri_from_path(*state, "/a b/ä#?%.frag"),
                        "file:///a%20b/%C3%A4%23%3F%25.frag");
}

static void positions_count_utf16_and_every_kind_of_line_end(void **state) {
    const char *text = "a\xF0\x90\x90\x80"
                       "b\r\n\xC3\xA9x\ry\n";
    const size_t cases[][3] = {{0, 1, 1},  {0, 3, 5},  {0, 99, 6}, {1, 0, 8},
                               {1, 1, 10}, {2, 0, 12}, {3, 5, 14}, {9, 0, 14}};
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        sl_position position = {(uint32_t)cases[i][0], (uint32_t)cases[i][1]};
        assert_int_equal(sl_position_offset(text, position), cases[i][2]);
    }
    assert_int_equal(sl_utf16_length(text, 6), 4);
    assert_int_equal(sl_lines_split(*state, text).count, 4);
    assert_true(sl_lines_equal(sl_lines_split(*state, "\xEF\xBB\xBFx\r\ny\r\n"),
                               sl_lines_split(*state, "x\ny")));
    assert_false(sl_lines_equal(sl_lines_split(*state, "x\n\ny"), sl_lines_split(*state, "x\ny")));
}

/* The edits join and part line ends, and reach past their lines and past the text. */
static void a_buffer_takes_edits_as_a_plain_string_does(void **state) {
    static const char *const pieces[] = {"",      "", "x", "\r", "\n", "\r\n", "\xF0\x90\x90\x80",
                                         "a\nb\r"};
    unsigned seed = 1;
    for (int round = 0; round < 200; round++) {
        const char *text = "one\r\ntwo\rthree\n\nfour";
        sl_buffer buffer = sl_buffer_create(*state, text);
        for (int edit = 0; edit < 20; edit++) {
            sl_range range = {{rand_r(&seed) % 7, rand_r(&seed) % 4},
                              {.character = rand_r(&seed) % 4}};
            range.end.line = range.start.line + (rand_r(&seed) % 4 == 0);
            const char *piece = pieces[rand_r(&seed) % SL_COUNT(pieces)];
            size_t start = sl_position_offset(text, range.start);
            size_t end = sl_position_offset(text, range.end);
            text = sl_format(*state, "%.*s%s%s", (int)SL_MIN(start, end), text, piece,
                             text + SL_MAX(start, end));
            sl_buffer_replace(&buffer, range, piece);
        }
        assert_int_equal(sl_buffer_size(&buffer), strlen(text));
        assert_string_equal(sl_buffer_text(&buffer), text);
    }
}

static void lines_are_followed_through_edits(void **state) {
    const uint32_t *places = sl_lines_follow(*state, sl_lines_split(*state, "a\nb\nc\nd\ne"),
                                             sl_lines_split(*state, "new\na\n\tb \nC\ne\nnew"));
    assert_memory_equal(places, ((uint32_t[]){1, 2, SL_NO_LINE, SL_NO_LINE, 4}),
                        5 * sizeof *places);
}

static size_t longest_common(sl_arena *arena, sl_strings a, sl_strings b) {
    size_t *row = SL_NEW_ARRAY(arena, size_t, b.count + 1);
    SL_EACH (line, a) {
        for (size_t j = 0, diagonal = 0; j < b.count; j++) {
            size_t above = row[j + 1];
            row[j + 1] = sl_string_equal(*line, b.items[j]) ? diagonal + 1 : SL_MAX(above, row[j]);
            diagonal = above;
        }
    }
    return row[b.count];
}

static sl_strings random_lines(sl_arena *arena, unsigned *seed) {
    sl_strings lines = {0};
    for (int count = rand_r(seed) % 12; count >= 0; count--) {
        SL_PUSH(arena, &lines, sl_format(arena, "%d", rand_r(seed) % 4));
    }
    return lines;
}

static void as_many_lines_as_can_be_keep_their_text_and_order(void **state) {
    unsigned seed = 1;
    for (int round = 0; round < 2000; round++) {
        sl_strings old = random_lines(*state, &seed);
        sl_strings new = random_lines(*state, &seed);
        const uint32_t *places = sl_lines_follow(*state, old, new);
        size_t followed = 0;
        for (size_t i = 0, next = 0; i < old.count; i++) {
            if (places[i] != SL_NO_LINE) {
                REQUIRE(places[i] >= next && places[i] < new.count, "line %zu is misplaced", i);
                assert_string_equal(old.items[i], new.items[places[i]]);
                next = places[i] + 1;
                followed++;
            }
        }
        assert_int_equal(followed, longest_common(*state, old, new));
    }
}

static void a_rewritten_file_keeps_only_its_ends(void **state) {
    sl_strings old = {0};
    sl_strings new = {0};
    for (int i = 0; i < 3000; i++) {
        SL_PUSH(*state, &old, sl_format(*state, "%d", i));
        SL_PUSH(*state, &new, sl_format(*state, "%d", i % 2999 ? -i : i));
    }
    const uint32_t *places = sl_lines_follow(*state, old, new);
    assert_int_equal(places[0], 0);
    assert_int_equal(places[1500], SL_NO_LINE);
    assert_int_equal(places[2999], 2999);
}

static void markup_keeps_names_as_text(void **state) {
    sl_markup markup = {.text.arena = *state, .markdown = true};
    sl_markup_words(&markup, "%s ", "![a](http://b)\n# <i>&amp; www.c");
    sl_markup_code(&markup, "a*b\n\n[c]");
    sl_markup_item(&markup);
    sl_markup_code(&markup, "`*");
    assert_string_equal(sl_text_string(&markup.text),
                        "!\\[a\\](http\\://b) \\# \\<i\\>\\&amp; www\\.c `a*b  [c]`\n\n- \\`\\*");
}

static sl_strings configure(sl_arena *arena, sl_settings *settings, const char *text) {
    sl_error error;
    const cJSON *json = sl_json_parse(arena, sl_string_bytes(text), &error);
    assert_succeeds(json, error);
    return sl_settings_update(arena, settings, json);
}

static void settings_change_only_where_they_are_named_and_right(void **state) {
    sl_settings settings = sl_settings_default();
    sl_strings faults = configure(*state, &settings,
                                  "{\"shadeline\": {\"delay\": 5, \"advice\": false, \"run\": {},"
                                  "\"player\": {\"size\": \"8x4\", \"set\": [\"a=1\"]}}}");
    assert_int_equal(faults.count, 0);
    faults = configure(*state, &settings,
                       "{\"delay\": \"soon\", \"advice\": null, \"player\": {\"size\": \"8x0\"}}");
    assert_int_equal(faults.count, 2);
    assert_int_equal(settings.delay, 5);
    assert_true(settings.advice);
    assert_int_equal(settings.player.height, 4);
    assert_string_equal(sl_strings_join(*state, settings.player.sets, ","), "a=1");
}

typedef struct asking {
    sl_link link;
    sl_arena *arena;
    sl_error errors[2];
} asking;

static void ask_twice(void *data) {
    static const sl_method echo = {"echo", &sl_string_type, NULL};
    asking *state = data;
    const char *text = memset(sl_arena_allocate(state->arena, (4 << 20) + 1, 1), 'x', 4 << 20);
    sl_link_ask(&state->link, state->arena, &echo, &text, NULL, &state->errors[0]);
    sl_lsp_carry_on();
    sl_link_ask(&state->link, state->arena, &echo, &text, NULL, &state->errors[1]);
}

static void a_peer_that_does_not_read_blocks_nothing(void **state) {
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "no sockets");
    asking asker = {.arena = sl_arena_create_in(*state)};
    sl_link_open(&asker.link, ends[0], ends[0]);
    sl_lsp_task *task = sl_lsp_start(ask_twice, &asker);
    sl_lsp_run_tasks();
    sl_lsp_cancel(task);
    sl_lsp_run_tasks();
    assert_int_equal(asker.errors[0].code, SL_ERROR_CANCELLED);
    assert_int_equal(asker.errors[1].code, SL_ERROR_NONE);

    close(ends[1]);
    sl_links_poll(SL_NEVER);
    sl_lsp_run_tasks();
    assert_int_equal(asker.errors[1].code, SL_ERROR_CONNECTION);
    assert_false(asker.link.open);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(uris_are_decoded_and_encoded),
        TEST(positions_count_utf16_and_every_kind_of_line_end),
        TEST(a_buffer_takes_edits_as_a_plain_string_does),
        TEST(lines_are_followed_through_edits),
        TEST(as_many_lines_as_can_be_keep_their_text_and_order),
        TEST(a_rewritten_file_keeps_only_its_ends),
        TEST(markup_keeps_names_as_text),
        TEST(settings_change_only_where_they_are_named_and_right),
        TEST(a_peer_that_does_not_read_blocks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

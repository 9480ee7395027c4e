#include "tests/unit/unit.h"

#include "report/text.h"

#include <locale.h>

static void amounts_fit_their_column_and_never_read_as_nothing(void **state) {
    static const struct {
        double amount;
        const char *text;
    } cases[] = {{0, "0"},        {0.004, "<0.01"}, {0.25, "0.25"}, {7, "7"},
                 {9.996, "10.0"}, {99.96, "100"},   {9999, "9999"}, {12345, "12.3k"},
                 {999600, "1M"},  {4.3e9, "4.3G"}};
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        assert_string_equal(sl_amount_text(*state, cases[i].amount), cases[i].text);
    }
    assert_string_equal(sl_whole_text(*state, 4300800001), "4,300,800,001");
    assert_string_equal(sl_percent_text(*state, 0.01), "<0.1%");
}

static void source_is_cut_by_columns(void **state) {
    REQUIRE(setlocale(LC_CTYPE, "C.UTF-8"), "there is no C.UTF-8 locale");
    sl_page page = {.text.arena = *state, .style = {.unicode = true, .width = 30}};
    sl_page_source(&page, SL_INK_PLAIN, "\ta\t水水水水水水水水水水水水", 0);
    assert_string_equal(page.text.data, "    a   水水水水水水水水水水…");
}

static void names_are_fitted_and_wrapped_by_columns(void **state) {
    REQUIRE(setlocale(LC_CTYPE, "C.UTF-8"), "there is no C.UTF-8 locale");
    sl_page page = {.text.arena = *state, .style = {.unicode = true, .width = 12}};
    sl_page_fitted(&page, SL_INK_PLAIN, "é水", 5);
    sl_page_fitted(&page, SL_INK_PLAIN, "水水水水", 6);
    sl_page_fitted(&page, SL_INK_PLAIN, "a\nb", 3);
    sl_page_fitted(&page, SL_INK_PLAIN, "none", 0);
    assert_string_equal(page.text.data, "é水  水水… a b");

    page.text.length = 0;
    sl_page_wrapped(&page, "ééééé 水水 xy z", 1, 4);
    assert_string_equal(page.text.data, " ééééé 水水\n    xy z\n");
}

/* 60 lines: a hot one at 10, which line 50 calls, and two cold ones between. */
static sl_shader_profile long_shader(sl_arena *arena) {
    sl_text text = {.arena = arena};
    for (int line = 1; line <= 60; line++) {
        sl_text_format(&text, "text of %d\n", line);
    }
    sl_shader_profile shader = {.id = "0123456789abcdef",
                                .stage = SL_STAGE_FRAGMENT,
                                .invocations = 100,
                                .cost = 5000,
                                .mix = {.alu = 1250, .efu = 300}};
    SL_PUSH(arena, &shader.files, (sl_profile_file){.file = "a.frag", .text = text.data});
    SL_PUSH(
        arena, &shader.lines,
        (sl_line_profile){"a.frag", 10, 350, 0, 99.4, 99.4, 1, .mix = {.alu = 1200, .efu = 300}});
    SL_PUSH(arena, &shader.lines,
            (sl_line_profile){"a.frag", 25, 100, 0, 0.3, 0.3, 1, .mix = {.alu = 25}});
    SL_PUSH(arena, &shader.lines,
            (sl_line_profile){"a.frag", 30, 100, 0, 0.3, 0.3, 1, .mix = {.alu = 25}});
    SL_PUSH(arena, &shader.lines, (sl_line_profile){"a.frag", 50, 100, 0, 0, 99.4, 1, .mix = {0}});
    return shader;
}

static const char *print(sl_arena *arena, size_t shaders, bool everything) {
    sl_profile profile = {
        .model = "rdna2", .app = "game", .device = "gpu", .subgroup_size = 32, .frames = 1};
    for (size_t i = 0; i < shaders; i++) {
        SL_PUSH(arena, &profile.shaders, long_shader(arena));
        profile.shaders.items[i].cost = i ? 1 : 5000;
    }
    sl_page page = {.text.arena = arena};
    sl_report_profile(&page, &profile, everything);
    return page.text.data;
}

static void cold_stretches_fold_into_their_sum(void **state) {
    const char *report = print(*state, 1, false);
    assert_contains(report, "measured. Operations, cycles and percentages are modelled, for rdna2");
    assert_contains(report, "100 invocations, each 50 cycles: 12.5 ALU, 3 EFU, 0 texture");
    assert_contains(report, "                                                  9 | text of 9\n"
                            " 99.4% ########         3.50    12     3         10 | text of 10\n"
                            "                                                 11 | text of 11\n"
                            "                                                 12 | text of 12\n"
                            "  0.6%                                              | ... 35 lines\n"
                            "                                                 48 | text of 48\n"
                            "                                                 49 | text of 49\n"
                            "                 99.4%     1                     50 | text of 50\n");
    assert_contains(print(*state, 1, true),
                    "  0.3%                     1  0.25               25 | text of 25\n");
}

static void many_shaders_get_a_table_first_and_cheap_ones_no_listing(void **state) {
    const char *report = print(*state, 45, false);
    assert_contains(
        report,
        " 99.1% ########            100     50  12.5     3     0  01234567  fragment  a.frag\n");
    assert_contains(report, "  0.1% in 5 more\n");
    assert_contains(report, "lists 40 cheaper shaders");
    assert_true(strstr(report, "5 more") < strstr(report, "Hottest"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(amounts_fit_their_column_and_never_read_as_nothing),
        TEST(source_is_cut_by_columns),
        TEST(names_are_fitted_and_wrapped_by_columns),
        TEST(cold_stretches_fold_into_their_sum),
        TEST(many_shaders_get_a_table_first_and_cheap_ones_no_listing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

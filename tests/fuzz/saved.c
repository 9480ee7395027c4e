/* Saved profiles and frames, through every report, every export and `diff`. The member "old" is the
 * profile to compare with, and "half" the result of `half` for the page.
 *
 * Nothing in a file may reach a terminal as a control character, or a page as markup. */
#include "report/saved.h"
#include "tests/fuzz/kit/fuzz.h"

#include "base/utf8.h"
#include "report/diff.h"
#include "report/export.h"
#include "report/frame/frame.h"
#include "report/heat.h"
#include "report/live_text.h"
#include "report/text.h"

#include <string.h>

static sl_page open_page(sl_arena *arena, uint64_t *random) {
    static const size_t widths[] = {0, 1, 20, 80, 200};
    return (sl_page){.text.arena = arena,
                     .style = {.unicode = choose(random, 2), .width = CHOOSE_FROM(random, widths)}};
}

static void check_page(const sl_page *page) {
    const char *text = sl_text_string(&page->text);
    CHECK(sl_string_equal(text, sl_utf8_printable(page->text.arena, text)),
          "a report has a control character, or is not UTF-8");
}

static size_t count_markup(const char *html) {
    size_t count = 0;
    for (; (html = strchr(html, '<')); html++) {
        count += sl_starts_with(html, "</") || sl_starts_with(html, "<!--");
    }
    return count;
}

static void show_profile(sl_arena *arena, const sl_profile *profile, uint64_t *random) {
    sl_page page = open_page(arena, random);
    sl_report_profile(&page, profile, choose(random, 2));
    sl_heat_summary(&page, profile);
    check_page(&page);

    page = open_page(arena, random);
    sl_report_live(&page, &(sl_live_view){.profile = profile, .height = 1 + choose(random, 50)});
    check_page(&page);
}

static void export_profile(sl_arena *arena, const sl_profile *profile, const cJSON *half_json) {
    sl_export_csv(arena, profile);
    sl_export_folded(arena, profile);
    for (int overdraw = 0; overdraw < 2; overdraw++) {
        const sl_pixel_map *map = sl_heat_main_map(profile, overdraw);
        sl_bytes file;
        if (map) {
            sl_heat_pfm(arena, map, &file);
        }
    }
    static size_t own_markup;
    if (!own_markup) {
        own_markup = count_markup(sl_export_html(arena, &(sl_profile){.model = ""}, NULL));
    }
    sl_half half;
    sl_error error;
    bool has_half = half_json && sl_json_decode(arena, &sl_half_type, half_json, &half, &error);
    const char *html = sl_export_html(arena, profile, has_half ? &half : NULL);
    CHECK(count_markup(html) == own_markup + has_half, "text has become markup");
}

static void compare(sl_arena *arena, const sl_profile *old, const sl_profile *new,
                    uint64_t *random) {
    static const double budget = 0;
    sl_metric metric = choose(random, 2) ? SL_METRIC_FRAME : SL_METRIC_INVOCATION;
    sl_diff diff;
    sl_error error;
    if (check_outcome(sl_diff_profiles(arena, old, new, metric, &budget, &diff, &error), &error)) {
        CHECK(old != new || !diff.over_budget, "a profile is dearer than itself");
        sl_page page = open_page(arena, random);
        sl_report_diff(&page, &diff, choose(random, 2));
        check_page(&page);
        cJSON_Delete(sl_json_encode(&sl_diff_type, &diff));
    }
}

static void take_profile(sl_arena *arena, const cJSON *json, uint64_t *random) {
    sl_profile profile;
    sl_profile old;
    sl_error error;
    if (!check_outcome(sl_saved_profile(arena, "new", json, &profile, &error), &error)) {
        return;
    }
    show_profile(arena, &profile, random);
    export_profile(arena, &profile, member(json, "half"));
    if (!sl_saved_profile(arena, "old", member(json, "old"), &old, &error)) {
        compare(arena, &profile, &profile, random);
    } else if (choose(random, 2)) {
        compare(arena, &old, &profile, random);
    } else {
        compare(arena, &profile, &old, random);
    }
}

static void take_frame(sl_arena *arena, const cJSON *json, uint64_t *random) {
    sl_frame frame;
    sl_error error;
    if (!check_outcome(sl_saved_frame(arena, "new", json, &frame, &error), &error)) {
        return;
    }
    sl_page page = open_page(arena, random);
    sl_report_frame(&page, &frame, choose(random, 2));
    check_page(&page);
    const char *trace = sl_export_frame_trace(arena, &frame);
    CHECK(sl_json_parse(arena, sl_string_bytes(trace), &error), "the trace is %s", error.message);
    static size_t own_markup;
    if (!own_markup) {
        own_markup = count_markup(sl_export_frame_html(arena, &(sl_frame){0}));
    }
    CHECK(count_markup(sl_export_frame_html(arena, &frame)) == own_markup,
          "text has become markup");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sl_arena *arena = sl_arena_create();
    uint64_t random = size;
    sl_error error;
    const char *text = sl_string_slice(arena, (const char *)data, size);
    const cJSON *json = sl_saved_parse(arena, "new", "a profile", text, &error);
    if (check_outcome(json, &error)) {
        (sl_saved_is_frame(json) ? take_frame : take_profile)(arena, json, &random);
    }
    sl_arena_destroy(arena);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_json(data, size, capacity, seed);
}

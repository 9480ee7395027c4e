#include "report/diff.h"

#include "report/naming.h"

#include <math.h>
#include <string.h>

enum {
    LISTED_LINES = 6,
    NUMBERS_WIDTH = 9 + 8 + 8 + 2,
};

static sl_ink ink_of(double before, double after) {
    return after > before ? SL_INK_RED : SL_INK_GREEN;
}

static const char *change_text(sl_arena *arena, const sl_shader_diff *shader) {
    if (shader->change > SL_CHANGE_CHEAPER || !shader->percent) {
        return sl_change_type.names[shader->change];
    }
    return sl_format(arena, "%+.*f%%", fabs(*shader->percent) < 0.1 ? 3 : 1, *shader->percent);
}

static void print_costs(sl_page *page, sl_ink ink, const double *before, const double *after) {
    sl_arena *arena = page->text.arena;
    sl_page_print(page, ink, "%8s%8s  ", before ? sl_amount_text(arena, *before) : "",
                  after ? sl_amount_text(arena, *after) : "");
}

static void print_line(sl_page *page, const sl_line_diff *line) {
    sl_arena *arena = page->text.arena;
    double change = line->after - line->before;
    bool has_place = line->old_line || line->new_line;
    const char *place = !has_place ? "(no line)"
                        : line->new_line
                            ? sl_format(arena, "%s:%u", line->file, line->new_line)
                            : sl_format(arena, "was %s:%u", line->file, line->old_line);
    sl_page_print(
        page, ink_of(line->before, line->after), "%9s",
        sl_format(arena, "%s%s", change > 0 ? "+" : "-", sl_amount_text(arena, fabs(change))));
    print_costs(page, SL_INK_DIM, line->old_line || !has_place ? &line->before : NULL,
                line->new_line || !has_place ? &line->after : NULL);
    sl_page_print(page, SL_INK_CYAN, "  %s  ", place);
    sl_page_source(page, SL_INK_PLAIN, line->text ? line->text : "",
                   NUMBERS_WIDTH + 4 + sl_columns(place));
    sl_page_end_line(page);
}

static void print_shader(sl_page *page, const sl_shader_diff *shader, bool everything) {
    sl_arena *arena = page->text.arena;
    const char *variant = sl_variant_text(arena, shader->variant);
    bool changed = shader->change <= SL_CHANGE_CHEAPER;
    sl_page_print(page, changed ? ink_of(shader->before, shader->after) : SL_INK_PLAIN, "%9s",
                  change_text(arena, shader));
    print_costs(page, SL_INK_PLAIN, shader->change == SL_CHANGE_ADDED ? NULL : &shader->before,
                shader->change == SL_CHANGE_REMOVED ? NULL : &shader->after);
    sl_page_print(page, SL_INK_BOLD, "%s", shader->key ? shader->key : "all shaders");
    sl_page_print(page, SL_INK_PLAIN, "%s%s", *variant ? " with " : "", variant);
    if (shader->old_variant) {
        variant = sl_variant_text(arena, shader->old_variant);
        sl_page_print(page, SL_INK_DIM, " (was %s)", *variant ? variant : "plain");
    }
    sl_page_print(page, SL_INK_RED, "%s", shader->over_budget ? "  over budget" : "");
    sl_page_end_line(page);

    size_t count = shader->lines.count;
    size_t shown = everything ? count : SL_MIN(count, (size_t)LISTED_LINES);
    for (size_t i = 0; i < shown; i++) {
        print_line(page, &shader->lines.items[i]);
    }
    if (shown < count) {
        sl_page_print(page, SL_INK_DIM, "%*sand %zu smaller; --all lists them", NUMBERS_WIDTH + 2,
                      "", count - shown);
        sl_page_end_line(page);
    }
}

static void print_summary(sl_page *page, const sl_diff *diff) {
    static const char *const words[] = {"dearer",  "cheaper", "added",
                                        "removed", "not run", "unchanged"};
    size_t counts[SL_COUNT(words)] = {0};
    SL_EACH (shader, diff->shaders) {
        counts[shader->change]++;
    }
    sl_strings parts = {0};
    for (size_t change = 0; change < SL_COUNT(words); change++) {
        if (counts[change]) {
            SL_PUSH(page->text.arena, &parts,
                    sl_format(page->text.arena, "%zu %s", counts[change], words[change]));
        }
    }
    sl_page_print(page, SL_INK_PLAIN, "\nShaders: %s.",
                  parts.count ? sl_strings_join(page->text.arena, parts, ", ") : "none");
    if (diff->fail_above) {
        sl_page_print(page, diff->over_budget ? SL_INK_RED : SL_INK_GREEN,
                      " %s the budget of %g%%.", diff->over_budget ? "Over" : "Within",
                      *diff->fail_above);
    }
    sl_page_end_line(page);
}

void sl_report_diff(sl_page *page, const sl_diff *diff, bool everything) {
    sl_page_print(page, SL_INK_PLAIN, "Cycles per %s, modelled for %s.\n",
                  sl_metric_type.names[diff->metric], sl_model_text(diff->model));
    sl_page_notes(page, "", diff->notes);
    bool has_rows = everything || diff->total ||
                    (diff->shaders.count && diff->shaders.items[0].change != SL_CHANGE_SAME);
    if (has_rows) {
        sl_page_print(page, SL_INK_DIM, "\n%9s%8s%8s\n", "change", "before", "after");
    }
    if (diff->total) {
        print_shader(page, diff->total, everything);
    }
    SL_EACH (shader, diff->shaders) {
        if (everything || shader->change != SL_CHANGE_SAME) {
            print_shader(page, shader, everything);
        }
    }
    print_summary(page, diff);
}

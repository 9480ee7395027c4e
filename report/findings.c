#include "report/findings.h"

#include "report/naming.h"

enum {
    LISTED_UNITS = 4,
    LISTED_CALLS = 16,
    LISTED_ADVICE = 5,
    DEEPEST_INDENT = 16,
    BAR_WIDTH = 8,
    ADVICE_MARGIN = 8,
};

static void print_alu(sl_page *page, const sl_shader_profile *shader) {
    const sl_alu_mix *alu = &shader->alu;
    const struct {
        uint64_t total;
        const char *name;
    } kinds[] = {{alu->fp32, "fp32"},
                 {alu->fp16, "fp16"},
                 {alu->fp64, "fp64"},
                 {alu->integer, "integer"},
                 {alu->conversion, "conversion"},
                 {alu->cross_lane, "cross-lane"}};
    size_t printed = 0;
    for (size_t i = 0; i < SL_COUNT(kinds); i++) {
        if (kinds[i].total) {
            sl_page_print(page, SL_INK_PLAIN, "%s%s %s", printed++ ? ", " : "  ALU: ",
                          sl_each_text(page->text.arena, shader, (double)kinds[i].total),
                          kinds[i].name);
        }
    }
    if (printed) {
        sl_page_end_line(page);
    }
}

void sl_findings_units(sl_page *page, const sl_shader_profile *shader) {
    print_alu(page, shader);
    for (size_t i = 0; i < SL_MIN(shader->units.count, (size_t)LISTED_UNITS); i++) {
        const sl_unit_profile *unit = &shader->units.items[i];
        if (i == 0) {
            sl_page_print(page, SL_INK_PLAIN, "  bound by the model's ");
            sl_page_print(page, SL_INK_BOLD, "%s", unit->name);
            sl_page_print(page, SL_INK_PLAIN, " unit, with %.0f%% of the cycles", unit->percent);
        } else if (unit->percent >= 1) {
            sl_page_print(page, SL_INK_PLAIN, "%s %s %.0f%%", i == 1 ? "; then" : ",", unit->name,
                          unit->percent);
        }
    }
    if (shader->units.count) {
        sl_page_end_line(page);
    }
}

/* Calls. */

/* A call is never dearer than its caller, so those above any share form a tree. */
static double find_share_to_beat(sl_arena *arena, const sl_shader_profile *shader) {
    SL_ARRAY(double) shares = {0};
    SL_EACH (call, shader->calls) {
        SL_PUSH(arena, &shares, call->percent_inclusive);
    }
    SL_SORT(shares, sl_compare_doubles);
    return shares.count > LISTED_CALLS ? SL_MAX(shares.items[shares.count - 1 - LISTED_CALLS], 1)
                                       : 1;
}

static void print_call(sl_page *page, const sl_shader_profile *shader,
                       const sl_call_profile *call) {
    sl_arena *arena = page->text.arena;
    sl_ink heat = sl_heat(call->percent_inclusive);
    sl_page_print(page, heat, "%6s ", sl_percent_text(arena, call->percent_inclusive));
    sl_page_bar(page, heat, call->percent_inclusive / 100, BAR_WIDTH);
    sl_page_print(page, SL_INK_PLAIN, "%7s",
                  call->percent > 0 ? sl_percent_text(arena, call->percent) : "");
    sl_page_print(page, SL_INK_DIM, "%6s",
                  sl_each_text(page->text.arena, shader, (double)call->hits));
    sl_page_print(page, SL_INK_PLAIN, "  %*s%s", 2 * (int)SL_MIN(call->depth, DEEPEST_INDENT), "",
                  *call->function ? call->function : "(no name)");
    if (call->line) {
        sl_page_print(page, SL_INK_CYAN, "  %s:%u", call->file, call->line);
    }
    sl_page_end_line(page);
}

void sl_findings_calls(sl_page *page, const sl_shader_profile *shader, bool everything) {
    double to_beat = everything ? -1 : find_share_to_beat(page->text.arena, shader);
    size_t shown = 0;
    SL_EACH (call, shader->calls) {
        shown += call->percent_inclusive > to_beat;
    }
    if (shown < 2) {
        return;
    }
    sl_page_print(page, SL_INK_PLAIN, "\n");
    sl_page_print(page, SL_INK_BOLD, "%-*s", 6 + 1 + BAR_WIDTH, "Calls");
    sl_page_print(page, SL_INK_DIM, "%7s%6s  function, and where it is called", "own", "hits");
    sl_page_end_line(page);
    SL_EACH (call, shader->calls) {
        if (call->percent_inclusive > to_beat) {
            print_call(page, shader, call);
        }
    }
    if (shown < shader->calls.count) {
        sl_page_print(page, SL_INK_DIM, "%*sand %zu cheaper", 6 + 1 + BAR_WIDTH + 7 + 6 + 2, "",
                      shader->calls.count - shown);
        sl_page_end_line(page);
    }
}

/* Advice. */

void sl_findings_advice(sl_page *page, const sl_shader_profile *shader, bool everything) {
    sl_arena *arena = page->text.arena;
    size_t count = shader->advice.count;
    size_t shown = everything ? count : SL_MIN(count, (size_t)LISTED_ADVICE);
    if (shown) {
        sl_page_print(page, SL_INK_PLAIN, "\n");
        sl_page_print(page, SL_INK_BOLD, "Advice");
        sl_page_print(page, SL_INK_DIM, "  with the modelled saving of each, taken alone");
        sl_page_end_line(page);
    }
    for (size_t i = 0; i < shown; i++) {
        const sl_advice_profile *advice = &shader->advice.items[i];
        const char *place = sl_format(arena, "%s:%u ", advice->file, advice->line);
        sl_page_print(page, SL_INK_GREEN, "%6s", sl_percent_text(arena, advice->percent));
        sl_page_print(page, SL_INK_CYAN, "  %s", place);
        sl_page_wrapped(page, advice->message, ADVICE_MARGIN + sl_columns(place), ADVICE_MARGIN);
    }
    if (shown < count) {
        sl_page_print(page, SL_INK_DIM, "%*sand %zu smaller", ADVICE_MARGIN, "", count - shown);
        sl_page_end_line(page);
    }
}

#include "editor-plugin/lsp/views/wording.h"

#include "base/path.h"
#include "editor-plugin/lsp/work/measure.h"
#include "report/times_text.h"

const char *sl_word_share(const sl_view *view, double percent) {
    return sl_format(view->arena, "%s%s", view->stale ? "~" : "",
                     percent >= 99.95 ? "100%" : sl_percent_text(view->arena, percent));
}

/* "41.6 ALU 35.3 EFU", for one invocation; "" for nothing. */
static const char *word_mix(const sl_view *view, sl_mix mix) {
    const struct {
        uint64_t count;
        const char *unit;
    } parts[] = {{mix.alu, "ALU"}, {mix.efu, "EFU"}, {mix.texture, "tex"}, {mix.memory, "mem"}};
    sl_text text = {.arena = view->arena};
    for (size_t i = 0; i < SL_COUNT(parts); i++) {
        if (parts[i].count) {
            sl_text_format(
                &text, "%s%s %s", text.length ? " " : "",
                sl_amount_text(view->arena, sl_view_per_invocation(view, parts[i].count)),
                parts[i].unit);
        }
    }
    if (!text.length && mix.control) {
        sl_text_format(&text, "%s control",
                       sl_amount_text(view->arena, sl_view_per_invocation(view, mix.control)));
    }
    return sl_text_string(&text);
}

static int compare_callees(const void *left, const void *right) {
    double a = ((const sl_callee *)left)->percent;
    double b = ((const sl_callee *)right)->percent;
    return (a < b) - (a > b);
}

sl_callees sl_callees_of(const sl_view *view, const sl_line_profile *line) {
    sl_callees callees = {0};
    SL_EACH (call, view->measurement->shader->calls) {
        if (call->line != line->line || !sl_string_equal(call->file, line->file) ||
            call->percent_inclusive <= 0) {
            continue;
        }
        const char *name = *call->function ? call->function : "a function";
        sl_callee *callee = NULL;
        SL_EACH (other, callees) {
            callee = sl_string_equal(other->name, name) ? other : callee;
        }
        callee = callee ? callee : SL_APPEND(view->arena, &callees);
        *callee = (sl_callee){name, callee->percent + call->percent_inclusive};
    }
    SL_SORT(callees, compare_callees);
    return callees;
}

const char *sl_word_work(const sl_view *view, const sl_line_profile *line) {
    const char *mix = word_mix(view, line->mix);
    sl_callees callees = sl_callees_of(view, line);
    if (!callees.count) {
        return mix;
    }
    const char *callee = callees.count == 1 ? callees.items[0].name : "calls";
    if (line->percent < 0.05 || !*mix) {
        return sl_format(view->arena, "in %s", callee);
    }
    return sl_format(view->arena, "%s + %s in %s", mix,
                     sl_percent_text(view->arena, line->percent_inclusive - line->percent), callee);
}

/* The summary. */

static void add_change(sl_text *text, double percent) {
    double size = fabs(percent);
    if (size < 0.05) {
        sl_text_append(text, " (same)");
    } else {
        sl_text_format(text, " (%s%.*f%%)", percent < 0 ? "−" : "+", size < 9.95, size);
    }
}

static void add_origin(const sl_view *view, sl_text *text) {
    const sl_profile *profile = &view->measurement->profile;
    sl_text_append(text, profile->origin == SL_ORIGIN_APP && profile->app ? profile->app
                         : profile->origin == SL_ORIGIN_STATIC            ? "not run"
                                                                          : "player");
    if (!sl_string_equal(view->unit->file, view->document->path)) {
        sl_text_format(text, ", in %s", sl_path_name(view->unit->file));
    }
}

static void add_time(const sl_view *view, sl_text *text) {
    const sl_pass_time *time = view->measurement->time;
    sl_time_change change;
    const sl_page page = {.text.arena = view->arena, .style.unicode = true};
    sl_text_format(text, " · %s", sl_time_text(&page, time->time.median_ms));
    bool has_changed = sl_view_time_change(view, &change);
    if (has_changed && change.within_noise) {
        sl_text_append(text, " (change within noise)");
    } else if (has_changed) {
        add_change(text, change.percent);
    }
    sl_text_append(text, view->measurement->pid ? " measured GPU time of its passes"
                                                : " measured GPU time");
}

const char *sl_word_summary(const sl_view *view) {
    const sl_measurement *measurement = view->measurement;
    if (!measurement) {
        return view->brief;
    }
    sl_text text = {.arena = view->arena};
    add_origin(view, &text);
    if (measurement->shader->invocations) {
        sl_text_format(&text, " · %s cycles",
                       sl_amount_text(view->arena, sl_measurement_cycles(measurement)));
        if (!isnan(sl_view_cycles_change(view))) {
            add_change(&text, sl_view_cycles_change(view));
        }
        sl_text_format(&text, " modelled for %s", measurement->profile.model);
    } else {
        sl_text_append(&text, " · drew nothing in that frame");
    }
    if (measurement->time) {
        add_time(view, &text);
    }
    if (measurement->shader->guard) {
        sl_text_append(&text, " · cut short by the loop guard");
    }
    if (view->brief) {
        sl_text_format(&text, " · %s", view->brief);
    }
    return sl_text_string(&text);
}

/* Half. */

static double saving_of(const sl_half *half, double cost) {
    return half->cost_before > 0 ? 100 * (1 - cost / half->cost_before) : 0;
}

double sl_half_saving(const sl_half *half) {
    return saving_of(half, half->cost_after);
}

static void add_saving(sl_text *text, double saving, const char *ending) {
    sl_text_format(text, "%s%s %s%s", saving < 0 ? "cost" : "save", ending,
                   sl_percent_text(text->arena, fabs(saving)), saving < 0 ? " more" : "");
}

static void add_damage(sl_text *text, const sl_damage *damage, double budget) {
    sl_text_format(text, "error %.2g%s", damage->max, damage->max > budget ? ", over budget" : "");
    if (damage->non_finite) {
        sl_text_format(text, ", %s values turn Inf or NaN",
                       sl_whole_text(text->arena, damage->non_finite));
    }
    if (damage->changed_discards) {
        sl_text_format(text, ", %s discards change",
                       sl_whole_text(text->arena, damage->changed_discards));
    }
}

static bool has_patch(const sl_half *half) {
    return half->patch && half->patch->edits.count;
}

/* A qualifier on declarations only approaches the lines, so it has figures of its own. */
static void add_patch(sl_text *text, const sl_half *half) {
    if (half->gains.count && !half->gains.items[0].honours_mediump) {
        sl_text_format(text, "%s's drivers ignore it; where it counts, ", half->model);
    } else {
        add_saving(text, sl_half_saving(half), "s");
        sl_text_append(text, ", ");
    }
    add_damage(text, &half->error, half->max_error);
    if (half->check && !half->check->passed) {
        sl_text_append(text, ", over budget on other frames");
    }
}

const char *sl_word_half(sl_arena *arena, const sl_half *half) {
    size_t lines = 0;
    size_t safe = 0;
    SL_EACH (line, half->lines) {
        lines += line->half;
        safe += line->safe;
    }
    sl_text text = {.arena = arena};
    const sl_half_patch *patch = half->patch;
    if (lines) {
        sl_text_format(&text, "%zu %s in half ", lines, lines == 1 ? "line" : "lines");
        add_saving(&text, saving_of(half, patch ? patch->lines_cost : half->cost_after),
                   lines == 1 ? "s" : "");
        sl_text_format(&text, " (modelled for %s): ", half->model);
        add_damage(&text, patch ? &patch->lines_error : &half->error, half->max_error);
    } else {
        sl_text_format(&text,
                       !half->searched ? "Those lines stay in 32 bits"
                       : safe          ? "No safe line saves cycles in half (modelled for %s)"
                                       : "No line is safe in half",
                       half->model);
    }
    if (half->origin == SL_ORIGIN_PLAYER) {
        sl_text_append(&text, ", on the player's made-up inputs");
    }
    if (has_patch(half)) {
        sl_text_append(&text, ". As a patch: ");
        add_patch(&text, half);
    } else if (lines) {
        sl_text_append(&text, ". No declaration makes a patch of that");
    }
    sl_text_append(&text, ".");
    return sl_text_string(&text);
}

const char *sl_word_patch(sl_arena *arena, const sl_half *half) {
    sl_text text = {.arena = arena};
    sl_text_append(&text, "Apply the half patch (");
    add_patch(&text, half);
    sl_text_append(&text, ")");
    return sl_text_string(&text);
}

#include "report/half_text.h"

#include "report/naming.h"
#include "report/times_text.h"

#include <math.h>
#include <string.h>

enum {
    BAR_WIDTH = 10,
    VERDICT_WIDTH = 12,
    VALUE_WIDTH = 9,
    NUMBER_WIDTH = 5,
    MARGIN = VERDICT_WIDTH + 2 * (VALUE_WIDTH + 1) + NUMBER_WIDTH,
};

static void print_heading(sl_page *page, const sl_half *half) {
    static const char *const sources[] = {
        [SL_PROVENANCE_UNVERIFIED] = "the file was measured in the shader's place, and may differ "
                                     "from it",
        [SL_PROVENANCE_DECOMPILED] = "decompiled, as the module has no lines; `shadeline bind` "
                                     "names its source",
    };
    bool named = half->files.count && half->source != SL_PROVENANCE_DECOMPILED;
    sl_page_print(page, SL_INK_BOLD, "%s%s%s shader %s", named ? half->files.items[0].file : "",
                  named ? ", " : "", sl_stage_names[half->stage], half->id);
    sl_page_print(page, SL_INK_PLAIN, ", in %s on %s\n",
                  half->origin == SL_ORIGIN_PLAYER ? "the player" : half->app, half->device);
    const char *source =
        half->swapped ? "an edit, swapped in for the app's own shader" : sources[half->source];
    if (source) {
        sl_page_print(page, SL_INK_PLAIN, "  source: %s\n", source);
    }
}

/* The lines. */

static sl_ink ink_of(const sl_judged_line *line) {
    switch (line->verdict) {
    case SL_VERDICT_SAFE:
        return line->half ? SL_INK_GREEN : SL_INK_CYAN;
    case SL_VERDICT_UNTRIED:
    case SL_VERDICT_NEVER_RAN:
    case SL_VERDICT_ALREADY_HALF:
        return SL_INK_DIM;
    default:
        return line->half ? SL_INK_RED : SL_INK_YELLOW;
    }
}

static const char *value_text(sl_arena *arena, double value) {
    return sl_format(arena, "%.3g", fabs(value) < SL_LARGEST_VALUE ? value : value * INFINITY);
}

static void print_line(sl_page *page, const sl_judged_line *line, sl_strings text,
                       const sl_judged_line *previous) {
    sl_arena *arena = page->text.arena;
    bool half = line->half || line->verdict == SL_VERDICT_ALREADY_HALF;
    sl_page_print(page, ink_of(line), "  %-*s", VERDICT_WIDTH - 2,
                  half         ? "half"
                  : line->safe ? "float, ok"
                               : "float");
    sl_page_print(page, SL_INK_PLAIN, " %*s %*s", VALUE_WIDTH,
                  line->range ? value_text(arena, line->range->min) : "", VALUE_WIDTH,
                  line->range ? value_text(arena, line->range->max) : "");
    sl_page_print(page, SL_INK_DIM, "%*u %s ", NUMBER_WIDTH, line->line, sl_page_rule(page));
    const char *code = line->line && line->line <= text.count ? text.items[line->line - 1] : "";
    sl_page_source(page, SL_INK_PLAIN, code + strspn(code, " \t"), MARGIN + 3);
    sl_page_end_line(page);
    if (sl_string_equal(line->reason, "safe")) {
        return;
    }
    bool again = previous && sl_string_equal(previous->reason, line->reason);
    sl_page_print(page, SL_INK_DIM, "%*s %s ", MARGIN, "", sl_page_rule(page));
    sl_page_print(page, again ? SL_INK_DIM : ink_of(line), "  %s %s",
                  page->style.unicode ? "└" : "^", again ? "likewise" : line->reason);
    sl_page_end_line(page);
}

static void print_file(sl_page *page, const sl_half *half, const sl_profile_file *file) {
    sl_strings text = sl_text_lines(page->text.arena, file->text);
    const sl_judged_line *previous = NULL;
    SL_EACH (line, half->lines) {
        if (!line->selected || !sl_string_equal(line->file, file->file)) {
            continue;
        }
        if (!previous || !sl_string_equal(previous->function, line->function)) {
            sl_page_print(page, SL_INK_DIM, "\n%*s %*s %*s%*s %s ", VERDICT_WIDTH, "", VALUE_WIDTH,
                          previous ? "" : "lowest", VALUE_WIDTH, previous ? "" : "highest",
                          NUMBER_WIDTH, "", sl_page_rule(page));
            sl_page_print(page, SL_INK_BOLD, "%s%s%s", *file->file ? file->file : "(no line)",
                          line->function ? ", " : "", line->function ? line->function : "");
            sl_page_end_line(page);
            previous = NULL;
        }
        print_line(page, line, text, previous);
        previous = line;
    }
}

/* The figures. */

static void print_choice(sl_page *page, const sl_half *half) {
    size_t rewritten = 0;
    size_t held = 0;
    SL_EACH (line, half->lines) {
        rewritten += line->half;
        held += line->held;
    }
    sl_page_print(page, SL_INK_BOLD, "\n%zu of %s with float arithmetic in half", rewritten,
                  sl_count_text(page->text.arena, half->lines.count, "line"));
    if (half->searched) {
        sl_page_print(page, SL_INK_PLAIN, ", chosen for %s in %s", half->model,
                      sl_count_text(page->text.arena, half->trials, "run"));
    }
    sl_page_end_line(page);
    if (held) {
        sl_page_print(page, SL_INK_PLAIN,
                      "  what feeds a coordinate, a position or the depth stays 32-bit, on %s; "
                      "--coordinates includes it\n",
                      sl_count_text(page->text.arena, held, "line"));
    }
    const sl_half_patch *patch = half->patch;
    if (patch && rewritten && half->cost_before > 0) {
        double change = 100 * (patch->lines_cost / half->cost_before - 1);
        sl_page_print(page, SL_INK_PLAIN,
                      "  rewritten as lines, their largest error is %.3g, and the shader costs "
                      "%.1f%% %s on %s\n",
                      patch->lines_error.max, fabs(change), change > 0 ? "more" : "less",
                      half->model);
    }
    if (patch) {
        sl_page_print(page, SL_INK_BOLD, "The patch lowers %s",
                      sl_count_text(page->text.arena, patch->declarations, "declaration"));
        sl_page_print(page, SL_INK_PLAIN, ". The figures below are those of the patched source.\n");
    }
}

static const char *error_text(const sl_page *page, double error) {
    return sl_format(page->text.arena, error > 0 ? "%.3g (%.3g/255)" : "%.3g", error, error * 255);
}

static void print_error(sl_page *page, const sl_half *half) {
    const sl_damage *error = &half->error;
    const char *unit = half->stage == SL_STAGE_FRAGMENT ? "pixel" : "invocation";
    sl_page_print(page, SL_INK_BOLD, "\nError");
    sl_page_print(page, SL_INK_PLAIN,
                  ", measured on %s in %s: ", sl_count_text(page->text.arena, error->pixels, unit),
                  sl_count_text(page->text.arena, half->frames, "frame"));
    sl_page_print(page, half->within_budget ? SL_INK_GREEN : SL_INK_RED, "%s the budget of %s\n",
                  half->within_budget ? "within" : "NOT within", error_text(page, half->max_error));
    sl_page_print(page, SL_INK_PLAIN, "  max %s, mean %.3g", error_text(page, error->max),
                  error->mean);
    if (error->psnr) {
        sl_page_print(page, SL_INK_PLAIN, ", PSNR %.1f dB", *error->psnr);
    }
    sl_page_print(page, error->over_budget ? SL_INK_RED : SL_INK_PLAIN,
                  "\n  %s over the budget (%s), %s new Inf or NaN, %s\n",
                  sl_count_text(page->text.arena, error->over_budget, unit),
                  sl_percent_text(page->text.arena, error->over_budget_percent),
                  sl_whole_text(page->text.arena, error->non_finite),
                  sl_count_text(page->text.arena, error->changed_discards, "changed discard"));
    if (half->check) {
        sl_page_print(page, SL_INK_PLAIN, "  on %s that it was not chosen on: max %s\n",
                      sl_count_text(page->text.arena, half->check->frames, "frame"),
                      error_text(page, half->check->error.max));
    }
    if (half->emulated) {
        sl_page_print(page, SL_INK_YELLOW,
                      "  the device has no shaderFloat16, so half's rounding is emulated\n");
    }
}

static void print_gain(sl_page *page, const sl_half *half, const sl_half_gain *gain, int width) {
    sl_arena *arena = page->text.arena;
    bool chosen = gain == half->gains.items;
    double each = 1 / (double)SL_MAX(half->invocations, 1);
    sl_ink ink = gain->percent >= 0.05    ? SL_INK_GREEN
                 : gain->percent <= -0.05 ? SL_INK_RED
                                          : SL_INK_DIM;
    sl_page_print(page, chosen ? SL_INK_BOLD : SL_INK_PLAIN, "  %-*s %5s %s %-5s", width,
                  gain->model, sl_amount_text(arena, gain->cost_before * each),
                  page->style.unicode ? "→" : "->", sl_amount_text(arena, gain->cost_after * each));
    sl_page_print(page, ink, " %5.1f%% %s ", fabs(gain->percent),
                  ink == SL_INK_RED ? "more" : "less");
    sl_page_bar(page, ink, fmax(gain->percent, 0) / 50, BAR_WIDTH);
    if (half->patch && !gain->honours_mediump && gain->percent >= 0.05) {
        sl_page_print(page, SL_INK_DIM, " with --emit only: its drivers ignore mediump");
    } else if (!chosen && half->searched && gain->safe_percent >= fmax(gain->percent, 0) + 1) {
        sl_page_print(page, SL_INK_DIM, " --model %s would save %.0f%% or more", gain->model,
                      floor(gain->safe_percent));
    }
    sl_page_end_line(page);
}

static void print_gains(sl_page *page, const sl_half *half) {
    int width = 0;
    SL_EACH (gain, half->gains) {
        width = SL_MAX(width, (int)strlen(gain->model));
    }
    sl_page_print(page, SL_INK_BOLD, "\nCycles");
    sl_page_print(page, SL_INK_PLAIN, " for each invocation, modelled, conversions included\n");
    SL_EACH (gain, half->gains) {
        print_gain(page, half, gain, width);
    }
}

static void print_time(sl_page *page, const sl_half *half) {
    const sl_pass_time *time = half->pass_time;
    if (!time || !time->before) {
        sl_page_print(page, SL_INK_PLAIN, "\nNo GPU time: %s.\n",
                      half->untimed ? half->untimed : "too few frames were drawn");
        return;
    }
    sl_page_print(page, SL_INK_BOLD, "\nGPU time");
    sl_page_print(page, SL_INK_PLAIN,
                  " of the passes that use it, measured in alternate frames: median (middle half)\n"
                  "  before %s\n  after  %s: ",
                  sl_duration_text(page, time->before->time), sl_duration_text(page, time->time));
    sl_page_print(page, sl_time_change_ink(time->before), "%s",
                  sl_time_change_text(page, time->before, time->time));
    sl_page_end_line(page);
}

void sl_report_half(sl_page *page, const sl_half *half) {
    print_heading(page, half);
    SL_EACH (file, half->files) {
        print_file(page, half, file);
    }
    print_file(page, half, &(sl_profile_file){.file = ""});
    print_choice(page, half);
    print_error(page, half);
    print_gains(page, half);
    print_time(page, half);
    sl_page_print(page, SL_INK_PLAIN, "%s", half->notes.count ? "\n" : "");
    sl_page_notes(page, "", half->notes);
    if (half->kept) {
        sl_page_print(page, SL_INK_BOLD,
                      "\n%s now draws with it; `shadeline revert %.8s` takes it out.\n", half->app,
                      half->id);
    } else if (half->unkept) {
        sl_page_print(page, SL_INK_YELLOW, "\nIt was not kept: %s.\n", half->unkept);
    }
}

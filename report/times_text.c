#include "report/times_text.h"

#include <math.h>
#include <string.h>

enum {
    LISTED_PASSES = 4,
};

static double scale_for(double milliseconds) {
    return milliseconds > 0 && milliseconds < 0.1 ? 1000 : 1;
}

static const char *number_text(sl_arena *arena, double number) {
    int decimals = number >= 99.95 || number == 0 ? 0
                   : number >= 9.995              ? 1
                   : number >= 0.9995             ? 2
                                                  : 3;
    return sl_format(arena, "%.*f", decimals, number);
}

const char *sl_time_text(const sl_page *page, double milliseconds) {
    double scale = scale_for(milliseconds);
    const char *small = page->style.unicode ? "µs" : "us";
    return sl_format(page->text.arena, "%s %s", number_text(page->text.arena, milliseconds * scale),
                     scale > 1 ? small : "ms");
}

const char *sl_duration_text(const sl_page *page, sl_duration time) {
    sl_arena *arena = page->text.arena;
    const char *median = sl_time_text(page, time.median_ms);
    double scale = scale_for(time.median_ms);
    return time.frames == 1 ? sl_format(arena, "%s (1 frame)", median)
                            : sl_format(arena, "%s (%s to %s in %u frames)", median,
                                        number_text(arena, time.low_ms * scale),
                                        number_text(arena, time.high_ms * scale), time.frames);
}

const char *sl_time_change_text(const sl_page *page, const sl_time_change *change,
                                sl_duration after) {
    sl_arena *arena = page->text.arena;
    if (SL_MIN(change->time.frames, after.frames) < SL_FEWEST_FRAMES_TO_COMPARE) {
        return sl_format(arena, "%+.1f%%, but too few frames to tell that from noise",
                         change->percent);
    }
    if (change->within_noise) {
        return sl_format(arena, "%+.1f%%, which is within the noise of %.1f%%", change->percent,
                         change->noise_percent);
    }
    return sl_format(arena, "%.1f%% %s time, beyond the noise of %.1f%%", fabs(change->percent),
                     change->percent < 0 ? "less" : "more", change->noise_percent);
}

sl_ink sl_time_change_ink(const sl_time_change *change) {
    return change->within_noise ? SL_INK_PLAIN : change->percent < 0 ? SL_INK_GREEN : SL_INK_RED;
}

/* The reason that all the shaders have for having no time, or NULL. */
static const char *common_reason(const sl_profile *profile) {
    const char *reason = profile->shaders.count ? profile->shaders.items[0].untimed : NULL;
    SL_EACH (shader, profile->shaders) {
        reason = sl_string_equal(shader->untimed, reason) ? reason : NULL;
    }
    return reason;
}

void sl_times_heading(sl_page *page, const sl_profile *profile) {
    bool any = false;
    SL_EACH (shader, profile->shaders) {
        any = any || shader->pass_time;
    }
    if (any) {
        sl_page_print(page, SL_INK_PLAIN,
                      "GPU time is measured on frames without counters: the median, and the middle "
                      "half's range.\n");
    } else if (common_reason(profile)) {
        sl_page_print(page, SL_INK_PLAIN, "No GPU time: %s.\n", common_reason(profile));
    }
    if (profile->pass) {
        sl_page_print(page, SL_INK_PLAIN, "Only the passes called \"%s\" are covered.\n",
                      profile->pass);
    }
}

static const char *company_text(sl_arena *arena, const sl_named_time *pass) {
    return pass->shader_draws < pass->draws
               ? sl_format(arena, "; this shader is in %s of its %s draws",
                           sl_whole_text(arena, pass->shader_draws),
                           sl_whole_text(arena, pass->draws))
               : "";
}

static void print_passes(sl_page *page, const sl_pass_time *time, bool everything) {
    size_t count = time->passes.count;
    size_t listed = everything || count <= LISTED_PASSES + 1 ? count : LISTED_PASSES;
    for (size_t i = 0; i < listed; i++) {
        const sl_named_time *pass = &time->passes.items[i];
        const char *text = sl_time_text(page, pass->time.median_ms);
        sl_page_print(page, SL_INK_PLAIN, "    %*s%s  ", 5 - (int)SL_MIN(strcspn(text, " "), 5), "",
                      text);
        sl_page_print(page, SL_INK_CYAN, "%s", pass->name);
        sl_page_print(page, SL_INK_PLAIN, "%s", company_text(page->text.arena, pass));
        if (pass->time.frames < time->time.frames) {
            sl_page_print(page, SL_INK_PLAIN, "; in %u of the frames", pass->time.frames);
        }
        sl_page_end_line(page);
    }
    if (listed < count) {
        sl_page_print(page, SL_INK_DIM, "    and %zu shorter ones", count - listed);
        sl_page_end_line(page);
    }
}

static void print_change(sl_page *page, const sl_time_change *change, sl_duration now) {
    sl_page_print(page, SL_INK_PLAIN, "  with %s, %s: %s\n    now ",
                  change->edited ? "the last edit" : "the app's own shader",
                  change->interleaved ? "in alternate frames" : "timed earlier",
                  sl_duration_text(page, change->time));
    sl_page_print(page, sl_time_change_ink(change), "%s", sl_time_change_text(page, change, now));
    sl_page_end_line(page);
}

static void print_changes(sl_page *page, const sl_shader_profile *shader) {
    const sl_pass_time *time = shader->pass_time;
    if (time->before) {
        print_change(page, time->before, time->time);
    }
    if (time->original) {
        print_change(page, time->original, time->time);
    }
    if (shader->swapped && !(time->before && time->before->interleaved)) {
        sl_page_print(
            page, SL_INK_DIM, "  %s; --compare alternates the edit with the app's own shader",
            time->before ? "the scene may have changed since" : "it was not timed before");
        sl_page_end_line(page);
    }
    if (time->guarded) {
        sl_page_print(page, SL_INK_DIM, "  the time includes the loop guard%s",
                      shader->swapped ? ", which an edit with --loop-limit 0 goes without" : "");
        sl_page_end_line(page);
    }
}

void sl_times_print(sl_page *page, const sl_profile *profile, const sl_shader_profile *shader,
                    bool everything) {
    const sl_pass_time *time = shader->pass_time;
    if (!time) {
        if (shader->untimed && !common_reason(profile)) {
            sl_page_print(page, SL_INK_PLAIN, "  no GPU time: %s\n", shader->untimed);
        }
        return;
    }
    bool computes = shader->stage == SL_STAGE_COMPUTE;
    const sl_named_time *only = time->passes.count == 1 ? time->passes.items : NULL;
    sl_page_print(page, SL_INK_PLAIN, "  GPU time of the %s", computes ? "dispatches" : "passes");
    sl_page_print(page, SL_INK_PLAIN, " that use it: ");
    sl_page_print(page, SL_INK_BOLD, "%s", sl_duration_text(page, time->time));
    if (only) {
        sl_page_print(page, SL_INK_PLAIN, ", in ");
        sl_page_print(page, SL_INK_CYAN, "%s", only->name);
        sl_page_print(page, SL_INK_PLAIN, "%s", company_text(page->text.arena, only));
    }
    sl_page_end_line(page);
    if (!only) {
        print_passes(page, time, everything);
    }
    print_changes(page, shader);
}

#include "report/text.h"

#include "report/driver_text.h"
#include "report/findings.h"
#include "report/listing.h"
#include "report/naming.h"
#include "report/times_text.h"

enum {
    LISTED_SHADERS = 5, /* get a listing, however little they cost */
    MOST_LISTED_SHADERS = 12,
    TABLE_ROWS = 40,
    BAR_WIDTH = 8,
};

static double share_of(const sl_shader_profile *shader, double total) {
    return total > 0 ? 100 * shader->cost / total : 0;
}

static void print_static_heading(sl_page *page, const sl_profile *profile) {
    sl_page_print(page, SL_INK_BOLD, "Nothing was run");
    sl_page_print(page, SL_INK_PLAIN, ": every block is counted once.\n");
    sl_page_print(page, SL_INK_PLAIN, "Operations, cycles and percentages are modelled, for %s.\n",
                  sl_model_text(profile->model));
}

static void print_heading(sl_page *page, const sl_profile *profile) {
    sl_page_print(page, SL_INK_BOLD, "%s of %s",
                  sl_count_text(page->text.arena, profile->frames, "frame"),
                  profile->origin == SL_ORIGIN_PLAYER ? "the player" : profile->app);
    sl_page_print(page, SL_INK_PLAIN, " on %s, in subgroups of %u\n", profile->device,
                  profile->subgroup_size);
    sl_page_print(page, SL_INK_PLAIN,
                  "Invocations and hits are measured. Operations, cycles and percentages are "
                  "modelled, for %s.\n",
                  sl_model_text(profile->model));
}

/* Shaders that did not run have no shares of a whole, so their bars compare with the dearest. */
static void print_row(sl_page *page, const sl_profile *profile, const sl_shader_profile *shader,
                      double total) {
    sl_arena *arena = page->text.arena;
    double percent = share_of(shader, total);
    const char *variant = sl_variant_text(arena, shader->variant);
    const char *file = sl_main_file(shader);
    if (profile->origin == SL_ORIGIN_STATIC) {
        sl_page_bar(page, SL_INK_PLAIN, share_of(shader, profile->shaders.items[0].cost) / 100,
                    BAR_WIDTH);
    } else {
        sl_page_print(page, sl_heat(percent), "%6s ", sl_percent_text(arena, percent));
        sl_page_bar(page, sl_heat(percent), percent / 100, BAR_WIDTH);
        sl_page_print(page, SL_INK_PLAIN, "%15s", sl_whole_text(arena, shader->invocations));
    }
    sl_page_print(page, SL_INK_PLAIN, "%7s%6s%6s%6s  ", sl_each_text(arena, shader, shader->cost),
                  sl_each_text(arena, shader, (double)shader->mix.alu),
                  sl_each_text(arena, shader, (double)shader->mix.efu),
                  sl_each_text(arena, shader, (double)shader->mix.texture));
    sl_page_print(page, SL_INK_CYAN, "%.8s", shader->id);
    sl_page_print(page, SL_INK_PLAIN, "  %s%s%s", sl_stage_names[shader->stage], file ? "  " : "",
                  file ? file : "");
    sl_page_print(page, SL_INK_DIM, "  %s", variant);
    sl_page_end_line(page);
}

static void print_table(sl_page *page, const sl_profile *profile, bool everything) {
    bool ran = profile->origin != SL_ORIGIN_STATIC;
    double total = sl_total_cost(profile);
    size_t rows =
        everything ? profile->shaders.count : SL_MIN(profile->shaders.count, (size_t)TABLE_ROWS);
    sl_page_print(page, SL_INK_PLAIN, "\n");
    sl_page_print(page, SL_INK_DIM, "%s%*s%s%7s%6s%6s%6s  %s", ran ? "  cost " : "", BAR_WIDTH, "",
                  ran ? "    invocations" : "", "cycles", "ALU", "EFU", "tex", "shader");
    sl_page_end_line(page);
    double rest = 0;
    for (size_t i = 0; i < profile->shaders.count; i++) {
        if (i < rows) {
            print_row(page, profile, &profile->shaders.items[i], total);
        } else {
            rest += share_of(&profile->shaders.items[i], total);
        }
    }
    if (rows < profile->shaders.count) {
        sl_page_print(page, SL_INK_DIM, "%6s %s %zu more",
                      ran ? sl_percent_text(page->text.arena, rest) : "", ran ? "in" : "and",
                      profile->shaders.count - rows);
        sl_page_end_line(page);
    }
}

static const char *provenance_text(const sl_shader_profile *shader) {
    static const char *const texts[] = {
        [SL_PROVENANCE_ORIGINAL] = NULL,
        [SL_PROVENANCE_MATCHED] = "the file compiles to the app's module",
        [SL_PROVENANCE_UNVERIFIED] =
            "unverified: the file was counted in the shader's place, and may differ from it",
        [SL_PROVENANCE_DECOMPILED] =
            "decompiled, as the module has no lines; `shadeline bind` names its source",
    };
    if (shader->module && shader->source == SL_PROVENANCE_DECOMPILED) {
        return "decompiled, as the module has no lines; building it with -g keeps them";
    }
    return shader->swapped ? "an edit, swapped in for the app's own shader" : texts[shader->source];
}

/* Otherwise nothing tells why the cycles are so many more than the operations. */
static void print_lane_use(sl_page *page, const sl_shader_profile *shader) {
    double busy = 0;
    SL_EACH (line, shader->lines) {
        busy += line->percent * line->lane_use;
    }
    if (busy > 0 && busy < 90) {
        sl_page_print(page, SL_INK_PLAIN,
                      "  %.0f%% of those cycles go to idle lanes, in branches or in subgroups that "
                      "are not full\n",
                      100 - busy);
    }
}

static void print_shader(sl_page *page, const sl_profile *profile, const sl_shader_profile *shader,
                         bool everything) {
    bool ran = profile->origin != SL_ORIGIN_STATIC;
    sl_arena *arena = page->text.arena;
    const sl_mix *mix = &shader->mix;
    const char *variant = sl_variant_text(arena, shader->variant);
    const char *file = sl_main_file(shader);
    sl_page_print(page, SL_INK_PLAIN, "\n");
    sl_page_print(page, SL_INK_BOLD, "%s%s%s shader %s", file ? file : "", file ? ", " : "",
                  sl_stage_names[shader->stage], shader->id);
    sl_page_print(page, SL_INK_PLAIN, "%s%s\n", *variant ? " with " : "", variant);
    if (provenance_text(shader)) {
        sl_page_print(page, SL_INK_PLAIN, "  source: %s\n", provenance_text(shader));
    }
    sl_page_print(page, SL_INK_PLAIN, "  ");
    if (ran) {
        sl_page_print(page, SL_INK_PLAIN, "%s%s",
                      sl_count_text(arena, shader->invocations, "invocation"),
                      shader->invocations ? ", each " : "");
    }
    if (shader->invocations) {
        sl_page_print(page, SL_INK_BOLD, "%s cycles", sl_each_text(arena, shader, shader->cost));
        sl_page_print(page, SL_INK_PLAIN, ": %s ALU, %s EFU, %s texture, %s memory, %s control",
                      sl_each_text(arena, shader, (double)mix->alu),
                      sl_each_text(arena, shader, (double)mix->efu),
                      sl_each_text(arena, shader, (double)mix->texture),
                      sl_each_text(arena, shader, (double)mix->memory),
                      sl_each_text(arena, shader, (double)mix->control));
    }
    sl_page_end_line(page);
    sl_findings_units(page, shader);
    print_lane_use(page, shader);
    sl_times_print(page, profile, shader, everything);
    sl_driver_print(page, shader->driver, everything);
    sl_page_notes(page, "  ", shader->notes);
    if (shader->invocations && shader->files.count) {
        sl_listing_hottest(page, shader);
        sl_findings_calls(page, shader, everything);
        sl_listing_print(page, shader, everything);
        sl_findings_advice(page, shader, everything);
    }
    sl_driver_print_code(page, shader->driver);
}

void sl_report_profile(sl_page *page, const sl_profile *profile, bool everything) {
    (profile->origin == SL_ORIGIN_STATIC ? print_static_heading : print_heading)(page, profile);
    sl_times_heading(page, profile);
    sl_page_notes(page, "", profile->model_notes);
    sl_page_notes(page, "", profile->notes);
    if (profile->shaders.count > 1) {
        print_table(page, profile, everything);
    }
    double total = sl_total_cost(profile);
    size_t listed = 0;
    SL_EACH (shader, profile->shaders) {
        if (everything || listed < LISTED_SHADERS ||
            (listed < MOST_LISTED_SHADERS && share_of(shader, total) >= 1)) {
            print_shader(page, profile, shader, everything);
            listed++;
        }
    }
    sl_page_print(page, SL_INK_PLAIN, "\n");
    sl_page_print(page, SL_INK_DIM, "hits, ALU, EFU and tex are per invocation.%s",
                  everything ? "" : " --all unfolds cold lines");
    if (listed < profile->shaders.count) {
        sl_page_print(
            page, SL_INK_DIM, ", and lists %s too",
            sl_count_text(page->text.arena, profile->shaders.count - listed, "cheaper shader"));
    }
    sl_page_print(page, SL_INK_DIM, "%s", everything ? "" : ".");
    sl_page_end_line(page);
}

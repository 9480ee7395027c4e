#include "report/live_text.h"

#include "base/utf8.h"
#include "report/listing.h"
#include "report/naming.h"
#include "report/times_text.h"

#include <string.h>

enum {
    BAR_WIDTH = 8,
    MESSAGE_ROWS = 4,
    NOTE_ROWS = 2,
    LEAST_HEIGHT_FOR_NOTES = 20,
};

static size_t rows_of(const sl_page *page) {
    size_t rows = 0;
    for (size_t i = 0; i < page->text.length; i++) {
        rows += page->text.data[i] == '\n';
    }
    return rows;
}

static const char *file_of(const sl_shader_profile *shader) {
    const char *file = sl_main_file(shader);
    return file ? file : "decompiled";
}

static void print_heading(sl_page *page, const sl_profile *profile) {
    sl_page_print(page, SL_INK_BOLD, "%s",
                  profile->origin == SL_ORIGIN_PLAYER ? "The player" : profile->app);
    if (profile->pass) {
        sl_page_print(page, SL_INK_PLAIN, ", passes called \"%s\",", profile->pass);
    }
    sl_page_print(page, SL_INK_PLAIN, " on %s\n", profile->device);
    sl_page_print(page, SL_INK_DIM, "Hits and time are measured; the rest is modelled, for %s.",
                  sl_model_text(profile->model));
    sl_page_end_line(page);
}

static void print_row(sl_page *page, const sl_shader_profile *shader, double total, bool selected) {
    sl_arena *arena = page->text.arena;
    double percent = total > 0 ? 100 * shader->cost / total : 0;
    const char *time =
        shader->pass_time ? sl_time_text(page, shader->pass_time->time.median_ms) : "";
    sl_page_print(page, SL_INK_BOLD, "%s", selected ? ">" : " ");
    sl_page_print(page, sl_heat(percent), "%6s ", sl_percent_text(arena, percent));
    sl_page_bar(page, sl_heat(percent), percent / 100, BAR_WIDTH);
    sl_page_print(page, SL_INK_PLAIN, "%15s%7s%*s%s  ", sl_whole_text(arena, shader->invocations),
                  sl_each_text(arena, shader, shader->cost),
                  *time ? 9 - (int)strcspn(time, " ") : 12, "", time);
    sl_page_print(page, SL_INK_CYAN, "%.8s", shader->id);
    sl_page_print(page, selected ? SL_INK_BOLD : SL_INK_PLAIN, "  %s  %s",
                  sl_stage_names[shader->stage], file_of(shader));
    sl_page_end_line(page);
}

/* A quarter of the screen at most, scrolled to the selected shader. */
static void print_table(sl_page *page, const sl_live_view *view) {
    const sl_profile *profile = view->profile;
    size_t rows = SL_MIN(profile->shaders.count, SL_MAX(view->height / 4, 1));
    size_t first = view->selected < rows ? 0 : view->selected + 1 - rows;
    double total = sl_total_cost(profile);
    sl_page_end_line(page);
    sl_page_print(page, SL_INK_DIM, "%7s %*s%15s%7s%12s  shader %zu of %zu", "cost", BAR_WIDTH, "",
                  "invocations", "cycles", "its passes", view->selected + 1,
                  profile->shaders.count);
    sl_page_end_line(page);
    for (size_t i = first; i < first + rows; i++) {
        print_row(page, &profile->shaders.items[i], total, i == view->selected);
    }
}

static void print_change(sl_page *page, const char *since, const sl_time_change *change,
                         sl_duration now) {
    sl_page_print(page, SL_INK_PLAIN, "  %s %s; now ", since,
                  sl_time_text(page, change->time.median_ms));
    sl_page_print(page, sl_time_change_ink(change), "%s", sl_time_change_text(page, change, now));
    sl_page_end_line(page);
}

static void print_time(sl_page *page, const sl_shader_profile *shader) {
    const sl_pass_time *time = shader->pass_time;
    if (!time) {
        if (shader->untimed) {
            sl_page_print(page, SL_INK_PLAIN, "  no GPU time: %s\n", shader->untimed);
        }
        return;
    }
    sl_page_print(page, SL_INK_PLAIN, "  GPU time of its %s: ",
                  shader->stage == SL_STAGE_COMPUTE ? "dispatches" : "passes");
    sl_page_print(page, SL_INK_BOLD, "%s", sl_duration_text(page, time->time));
    sl_page_print(page, SL_INK_DIM, "%s", time->guarded ? ", loops guarded" : "");
    sl_page_end_line(page);
    if (time->before) {
        print_change(page, "before the last change", time->before, time->time);
    }
    if (time->original) {
        print_change(page, "without any edit", time->original, time->time);
    }
}

static void print_shader(sl_page *page, const sl_shader_profile *shader) {
    sl_arena *arena = page->text.arena;
    sl_page_end_line(page);
    sl_page_print(page, SL_INK_BOLD, "%s shader %s", sl_stage_names[shader->stage], shader->id);
    sl_page_print(page, SL_INK_PLAIN, ", %s%s\n", file_of(shader),
                  shader->swapped                              ? ", edited"
                  : shader->source == SL_PROVENANCE_UNVERIFIED ? ", unverified"
                                                               : "");
    sl_page_print(page, SL_INK_PLAIN, "  %s invocations, each ",
                  sl_whole_text(arena, shader->invocations));
    sl_page_print(page, SL_INK_BOLD, "%s cycles", sl_each_text(arena, shader, shader->cost));
    sl_page_print(page, SL_INK_PLAIN, ": %s ALU, %s EFU, %s texture\n",
                  sl_each_text(arena, shader, (double)shader->mix.alu),
                  sl_each_text(arena, shader, (double)shader->mix.efu),
                  sl_each_text(arena, shader, (double)shader->mix.texture));
    print_time(page, shader);
}

/* The report that is left on leaving has them all. */
static void print_notes(sl_page *page, const sl_live_view *view) {
    sl_arena *arena = page->text.arena;
    sl_strings notes = sl_strings_copy(arena, view->profile->shaders.items[view->selected].notes);
    SL_EACH (note, view->profile->notes) {
        SL_PUSH(arena, &notes, *note);
    }
    notes.count = view->height < LEAST_HEIGHT_FOR_NOTES ? 0 : SL_MIN(notes.count, NOTE_ROWS);
    sl_page_notes(page, "  ", notes);
}

static void print_footer(sl_page *page, const sl_live_view *view) {
    sl_arena *arena = page->text.arena;
    sl_strings lines =
        view->message ? sl_string_split(arena, view->message, '\n') : (sl_strings){0};
    for (size_t i = 0; i < SL_MIN(lines.count, MESSAGE_ROWS); i++) {
        if (*lines.items[i]) {
            sl_page_print(page, view->is_error ? SL_INK_RED : SL_INK_YELLOW, "%s", lines.items[i]);
            sl_page_end_line(page);
        }
    }
    const sl_live_state *live = view->profile ? view->profile->live : NULL;
    sl_page_print(page, SL_INK_DIM, "q quits%s",
                  live && view->profile->shaders.count > 1 ? ", arrows pick a shader" : "");
    if (live) {
        sl_page_print(page, SL_INK_DIM, ". Update %u; one every %.1f s", live->update,
                      live->interval);
    }
    if (live && live->overhead_percent > 0) {
        sl_page_print(page, SL_INK_DIM, " costs the app %s",
                      sl_percent_text(arena, live->overhead_percent));
    }
    sl_page_end_line(page);
}

/* Escape sequences take no room, and are all kept so that colours still end. */
static void append_clipped(sl_page *page, const char *line) {
    size_t room = page->style.width ? page->style.width : SIZE_MAX;
    size_t used = 0;
    while (*line) {
        const char *start = line;
        if (*line == '\033') {
            line += strcspn(line, "m");
            line += *line != '\0';
            sl_text_append_bytes(&page->text, start, (size_t)(line - start));
            continue;
        }
        uint32_t character = sl_utf8_next(&line);
        used += sl_character_columns(character);
        if (used <= room) {
            sl_text_append_bytes(&page->text, character == '\t' ? " " : start,
                                 (size_t)(line - start));
        }
    }
    sl_text_append(&page->text, "\n");
}

/* Exactly that many rows of it. */
static void append_rows(sl_page *page, const sl_page *part, size_t rows) {
    sl_strings lines = sl_string_split(page->text.arena, sl_text_string(&part->text), '\n');
    for (size_t i = 0; i < rows; i++) {
        append_clipped(page, i < lines.count ? lines.items[i] : "");
    }
}

void sl_report_live(sl_page *page, const sl_live_view *view) {
    sl_page body = {.text.arena = page->text.arena, .style = page->style};
    sl_page footer = body;
    print_footer(&footer, view);
    size_t footer_rows = SL_MIN(rows_of(&footer), view->height);
    size_t body_rows = view->height - footer_rows;
    if (view->profile && view->selected < view->profile->shaders.count) {
        const sl_shader_profile *shader = &view->profile->shaders.items[view->selected];
        print_heading(&body, view->profile);
        if (view->profile->shaders.count > 1) {
            print_table(&body, view);
        }
        print_shader(&body, shader);
        print_notes(&body, view);
        sl_listing_fit(&body, shader, body_rows - SL_MIN(rows_of(&body), body_rows));
    }
    append_rows(page, &body, body_rows);
    append_rows(page, &footer, footer_rows);
}

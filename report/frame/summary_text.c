/* The first screen: whether the GPU is the limit, and which pass, draw and shader to open. */
#include "report/frame/text.h"

#include "report/naming.h"

#include <math.h>
#include <string.h>

enum {
    VERDICT_COLUMNS = 72,
    BAR_COLUMNS = 24,
    KIND_COLUMNS = 10,
    SHARE_COLUMNS = 8,
    PLACE_COLUMNS = 31, /* "  shadeline profile 9f3c1a2b", or a pass's name */
};

static void print_heading(const sl_frame_text *text) {
    const sl_frame *frame = text->frame;
    sl_arena *arena = text->arena;
    const char *title =
        sl_format(arena, "One frame of %s",
                  frame->app ? sl_frame_cut(text, frame->app, SL_FRAME_NAME_COLUMNS) : "an app");
    sl_text rest = {.arena = arena};
    sl_text_format(&rest, "on %s: %s pass%s, %s",
                   frame->device ? sl_frame_cut(text, frame->device, 256) : "an unnamed device",
                   sl_whole_text(arena, frame->passes.count), frame->passes.count == 1 ? "" : "es",
                   sl_count_text(arena, frame->draw_count, "draw"));
    if (frame->dispatch_count) {
        sl_text_format(&rest, ", %s dispatch%s", sl_whole_text(arena, frame->dispatch_count),
                       frame->dispatch_count == 1 ? "" : "es");
    }
    sl_page_print(text->page, SL_INK_BOLD, "%s", title);
    sl_page_wrapped(text->page, sl_text_string(&rest), sl_columns(title), 2);

    const char *model = frame->model ? sl_frame_cut(text, sl_model_text(frame->model), 256) : NULL;
    sl_page_print(text->page, SL_INK_PLAIN, "Figures");
    sl_page_wrapped(text->page,
                    sl_format(arena,
                              "are measured, but ~ marks those that are modelled%s%s; "
                              "? could not be had.",
                              model ? ", for " : "", model ? model : ""),
                    sl_columns("Figures"), 2);
    SL_EACH (note, frame->notes) {
        sl_page_print(text->page, SL_INK_YELLOW, "note:");
        sl_frame_go_on(text, *note, sl_columns("note:"), 2);
    }
}

static void print_time(const sl_frame_text *text, const char *name, const double *milliseconds,
                       double longest, bool limits, const char *remark) {
    sl_page_print(text->page, SL_INK_PLAIN, "  %-5s", name);
    sl_frame_cell(text, limits ? SL_INK_BOLD : SL_INK_PLAIN,
                  sl_frame_measured_time(text, milliseconds), SL_FRAME_TIME_COLUMNS);
    sl_page_print(text->page, SL_INK_PLAIN, " ");
    sl_page_bar(text->page, limits ? SL_INK_RED : SL_INK_DIM,
                milliseconds && longest > 0 ? *milliseconds / longest : 0, BAR_COLUMNS);
    sl_page_print(text->page, SL_INK_DIM, " %s", remark);
    sl_page_end_line(text->page);
}

/* Its words up to a colon are the heading, and the rest is the reason. */
static void print_verdict(const sl_frame_text *text) {
    const char *verdict = text->frame->verdict ? text->frame->verdict : "The limit is not known";
    const char *colon = strstr(verdict, ": ");
    const char *heading =
        colon ? sl_string_slice(text->arena, verdict, (size_t)(colon - verdict) + 1) : verdict;
    heading = sl_frame_cut(text, heading, VERDICT_COLUMNS);
    sl_frame_title(text, heading, 0);
    sl_frame_go_on(text, colon ? colon + 2 : "", sl_columns(heading), 2);
}

static void print_times(const sl_frame_text *text) {
    const sl_frame *frame = text->frame;
    const double *times[] = {frame->frame_ms, frame->cpu_ms, frame->gpu_ms};
    double longest = 0;
    for (size_t i = 0; i < SL_COUNT(times); i++) {
        longest = fmax(longest, times[i] ? *times[i] : 0);
    }
    print_time(text, "frame", frame->frame_ms, longest, frame->limit == SL_FRAME_LIMIT_DISPLAY,
               frame->timed_frames > 1
                   ? sl_format(text->arena, "medians of %u frames", frame->timed_frames)
                   : "");
    print_time(text, "CPU", frame->cpu_ms, longest, frame->limit == SL_FRAME_LIMIT_CPU,
               frame->wait_ms ? sl_format(text->arena, "and it waits %s",
                                          sl_frame_measured_time(text, frame->wait_ms))
                              : "");
    print_time(text, "GPU", frame->gpu_ms, longest, frame->limit == SL_FRAME_LIMIT_GPU, "");
    const char *work = sl_frame_work(text, frame->work);
    if (*work) {
        sl_frame_paragraph(text, 2, sl_format(text->arena, "Its shaders' work is %s.", work));
    }
}

/* A row of "Open first". */
typedef struct lead {
    const char *kind;
    const char *name;
    const char *time;
    const char *share;
    const char *place;
} lead;
typedef SL_ARRAY(lead) leads;

static void add_dearest_pass(const sl_frame_text *text, leads *found) {
    sl_ranking ranking = sl_frame_rank_passes(text);
    SL_EACH (first, ranking) {
        if (first->weight > 0) {
            const sl_frame_pass *pass = &text->frame->passes.items[first->index];
            SL_PUSH(text->arena, found,
                    (lead){"pass", sl_frame_pass_name(text, first->index),
                           sl_frame_measured_time(text, pass->gpu_ms),
                           sl_frame_share(text, first->weight, false), ""});
        }
        break;
    }
}

static void add_dearest_draw(const sl_frame_text *text, leads *found) {
    const sl_frame_pass *home = NULL;
    sl_ranked dearest = {0};
    SL_EACH (pass, text->frame->passes) {
        for (size_t i = 0; i < pass->draws.count; i++) {
            const sl_frame_draw *draw = &pass->draws.items[i];
            sl_ranked ranked = sl_frame_weigh(text, i, draw->modelled_ms, draw->cost);
            if (ranked.weight > dearest.weight && draw->cost > 0) {
                home = pass;
                dearest = ranked;
            }
        }
    }
    if (home) {
        const sl_frame_draw *draw = &home->draws.items[dearest.index];
        const char *pass = sl_frame_pass_name(text, (size_t)(home - text->frame->passes.items));
        SL_PUSH(text->arena, found,
                (lead){home->kind == SL_FRAME_PASS_COMPUTE ? "dispatch" : "draw",
                       sl_format(text->arena, "%u %s", draw->index,
                                 draw->label ? draw->label : draw->pipeline),
                       sl_frame_modelled_time(text, home->gpu_ms, draw->modelled_ms),
                       sl_frame_share(text, dearest.weight, true),
                       sl_format(text->arena, "in pass %s", pass)});
    }
}

static void add_dearest_shader(const sl_frame_text *text, leads *found) {
    sl_ranking ranking = sl_frame_rank_shaders(text);
    SL_EACH (first, ranking) {
        if (first->weight > 0) {
            const sl_frame_shader *shader = &text->frame->shaders.items[first->index];
            SL_PUSH(text->arena, found,
                    (lead){"shader", sl_frame_shader_name(text, shader),
                           sl_frame_modelled_time(text, text->timed, shader->modelled_ms),
                           sl_frame_share(text, first->weight, true),
                           sl_frame_shader_command(text, shader)});
        }
        break;
    }
}

static void print_leads(const sl_frame_text *text) {
    leads found = {0};
    add_dearest_pass(text, &found);
    add_dearest_draw(text, &found);
    add_dearest_shader(text, &found);
    if (!found.count) {
        return;
    }
    size_t longest = 0;
    SL_EACH (row, found) {
        longest = SL_MAX(longest, sl_columns(row->name));
    }
    size_t room = sl_frame_name_room(
        text, longest, 1 + KIND_COLUMNS + SL_FRAME_TIME_COLUMNS + SHARE_COLUMNS + PLACE_COLUMNS);
    bool limits =
        text->frame->limit == SL_FRAME_LIMIT_GPU || text->frame->limit == SL_FRAME_LIMIT_UNKNOWN;
    sl_frame_title(text, limits ? "Open first" : "Dearest on the GPU", 0);
    sl_page_end_line(text->page);
    SL_EACH (row, found) {
        sl_page_print(text->page, SL_INK_PLAIN, "  %-*s", KIND_COLUMNS - 1, row->kind);
        sl_page_fitted(text->page, SL_INK_CYAN, row->name, room);
        sl_frame_cell(text, SL_INK_PLAIN, row->time, SL_FRAME_TIME_COLUMNS);
        sl_frame_cell(text, SL_INK_PLAIN, row->share, SHARE_COLUMNS);
        sl_page_print(text->page, SL_INK_PLAIN, "  %s",
                      sl_frame_cut(text, row->place, PLACE_COLUMNS - 2));
        sl_page_end_line(text->page);
    }
}

static void print_kinds_of_waste(const sl_frame_text *text) {
    enum {
        MOST_KINDS = 12
    };
    sl_strings kinds = {0};
    SL_EACH (insight, text->frame->insights) {
        if (kinds.count < MOST_KINDS) {
            sl_strings_add(text->arena, &kinds, insight->kind);
        }
    }
    if (kinds.count) {
        sl_frame_paragraph(
            text, 2,
            sl_format(text->arena, "%s, at the end: %s.",
                      sl_count_text(text->arena, text->frame->insights.count, "insight"),
                      sl_strings_join(text->arena, kinds, ", ")));
    }
}

void sl_frame_print_summary(const sl_frame_text *text) {
    print_heading(text);
    print_verdict(text);
    print_times(text);
    print_leads(text);
    print_kinds_of_waste(text);
}

#include "report/frame/text.h"

#include "report/times_text.h"

#include <string.h>

enum {
    LEAST_NAME_COLUMNS = 14,
    SHOWN_ID_LENGTH = 8,
    PARAGRAPH_COLUMNS = 700, /* names inside a sentence may be of any length */
};

/* Ranking. */

sl_ranked sl_frame_weigh(const sl_frame_text *text, size_t index, double milliseconds,
                         double cost) {
    return (sl_ranked){index, text->timed ? milliseconds : cost, cost};
}

int sl_ranked_compare(const void *first, const void *second) {
    const sl_ranked *a = first;
    const sl_ranked *b = second;
    if (a->weight != b->weight) {
        return a->weight > b->weight ? -1 : 1;
    }
    if (a->cost != b->cost) {
        return a->cost > b->cost ? -1 : 1;
    }
    return (a->index > b->index) - (a->index < b->index);
}

sl_ranking sl_frame_rank_passes(const sl_frame_text *text) {
    sl_ranking ranking = {0};
    SL_EACH (pass, text->frame->passes) {
        SL_PUSH(text->arena, &ranking,
                sl_frame_weigh(text, ranking.count, pass->gpu_ms ? *pass->gpu_ms : 0, pass->cost));
    }
    SL_SORT(ranking, sl_ranked_compare);
    return ranking;
}

sl_ranking sl_frame_rank_shaders(const sl_frame_text *text) {
    sl_ranking ranking = {0};
    SL_EACH (shader, text->frame->shaders) {
        SL_PUSH(text->arena, &ranking,
                sl_frame_weigh(text, ranking.count, shader->modelled_ms, shader->cost));
    }
    SL_SORT(ranking, sl_ranked_compare);
    return ranking;
}

/* Names. */

size_t sl_frame_name_room(const sl_frame_text *text, size_t longest, size_t used) {
    size_t width = text->page->style.width;
    size_t room = !width                              ? SIZE_MAX
                  : width > used + LEAST_NAME_COLUMNS ? width - used
                                                      : LEAST_NAME_COLUMNS;
    return SL_MIN(SL_MAX(longest, (size_t)LEAST_NAME_COLUMNS),
                  SL_MIN(room, (size_t)SL_FRAME_NAME_COLUMNS));
}

const char *sl_frame_cut(const sl_frame_text *text, const char *name, size_t columns) {
    sl_page line = {.text.arena = text->arena, .style.unicode = text->page->style.unicode};
    sl_page_fitted(&line, SL_INK_PLAIN, name, SL_MIN(sl_columns(name), columns));
    return sl_text_string(&line.text);
}

const char *sl_frame_pass_name(const sl_frame_text *text, size_t index) {
    const sl_frame_pass *pass = &text->frame->passes.items[index];
    return sl_format(text->arena, "%zu %s", index, pass->title ? pass->title : pass->name);
}

const char *sl_frame_draw_name(const sl_frame_text *text, const sl_frame_pass *pass,
                               const sl_frame_draw *draw) {
    return sl_format(text->arena, "%s %u%s%s",
                     pass->kind == SL_FRAME_PASS_COMPUTE ? "dispatch" : "draw", draw->index,
                     draw->label ? " " : "", draw->label ? draw->label : "");
}

const char *sl_frame_shader_name(const sl_frame_text *text, const sl_frame_shader *shader) {
    return sl_string_equal(shader->name, shader->id)
               ? sl_format(text->arena, "%s %.*s", sl_stage_names[shader->stage], SHOWN_ID_LENGTH,
                           shader->id)
               : shader->name;
}

/* A saved frame may come from anyone, and this is there to be pasted into a shell. */
const char *sl_frame_shader_command(const sl_frame_text *text, const sl_frame_shader *shader) {
    bool is_id = strspn(shader->id, "0123456789abcdef") >= SHOWN_ID_LENGTH;
    return is_id ? sl_format(text->arena, "shadeline profile %.*s", SHOWN_ID_LENGTH, shader->id)
                 : "";
}

/* Figures. */

const char *sl_frame_measured_time(const sl_frame_text *text, const double *milliseconds) {
    return milliseconds ? sl_time_text(text->page, *milliseconds) : "?";
}

const char *sl_frame_modelled_time(const sl_frame_text *text, bool is_known, double milliseconds) {
    return is_known ? sl_format(text->arena, "~%s", sl_time_text(text->page, milliseconds)) : "?";
}

const char *sl_frame_share(const sl_frame_text *text, double weight, bool is_modelled) {
    return weight > 0 ? sl_format(text->arena, "%s%s", is_modelled || !text->timed ? "~" : "",
                                  sl_percent_text(text->arena, 100 * weight / text->total))
                      : "";
}

const char *sl_frame_work(const sl_frame_text *text, sl_work_shares work) {
    static const char *const kinds[] = {"vertex", "fragment", "compute"};
    const double shares[] = {work.vertex, work.fragment, work.compute};
    sl_strings parts = {0};
    for (size_t i = 0; i < SL_COUNT(kinds); i++) {
        if (shares[i] > 0) {
            SL_PUSH(text->arena, &parts,
                    sl_format(text->arena, "~%s %s", sl_percent_text(text->arena, shares[i]),
                              kinds[i]));
        }
    }
    return sl_strings_join(text->arena, parts, ", ");
}

/* Layout. */

void sl_frame_cell(const sl_frame_text *text, sl_ink ink, const char *cell, size_t columns) {
    size_t used = sl_columns(cell);
    sl_page_print(text->page, ink, "%*s%s", used < columns ? (int)(columns - used) : 1, "", cell);
}

void sl_frame_title(const sl_frame_text *text, const char *title, size_t columns) {
    sl_page_end_line(text->page);
    sl_page_fitted(text->page, SL_INK_BOLD, title, SL_MAX(columns, sl_columns(title)));
}

void sl_frame_go_on(const sl_frame_text *text, const char *words, size_t used, size_t margin) {
    size_t columns = text->everything ? SIZE_MAX : PARAGRAPH_COLUMNS;
    sl_page_wrapped(text->page, sl_frame_cut(text, words, columns), used, margin);
}

void sl_frame_paragraph(const sl_frame_text *text, size_t margin, const char *words) {
    sl_page_print(text->page, SL_INK_PLAIN, "%*s", (int)margin - 1, "");
    sl_frame_go_on(text, words, margin - 1, margin);
}

void sl_frame_more(const sl_frame_text *text, size_t margin, const char *format, ...) {
    sl_text words = {.arena = text->arena};
    va_list arguments;
    va_start(arguments, format);
    sl_text_format_list(&words, format, arguments);
    va_end(arguments);
    sl_page_print(text->page, SL_INK_DIM, "%*s%s", (int)margin, "", sl_text_string(&words));
    sl_page_end_line(text->page);
}

void sl_report_frame(sl_page *page, const sl_frame *frame, bool everything) {
    sl_frame_text text = {page, page->text.arena, frame, .everything = everything};
    double cost = 0;
    SL_EACH (pass, frame->passes) {
        text.total += pass->gpu_ms ? *pass->gpu_ms : 0;
        cost += pass->cost;
    }
    text.timed = text.total > 0;
    text.total = text.timed ? text.total : cost;

    sl_frame_print_summary(&text);
    sl_frame_print_passes(&text);
    sl_frame_print_shaders(&text);
    sl_frame_print_dependencies(&text);
    sl_frame_print_resources(&text);
    sl_frame_print_state(&text);
    sl_frame_print_insights(&text);
    if (!everything) {
        sl_page_end_line(page);
        sl_frame_more(&text, 0, "--all leaves nothing out. --html FILE has every draw and line.");
    }
}

/* An inspection as terminal text: each value beside the line that computed it. */
#include "report/inspect_text.h"

#include "report/inspect_rows.h"
#include "report/naming.h"

#include <string.h>

enum {
    ROWS = 160,          /* for all invocations together */
    LEAST_ROWS = 40,     /* for each */
    SOURCE_COLUMNS = 72, /* at most, with the indentation */
    LEAST_SOURCE_COLUMNS = 32,
    VALUE_COLUMNS = 44, /* that a narrow terminal leaves to the values */
    LEAST_TEXT_COLUMNS = 12,
};

typedef struct printer {
    sl_page *page;
    sl_arena *arena;
    const sl_inspected_shader *shader;
    sl_strings *lines; /* by file */
    const sl_inspected_value *fault;
    size_t place_columns;
    size_t source_columns;
} printer;

/* Without its indentation. */
static const char *source_of(const printer *print, const char *file, uint32_t line) {
    for (size_t i = 0; i < print->shader->files.count; i++) {
        if (sl_string_equal(print->shader->files.items[i].file, file) && line &&
            line <= print->lines[i].count) {
            const char *whole = print->lines[i].items[line - 1];
            return whole + strspn(whole, " \t");
        }
    }
    return "";
}

static const char *place_text(const printer *print, const char *file, uint32_t line) {
    bool is_main =
        print->shader->files.count && sl_string_equal(print->shader->files.items[0].file, file);
    return !line     ? ""
           : is_main ? sl_format(print->arena, "%u", line)
                     : sl_format(print->arena, "%s:%u", file, line);
}

/* Rows. */

typedef struct label {
    const char *file;
    uint32_t line;
    const char *text;
    sl_ink ink;
} label;

static label label_of(const printer *print, const sl_inspect_row *row) {
    const sl_inspected_scope *scope = row->scope;
    if (!scope) {
        const sl_inspected_value *value = row->value;
        return (label){value->file, value->line, source_of(print, value->file, value->line),
                       SL_INK_PLAIN};
    }
    label made = {scope->file, scope->line, NULL, SL_INK_BOLD};
    if (!scope->turn) {
        made.text = sl_format(print->arena, "%s()",
                              scope->function && *scope->function ? scope->function : "function");
    } else if (row->kind == SL_INSPECT_ROW_SCOPE) {
        made.text = sl_format(print->arena, "turn %u  %s", *scope->turn,
                              *scope->turn ? "" : source_of(print, scope->file, scope->line));
    } else {
        made.ink = SL_INK_DIM;
        made.text = row->last_turn == *scope->turn
                        ? sl_format(print->arena, "turn %u", row->last_turn)
                        : sl_format(print->arena, "turns %u to %u", *scope->turn, row->last_turn);
    }
    return made;
}

static void print_value(const printer *print, const sl_inspected_value *value) {
    sl_page *page = print->page;
    bool is_variable = value->kind != SL_VALUE_RETURN && value->kind != SL_VALUE_CONDITION;
    if (value->kind == SL_VALUE_RETURN) {
        sl_page_print(page, SL_INK_DIM, "%s ", value->name);
    } else if (is_variable) {
        sl_page_print(page, SL_INK_CYAN, "%s", value->name);
        sl_page_print(page, SL_INK_DIM, "%s= ", *value->name ? " " : "");
    }
    sl_page_print(page, value->non_finite ? SL_INK_RED : SL_INK_PLAIN, "%s", value->text);
    if (value == print->fault) {
        sl_page_print(page, SL_INK_RED, "  %s the first NaN or Inf",
                      page->style.unicode ? "←" : "<-");
    }
}

static void print_row(printer *print, const sl_inspect_row *row, const sl_inspect_row *before) {
    sl_page *page = print->page;
    label own = label_of(print, row);
    if (before && !row->scope && !before->scope && before->value->scope == row->value->scope &&
        before->value->line == own.line && sl_string_equal(before->value->file, own.file)) {
        own = (label){.text = ""};
    } else if (before && !before->scope && row->kind == SL_INSPECT_ROW_SCOPE && row->scope->turn &&
               before->value->line == own.line) {
        own.text = sl_format(print->arena, "turn %u", *row->scope->turn);
    }
    const char *place = place_text(print, own.file, own.line);
    sl_page_print(page, SL_INK_DIM, "  %*s%s  ", (int)(print->place_columns - sl_columns(place)),
                  "", place);
    for (uint32_t level = 0; level < row->depth; level++) {
        sl_page_print(page, SL_INK_DIM, page->style.unicode ? "│ " : "| ");
    }
    size_t indent = 2 * (size_t)row->depth;
    sl_page_fitted(page, own.ink, own.text,
                   SL_MAX(print->source_columns, indent + LEAST_TEXT_COLUMNS) - indent);
    sl_page_print(page, SL_INK_PLAIN, "  ");
    if (row->value) {
        print_value(print, row->value);
    }
    if (row->folded) {
        sl_page_print(page, SL_INK_DIM, "%s[%s folded]", row->value ? "  " : "",
                      sl_count_text(print->arena, row->folded, "value"));
    }
    sl_page_end_line(page);
}

/* Returns whether any is folded. */
static bool measure_rows(printer *print, sl_inspect_rows rows) {
    bool folded = false;
    SL_EACH (row, rows) {
        label own = label_of(print, row);
        print->place_columns =
            SL_MAX(print->place_columns, sl_columns(place_text(print, own.file, own.line)));
        print->source_columns =
            SL_MAX(print->source_columns, 2 * (size_t)row->depth + sl_columns(own.text));
        folded |= row->folded > 0;
    }
    size_t width = print->page->style.width;
    size_t others = print->place_columns + VALUE_COLUMNS;
    size_t most = width ? SL_MAX(width, others + LEAST_SOURCE_COLUMNS) - others : SOURCE_COLUMNS;
    print->source_columns = SL_MIN(print->source_columns, SL_MIN(most, SOURCE_COLUMNS));
    return folded;
}

/* Invocations. */

static void print_interface(const printer *print, const char *title, sl_inspected_values values) {
    SL_EACH (value, values) {
        sl_page_print(print->page, SL_INK_DIM, "  %*s  ", (int)print->place_columns,
                      value == values.items ? title : "");
        print_value(print, value);
        sl_page_end_line(print->page);
    }
}

static const char *noun_of(sl_stage stage) {
    return stage == SL_STAGE_FRAGMENT ? "fragment" : "invocation";
}

static void print_heading(const printer *print, const sl_inspection *inspection,
                          const sl_inspected_invocation *invocation) {
    sl_page *page = print->page;
    const sl_inspected_shader *shader = print->shader;
    sl_page_print(page, SL_INK_BOLD, "%s",
                  shader->files.count ? shader->files.items[0].file : "shader");
    sl_page_print(page, SL_INK_DIM, "  %s, %s", shader->id,
                  shader->swapped ? "an edit" : sl_provenance_names[shader->source]);
    if (inspection->invocations.count > 1) {
        sl_page_print(page, SL_INK_BOLD, "  %s %zu of %zu", noun_of(inspection->stage),
                      (size_t)(invocation - inspection->invocations.items) + 1,
                      inspection->invocations.count);
    }
    if (invocation->depth) {
        sl_page_print(page, SL_INK_PLAIN, "  depth %.9g", *invocation->depth);
    }
    if (invocation->front_facing) {
        sl_page_print(page, SL_INK_PLAIN, "  %s-facing",
                      *invocation->front_facing ? "front" : "back");
    }
    const struct {
        const char *name;
        const uint32_t *number;
    } facts[] = {{"primitive", invocation->primitive},
                 {"sample", invocation->sample},
                 {"layer", invocation->layer},
                 {"view", invocation->view},
                 {"instance", invocation->instance}};
    for (size_t i = 0; i < SL_COUNT(facts); i++) {
        if (facts[i].number) {
            sl_page_print(page, SL_INK_PLAIN, "  %s %u", facts[i].name, *facts[i].number);
        }
    }
    if (invocation->runs > 1) {
        sl_page_print(page, SL_INK_PLAIN, "  shaded %u times alike", invocation->runs);
    }
    sl_page_print(page, SL_INK_YELLOW, "%s", invocation->discarded ? "  discarded" : "");
    sl_page_end_line(page);
}

static const char *where(sl_arena *arena, const sl_inspected_place *place) {
    return place->line ? sl_format(arena, " at %s:%u", place->file, place->line) : "";
}

static void print_ending(const printer *print, const sl_inspected_invocation *invocation) {
    sl_page *page = print->page;
    if (invocation->cut) {
        sl_page_print(page, SL_INK_YELLOW, "  cut after %s: there was no room for the rest\n",
                      sl_count_text(print->arena, invocation->values.count, "value"));
    }
    if (invocation->discarded) {
        sl_page_print(page, SL_INK_YELLOW, "  discarded%s\n",
                      where(print->arena, invocation->discarded));
    }
    print_interface(print, "out", invocation->outputs);
    const sl_inspected_place *fault = invocation->first_non_finite;
    if (fault) {
        bool is_named = fault->name && *fault->name && !sl_string_equal(fault->name, "return");
        const char *name = is_named ? fault->name : "the result";
        sl_page_print(page, SL_INK_RED, "  the first NaN or Inf is in %s%s%s\n", name,
                      where(print->arena, fault),
                      fault->index  ? ""
                      : fault->line ? ", after the cut"
                                    : ", an input");
    }
}

static bool print_invocation(sl_page *page, const sl_inspection *inspection,
                             const sl_inspected_invocation *invocation, size_t room) {
    static const sl_inspected_shader unknown = {.id = ""};
    sl_arena *arena = page->text.arena;
    printer print = {
        .page = page, .arena = arena, .shader = &unknown, .place_columns = strlen("out")};
    SL_EACH (shader, inspection->shaders) {
        print.shader = sl_string_equal(shader->id, invocation->shader) ? shader : print.shader;
    }
    print.lines = SL_NEW_ARRAY(arena, sl_strings, print.shader->files.count);
    for (size_t i = 0; i < print.shader->files.count; i++) {
        print.lines[i] = sl_text_lines(arena, print.shader->files.items[i].text);
    }
    const sl_inspected_place *fault = invocation->first_non_finite;
    if (fault && fault->index && *fault->index < invocation->values.count) {
        print.fault = &invocation->values.items[*fault->index];
    }
    sl_page_end_line(page);
    print_heading(&print, inspection, invocation);
    sl_inspect_rows rows = sl_inspect_rows_choose(arena, invocation, room);
    bool folded = measure_rows(&print, rows);
    print_interface(&print, "in", invocation->inputs);
    SL_EACH (row, rows) {
        print_row(&print, row, row == rows.items ? NULL : row - 1);
    }
    print_ending(&print, invocation);
    return folded;
}

static const char *point_text(sl_arena *arena, const sl_inspect_point *point) {
    sl_text text = {.arena = arena};
    sl_numbers place = point->pixel.count ? point->pixel : point->invocation;
    sl_text_append(&text, point->vertex ? "vertex" : point->pixel.count ? "pixel" : "invocation");
    SL_EACH (coordinate, place) {
        sl_text_format(&text, "%c%u", coordinate == place.items ? ' ' : ',', *coordinate);
    }
    if (point->vertex) {
        sl_text_format(&text, " %u", *point->vertex);
    }
    if (point->instance) {
        sl_text_format(&text, " of instance %u", *point->instance);
    }
    if (point->draw) {
        sl_text_format(&text, " of %s %u", point->invocation.count ? "dispatch" : "draw",
                       *point->draw);
    }
    return sl_text_string(&text);
}

void sl_report_inspection(sl_page *page, const sl_inspection *inspection, bool everything) {
    sl_arena *arena = page->text.arena;
    const char *point = point_text(arena, &inspection->point);
    size_t count = inspection->invocations.count;
    sl_page_print(page, SL_INK_BOLD, "%s", point);
    sl_page_print(page, SL_INK_PLAIN, " in %s, on %s\n",
                  inspection->origin == SL_ORIGIN_PLAYER ? "the player" : inspection->app,
                  inspection->device);
    if (!inspection->touched) {
        sl_page_print(page, SL_INK_YELLOW, "\n%s never touched %s in that frame.\n",
                      inspection->shaders.count == 1
                          ? sl_format(arena, "Shader %s", inspection->shaders.items[0].id)
                          : sl_format(arena, "The %zu %s shaders", inspection->shaders.count,
                                      sl_stage_names[inspection->stage]),
                      point);
    }
    bool folded = false;
    SL_EACH (invocation, inspection->invocations) {
        folded |= print_invocation(page, inspection, invocation,
                                   everything ? 0 : SL_MAX(ROWS / count, LEAST_ROWS));
    }
    sl_strings notes = sl_strings_copy(arena, inspection->notes);
    if (inspection->omitted) {
        SL_PUSH(arena, &notes,
                sl_format(arena, "there was no room for %s; --draw, --pass%s narrow them down",
                          sl_count_text(arena, inspection->omitted,
                                        sl_format(arena, "more %s", noun_of(inspection->stage))),
                          inspection->point.vertex ? " and --instance" : " and a shader's ID"));
    }
    if (folded) {
        SL_PUSH(arena, &notes, "--all shows what is folded");
    }
    sl_page_print(page, SL_INK_PLAIN, "%s", notes.count ? "\n" : "");
    sl_page_notes(page, "", notes);
}

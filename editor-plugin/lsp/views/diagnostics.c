/* Diagnostics, for every file of every unit, open or not. */
#include "editor-plugin/lsp/views/views.h"

#include "base/path.h"
#include "editor-plugin/lsp/documents.h"
#include "editor-plugin/lsp/json.h"
#include "editor-plugin/lsp/work/snapshots.h"
#include "editor-plugin/lsp/work/units.h"
#include "report/terminal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef enum severity {
    SEVERITY_ERROR = 1,
    SEVERITY_WARNING,
    SEVERITY_INFORMATION,
    SEVERITY_HINT,
} severity;

typedef struct gathering {
    sl_lsp *lsp;
    sl_arena *arena;
    sl_diagnosed_files files;
} gathering;

static sl_diagnosed_file *file_at(gathering *state, const char *path) {
    SL_EACH (known, state->files) {
        if (sl_string_equal((*known)->path, path)) {
            return *known;
        }
    }
    sl_diagnosed_file *added = SL_NEW(state->arena, sl_diagnosed_file);
    *added = (sl_diagnosed_file){path, sl_lines_at(state->lsp, state->arena, path),
                                 sl_new_list(state->arena)};
    SL_PUSH(state->arena, &state->files, added);
    return added;
}

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_';
}

/* Where the line has the word, as a whole; NULL unless that is in exactly one place. */
static const char *find_word(const char *line, const char *word) {
    const char *found = NULL;
    size_t length = strlen(word);
    for (const char *at = line; length && (at = strstr(at, word)); at++) {
        if ((at > line && is_word_byte(at[-1]) && is_word_byte(*word)) ||
            (is_word_byte(at[length]) && is_word_byte(word[length - 1]))) {
            continue;
        }
        if (found) {
            return NULL;
        }
        found = at;
    }
    return found;
}

/* Compilers give no column, but most messages quote the token. */
static const char *quoted_in(sl_arena *arena, const char *message) {
    for (const char *start = message; (start = strpbrk(start, "'\"`")); start++) {
        const char *end = strchr(start + 1, *start);
        if (end && (start == message || !is_word_byte(start[-1]))) {
            return sl_string_slice(arena, start + 1, (size_t)(end - start - 1));
        }
    }
    return "";
}

static sl_range range_of(gathering *state, const sl_diagnosed_file *place, uint32_t line,
                         const char *message) {
    line = place->lines.count ? (uint32_t)SL_MIN(line, place->lines.count - 1) : line;
    const char *text = place->lines.count ? place->lines.items[line] : "";
    const char *word = quoted_in(state->arena, message);
    const char *found = find_word(text, word);
    if (!found) {
        return sl_line_extent(place->lines, line);
    }
    size_t start = (size_t)(found - text);
    return (sl_range){{line, sl_utf16_length(text, start)},
                      {line, sl_utf16_length(text, start + strlen(word))}};
}

/* Shaders that share a header share its faults. Gives NULL for one that is there already. */
static cJSON *add(gathering *state, sl_diagnosed_file *place, uint32_t line, severity level,
                  const char *code, const char *message) {
    if (line == SL_NO_LINE) {
        return NULL;
    }
    cJSON *diagnostic = cJSON_CreateObject();
    sl_put_range(diagnostic, "range", range_of(state, place, line, message));
    cJSON_AddNumberToObject(diagnostic, "severity", level);
    sl_put_string(diagnostic, "source", "shadeline");
    sl_put_string(diagnostic, "code", code);
    sl_put_string(diagnostic, "message", message);
    const cJSON *other;
    cJSON_ArrayForEach(other, place->diagnostics) {
        if (cJSON_Compare(other, diagnostic, true)) {
            cJSON_Delete(diagnostic);
            return NULL;
        }
    }
    cJSON_AddItemToArray(place->diagnostics, diagnostic);
    return diagnostic;
}

/* For what a result says about a line of the text that it was found on. */
static void add_followed(gathering *state, const sl_snapshot *from, uint32_t line, severity level,
                         const char *code, const char *message) {
    if (from && sl_document_at(state->lsp, from->path)) {
        sl_diagnosed_file *place = file_at(state, from->path);
        sl_trail trail = sl_trail_of(state->arena, from, place->lines);
        add(state, place, line ? sl_trail_follow(trail, from->name, line) : 0, level, code,
            message);
    }
}

/* The compiler's. */

static uint32_t line_of_inclusion(const sl_diagnosed_file *main, const char *header) {
    uint32_t first = SL_NO_LINE;
    for (uint32_t i = 0; i < main->lines.count; i++) {
        const char *line = main->lines.items[i] + strspn(main->lines.items[i], " \t");
        if (*line == '#' && strstr(line, "include") && strpbrk(line, "\"<")) {
            if (find_word(line, sl_path_name(header))) {
                return i;
            }
            first = SL_MIN(first, i);
        }
    }
    return first == SL_NO_LINE ? 0 : first;
}

static void point_to_header(gathering *state, const sl_unit *unit, const sl_diagnosed_file *header,
                            const sl_diagnostic *fault) {
    sl_diagnosed_file *main = file_at(state, unit->file);
    cJSON *diagnostic =
        add(state, main, line_of_inclusion(main, header->path), SEVERITY_ERROR, "compile",
            sl_format(state->arena, "in %s:%u: %s", sl_path_name(header->path), fault->line,
                      fault->message));
    if (diagnostic) {
        cJSON *related = sl_put_item(cJSON_AddArrayToObject(diagnostic, "relatedInformation"));
        cJSON *location = cJSON_AddObjectToObject(related, "location");
        sl_put_string(location, "uri", sl_document_uri(state->lsp, state->arena, header->path));
        sl_put_range(location, "range",
                     range_of(state, header, fault->line - !!fault->line, fault->message));
        sl_put_string(related, "message", fault->message);
    }
}

static void add_compiled(gathering *state, const sl_unit *unit) {
    const sl_checked *checked = &unit->check->checked;
    bool explained = !checked->failure;
    bool pointed = !sl_document_at(state->lsp, unit->file);
    SL_EACH (fault, checked->diagnostics) {
        bool has_file = fault->file && *fault->file == '/';
        sl_diagnosed_file *place =
            file_at(state, has_file ? sl_path_resolve(state->arena, fault->file) : unit->file);
        uint32_t line = has_file && fault->line ? fault->line - 1 : 0;
        if (unit->awaits_save && line) {
            sl_snapshot saved = {.name = "", .lines = sl_lines_on_disk(state->arena, place->path)};
            line = sl_trail_follow(sl_trail_of(state->arena, &saved, place->lines), "", line + 1);
        }
        add(state, place, line, fault->warning ? SEVERITY_WARNING : SEVERITY_ERROR, "compile",
            fault->message);
        explained = explained || !fault->warning;
        if (!pointed && !fault->warning && !sl_string_equal(place->path, unit->file)) {
            point_to_header(state, unit, place, fault);
            pointed = true;
        }
    }
    if (!explained && checked->message) {
        add(state, file_at(state, unit->file), 0, SEVERITY_ERROR, checked->failure,
            checked->message);
    }
}

/* The apps'. */

static void add_trip(gathering *state, const sl_snapshot *from, const sl_diagnostic *trip) {
    add_followed(state, from, trip->line, SEVERITY_WARNING, "loop-guard",
                 "the loop guard stopped this loop, which may never end; if it only needs more "
                 "iterations, raise the setting loopLimit");
}

/* A mismatch names a variable, whose first line is its declaration. */
static void add_refusal(gathering *state, const sl_unit *unit, const sl_applied_shader *shader) {
    sl_diagnosed_file *main = file_at(state, unit->file);
    const char *word = quoted_in(state->arena, shader->refusal);
    uint32_t line = 0;
    while (line < main->lines.count && !find_word(main->lines.items[line], word)) {
        line++;
    }
    add(state, main, line < main->lines.count ? line : 0, SEVERITY_ERROR, "refused",
        sl_format(state->arena, "%s keeps its last good shader: %s", shader->app, shader->refusal));
}

static void add_applied(gathering *state, const sl_unit *unit) {
    const sl_apply_result *apply = unit->apply;
    const sl_applied_shader *target = sl_unit_target(unit);
    SL_EACH (shader, apply->applied.shaders) {
        if (shader->refusal) {
            add_refusal(state, unit, shader);
        }
    }
    if (apply->trip && apply->trip->file && target && target->current) {
        const char *path = sl_path_resolve(state->arena, apply->trip->file);
        add_trip(state, sl_snapshot_at(apply->files, path), apply->trip);
    }
    if (apply->applied.candidates.count && sl_document_at(state->lsp, unit->file)) {
        add(state, file_at(state, unit->file), 0, SEVERITY_INFORMATION, "unbound",
            sl_format(state->arena,
                      "this file matches no shader of %s, so edits do not go there; a code action "
                      "binds it",
                      apply->applied.candidates.items[0].app));
    }
}

/* What measuring has found. */

static void add_measured(gathering *state, const sl_unit *unit) {
    const sl_measurement *measurement = unit->measurement;
    const sl_shader_profile *shader = measurement->shader;
    if (shader->guard) {
        const sl_snapshot *from = sl_snapshot_named(measurement->files, shader->guard->file);
        /* A loop in a header that is not open is reported at the top of the shader. */
        bool is_open = from && sl_document_at(state->lsp, from->path);
        add_trip(state, is_open ? from : sl_snapshot_at(measurement->files, unit->file),
                 is_open ? shader->guard : &(sl_diagnostic){0});
        return;
    }
    bool stale = sl_snapshots_are_stale(state->lsp, measurement->files);
    for (size_t i = 0; state->lsp->settings.advice && i < shader->advice.count; i++) {
        const sl_advice_profile *advice = &shader->advice.items[i];
        add_followed(state, sl_snapshot_named(measurement->files, advice->file), advice->line,
                     advice->percent >= 1 ? SEVERITY_INFORMATION : SEVERITY_HINT, advice->kind,
                     sl_format(state->arena, "%s (saves up to %s%s, modelled)", advice->message,
                               stale ? "~" : "", sl_percent_text(state->arena, advice->percent)));
    }
}

static bool is_harm(sl_half_verdict verdict) {
    return verdict == SL_VERDICT_OVERFLOW || verdict == SL_VERDICT_UNDERFLOW ||
           verdict == SL_VERDICT_CANCELLATION || verdict == SL_VERDICT_OVER_BUDGET;
}

static void add_tried(gathering *state, const sl_half_result *result) {
    if (sl_snapshots_are_stale(state->lsp, result->files)) {
        return;
    }
    SL_EACH (line, result->half.lines) {
        bool harms = line->half && is_harm(line->verdict);
        if (line->reason && (line->half || (line->selected && is_harm(line->verdict)))) {
            add_followed(state, sl_snapshot_named(result->files, line->file), line->line,
                         harms ? SEVERITY_WARNING : SEVERITY_HINT, "half",
                         sl_format(state->arena, "%s: %s", line->half ? "in half" : "not in half",
                                   line->reason));
        }
    }
}

static void add_unit(gathering *state, const sl_unit *unit) {
    if (!unit->check_due) {
        add_compiled(state, unit);
    }
    if (unit->apply && !unit->check->checked.failure) {
        add_applied(state, unit);
    }
    if (unit->measurement && sl_unit_is_shown(unit)) {
        add_measured(state, unit);
    }
    if (unit->half) {
        add_tried(state, unit->half);
    }
}

sl_diagnosed_files sl_diagnose(sl_lsp *lsp, sl_arena *arena) {
    gathering state = {.lsp = lsp, .arena = arena};
    for (const sl_unit *unit = lsp->units; unit; unit = unit->next) {
        if (sl_unit_is_shader(unit)) {
            add_unit(&state, unit);
        }
    }
    for (const sl_document *document = lsp->documents; document; document = document->next) {
        file_at(&state, document->path);
    }
    for (const sl_published *published = lsp->published; published; published = published->next) {
        file_at(&state, sl_string_copy(arena, published->path));
    }
    return state.files;
}

/* Trying half, and applying its patch. */
#include "editor-plugin/lsp/commands/command.h"

#include "editor-plugin/lsp/json.h"
#include "editor-plugin/lsp/views/views.h"
#include "editor-plugin/lsp/views/wording.h"
#include "editor-plugin/lsp/work/half.h"

static bool try_lines(sl_lsp_command *self, bool search, sl_error *error) {
    sl_view view;
    sl_range range;
    if (!sl_lsp_command_look(self, &view, error)) {
        return false;
    }
    bool has_range = sl_get_range(self->argument, "range", &range);
    sl_strings lines = view.document->lines;
    size_t count = lines.count - (lines.count > 1 && !*lines.items[lines.count - 1]);
    sl_line_range chosen = {.file = sl_string_copy(self->arena, view.document->path)};
    if (has_range) {
        chosen.first = range.start.line + 1;
        chosen.last = (uint32_t)SL_MIN(sl_range_last_line(range) + 1, count);
    }
    if (!sl_unit_try_half(self->unit, has_range ? &chosen : NULL, search, error) ||
        !sl_lsp_command_look(self, &view, error)) {
        return false;
    }
    self->result = view.half ? sl_half_json(&view) : NULL;
    self->outcome = sl_word_half(self->arena, &self->unit->half->half);
    return true;
}

bool sl_execute_try_half(sl_lsp_command *self, sl_error *error) {
    return try_lines(self, false, error);
}

bool sl_execute_find_half(sl_lsp_command *self, sl_error *error) {
    return try_lines(self, true, error);
}

bool sl_execute_apply_half(sl_lsp_command *self, sl_error *error) {
    sl_view view;
    if (!sl_lsp_command_look(self, &view, error)) {
        return false;
    }
    cJSON *patch = sl_patch_json(&view);
    if (!patch) {
        bool is_empty = view.half && (!view.half->patch || !view.half->patch->edits.count);
        return SL_FAIL(error, SL_ERROR_USAGE, "%s",
                       !view.half ? "there is no half patch: try lines in half first"
                       : is_empty ? "the last trial of half changes no declaration"
                                  : "the text has changed since half was tried: try it again");
    }
    cJSON *params = sl_new_object(self->arena);
    sl_put_string(params, "label", "Half precision");
    cJSON_AddItemReferenceToObject(params, "edit", patch);
    const cJSON *answer;
    if (!sl_editor_ask(self->lsp, self->arena, "workspace/applyEdit", params, &answer, error)) {
        return false;
    }
    const char *reason = sl_get_string(answer, "failureReason");
    return sl_get_flag(answer, "applied") ||
           SL_FAIL(error, SL_ERROR_DENIED, "the editor did not apply the patch%s%s",
                   reason ? ": " : "", reason ? reason : "");
}

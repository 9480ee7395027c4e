/* An app's shaders: swapping, binding and opening them. */
#include "editor-plugin/lsp/commands/command.h"

#include "base/path.h"
#include "editor-plugin/lsp/documents.h"
#include "editor-plugin/lsp/json.h"
#include "editor-plugin/lsp/views/views.h"
#include "editor-plugin/lsp/work/apps.h"
#include "editor-plugin/lsp/work/backend.h"
#include "editor-plugin/lsp/work/decompiled.h"
#include "editor-plugin/lsp/work/round.h"
#include "editor-plugin/lsp/work/units.h"

bool sl_execute_swap(sl_lsp_command *self, sl_error *error) {
    sl_unit *unit = self->unit;
    unit->swap_due = unit->swap_buffers = true;
    unit->quiet_at = 0;
    sl_unit_restart(unit);
    return sl_lsp_command_conclude(self, error) &&
           (sl_unit_target(unit) ||
            SL_FAIL(error, SL_ERROR_NO_APP, "%s is bound to no shader of a connected app",
                    sl_path_name(unit->file)));
}

bool sl_execute_revert(sl_lsp_command *self, sl_error *error) {
    sl_unit *unit = self->unit;
    sl_strings ids = {0};
    for (size_t i = 0; unit->apply && i < unit->apply->applied.shaders.count; i++) {
        sl_strings_add(self->arena, &ids,
                       sl_string_copy(self->arena, unit->apply->applied.shaders.items[i].id));
    }
    unit->swap_due = unit->swap_buffers = unit->follows = false;
    sl_lsp_cancel(unit->half_task);
    sl_lsp_cancel(unit->task);
    SL_UNIT_KEEP(unit, half, NULL);
    unit->preview_changed = true;
    bool done = true;
    SL_EACH (id, ids) {
        sl_shader_request request = {.id = *id, .app = self->lsp->settings.app};
        done = done && sl_backend_ask(self->lsp, self->arena, &sl_method_revert, &request,
                                      SL_NEW(self->arena, sl_swapped), error);
    }
    sl_apps_request(self->lsp);
    sl_unit_restart(unit);
    self->outcome = ids.count ? "The app runs its own shader again, until the next edit" : NULL;
    return done;
}

static bool choose_candidate(sl_lsp_command *self, const char **id, sl_error *error) {
    sl_view view;
    if (!sl_unit_settle(self->unit, error) || !sl_lsp_command_look(self, &view, error)) {
        return false;
    }
    sl_candidates candidates = sl_view_candidates(&view);
    sl_strings ids = {0};
    sl_strings titles = {0};
    SL_EACH (candidate, candidates) {
        SL_PUSH(self->arena, &ids, sl_string_copy(self->arena, candidate->id));
        SL_PUSH(self->arena, &titles,
                sl_format(self->arena, "%.8s of %s (%.0f%% alike)", candidate->id, candidate->app,
                          100 * candidate->likeness));
    }
    size_t chosen;
    if (!ids.count) {
        return SL_FAIL(error, SL_ERROR_NOT_FOUND,
                       sl_unit_target(self->unit) ? "the file is bound already"
                                                  : "no connected app has a shader of that stage");
    }
    if (!sl_editor_choose(self->lsp, self->arena, "Which shader is this file?", titles, &chosen,
                          error)) {
        return false;
    }
    *id = ids.items[chosen];
    return true;
}

bool sl_execute_bind(sl_lsp_command *self, sl_error *error) {
    sl_unit *unit = self->unit;
    sl_shader_request request = {.id = sl_get_string(self->argument, "id"),
                                 .file = unit->file,
                                 .save = sl_get_flag(self->argument, "save")};
    sl_bound bound;
    if (!request.id && !choose_candidate(self, &request.id, error)) {
        return false;
    }
    request.unsaved = sl_unit_unsaved(unit, self->arena);
    if (!sl_backend_ask(self->lsp, self->arena, &sl_method_bind, &request, &bound, error)) {
        return false;
    }
    unit->swap_due = unit->swap_due || unit->follows;
    sl_apps_request(self->lsp);
    sl_unit_restart(unit);
    self->outcome =
        sl_format(self->arena, "%s is bound to shader %.8s%s%s", sl_path_name(unit->file), bound.id,
                  bound.saved ? " in " : "", bound.saved ? bound.saved : "");
    return true;
}

static bool choose_shader(sl_lsp_command *self, const char **id, sl_error *error) {
    sl_strings ids = {0};
    sl_strings titles = {0};
    SL_EACH (app, self->lsp->apps.list.apps) {
        sl_ranking ranking = sl_rank_shaders(self->lsp, self->arena, app);
        SL_EACH (ranked, ranking) {
            const char *title = sl_ranked_title(self->arena, app, ranked);
            bool is_taken = sl_strings_contain(titles, title);
            SL_PUSH(self->arena, &ids, sl_string_copy(self->arena, ranked->shader->id));
            SL_PUSH(self->arena, &titles,
                    is_taken ? sl_format(self->arena, "%s (%s)", title, ranked->shader->id)
                             : title);
        }
    }
    size_t chosen;
    if (!ids.count) {
        return SL_FAIL(error, SL_ERROR_NO_APP, "no connected app has any shader");
    }
    if (!sl_editor_choose(self->lsp, self->arena, "Open which shader?", titles, &chosen, error)) {
        return false;
    }
    *id = ids.items[chosen];
    return true;
}

bool sl_execute_open_shader(sl_lsp_command *self, sl_error *error) {
    sl_lsp *lsp = self->lsp;
    const char *id = sl_get_string(self->argument, "id");
    const char *path;
    if (!sl_apps_settle(lsp, error) || (!id && !choose_shader(self, &id, error)) ||
        !sl_shader_provide_file(lsp, self->arena, id, &path, error)) {
        return false;
    }
    self->result = sl_new_object(self->arena);
    sl_put_string(self->result, "uri", sl_document_uri(lsp, self->arena, path));
    if (sl_get_flag(self->argument, "quiet") ||
        !sl_editor_can(lsp, "window.showDocument.support")) {
        self->outcome = sl_format(self->arena, "The shader's source is %s", path);
        return true;
    }
    cJSON *params = sl_json_adopt(self->arena, cJSON_Duplicate(self->result, true));
    cJSON_AddTrueToObject(params, "takeFocus");
    return sl_editor_ask(lsp, self->arena, "window/showDocument", params, NULL, error);
}

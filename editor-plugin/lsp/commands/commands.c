#include "editor-plugin/lsp/commands/commands.h"

#include "editor-plugin/lsp/commands/command.h"
#include "editor-plugin/lsp/documents.h"
#include "editor-plugin/lsp/json.h"
#include "editor-plugin/lsp/views/views.h"
#include "editor-plugin/lsp/work/apps.h"
#include "editor-plugin/lsp/work/backend.h"
#include "editor-plugin/lsp/work/round.h"
#include "editor-plugin/lsp/work/units.h"
#include "protocol/models.h"

bool sl_lsp_command_look(sl_lsp_command *self, sl_view *view, sl_error *error) {
    const sl_document *document = sl_document_asked(self->lsp, self->argument, error);
    if (document) {
        *view = sl_view_of(self->lsp, self->arena, document);
    }
    return document;
}

bool sl_lsp_command_conclude(sl_lsp_command *self, sl_error *error) {
    sl_view view;
    if (!sl_unit_settle(self->unit, error) || !sl_lsp_command_look(self, &view, error)) {
        return false;
    }
    self->result = sl_costs_json(&view);
    cJSON_AddNumberToObject(self->result, "version", view.document->version);
    return view.state != SL_VIEW_FAILED || SL_FAIL(error, SL_ERROR_UNSUPPORTED, "%s", view.message);
}

bool sl_execute_profile(sl_lsp_command *self, sl_error *error) {
    sl_unit_restart(self->unit);
    return sl_lsp_command_conclude(self, error);
}

bool sl_execute_profile_apps(sl_lsp_command *self, sl_error *error) {
    bool done = sl_apps_measure(self->lsp, error);
    self->result = sl_apps_json(self->lsp, self->arena);
    return done;
}

/* Settings. */

void sl_lsp_configure(sl_lsp *lsp, const cJSON *json) {
    sl_arena *arena = sl_arena_create();
    const char *before = sl_settings_key(arena, &lsp->settings);
    sl_strings faults = sl_settings_update(lsp->arena, &lsp->settings, json);
    SL_EACH (fault, faults) {
        sl_editor_show(lsp, SL_TONE_WARNING, *fault);
    }
    if (!sl_string_equal(before, sl_settings_key(arena, &lsp->settings))) {
        sl_apps_request(lsp);
        sl_units_restart_all(lsp);
    }
    lsp->changed = true;
    sl_arena_destroy(arena);
}

bool sl_execute_set_model(sl_lsp_command *self, sl_error *error) {
    const char *name = sl_get_string(self->argument, "model");
    sl_models models;
    if (!sl_backend_reach(self->lsp, error) ||
        !sl_backend_ask(self->lsp, self->arena, &sl_method_models,
                        &(sl_models_request){name && *name ? name : NULL}, &models, error)) {
        return false;
    }
    sl_strings names = {0};
    size_t chosen = 0;
    SL_EACH (model, models.models) {
        SL_PUSH(self->arena, &names, model->name);
    }
    if (!name &&
        !sl_editor_choose(self->lsp, self->arena, "Price for which GPU?", names, &chosen, error)) {
        return false;
    }
    cJSON *settings = sl_new_object(self->arena);
    sl_put_string(settings, "model", name || !names.count ? name : names.items[chosen]);
    sl_lsp_configure(self->lsp, settings);
    return true;
}

static const struct {
    const char *name;
    sl_lsp_command_handler *run;
    bool takes_document;
} commands[] = {
    {"shadeline.profile", sl_execute_profile, true},
    {"shadeline.profileApps", sl_execute_profile_apps, false},
    {"shadeline.tryHalf", sl_execute_try_half, true},
    {"shadeline.findHalf", sl_execute_find_half, true},
    {"shadeline.applyHalf", sl_execute_apply_half, true},
    {"shadeline.inspectPixel", sl_execute_inspect_pixel, true},
    {"shadeline.showFragment", sl_execute_show_fragment, true},
    {"shadeline.clearPixel", sl_execute_clear_pixel, true},
    {"shadeline.revert", sl_execute_revert, true},
    {"shadeline.swap", sl_execute_swap, true},
    {"shadeline.bind", sl_execute_bind, true},
    {"shadeline.open", sl_execute_open_shader, false},
    {"shadeline.setModel", sl_execute_set_model, false},
    {"shadeline.run", sl_execute_run, false},
    {"shadeline.stop", sl_execute_stop, false},
};

void sl_commands_list(cJSON *list) {
    for (size_t i = 0; i < SL_COUNT(commands); i++) {
        cJSON_AddItemToArray(list, cJSON_CreateString(commands[i].name));
    }
}

bool sl_answer_command(sl_lsp_request *request, sl_error *error) {
    const char *name = sl_get_string(request->params, "command");
    size_t i = 0;
    while (i < SL_COUNT(commands) && !sl_string_equal(commands[i].name, name)) {
        i++;
    }
    if (i == SL_COUNT(commands)) {
        return SL_FAIL(error, SL_ERROR_PARAMETERS, "there is no command \"%s\"", name ? name : "");
    }
    sl_lsp_command self = {.lsp = request->lsp,
                           .arena = request->arena,
                           .argument = cJSON_GetArrayItem(sl_get(request->params, "arguments"), 0)};
    if (commands[i].takes_document) {
        self.unit = sl_unit_visit(self.lsp, self.arena, self.argument, error);
    }
    if ((commands[i].takes_document && !self.unit) || !commands[i].run(&self, error)) {
        return false;
    }
    if (self.outcome && !sl_get_flag(self.argument, "quiet")) {
        sl_editor_show(self.lsp, SL_TONE_INFO, self.outcome);
    }
    request->result = self.result;
    return true;
}

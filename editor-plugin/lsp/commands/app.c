/* Running the app. */
#include "editor-plugin/lsp/commands/command.h"

#include "editor-plugin/lsp/json.h"
#include "editor-plugin/lsp/work/apps.h"

#include <signal.h>

bool sl_execute_run(sl_lsp_command *self, sl_error *error) {
    sl_lsp *lsp = self->lsp;
    sl_strings words = {0};
    const cJSON *word;
    cJSON_ArrayForEach(word, sl_get(self->argument, "command")) {
        if (!cJSON_IsString(word)) {
            return SL_FAIL(error, SL_ERROR_PARAMETERS, "command must be a list of strings");
        }
        SL_PUSH(self->arena, &words, cJSON_GetStringValue(word));
    }
    words = words.count ? words : lsp->settings.run;
    if (!words.count) {
        return SL_FAIL(error, SL_ERROR_USAGE, "give the app's command line in the setting run");
    }
    if (!sl_app_start(lsp, words, sl_get_string(self->argument, "directory"), error)) {
        return false;
    }
    self->result = sl_new_object(self->arena);
    cJSON_AddNumberToObject(self->result, "pid", lsp->apps.started);
    return true;
}

bool sl_execute_stop(sl_lsp_command *self, sl_error *error) {
    pid_t app = self->lsp->apps.started;
    return (app && kill(app, SIGTERM) == 0) ||
           SL_FAIL(error, SL_ERROR_NO_APP, "no app that was started from here is running");
}

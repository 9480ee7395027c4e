/* The loop, LSP's life cycle, and which message goes where. */
#include "editor-plugin/lsp/lsp.h"

#include "base/log.h"
#include "base/path.h"
#include "editor-plugin/lsp/commands/commands.h"
#include "editor-plugin/lsp/documents.h"
#include "editor-plugin/lsp/json.h"
#include "editor-plugin/lsp/text/uri.h"
#include "editor-plugin/lsp/views/views.h"
#include "editor-plugin/lsp/work/backend.h"
#include "editor-plugin/lsp/work/units.h"

#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

/* The life cycle. */

static void add_folder(sl_lsp *lsp, const char *uri) {
    const char *path = sl_uri_to_path(lsp->arena, uri);
    if (path) {
        sl_strings_add(lsp->arena, &lsp->folders, sl_path_resolve(lsp->arena, path));
    }
}

static void describe_capabilities(cJSON *json) {
    enum {
        SYNC_INCREMENTAL = 2
    };
    static const char *const kinds[] = {"quickfix", "refactor.rewrite", "source"};
    sl_put_string(json, "positionEncoding", "utf-16");
    cJSON *sync = cJSON_AddObjectToObject(json, "textDocumentSync");
    cJSON_AddTrueToObject(sync, "openClose");
    cJSON_AddNumberToObject(sync, "change", SYNC_INCREMENTAL);
    cJSON_AddFalseToObject(cJSON_AddObjectToObject(sync, "save"), "includeText");
    cJSON_AddTrueToObject(json, "hoverProvider");
    cJSON_AddTrueToObject(json, "inlayHintProvider");
    cJSON_AddTrueToObject(json, "workspaceSymbolProvider");
    cJSON_AddFalseToObject(cJSON_AddObjectToObject(json, "codeLensProvider"), "resolveProvider");
    cJSON_AddItemToObject(cJSON_AddObjectToObject(json, "codeActionProvider"), "codeActionKinds",
                          cJSON_CreateStringArray(kinds, SL_COUNT(kinds)));
    sl_commands_list(cJSON_AddArrayToObject(cJSON_AddObjectToObject(json, "executeCommandProvider"),
                                            "commands"));
    cJSON *folders =
        cJSON_AddObjectToObject(cJSON_AddObjectToObject(json, "workspace"), "workspaceFolders");
    cJSON_AddTrueToObject(folders, "supported");
    cJSON_AddTrueToObject(folders, "changeNotifications");
}

static bool initialize(sl_lsp_request *request, sl_error *error) {
    sl_lsp *lsp = request->lsp;
    if (lsp->capabilities) {
        return SL_FAIL(error, SL_ERROR_PROTOCOL, "initialize may come only once");
    }
    const cJSON *capabilities = sl_get(request->params, "capabilities");
    lsp->capabilities = sl_json_adopt(lsp->arena, capabilities ? cJSON_Duplicate(capabilities, true)
                                                               : cJSON_CreateObject());
    const cJSON *folder;
    cJSON_ArrayForEach(folder, sl_get(request->params, "workspaceFolders")) {
        add_folder(lsp, sl_get_string(folder, "uri"));
    }
    if (!lsp->folders.count) {
        add_folder(lsp, sl_get_string(request->params, "rootUri"));
    }
    /* Relative paths in the settings start here, and the server looks here for a project file. */
    if (lsp->folders.count && chdir(lsp->folders.items[0]) != 0) {
        sl_log_warning("cannot enter %s", lsp->folders.items[0]);
    }
    const cJSON *options = sl_get(request->params, "initializationOptions");
    lsp->notifications = sl_get_flag(options, "notifications");
    sl_lsp_configure(lsp, options);
    sl_backend_start(lsp);

    request->result = sl_new_object(request->arena);
    describe_capabilities(cJSON_AddObjectToObject(request->result, "capabilities"));
    cJSON *information = cJSON_AddObjectToObject(request->result, "serverInfo");
    sl_put_string(information, "name", "shadeline");
    sl_put_string(information, "version", SL_VERSION);
    return true;
}

static bool shut_down(sl_lsp_request *request, sl_error *error) {
    (void)error;
    request->lsp->shut_down = true;
    return true;
}

static void did_initialize(sl_lsp *lsp, sl_arena *arena, const cJSON *params) {
    (void)arena;
    (void)params;
    lsp->initialized = lsp->changed = true;
}

static void did_change_configuration(sl_lsp *lsp, sl_arena *arena, const cJSON *params) {
    (void)arena;
    sl_lsp_configure(lsp, sl_get(params, "settings"));
    lsp->reconfigured = true;
}

static void did_change_folders(sl_lsp *lsp, sl_arena *arena, const cJSON *params) {
    const cJSON *folder;
    cJSON_ArrayForEach(folder, sl_get(params, "event.removed")) {
        const char *path = sl_uri_to_path(arena, sl_get_string(folder, "uri"));
        size_t kept = 0;
        SL_EACH (known, lsp->folders) {
            if (!path || !sl_string_equal(*known, sl_path_resolve(arena, path))) {
                lsp->folders.items[kept++] = *known;
            }
        }
        lsp->folders.count = kept;
    }
    cJSON_ArrayForEach(folder, sl_get(params, "event.added")) {
        add_folder(lsp, sl_get_string(folder, "uri"));
    }
}

/* Requests. */

typedef struct route {
    const char *method;
    sl_lsp_handler *handle;
    bool waits; /* the others are answered before the next message is read */
} route;

static const route routes[] = {
    {"initialize", initialize, false},
    {"shutdown", shut_down, false},
    {"textDocument/inlayHint", sl_answer_inlay_hints, true},
    {"textDocument/codeLens", sl_answer_code_lenses, true},
    {"textDocument/hover", sl_answer_hover, false},
    {"textDocument/codeAction", sl_answer_code_actions, false},
    {"workspace/symbol", sl_answer_symbols, false},
    {"workspace/executeCommand", sl_answer_command, true},
    {"shadeline/costs", sl_answer_costs, false},
    {"shadeline/apps", sl_answer_apps, true},
    {"shadeline/models", sl_answer_models, true},
    {"shadeline/preview", sl_answer_preview, true},
    {"shadeline/heatMap", sl_answer_heat_map, true},
};

typedef struct sl_open_request {
    sl_lsp_request request;
    const route *route;
    const cJSON *id;
    sl_lsp_task *task;
    struct sl_open_request *prev, *next;
} sl_open_request;

static void answer(void *data) {
    static const sl_method any = {.result = &sl_json_type};
    sl_open_request *open = data;
    sl_lsp_request *request = &open->request;
    sl_lsp *lsp = request->lsp;
    sl_arena *arena = request->arena;
    sl_error error;
    if (open->route->handle(request, &error)) {
        const cJSON *result =
            request->result ? request->result : sl_json_adopt(arena, cJSON_CreateNull());
        sl_link_send(&lsp->editor, sl_rpc_result(arena, open->id, &any, &result));
    } else {
        sl_link_send(&lsp->editor, sl_rpc_error(arena, open->id, &error));
    }
    DL_DELETE(lsp->requests, open);
    sl_arena_destroy(arena);
}

static void refuse(sl_lsp *lsp, sl_arena *arena, const sl_message *message) {
    sl_error error;
    if (!lsp->capabilities) {
        /* LSP has a code of its own for this. */
        const char *body = sl_format(arena,
                                     "{\"jsonrpc\":\"2.0\",\"id\":%s,\"error\":{\"code\":-32002,"
                                     "\"message\":\"the first request must be initialize\"}}",
                                     sl_json_print(arena, message->id, false));
        sl_link_send(&lsp->editor, sl_framing_wrap(arena, body));
        return;
    }
    if (lsp->shut_down) {
        sl_error_set(&error, SL_ERROR_PROTOCOL, "only exit may follow shutdown");
    } else {
        sl_error_set(&error, SL_ERROR_METHOD, "there is no method \"%s\"", message->method);
    }
    sl_link_send(&lsp->editor, sl_rpc_error(arena, message->id, &error));
}

static void take_request(sl_lsp *lsp, sl_arena *message_arena, const sl_message *message) {
    const route *found = NULL;
    for (size_t i = 0; i < SL_COUNT(routes); i++) {
        found = sl_string_equal(routes[i].method, message->method) ? &routes[i] : found;
    }
    if (!found || lsp->shut_down || (!lsp->capabilities && found->handle != initialize)) {
        refuse(lsp, message_arena, message);
        return;
    }
    sl_arena *arena = sl_arena_create();
    sl_arena_hold(arena, message_arena);
    sl_open_request *open = SL_NEW(arena, sl_open_request);
    *open = (sl_open_request){
        .request = {.lsp = lsp, .arena = arena, .params = message->params},
        .route = found,
        .id = message->id,
    };
    DL_APPEND(lsp->requests, open);
    if (found->waits) {
        open->task = sl_lsp_start(answer, open);
    } else {
        answer(open);
    }
}

/* Notifications. */

static void cancel_request(sl_lsp *lsp, sl_arena *arena, const cJSON *params) {
    (void)arena;
    const sl_open_request *open;
    DL_FOREACH (lsp->requests, open) {
        if (cJSON_Compare(open->id, sl_get(params, "id"), true)) {
            sl_lsp_cancel(open->task);
        }
    }
}

static const struct {
    const char *method;
    void (*take)(sl_lsp *lsp, sl_arena *arena, const cJSON *params);
} notifications[] = {
    {"initialized", did_initialize},
    {"textDocument/didOpen", sl_did_open},
    {"textDocument/didChange", sl_did_change},
    {"textDocument/didSave", sl_did_save},
    {"textDocument/didClose", sl_did_close},
    {"workspace/didChangeConfiguration", did_change_configuration},
    {"workspace/didChangeWorkspaceFolders", did_change_folders},
    {"$/cancelRequest", cancel_request},
};

static void on_message(void *owner, sl_arena *arena, const sl_message *message) {
    sl_lsp *lsp = owner;
    if (message->kind == SL_MESSAGE_REQUEST) {
        take_request(lsp, arena, message);
        return;
    }
    lsp->exited = lsp->exited || sl_string_equal(message->method, "exit");
    for (size_t i = 0; lsp->capabilities && !lsp->shut_down && i < SL_COUNT(notifications); i++) {
        if (sl_string_equal(notifications[i].method, message->method)) {
            notifications[i].take(lsp, arena, message->params);
        }
    }
}

/* The loop. */

/* The server takes unsaved text out of the apps when our connection closes, however it does. */
static void end(sl_lsp *lsp) {
    sl_link_close(&lsp->editor);
    sl_lsp_end_tasks();
    while (lsp->documents) {
        sl_document_destroy(lsp, lsp->documents);
    }
    while (lsp->units) {
        sl_unit_destroy(lsp->units);
    }
    sl_diagnostics_forget(lsp);
    sl_arena_destroy(lsp->apps.arena);
    sl_arena_destroy(lsp->apps.shares_arena);
    free(lsp->apps.sent);
    sl_arena_destroy(lsp->arena);
}

bool sl_lsp_serve(const sl_lsp_options *options) {
    sl_lsp lsp = {.arena = sl_arena_create(),
                  .options = *options,
                  .editor = {.received = on_message, .owner = &lsp},
                  .settings = sl_settings_default()};
    sl_link_open(&lsp.editor, options->input, options->output);
    while (lsp.editor.open && !lsp.exited) {
        sl_lsp_run_tasks();
        if (lsp.changed) {
            lsp.changed = false;
            sl_units_tend(&lsp);
            if (lsp.initialized && !lsp.shut_down) {
                sl_publish(&lsp);
            }
        }
        double deadline = sl_lsp_run_tasks();
        sl_links_poll(lsp.changed || !lsp.editor.open ? 0 : deadline);
    }
    end(&lsp);
    return lsp.shut_down;
}

/* One command while it runs, and the handlers, each named after its command. */
#ifndef SL_LSP_COMMANDS_COMMAND_H
#define SL_LSP_COMMANDS_COMMAND_H

#include "editor-plugin/lsp/editor.h"
#include "editor-plugin/lsp/views/view.h"

typedef struct sl_lsp_command {
    sl_lsp *lsp;
    sl_arena *arena;
    const cJSON *argument; /* may be NULL */
    sl_unit *unit;         /* of its `uri`, for the commands that take one */
    cJSON *result;
    const char *outcome; /* for the user */
} sl_lsp_command;

typedef bool sl_lsp_command_handler(sl_lsp_command *self, sl_error *error);

sl_lsp_command_handler sl_execute_profile, sl_execute_profile_apps, sl_execute_try_half,
    sl_execute_find_half, sl_execute_apply_half, sl_execute_inspect_pixel, sl_execute_show_fragment,
    sl_execute_clear_pixel, sl_execute_revert, sl_execute_swap, sl_execute_bind,
    sl_execute_open_shader, sl_execute_set_model, sl_execute_run, sl_execute_stop;

/* The view of the command's document, as it is now. */
bool sl_lsp_command_look(sl_lsp_command *self, sl_view *view, sl_error *error);

/* Waits for the numbers, makes them the result, and fails as the document does. */
bool sl_lsp_command_conclude(sl_lsp_command *self, sl_error *error);

#endif

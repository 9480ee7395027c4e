/* workspace/executeCommand. */
#ifndef SL_LSP_COMMANDS_COMMANDS_H
#define SL_LSP_COMMANDS_COMMANDS_H

#include "editor-plugin/lsp/editor.h"

/* Adds the names of all commands to a list. */
void sl_commands_list(cJSON *list);

/* From a task. */
sl_lsp_handler sl_answer_command;

/* Takes the settings that `json` names, shows what is wrong with them, and acts on the change. */
void sl_lsp_configure(sl_lsp *lsp, const cJSON *json);

#endif

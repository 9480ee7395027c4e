/* The answers to the editor's requests, and what it is sent unasked. */
#ifndef SL_LSP_VIEWS_VIEWS_H
#define SL_LSP_VIEWS_VIEWS_H

#include "editor-plugin/lsp/editor.h"
#include "editor-plugin/lsp/views/view.h"

/* These answer at once. */
sl_lsp_handler sl_answer_hover, sl_answer_code_actions, sl_answer_costs, sl_answer_symbols;

/* These wait, and so run as tasks. */
sl_lsp_handler sl_answer_inlay_hints, sl_answer_code_lenses, sl_answer_apps, sl_answer_models,
    sl_answer_preview, sl_answer_heat_map;

/* As docs/language-server.md describes them. The costs lack their `version`. */
cJSON *sl_costs_json(const sl_view *view);
cJSON *sl_half_json(const sl_view *view);
cJSON *sl_apps_json(const sl_lsp *lsp, sl_arena *arena);

typedef struct sl_ranked {
    const sl_shader_entry *shader;
    double percent; /* of the app's cycles; below 0 if that has not been measured */
} sl_ranked;
typedef SL_ARRAY(sl_ranked) sl_ranking;

/* The app's shaders, the dearest first. */
sl_ranking sl_rank_shaders(const sl_lsp *lsp, sl_arena *arena, const sl_app_entry *app);

/* "game: water.frag, 91.5%" */
const char *sl_ranked_title(sl_arena *arena, const sl_app_entry *app, const sl_ranked *ranked);

/* The half patch as a WorkspaceEdit. NULL if there is none for these buffers. */
cJSON *sl_patch_json(const sl_view *view);

/* Makes `object` a Command, and gives its argument, which has the document's URI. */
cJSON *sl_put_command(const sl_view *view, cJSON *object, const char *title, const char *command);

typedef struct sl_diagnosed_file {
    const char *path;
    sl_strings lines;
    cJSON *diagnostics;
} sl_diagnosed_file;
typedef SL_ARRAY(sl_diagnosed_file *) sl_diagnosed_files;

/* Every file that is open, has diagnostics, or had some when they were last published. */
sl_diagnosed_files sl_diagnose(sl_lsp *lsp, sl_arena *arena);

/* Tells the editor whatever has changed since the last call. */
void sl_publish(sl_lsp *lsp);
void sl_publish_diagnostics(sl_lsp *lsp, sl_arena *arena);

/* Forgets what has been published. */
void sl_diagnostics_forget(sl_lsp *lsp);

#endif

/* Reading and building LSP's JSON, whose many optional and alternative members suit no table. */
#ifndef SL_LSP_JSON_H
#define SL_LSP_JSON_H

#include "editor-plugin/lsp/text/lines.h"
#include "editor-plugin/lsp/text/markup.h"
#include "protocol/json.h"

/* The member at a path such as "textDocument.uri". NULL if there is none, or `json` is NULL. */
const cJSON *sl_get(const cJSON *json, const char *path);

/* NULL, or false, also for a member of another type. */
const char *sl_get_string(const cJSON *json, const char *path);
bool sl_get_flag(const cJSON *json, const char *path);
bool sl_get_position(const cJSON *json, const char *path, sl_position *position);
bool sl_get_range(const cJSON *json, const char *path, sl_range *range);

/* These belong to the arena. */
cJSON *sl_new_object(sl_arena *arena);
cJSON *sl_new_list(sl_arena *arena);

/* Adds an empty object to a list. */
cJSON *sl_put_item(cJSON *list);

/* Adds them to a list. */
void sl_put_strings(cJSON *list, sl_strings strings);

/* NULL puts nothing. */
void sl_put_string(cJSON *object, const char *name, const char *string);

/* To four significant digits, which is more than anything shows. */
void sl_put_amount(cJSON *object, const char *name, double amount);

void sl_put_position(cJSON *object, const char *name, sl_position position);
void sl_put_range(cJSON *object, const char *name, sl_range range);
void sl_put_markup(cJSON *object, const char *name, const sl_markup *markup);

#endif

/* What an outside compiler has printed, as diagnostics. */
#ifndef SL_SERVER_WORKER_EXTERNAL_LOG_H
#define SL_SERVER_WORKER_EXTERNAL_LOG_H

#include "server/sources/recipe.h"

/* Adds one for each line in a form that it knows. Relative paths start from `folder`. */
void sl_external_log_parse(sl_arena *arena, const char *output, const char *folder,
                           sl_diagnostics *diagnostics);

/* Fails with the errors among the diagnostics. If there is none, it adds one for the whole file,
 * which quotes the start of the output. */
bool sl_external_log_fail(sl_arena *arena, const char *file, const char *program,
                          const char *output, sl_diagnostics *diagnostics, sl_error *error);

#endif

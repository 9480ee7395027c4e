/* Reports go to standard output; errors, notes and progress to standard error. */
#ifndef SL_SERVER_CLI_OUTPUT_H
#define SL_SERVER_CLI_OUTPUT_H

#include "report/terminal.h"
#include "server/cli/cli.h"

#include <stdio.h>

/* Colour only on a terminal, and not under NO_COLOR. */
sl_page sl_page_for(sl_arena *arena, FILE *stream);
void sl_show_page(const sl_page *page, FILE *stream);

void sl_show_json(sl_arena *arena, const sl_type *type, const void *document);
void sl_show_notes(sl_arena *arena, sl_strings notes);
void sl_show_note(sl_arena *arena, const char *note);

/* The server speaks in absolute paths. */
const char *sl_shorten_paths(sl_arena *arena, const char *message, const char *directory);

/* Paths under `directory` are shown from there. */
void sl_show_diagnostics(sl_arena *arena, const char *directory, sl_diagnostics diagnostics);
void sl_show_error(sl_arena *arena, const char *directory, const sl_error *error);

/* On a terminal, one line that is overwritten and then cleared. Elsewhere, a line now and then.
 * Work that is over in a moment shows nothing. */
void sl_show_progress(const char *message);

/* Shows it if it is a $/progress notification. */
void sl_show_progress_message(sl_arena *arena, const sl_message *message);

#endif

/* Gathers a module's files and their texts while its debug information is read. Until the end they
 * are numbered from 1 as they are met, and 0 is none. */
#ifndef SL_INSTRUMENT_IR_SOURCE_FILES_H
#define SL_INSTRUMENT_IR_SOURCE_FILES_H

#include "base/index.h"
#include "instrument/ir/module.h"

/* Start with `sl_file_reading files = {.module = module}`. */
typedef struct sl_file_reading {
    sl_module *module;
    sl_string_index paths;
    SL_ARRAY(sl_text) texts;
    uint32_t continued; /* the file that a continuation adds to */
} sl_file_reading;

uint32_t sl_files_add(sl_file_reading *files, const char *path);

/* Some compilers embed a file more than once: the first copy counts. */
void sl_files_begin_text(sl_file_reading *files, uint32_t file, const char *text);
void sl_files_continue_text(sl_file_reading *files, const char *text);

/* Gives the module's files their texts, and puts the main one first, in every place too. */
void sl_files_finish(sl_file_reading *files, uint32_t main_file);

#endif

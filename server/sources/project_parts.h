/* What saving a project needs of reading one. */
#ifndef SL_SERVER_SOURCES_PROJECT_PARTS_H
#define SL_SERVER_SOURCES_PROJECT_PARTS_H

#include "server/sources/project.h"

/* An entry as it is written. Names are read as text, since they take the command line's spellings.
 */
typedef struct sl_written_entry {
    const cJSON *files;
    sl_strings include;
    sl_strings define;
    const char *stage;
    const char *entry;
    const char *lang;
    sl_tool compiler;
    sl_strings command;
    sl_strings ids;
} sl_written_entry;

extern const sl_type sl_written_entry_type;

/* As sl_project_load, but gives the file's JSON, or NULL. */
cJSON *sl_project_load_json(sl_arena *arena, const char *directory, sl_project *project,
                            sl_error *error);

#endif

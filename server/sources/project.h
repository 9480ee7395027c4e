/* shadeline.json: how a project's shaders are compiled. docs/project.md describes the format. */
#ifndef SL_SERVER_SOURCES_PROJECT_H
#define SL_SERVER_SOURCES_PROJECT_H

#include "server/sources/recipe.h"

#define SL_PROJECT_FILE "shadeline.json"

typedef struct sl_project_entry {
    sl_strings files;          /* patterns, from the project's folder */
    sl_source_options options; /* with absolute folders */
    sl_strings command;
    sl_strings ids; /* of shaders that were bound to the file */
} sl_project_entry;

typedef struct sl_project {
    const char *directory;
    uint32_t loop_limit;
    SL_ARRAY(sl_project_entry) entries;
    sl_strings notes; /* about keys that mean nothing to this version */
} sl_project;

/* The folder of the nearest project file at or above an absolute folder, or NULL. */
const char *sl_project_find(sl_arena *arena, const char *directory);

/* Fails with SL_ERROR_PROJECT, and for a fault in the JSON with `file:line: error: ...`. */
bool sl_project_load(sl_arena *arena, const char *directory, sl_project *project, sl_error *error);

/* Whether one of the entry's patterns matches an absolute path. */
bool sl_project_lists(const sl_project *project, const sl_project_entry *entry, const char *file);

/* Records in the folder's project file, which need not exist, that the recipe builds a shader. The
 * rest of the file keeps its meaning, and on failure its bytes. */
bool sl_project_save_binding(const char *directory, const sl_recipe *recipe, const char *id,
                             sl_error *error);

#endif

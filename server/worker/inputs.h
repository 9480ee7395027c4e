/* The files that one build reads. Each is read once, so the digest is of what was compiled. */
#ifndef SL_SERVER_WORKER_INPUTS_H
#define SL_SERVER_WORKER_INPUTS_H

#include "base/index.h"
#include "compiler/compile.h"
#include "server/sources/recipe.h"

typedef struct sl_input {
    const char *path;
    sl_bytes contents;
    sl_error_code failure;
    const char *message;
} sl_input;

/* Start with `sl_inputs inputs = {.scope = scope}`. */
typedef struct sl_inputs {
    const sl_scope *scope;
    sl_unsaved_files unsaved; /* read in place of their files; the paths are free of links */
    bool drafted;             /* one of those was read, and differs from its file */
    SL_ARRAY(sl_input) files;
    sl_string_index paths; /* of those */
} sl_inputs;

/* The entry for a path, to be filled in if it is new. */
sl_input *sl_inputs_add(sl_arena *arena, sl_inputs *inputs, const char *path);

/* Its context is an sl_inputs. */
sl_file_reader sl_inputs_read;

/* For a compiler that is not ours to ask: reads a file and all that its `#include` and `import`
 * lines may name, whether or not a preprocessor would reach them. */
void sl_inputs_follow(sl_arena *arena, sl_inputs *inputs, const char *path, sl_strings folders);

const char *sl_inputs_digest(sl_arena *arena, const sl_inputs *inputs);

/* Free of links, as a watch on their folders would report them. */
sl_strings sl_inputs_paths(sl_arena *arena, const sl_inputs *inputs);

#endif

/* Folders for files that another program must write, and that nobody needs afterwards. */
#ifndef SL_BASE_SCRATCH_H
#define SL_BASE_SCRATCH_H

#include "base/error.h"

/* A new private folder under $TMPDIR or /tmp, or NULL. It is removed with its files when the arena
 * ends. If the process is killed first, the next call in any process of this user removes it. */
const char *sl_scratch_create(sl_arena *arena, sl_error *error);

#endif

/* Whether a shader that is rebuilt from its decompiled text can stand in for the original. Both
 * checks fail with a message such as "it loses ...". */
#ifndef SL_COMPILER_DECOMPILE_STAND_IN_H
#define SL_COMPILER_DECOMPILE_STAND_IN_H

#include "compiler/interface.h"

/* Fails for an original whose order of memory accesses the text would lose. */
bool sl_check_memory_order(sl_arena *arena, const sl_interface *original, sl_error *error);

bool sl_check_same_interface(sl_arena *arena, const sl_interface *original, const sl_shader *shader,
                             sl_error *error);

#endif

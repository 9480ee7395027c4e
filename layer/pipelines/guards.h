/* The word of memory in which an edited shader says that a loop ran too long: one for each edit on
 * each device. Everything here is locked. */
#ifndef SL_LAYER_PIPELINES_GUARDS_H
#define SL_LAYER_PIPELINES_GUARDS_H

#include "layer/pipelines/shaders.h"

struct sl_guard {
    sl_shared shared;
    sl_edit *edit;
    sl_block word;
    sl_guard *next;
};

/* The edit's guard, held by the arena; NULL on failure. A NULL edit gets a new one, which only a
 * tally reports. */
sl_guard *sl_guard_for(sl_arena *arena, sl_gpu *gpu, sl_edit *edit, sl_error *error);

/* The number of the loop that ran too long. 0 if none has, or the guard is NULL. */
uint32_t sl_guard_read(const sl_guard *guard);

/* Stops watching the edit's word, or with NULL all of the device's. */
void sl_guards_drop(sl_gpu *gpu, const sl_edit *edit);

/* Finds an edit whose guard has tripped and is not yet reported. */
bool sl_guards_next_trip(sl_arena *arena, sl_gpu *gpu, sl_guard_trip *trip);

#endif

/* Counting in some passes only, or in one draw. The app's own binds get uncounted versions, and the
 * counted ones are bound just before the draws that are wanted. That is the one place where binding
 * again cannot overwrite dynamic state, since the app must have left the pipeline's own state alone
 * there. Everything here is locked, and needs a job. */
#ifndef SL_LAYER_COUNT_NARROW_H
#define SL_LAYER_COUNT_NARROW_H

#include "layer/commands/passes.h"

/* Copies of the workloads, with only the bindings that the job's passes use. One whose commands are
 * not kept has all of its own. */
sl_workloads sl_narrow_workloads(sl_arena *arena, sl_workloads workloads, sl_passes passes);

/* Adds the binds to the passes' workloads. */
void sl_narrow_insert(sl_arena *arena, sl_passes passes);

#endif

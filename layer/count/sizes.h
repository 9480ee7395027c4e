/* How large the targets are that counted shaders draw to. Locked. */
#ifndef SL_LAYER_COUNT_SIZES_H
#define SL_LAYER_COUNT_SIZES_H

#include "layer/commands/passes.h"

/* Takes the passes of a submission that is counted into the tallies, if the job asks for that. */
void sl_sizes_note(sl_passes passes);

#endif

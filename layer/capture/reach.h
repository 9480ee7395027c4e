/* What a shader's entry point can reach, read from its SPIR-V. The layer has no compiler, and needs
 * this at submit: a descriptor that no shader reaches may be stale, and is no read of anything. */
#ifndef SL_LAYER_CAPTURE_REACH_H
#define SL_LAYER_CAPTURE_REACH_H

#include "protocol/capture.h"

/* Fills in what `described` says of the code, in the arena. Returns a bit for each input location
 * that is read. Where it is in doubt, a thing counts as reached. Any words are safe to pass. */
uint64_t sl_reach_find(sl_arena *arena, sl_shader shader, sl_captured_shader *described);

#endif

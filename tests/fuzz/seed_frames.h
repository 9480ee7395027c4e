/* Frames as an app would record and time them, for the fuzzers' first inputs. */
#ifndef SL_TESTS_FUZZ_SEED_FRAMES_H
#define SL_TESTS_FUZZ_SEED_FRAMES_H

#include "server/frame/frame.h"

enum {
    SEED_FRAME_COUNT = 4,
};

/* With a capture and times, and no profile. The shaders are "v", "f0", "f1" and so on. */
sl_frame_evidence seed_frame(sl_arena *arena, size_t number);

#endif

/* What the fuzzer of messages does with one, besides reading and writing it. */
#ifndef SL_TESTS_FUZZ_MESSAGE_H
#define SL_TESTS_FUZZ_MESSAGE_H

#include "tests/fuzz/kit/fuzz.h"

/* The layer's own JSON must agree with cJSON about the text. */
void check_layer_json(sl_bytes text);

/* Takes the parameters of app/captured as far as a frame's report. Their member "metered" stands
 * for the app/metered that comes with it. */
void check_app_frame(sl_arena *arena, const sl_message *message, uint64_t random);

#endif

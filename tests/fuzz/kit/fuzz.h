/* What the fuzzers share. docs/testing.md tells how to run them. */
#ifndef SL_TESTS_FUZZ_KIT_FUZZ_H
#define SL_TESTS_FUZZ_KIT_FUZZ_H

#include "protocol/rpc.h"

/* NOLINTBEGIN(readability-identifier-naming): libFuzzer's names */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
/* NOLINTEND(readability-identifier-naming) */

/* Ends the run, so that libFuzzer keeps the input. */
#define CHECK(condition, ...) ((condition) ? (void)0 : fail_check(__VA_ARGS__))
_Noreturn void fail_check(const char *format, ...) SL_PRINTF(1);

/* Input may be refused, with a reason, and never as a fault of ours. Returns `done`. */
bool check_outcome(bool done, const sl_error *error);

/* A number below `end`, from a sequence that the first state fixes. */
uint32_t choose(uint64_t *state, size_t end);
#define CHOOSE_FROM(state, fixed_array) ((fixed_array)[choose((state), SL_COUNT(fixed_array))])

const cJSON *member(const cJSON *object, const char *name);

/* Those of the protocol and of the workers. The last is NULL. */
extern const sl_method *const all_methods[];

/* Custom mutators, which mostly keep their input well-formed. */
size_t mutate_json(uint8_t *data, size_t size, size_t capacity, uint64_t random);
size_t mutate_spirv(uint8_t *data, size_t size, size_t capacity, uint64_t random);

#endif

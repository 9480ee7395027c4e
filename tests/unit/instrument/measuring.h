/* Devices, and shortcuts from a shader's text to what is measured of it. */
#ifndef SL_TESTS_INSTRUMENT_MEASURING_H
#define SL_TESTS_INSTRUMENT_MEASURING_H

#include "instrument/cost/lines.h"
#include "server/worker/measure.h"
#include "tests/unit/compiler/support.h"

/* Lines 1 to 3 of a fragment shader. */
#define FRAGMENT_HEAD                                                                              \
    "#version 450\n"                                                                               \
    "layout(location = 0) in vec4 a; layout(location = 1) in vec4 b;\n"                            \
    "layout(location = 0) out vec4 color;\n"

#define MODEL_PATH SL_SOURCE_DIR "/instrument/cost/models/rdna2.json"

/* Vulkan 1.3, with stores and subgroup operations in every stage. */
sl_device capable_device(void);

/* The same without subgroup operations, where a shader without branches has one counter. */
sl_device plain_device(void);

sl_model test_model(sl_arena *arena);

sl_shader fragment(sl_arena *arena, const char *text_after_head);

/* tests/cases/included.frag as glslangValidator builds it: "included-g.spv", -g0 or -gVS. */
sl_shader prebuilt(sl_arena *arena, const char *name);

/* These fail the test unless they succeed, with modules that are valid. */
sl_replacement instrumented(sl_arena *arena, sl_shader shader, sl_device device, uint32_t limit);
sl_replacement guarded(sl_arena *arena, sl_shader shader, sl_device device,
                       sl_guarded_loops *loops);

/* A tally of these totals, which must be as many as the shader has counters. */
sl_tally tally_of(sl_arena *arena, const uint64_t *totals, size_t count);
#define TALLY(arena, ...)                                                                          \
    tally_of(arena, (const uint64_t[]){__VA_ARGS__}, SL_COUNT(((const uint64_t[]){__VA_ARGS__})))

/* The cost of a shader if code outside loops ran once, and code in n loops 10^n times. */
sl_shader_cost cost_of(sl_arena *arena, sl_shader shader, sl_constants constants);

size_t occurrences(const char *text, const char *part);

/* Each runs the tests of one file, and gives the number that failed. */
int run_counter_tests(void);
int run_dominance_tests(void);
int run_guard_tests(void);
int run_half_tests(void);
int run_input_tests(void);
int run_line_tests(void);
int run_mix_tests(void);

#endif

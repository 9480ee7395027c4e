/* For test_random_flow.py, which runs counted modules on a machine of its own.
 *
 *     count_elsewhere SHADER.spv STAGE 32|64 FILE
 *
 * Writes the counted module, with atomics of that width, to FILE, and prints the size of its
 * totals. It then reads those from standard input, and prints each line's number, hits and lane
 * use. */
#include "base/file.h"
#include "server/worker/measure.h"
#include "server/worker/model_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MODEL_PATH SL_SOURCE_DIR "/instrument/cost/models/rdna2.json"

static bool count(sl_arena *arena, char **arguments, sl_error *error) {
    sl_stage stage =
        sl_string_equal(arguments[2], "compute") ? SL_STAGE_COMPUTE : SL_STAGE_FRAGMENT;
    const sl_device device = {.vulkan_version = 1 << 22 | 3 << 12,
                              .spirv_version = 0x10600,
                              .subgroup_stages = {&stage, 1, 0},
                              .store_stages = {&stage, 1, 0},
                              .maintenance4 = true,
                              .int64_atomics = sl_string_equal(arguments[3], "64")};
    sl_bytes code;
    sl_model_sheet sheet;
    if (!sl_file_read(arena, arguments[1], &code, error) ||
        !sl_model_read(arena, MODEL_PATH, (sl_strings){0}, &sheet, error)) {
        return false;
    }
    sl_shader shader = {{(const uint32_t *)code.data, code.size / sizeof(uint32_t)}, "main", stage};
    sl_replacement counted;
    if (!sl_measure_instrument(arena, &shader, &device, 0, &counted, error)) {
        return false;
    }
    code = (sl_bytes){(const void *)counted.spirv.words, counted.spirv.count * sizeof(uint32_t)};
    if (!sl_file_write(arguments[4], code, error)) {
        return false;
    }
    printf("%" PRIu32 "\n", counted.counters.size);
    fflush(stdout);

    unsigned char *totals = sl_arena_allocate(arena, 1, counted.counters.size);
    sl_tally tally = {.counters = {totals, fread(totals, 1, counted.counters.size, stdin)}};
    sl_model model = sl_model_of_sheet(&sheet);
    sl_shader_profile profile;
    if (!sl_measure_price(arena, &shader, &device, 0, &tally, &model, &profile, error)) {
        return false;
    }
    SL_EACH (line, profile.lines) {
        printf("%" PRIu32 " %" PRIu64 " %.17g\n", line->line, line->hits, line->lane_use);
    }
    return true;
}

int main(int argc, char **argv) {
    sl_arena *arena = sl_arena_create();
    sl_error error = {.message = "usage: count_elsewhere SHADER.spv STAGE 32|64 FILE"};
    bool done = argc == 5 && count(arena, argv, &error);
    if (!done) {
        fprintf(stderr, "%s\n", error.message);
    }
    sl_arena_destroy(arena);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

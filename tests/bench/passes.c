/* For speed.py and corpus.py: runs a module's vertex, fragment and compute entry points through the
 * passes, as a worker does.
 *
 *     passes time MODULE.spv    prints the processor seconds to normalise, instrument and price it
 *     passes check MODULE.spv   adds counters, and probes, for each kind of device, and validates
 *
 * The status is 77 for a module that is not valid, and 78 for one without such an entry point. */
#include "base/file.h"
#include "compiler/binary.h"
#include "protocol/requests.h"
#include "server/worker/device.h"
#include "server/worker/inspect.h"
#include "server/worker/measure.h"
#include "server/worker/measure_plan.h"
#include "server/worker/model_file.h"

#include <stdio.h>
#include <time.h>

enum {
    NOT_VALID = 77,
    OTHER_STAGE = 78,
};

typedef struct device_kind {
    const char *name;
    uint32_t minor; /* of Vulkan; raised to what the module needs */
    bool subgroups;
    bool int64_atomics;
    uint32_t loop_limit;
} device_kind;

static const device_kind kinds[] = {
    {"Vulkan 1.3 with 64-bit atomics", 3, true, true, 0},
    {"the same with the loop guard", 3, true, true, SL_DEFAULT_LOOP_LIMIT},
    {"Vulkan 1.1 with 32-bit atomics", 1, true, false, 0},
    {"Vulkan 1.1 without subgroups, with the loop guard", 1, false, false, SL_DEFAULT_LOOP_LIMIT},
};

static sl_device describe(const device_kind *kind, sl_shader *shader) {
    static const uint32_t newest_spirv[] = {SL_SPIRV_VERSION(1, 0), SL_SPIRV_VERSION(1, 3),
                                            SL_SPIRV_VERSION(1, 5), SL_SPIRV_VERSION(1, 6)};
    uint32_t minor = kind->minor;
    while (minor < 3 && newest_spirv[minor] < sl_spirv_version(shader->spirv)) {
        minor++;
    }
    return (sl_device){.vulkan_version = 1 << 22 | minor << 12,
                       .spirv_version = newest_spirv[minor],
                       .subgroup_stages = {&shader->stage, kind->subgroups, 0},
                       .store_stages = {&shader->stage, 1, 0},
                       .int64_atomics = kind->int64_atomics,
                       .scalar_block_layout = true,
                       .maintenance4 = true};
}

static bool is_valid(const sl_replacement *made, const sl_validate_options *rules,
                     sl_error *error) {
    return sl_validate(made->spirv, rules, error) &&
           (!made->early_spirv.count || sl_validate(made->early_spirv, rules, error));
}

static bool probe(sl_arena *arena, const sl_shader *shader, const sl_device *device,
                  const device_kind *kind, sl_replacement *made, sl_error *error) {
    static const uint32_t instance = 1;
    sl_inspect_work work = {*shader,
                            *device,
                            kind->loop_limit,
                            .point.instance = &instance,
                            .primitive = kind->int64_atomics,
                            .words = 1 << 16,
                            .fewest_slots = 4};
    return sl_worker_inspect_probe(arena, &work, made, error);
}

/* Instrumenting forgives a fault that the original has on the device too, so this checks again. */
static bool check(sl_arena *arena, sl_shader *shader, sl_error *error) {
    for (const device_kind *kind = kinds; kind < kinds + SL_COUNT(kinds); kind++) {
        sl_device device = describe(kind, shader);
        sl_validate_options rules = sl_device_validate_options(&device);
        sl_replacement made;
        sl_error fault;
        if (!sl_measure_instrument(arena, shader, &device, kind->loop_limit, &made, &fault) ||
            !is_valid(&made, &rules, &fault) ||
            !probe(arena, shader, &device, kind, &made, &fault) ||
            !is_valid(&made, &rules, &fault)) {
            return SL_FAIL(error, fault.code, "for %s: %s", kind->name, fault.message);
        }
    }
    return true;
}

/* Pricing a run makes the plan again, and charges every block that ran: here, all of them. */
static bool process(sl_arena *arena, sl_shader *shader, const sl_model *model, sl_error *error) {
    sl_device device = describe(&kinds[0], shader);
    sl_replacement made;
    sl_shader_profile profile;
    sl_guard guard;
    sl_flow *flow = sl_measure_flow(arena, shader, error);
    return flow && sl_measure_instrument(arena, shader, &device, 0, &made, error) &&
           sl_measure_plan(flow, &device, 0, &guard, error) &&
           sl_measure_analyze(arena, shader, model, &profile, error);
}

static bool print_time(sl_arena *arena, sl_shader *shader, sl_error *error) {
    sl_model_sheet sheet;
    if (!sl_model_read(arena, MODEL_PATH, (sl_strings){0}, &sheet, error)) {
        return false;
    }
    sl_model model = sl_model_of_sheet(&sheet);
    clock_t start = clock();
    return process(arena, shader, &model, error) &&
           printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC) > 0;
}

static sl_stage stage_of(SpvExecutionModel model) {
    return model == SpvExecutionModelVertex      ? SL_STAGE_VERTEX
           : model == SpvExecutionModelFragment  ? SL_STAGE_FRAGMENT
           : model == SpvExecutionModelGLCompute ? SL_STAGE_COMPUTE
                                                 : SL_STAGE_UNKNOWN;
}

static int run(sl_arena *arena, bool checking, const char *path, sl_error *error) {
    sl_bytes bytes;
    if (!sl_file_read(arena, path, &bytes, error)) {
        return 1;
    }
    sl_spirv spirv = {(const uint32_t *)bytes.data, bytes.size / sizeof(uint32_t)};
    int status = OTHER_STAGE;
    SL_EACH_OP (op, spirv) {
        sl_shader shader = {spirv, sl_op_string(op, 3), stage_of(sl_op_word(op, 1))};
        if (op.code != SpvOpEntryPoint || shader.stage == SL_STAGE_UNKNOWN) {
            continue;
        }
        if (checking && !sl_validate(sl_spirv_portable(arena, spirv), NULL, error)) {
            return NOT_VALID;
        }
        if (!(checking ? check : print_time)(arena, &shader, error)) {
            return 1;
        }
        status = 0;
    }
    return status;
}

int main(int argc, char **argv) {
    bool checking = argc == 3 && sl_string_equal(argv[1], "check");
    if (!checking && (argc != 3 || !sl_string_equal(argv[1], "time"))) {
        fputs("usage: passes time|check MODULE.spv\n", stderr);
        return 2;
    }
    sl_arena *arena = sl_arena_create();
    sl_error error;
    int status = run(arena, checking, argv[2], &error);
    if (status && status != OTHER_STAGE) {
        fprintf(stderr, "%s\n", error.message);
    }
    sl_arena_destroy(arena);
    return status;
}

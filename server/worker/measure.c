#include "server/worker/measure.h"

#include "compiler/validate.h"
#include "instrument/ir/source_map.h"
#include "instrument/passes/counters.h"
#include "instrument/passes/early_tests.h"
#include "instrument/passes/normalise.h"
#include "instrument/passes/totals.h"
#include "server/worker/device.h"
#include "server/worker/measure_plan.h"

#define LISTS_STAGE(stages, stage) lists_stage((stages).items, (stages).count, stage)

static bool lists_stage(const sl_stage *stages, size_t count, sl_stage stage) {
    for (size_t index = 0; index < count; index++) {
        if (stages[index] == stage) {
            return true;
        }
    }
    return false;
}

bool sl_measure_can_store(const sl_device *device, sl_stage stage, sl_error *error) {
    if (stage == SL_STAGE_RAY_TRACING || stage == SL_STAGE_UNKNOWN) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED,
                       "only graphics and compute shaders can be counted");
    }
    if (device->missing) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED, "counting needs what the device lacks: %s",
                       device->missing);
    }
    if (!LISTS_STAGE(device->store_stages, stage)) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED,
                       "%s shaders cannot be counted, since the device lets them write no memory",
                       sl_stage_names[stage]);
    }
    return true;
}

bool sl_measure_has_subgroups(const sl_device *device, sl_stage stage) {
    return LISTS_STAGE(device->subgroup_stages, stage) &&
           device->spirv_version >= SL_SPIRV_VERSION(1, 3);
}

static sl_flow *normalised_flow(sl_module *module, sl_error *error) {
    return sl_normalise(module, error) ? sl_flow_build(module, error) : NULL;
}

sl_flow *sl_measure_flow(sl_arena *arena, const sl_shader *shader, sl_error *error) {
    sl_module *module = sl_module_parse(arena, shader, error);
    if (!module) {
        return NULL;
    }
    sl_source_map_extract(module);
    return normalised_flow(module, error);
}

sl_plan *sl_measure_plan(sl_flow *flow, const sl_device *device, uint32_t loop_limit,
                         sl_guard *guard, sl_error *error) {
    sl_stage stage = flow->module->stage;
    *guard = (sl_guard){0};
    if (!sl_measure_can_store(device, stage, error)) {
        return NULL;
    }
    if (loop_limit) {
        flow = sl_guard_inject(flow, loop_limit, true, guard, error);
    }
    return flow ? sl_plan_counters(flow, sl_measure_has_subgroups(device, stage), error) : NULL;
}

bool sl_measure_line_information(sl_arena *arena, const sl_shader *shader,
                                 sl_line_information *information, sl_error *error) {
    sl_module *module = sl_module_parse(arena, shader, error);
    if (!module) {
        return false;
    }
    sl_source_map_extract(module);
    *information = (sl_line_information){sl_source_map_has_lines(module), module->files};
    return true;
}

/* An app's module may be invalid, or newer than the validator, and its driver take it all the same.
 * Then the same complaint about ours says nothing. */
bool sl_measure_check_valid(sl_arena *arena, sl_spirv made, const sl_shader *from,
                            const sl_device *device, sl_error *error) {
    sl_validate_options of_device =
        device ? sl_device_validate_options(device) : (sl_validate_options){0};
    const sl_validate_options *options = device ? &of_device : NULL;
    sl_error ours;
    sl_error theirs;
    return sl_validate(made, options, &ours) ||
           !sl_validate(sl_spirv_portable(arena, from->spirv), options, &theirs) ||
           SL_FAIL(error, SL_ERROR_INTERNAL, "Shadeline's changes made the shader invalid: %s",
                   ours.message);
}

bool sl_measure_finish(sl_module *module, const sl_shader *shader, const sl_device *device,
                       const sl_guard *guard, sl_replacement *replacement, sl_error *error) {
    replacement->entry = sl_operand_string(module, module->entry, 2, NULL);
    if (guard->reports) {
        replacement->guard =
            (sl_scratch){.constant_id = guard->constant_id, .size = sizeof(uint32_t)};
    }
    if (!sl_module_write(module, &replacement->spirv, error) ||
        !sl_measure_check_valid(module->arena, replacement->spirv, shader, device, error)) {
        return false;
    }
    bool stores = guard->reports || replacement->counters.size;
    sl_early_tests hidden = stores ? sl_implicit_early_tests(module) : SL_EARLY_TESTS_NONE;
    replacement->needs_late_writes = sl_needs_late_writes(module);
    replacement->hides_early_tests = hidden != SL_EARLY_TESTS_NONE;
    if (hidden != SL_EARLY_TESTS_FULL) {
        return true;
    }
    sl_force_early_tests(module);
    return sl_module_write(module, &replacement->early_spirv, error);
}

bool sl_measure_instrument(sl_arena *arena, const sl_shader *shader, const sl_device *device,
                           uint32_t loop_limit, sl_replacement *replacement, sl_error *error) {
    sl_guard guard;
    sl_flow *flow = sl_measure_flow(arena, shader, error);
    sl_plan *plan = flow ? sl_measure_plan(flow, device, loop_limit, &guard, error) : NULL;
    if (!plan) {
        return false;
    }
    bool wants_true_subgroups = plan->executions_of && !sl_knows_of_subgroups(flow->module);
    *replacement = (sl_replacement){
        .wants_true_subgroups = wants_true_subgroups,
        .counters = {.constant_id = sl_counters_inject(plan, device->int64_atomics),
                     .size = (uint32_t)sl_totals_size(plan->counters.count)},
    };
    return sl_measure_finish(flow->module, shader, device, &guard, replacement, error);
}

static bool has_loop(const sl_module *module) {
    SL_EACH_INSTRUCTION(each, module, SL_SECTION_FUNCTIONS) {
        if (each->opcode == SpvOpLoopMerge) {
            return true;
        }
    }
    return false;
}

static bool check_version(const sl_module *module, const sl_device *device, sl_error *error) {
    return module->version <= device->spirv_version ||
           SL_FAIL(error, SL_ERROR_UNSUPPORTED,
                   "the shader is SPIR-V %u.%u, and the app's device takes at most %u.%u",
                   module->version >> 16, module->version >> 8 & 0xff, device->spirv_version >> 16,
                   device->spirv_version >> 8 & 0xff);
}

bool sl_measure_guard(sl_arena *arena, const sl_shader *shader, const sl_device *device,
                      uint32_t loop_limit, sl_replacement *replacement, sl_guarded_loops *loops,
                      sl_error *error) {
    *replacement = (sl_replacement){0};
    *loops = (sl_guarded_loops){0};
    sl_module *module = sl_module_parse(arena, shader, error);
    if (!module || !check_version(module, device, error)) {
        return false;
    }
    bool stripped = sl_source_map_extract(module);
    sl_guard guard = {0};
    if (loop_limit && has_loop(module)) {
        sl_error reason;
        bool report = sl_measure_can_store(device, module->stage, &reason);
        sl_flow *flow = normalised_flow(module, error);
        if (!flow || !sl_guard_inject(flow, loop_limit, report, &guard, error)) {
            return false;
        }
    } else if (!stripped) {
        replacement->spirv = sl_spirv_portable(arena, shader->spirv);
        replacement->entry = sl_operand_string(module, module->entry, 2, NULL);
        replacement->needs_late_writes = sl_needs_late_writes(module);
        return true;
    }
    SL_EACH (place, guard.loops) {
        SL_PUSH(arena, loops, (sl_guarded_loop){sl_place_file(module, *place), place->line});
    }
    return sl_measure_finish(module, shader, device, &guard, replacement, error);
}

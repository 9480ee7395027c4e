#include "protocol/app.h"

/* clang-format off */
SL_STRUCT(sl_device_type, sl_device,
    SL_REQUIRED(sl_device, id),
    SL_REQUIRED(sl_device, name),
    SL_FIELD(sl_device, vendor),
    SL_FIELD(sl_device, driver_version),
    SL_FIELD(sl_device, vulkan_version),
    SL_FIELD(sl_device, spirv_version),
    SL_FIELD(sl_device, subgroup_size),
    SL_FIELD(sl_device, subgroup_size_control),
    SL_FIELD(sl_device, shared_memory_size),
    SL_LIST_OF(sl_device, subgroup_stages, &sl_stage_type),
    SL_LIST_OF(sl_device, store_stages, &sl_stage_type),
    SL_FIELD(sl_device, missing),
    SL_FIELD(sl_device, int64_atomics),
    SL_FIELD(sl_device, statistics),
    SL_FIELD(sl_device, memory_model_device_scope),
    SL_FIELD(sl_device, scalar_block_layout),
    SL_FIELD(sl_device, workgroup_scalar_block_layout),
    SL_FIELD(sl_device, uniform_buffer_standard_layout),
    SL_FIELD(sl_device, maintenance4),
    SL_LIST(sl_device, capabilities),
    SL_LIST(sl_device, extensions));

static SL_STRUCT(app_shader_type, sl_app_shader,
    SL_REQUIRED(sl_app_shader, id),
    SL_REQUIRED_OF(sl_app_shader, stage, &sl_stage_type),
    SL_REQUIRED(sl_app_shader, entry),
    SL_FIELD(sl_app_shader, name),
    SL_LIST(sl_app_shader, devices),
    SL_FIELD(sl_app_shader, pipelines),
    SL_FIELD(sl_app_shader, edit),
    SL_FIELD(sl_app_shader, unsupported));

static SL_STRUCT(inventory_type, sl_inventory,
    SL_LIST_OF(sl_inventory, devices, &sl_device_type),
    SL_LIST_OF(sl_inventory, shaders, &app_shader_type));

static SL_STRUCT(shader_reference_type, sl_shader_reference,
    SL_REQUIRED(sl_shader_reference, id));

SL_STRUCT(sl_app_module_type, sl_app_module,
    SL_REQUIRED_OF(sl_app_module, original, &sl_shader_type),
    SL_FIELD(sl_app_module, memo));

static SL_STRUCT(layout_binding_type, sl_layout_binding,
    SL_FIELD(sl_layout_binding, set),
    SL_FIELD(sl_layout_binding, binding),
    SL_FIELD(sl_layout_binding, type),
    SL_FIELD(sl_layout_binding, count),
    SL_FIELD(sl_layout_binding, stages));

static SL_STRUCT(push_range_type, sl_push_range,
    SL_FIELD(sl_push_range, offset),
    SL_FIELD(sl_push_range, size),
    SL_FIELD(sl_push_range, stages));

static SL_STRUCT(vertex_attribute_type, sl_vertex_attribute,
    SL_FIELD(sl_vertex_attribute, location),
    SL_FIELD(sl_vertex_attribute, format));

SL_STRUCT(sl_use_type, sl_use,
    SL_REQUIRED(sl_use, key),
    SL_REQUIRED(sl_use, device),
    SL_LIST_OF(sl_use, bindings, &layout_binding_type),
    SL_LIST_OF(sl_use, push_ranges, &push_range_type),
    SL_LIST_OF(sl_use, attributes, &vertex_attribute_type),
    SL_LIST(sl_use, partners));

static SL_STRUCT(uses_type, sl_uses,
    SL_LIST_OF(sl_uses, uses, &sl_use_type));

static SL_STRUCT(scratch_type, sl_scratch,
    SL_FIELD(sl_scratch, constant_id),
    SL_FIELD(sl_scratch, size),
    SL_FIELD(sl_scratch, maxima_size));

SL_STRUCT(sl_replacement_type, sl_replacement,
    SL_REQUIRED(sl_replacement, spirv),
    SL_REQUIRED(sl_replacement, entry),
    SL_FIELD(sl_replacement, early_spirv),
    SL_FIELD(sl_replacement, needs_late_writes),
    SL_FIELD(sl_replacement, hides_early_tests),
    SL_FIELD(sl_replacement, wants_true_subgroups),
    SL_FIELD_OF(sl_replacement, counters, &scratch_type),
    SL_FIELD_OF(sl_replacement, guard, &scratch_type));

static SL_STRUCT(app_swap_type, sl_app_swap,
    SL_REQUIRED(sl_app_swap, id),
    SL_REQUIRED_OF(sl_app_swap, replacement, &sl_replacement_type),
    SL_REQUIRED(sl_app_swap, label),
    SL_LIST(sl_app_swap, uses),
    SL_FIELD(sl_app_swap, memo));

static SL_STRUCT(installed_type, sl_installed,
    SL_FIELD(sl_installed, pipelines),
    SL_FIELD(sl_installed, driver_seconds),
    SL_LIST(sl_installed, notes));

static SL_STRUCT(guard_trip_type, sl_guard_trip,
    SL_REQUIRED(sl_guard_trip, id),
    SL_REQUIRED(sl_guard_trip, loop));

SL_STRUCT(sl_capture_order_type, sl_capture_order,
    SL_LIST(sl_capture_order, pauses),
    SL_FIELD(sl_capture_order, watch_frames));

static SL_STRUCT(app_count_type, sl_app_count,
    SL_REQUIRED(sl_app_count, job),
    SL_LIST(sl_app_count, shaders),
    SL_FIELD(sl_app_count, skip_frames),
    SL_FIELD(sl_app_count, frames),
    SL_FIELD(sl_app_count, pass),
    SL_FIELD_OF(sl_app_count, stage, &sl_stage_type),
    SL_FIELD(sl_app_count, draw),
    SL_FIELD(sl_app_count, statistics),
    SL_FIELD(sl_app_count, rests),
    SL_FIELD(sl_app_count, sizes),
    SL_POINTER_TO(sl_app_count, capture, &sl_capture_order_type),
    SL_FIELD(sl_app_count, resumes));

static SL_STRUCT(job_reference_type, sl_job_reference,
    SL_REQUIRED(sl_job_reference, job));

static SL_STRUCT(app_instrument_type, sl_app_instrument,
    SL_REQUIRED(sl_app_instrument, job),
    SL_REQUIRED(sl_app_instrument, id),
    SL_REQUIRED_OF(sl_app_instrument, device, &sl_device_type),
    SL_REQUIRED_OF(sl_app_instrument, module, &sl_app_module_type));

SL_STRUCT(sl_tally_type, sl_tally,
    SL_REQUIRED(sl_tally, id),
    SL_REQUIRED(sl_tally, device),
    SL_LIST_OF(sl_tally, constants, &sl_constant_type),
    SL_FIELD(sl_tally, counters),
    SL_POINTER_TO(sl_tally, driver, &sl_driver_report_type),
    SL_FIELD(sl_tally, hidden_counted),
    SL_FIELD(sl_tally, width),
    SL_FIELD(sl_tally, height),
    SL_FIELD(sl_tally, tripped_loop));

static SL_STRUCT(pass_search_type, sl_pass_search,
    SL_FIELD(sl_pass_search, found),
    SL_FIELD(sl_pass_search, frames),
    SL_LIST(sl_pass_search, passes));

static SL_STRUCT(app_counters_type, sl_app_counters,
    SL_REQUIRED(sl_app_counters, job),
    SL_FIELD(sl_app_counters, frames),
    SL_FIELD(sl_app_counters, done),
    SL_FIELD(sl_app_counters, frames_skipped),
    SL_LIST_OF(sl_app_counters, tallies, &sl_tally_type),
    SL_LIST(sl_app_counters, notes),
    SL_FIELD(sl_app_counters, draws),
    SL_FIELD_OF(sl_app_counters, search, &pass_search_type));

static SL_STRUCT(app_time_type, sl_app_time,
    SL_REQUIRED(sl_app_time, job),
    SL_LIST(sl_app_time, shaders),
    SL_REQUIRED(sl_app_time, frames),
    SL_FIELD(sl_app_time, pass),
    SL_FIELD(sl_app_time, compare),
    SL_FIELD(sl_app_time, trial));

static SL_STRUCT(timed_pass_type, sl_timed_pass,
    SL_REQUIRED(sl_timed_pass, name),
    SL_LIST(sl_timed_pass, frames),
    SL_FIELD(sl_timed_pass, draws),
    SL_FIELD(sl_timed_pass, shader_draws));

static SL_STRUCT(timed_shader_type, sl_timed_shader,
    SL_REQUIRED(sl_timed_shader, id),
    SL_REQUIRED(sl_timed_shader, device),
    SL_FIELD(sl_timed_shader, edit),
    SL_FIELD(sl_timed_shader, guarded),
    SL_LIST(sl_timed_shader, frames),
    SL_LIST(sl_timed_shader, frames_before),
    SL_LIST_OF(sl_timed_shader, passes, &timed_pass_type),
    SL_FIELD(sl_timed_shader, obstacle));

static SL_STRUCT(app_times_type, sl_app_times,
    SL_REQUIRED(sl_app_times, job),
    SL_FIELD(sl_app_times, frames),
    SL_FIELD(sl_app_times, begun),
    SL_FIELD(sl_app_times, done),
    SL_LIST_OF(sl_app_times, shaders, &timed_shader_type),
    SL_FIELD_OF(sl_app_times, search, &pass_search_type));

static SL_STRUCT(pace_type, sl_pace,
    SL_FIELD(sl_pace, frames),
    SL_FIELD(sl_pace, ended_at));
/* clang-format on */

const sl_method sl_method_app_shaders = {"app/shaders", NULL, &inventory_type};
const sl_method sl_method_app_changed = {"app/changed", NULL, NULL};
const sl_method sl_method_app_module = {"app/module", &shader_reference_type, &sl_app_module_type};
const sl_method sl_method_app_uses = {"app/uses", &shader_reference_type, &uses_type};
const sl_method sl_method_app_swap = {"app/swap", &app_swap_type, &installed_type};
const sl_method sl_method_app_revert = {"app/revert", &shader_reference_type, &installed_type};
const sl_method sl_method_app_drawn = {"app/drawn", &shader_reference_type, NULL};
const sl_method sl_method_app_guard = {"app/guard", &guard_trip_type, NULL};
const sl_method sl_method_app_count = {"app/count", &app_count_type, NULL};
const sl_method sl_method_app_stop = {"app/stop", &job_reference_type, NULL};
const sl_method sl_method_app_release = {"app/release", &job_reference_type, NULL};
const sl_method sl_method_app_instrument = {"app/instrument", &app_instrument_type,
                                            &sl_replacement_type};
const sl_method sl_method_app_counters = {"app/counters", &app_counters_type, NULL};
const sl_method sl_method_app_time = {"app/time", &app_time_type, NULL};
const sl_method sl_method_app_times = {"app/times", &app_times_type, NULL};
const sl_method sl_method_app_pace = {"app/pace", NULL, &pace_type};

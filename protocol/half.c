#include "protocol/half.h"

const char *const sl_verdict_names[] = {
    "untried", "safe",   "overflow",    "underflow", "cancellation", "coordinate", "position",
    "depth",   "branch", "over-budget", "never-ran", "already-half", NULL};

/* clang-format off */
static SL_ENUM(verdict_type, sl_half_verdict, sl_verdict_names);

static SL_STRUCT(line_range_type, sl_line_range,
    SL_FIELD(sl_line_range, file),
    SL_REQUIRED(sl_line_range, first),
    SL_REQUIRED(sl_line_range, last));

static SL_STRUCT(request_type, sl_half_request,
    SL_FIELD(sl_half_request, launch),
    SL_FIELD(sl_half_request, player),
    SL_FIELD(sl_half_request, id),
    SL_FIELD(sl_half_request, file),
    SL_FIELD(sl_half_request, app),
    SL_FIELD_OF(sl_half_request, options, &sl_source_options_type),
    SL_LIST_OF(sl_half_request, unsaved, &sl_unsaved_file_type),
    SL_POINTER_TO(sl_half_request, guard, &sl_edit_options_type),
    SL_LIST_OF(sl_half_request, lines, &line_range_type),
    SL_LIST(sl_half_request, functions),
    SL_FIELD(sl_half_request, search),
    SL_FIELD(sl_half_request, coordinates),
    SL_FIELD(sl_half_request, max_error),
    SL_FIELD(sl_half_request, frames),
    SL_FIELD(sl_half_request, skip_frames),
    SL_FIELD(sl_half_request, model),
    SL_FIELD(sl_half_request, timeout),
    SL_FIELD(sl_half_request, patch),
    SL_FIELD(sl_half_request, emit),
    SL_FIELD(sl_half_request, image),
    SL_FIELD(sl_half_request, profile),
    SL_FIELD(sl_half_request, keep),
    SL_FIELD(sl_half_request, untimed),
    SL_FIELD(sl_half_request, timed_frames));

static SL_STRUCT(damage_type, sl_damage,
    SL_FIELD(sl_damage, max),
    SL_FIELD(sl_damage, mean),
    SL_POINTER_TO(sl_damage, psnr, &sl_double_type),
    SL_FIELD(sl_damage, pixels),
    SL_FIELD(sl_damage, over_budget),
    SL_FIELD(sl_damage, over_budget_percent),
    SL_FIELD(sl_damage, non_finite),
    SL_FIELD(sl_damage, changed_discards));

static SL_STRUCT(value_range_type, sl_value_range,
    SL_FIELD(sl_value_range, min),
    SL_FIELD(sl_value_range, max),
    SL_FIELD(sl_value_range, smallest));

static SL_STRUCT(line_type, sl_judged_line,
    SL_REQUIRED(sl_judged_line, file),
    SL_REQUIRED(sl_judged_line, line),
    SL_FIELD(sl_judged_line, function),
    SL_FIELD(sl_judged_line, selected),
    SL_FIELD(sl_judged_line, half),
    SL_FIELD(sl_judged_line, held),
    SL_FIELD(sl_judged_line, safe),
    SL_FIELD_OF(sl_judged_line, verdict, &verdict_type),
    SL_FIELD(sl_judged_line, reason),
    SL_POINTER_TO(sl_judged_line, range, &value_range_type));

static SL_STRUCT(gain_type, sl_half_gain,
    SL_REQUIRED(sl_half_gain, model),
    SL_FIELD(sl_half_gain, cost_before),
    SL_FIELD(sl_half_gain, cost_after),
    SL_FIELD(sl_half_gain, percent),
    SL_FIELD(sl_half_gain, safe_percent),
    SL_FIELD(sl_half_gain, honours_mediump));

static SL_STRUCT(check_type, sl_half_check,
    SL_FIELD(sl_half_check, frames),
    SL_FIELD(sl_half_check, passed),
    SL_FIELD_OF(sl_half_check, error, &damage_type));

static SL_STRUCT(source_edit_type, sl_source_edit,
    SL_REQUIRED(sl_source_edit, file),
    SL_REQUIRED(sl_source_edit, line),
    SL_REQUIRED(sl_source_edit, column),
    SL_FIELD(sl_source_edit, length),
    SL_REQUIRED(sl_source_edit, text));

SL_STRUCT(sl_half_patch_type, sl_half_patch,
    SL_FIELD(sl_half_patch, diff),
    SL_FIELD(sl_half_patch, directory),
    SL_FIELD(sl_half_patch, refusal),
    SL_LIST_OF(sl_half_patch, edits, &source_edit_type),
    SL_FIELD(sl_half_patch, declarations),
    SL_FIELD(sl_half_patch, lines_cost),
    SL_FIELD_OF(sl_half_patch, lines_error, &damage_type));

SL_STRUCT(sl_difference_image_type, sl_difference_image,
    SL_FIELD(sl_difference_image, png),
    SL_FIELD(sl_difference_image, width),
    SL_FIELD(sl_difference_image, height));

SL_STRUCT(sl_half_type, sl_half,
    SL_REQUIRED(sl_half, format),
    SL_REQUIRED(sl_half, id),
    SL_FIELD_OF(sl_half, stage, &sl_stage_type),
    SL_FIELD_OF(sl_half, source, &sl_provenance_type),
    SL_FIELD(sl_half, swapped),
    SL_FIELD_OF(sl_half, origin, &sl_origin_type),
    SL_FIELD(sl_half, app),
    SL_FIELD(sl_half, device),
    SL_FIELD(sl_half, emulated),
    SL_FIELD(sl_half, frames),
    SL_REQUIRED(sl_half, model),
    SL_FIELD(sl_half, invocations),
    SL_FIELD(sl_half, cost_before),
    SL_FIELD(sl_half, cost_after),
    SL_LIST_OF(sl_half, gains, &gain_type),
    SL_FIELD(sl_half, max_error),
    SL_FIELD(sl_half, within_budget),
    SL_FIELD_OF(sl_half, error, &damage_type),
    SL_FIELD(sl_half, searched),
    SL_FIELD(sl_half, trials),
    SL_POINTER_TO(sl_half, check, &check_type),
    SL_POINTER_TO(sl_half, pass_time, &sl_pass_time_type),
    SL_FIELD(sl_half, untimed),
    SL_LIST_OF(sl_half, lines, &line_type),
    SL_LIST_OF(sl_half, files, &sl_profile_file_type),
    SL_POINTER_TO(sl_half, patch, &sl_half_patch_type),
    SL_POINTER_TO(sl_half, shader, &sl_shader_type),
    SL_POINTER_TO(sl_half, image, &sl_difference_image_type),
    SL_POINTER_TO(sl_half, profile, &sl_profile_type),
    SL_FIELD(sl_half, kept),
    SL_FIELD(sl_half, unkept),
    SL_LIST(sl_half, measured),
    SL_LIST(sl_half, modelled),
    SL_LIST(sl_half, notes));

static SL_STRUCT(launch_type, sl_half_launch,
    SL_REQUIRED(sl_half_launch, launch),
    SL_POINTER_TO(sl_half_launch, shader, &sl_shader_type),
    SL_FIELD(sl_half_launch, shadertoy),
    SL_FIELD(sl_half_launch, frames),
    SL_FIELD(sl_half_launch, repeat),
    SL_FIELD(sl_half_launch, delay),
    SL_FIELD(sl_half_launch, step),
    SL_FIELD(sl_half_launch, shrink));
/* clang-format on */

const sl_method sl_method_half = {"half", &request_type, &sl_half_type};
const sl_method sl_method_half_launch = {"half/launch", &launch_type, NULL};
const sl_method sl_method_half_ended = {"half/ended", &launch_type, NULL};

#include "protocol/frame.h"

#include "protocol/requests.h"

const char *const sl_frame_limit_names[] = {"unknown", "cpu", "gpu", "display", NULL};
const char *const sl_insight_kind_names[] = {"redundant-bind",
                                             "unused-binding",
                                             "flip-flop",
                                             "flatliner",
                                             "repeater",
                                             "same-value-write",
                                             "needless-load-store",
                                             "mergeable-passes",
                                             "no-culling",
                                             "cpu-waits",
                                             NULL};
static const char *const pass_kind_names[] = {"render", "compute", NULL};
static const char *const resource_kind_names[] = {"buffer", "image", NULL};

/* clang-format off */
static SL_ENUM(limit_type, sl_frame_limit, sl_frame_limit_names);
static SL_ENUM(pass_kind_type, sl_frame_pass_kind, pass_kind_names);
static SL_ENUM(resource_kind_type, sl_frame_resource_kind, resource_kind_names);

static SL_STRUCT(work_shares_type, sl_work_shares,
    SL_FIELD(sl_work_shares, vertex),
    SL_FIELD(sl_work_shares, fragment),
    SL_FIELD(sl_work_shares, compute));

static SL_STRUCT(operations_type, sl_operations,
    SL_FIELD(sl_operations, alu),
    SL_FIELD(sl_operations, efu),
    SL_FIELD(sl_operations, texture),
    SL_FIELD(sl_operations, cycles));

static SL_STRUCT(shader_type, sl_frame_shader,
    SL_REQUIRED(sl_frame_shader, id),
    SL_REQUIRED(sl_frame_shader, name),
    SL_FIELD_OF(sl_frame_shader, stage, &sl_stage_type),
    SL_POINTER_TO(sl_frame_shader, profile, &sl_uint32_type),
    SL_FIELD(sl_frame_shader, invocations),
    SL_FIELD_OF(sl_frame_shader, per_invocation, &operations_type),
    SL_FIELD(sl_frame_shader, cost),
    SL_FIELD(sl_frame_shader, percent),
    SL_FIELD(sl_frame_shader, modelled_ms),
    SL_FIELD(sl_frame_shader, draws));

static SL_STRUCT(pipeline_type, sl_frame_pipeline,
    SL_REQUIRED(sl_frame_pipeline, name),
    SL_LIST(sl_frame_pipeline, shaders),
    SL_POINTER_TO(sl_frame_pipeline, per_vertex, &operations_type),
    SL_POINTER_TO(sl_frame_pipeline, per_fragment, &operations_type),
    SL_POINTER_TO(sl_frame_pipeline, per_invocation, &operations_type),
    SL_FIELD(sl_frame_pipeline, draws),
    SL_FIELD(sl_frame_pipeline, cost),
    SL_FIELD(sl_frame_pipeline, modelled_ms));

static SL_STRUCT(draw_type, sl_frame_draw,
    SL_FIELD(sl_frame_draw, index),
    SL_FIELD(sl_frame_draw, command),
    SL_FIELD(sl_frame_draw, label),
    SL_REQUIRED(sl_frame_draw, pipeline),
    SL_FIELD(sl_frame_draw, pipeline_index),
    SL_POINTER_TO(sl_frame_draw, vertices, &sl_uint64_type),
    SL_POINTER_TO(sl_frame_draw, instances, &sl_uint64_type),
    SL_POINTER_TO(sl_frame_draw, vertices_shaded, &sl_uint64_type),
    SL_POINTER_TO(sl_frame_draw, fragments, &sl_uint64_type),
    SL_FIELD(sl_frame_draw, fragments_exact),
    SL_POINTER_TO(sl_frame_draw, invocations, &sl_uint64_type),
    SL_FIELD(sl_frame_draw, cost),
    SL_FIELD(sl_frame_draw, modelled_ms),
    SL_FIELD_OF(sl_frame_draw, work, &work_shares_type));

static SL_STRUCT(pass_pipeline_type, sl_pass_pipeline,
    SL_REQUIRED(sl_pass_pipeline, pipeline),
    SL_FIELD(sl_pass_pipeline, pipeline_index),
    SL_FIELD(sl_pass_pipeline, draws),
    SL_FIELD(sl_pass_pipeline, cost),
    SL_FIELD(sl_pass_pipeline, percent),
    SL_FIELD(sl_pass_pipeline, modelled_ms));

static SL_STRUCT(attachment_type, sl_frame_attachment,
    SL_REQUIRED(sl_frame_attachment, name),
    SL_POINTER_TO(sl_frame_attachment, resource, &sl_uint32_type),
    SL_REQUIRED(sl_frame_attachment, role),
    SL_REQUIRED(sl_frame_attachment, load),
    SL_REQUIRED(sl_frame_attachment, store));

static SL_STRUCT(pass_type, sl_frame_pass,
    SL_REQUIRED(sl_frame_pass, name),
    SL_FIELD(sl_frame_pass, title),
    SL_FIELD_OF(sl_frame_pass, kind, &pass_kind_type),
    SL_POINTER_TO(sl_frame_pass, gpu_ms, &sl_double_type),
    SL_FIELD(sl_frame_pass, width),
    SL_FIELD(sl_frame_pass, height),
    SL_FIELD(sl_frame_pass, cost),
    SL_FIELD_OF(sl_frame_pass, work, &work_shares_type),
    SL_LIST_OF(sl_frame_pass, attachments, &attachment_type),
    SL_LIST_OF(sl_frame_pass, pipelines, &pass_pipeline_type),
    SL_LIST_OF(sl_frame_pass, draws, &draw_type));

static SL_STRUCT(dependency_type, sl_frame_dependency,
    SL_REQUIRED(sl_frame_dependency, from),
    SL_REQUIRED(sl_frame_dependency, to),
    SL_FIELD(sl_frame_dependency, resource),
    SL_REQUIRED(sl_frame_dependency, name),
    SL_REQUIRED(sl_frame_dependency, use));

static SL_STRUCT(resource_type, sl_frame_resource,
    SL_REQUIRED(sl_frame_resource, name),
    SL_FIELD_OF(sl_frame_resource, kind, &resource_kind_type),
    SL_FIELD(sl_frame_resource, bytes),
    SL_FIELD(sl_frame_resource, description),
    SL_FIELD(sl_frame_resource, used));

static SL_STRUCT(span_type, sl_frame_span,
    SL_REQUIRED(sl_frame_span, track),
    SL_REQUIRED(sl_frame_span, name),
    SL_REQUIRED(sl_frame_span, category),
    SL_FIELD(sl_frame_span, start_ms),
    SL_FIELD(sl_frame_span, duration_ms),
    SL_POINTER_TO(sl_frame_span, pass, &sl_uint32_type));

static SL_STRUCT(state_row_type, sl_state_row,
    SL_REQUIRED(sl_state_row, name),
    SL_LIST(sl_state_row, draws),
    SL_LIST(sl_state_row, values),
    SL_LIST(sl_state_row, marks),
    SL_LIST(sl_state_row, hashes),
    SL_LIST(sl_state_row, names));

static SL_STRUCT(insight_type, sl_insight,
    SL_REQUIRED(sl_insight, kind),
    SL_REQUIRED(sl_insight, message),
    SL_FIELD(sl_insight, finding),
    SL_FIELD(sl_insight, remedy),
    SL_FIELD(sl_insight, count),
    SL_LIST(sl_insight, draws),
    SL_LIST(sl_insight, passes),
    SL_FIELD(sl_insight, row));

SL_STRUCT(sl_frame_type, sl_frame,
    SL_REQUIRED(sl_frame, format),
    SL_FIELD(sl_frame, app),
    SL_FIELD(sl_frame, device),
    SL_FIELD(sl_frame, model),
    SL_POINTER_TO(sl_frame, frame_ms, &sl_double_type),
    SL_POINTER_TO(sl_frame, cpu_ms, &sl_double_type),
    SL_POINTER_TO(sl_frame, wait_ms, &sl_double_type),
    SL_POINTER_TO(sl_frame, gpu_ms, &sl_double_type),
    SL_FIELD(sl_frame, timed_frames),
    SL_FIELD_OF(sl_frame, limit, &limit_type),
    SL_FIELD(sl_frame, verdict),
    SL_FIELD(sl_frame, draw_count),
    SL_FIELD(sl_frame, dispatch_count),
    SL_FIELD(sl_frame, cost),
    SL_FIELD_OF(sl_frame, work, &work_shares_type),
    SL_LIST(sl_frame, measured),
    SL_LIST(sl_frame, modelled),
    SL_LIST(sl_frame, notes),
    SL_LIST_OF(sl_frame, insights, &insight_type),
    SL_LIST_OF(sl_frame, passes, &pass_type),
    SL_LIST_OF(sl_frame, shaders, &shader_type),
    SL_LIST_OF(sl_frame, pipelines, &pipeline_type),
    SL_LIST_OF(sl_frame, resources, &resource_type),
    SL_LIST_OF(sl_frame, dependencies, &dependency_type),
    SL_LIST_OF(sl_frame, timeline, &span_type),
    SL_LIST_OF(sl_frame, state, &state_row_type),
    SL_POINTER_TO(sl_frame, profile, &sl_profile_type));
/* clang-format on */

const sl_method sl_method_frame = {"frame", &sl_profile_request_type, &sl_frame_type};

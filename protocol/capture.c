#include "protocol/capture.h"

const char *const sl_memory_kind_names[] = {"unknown", "device", "host", "shared",
                                            "lazy",    "sparse", NULL};
const char *const sl_attachment_role_names[] = {"colour",  "depth", "stencil",
                                                "resolve", "input", NULL};
const char *const sl_load_names[] = {"load", "clear", "dont-care", "none", NULL};
const char *const sl_store_names[] = {"store", "dont-care", "none", NULL};
static const char *const work_kind_names[] = {"render", "dispatch", "trace", NULL};
static const char *const answer_names[] = {"unknown", "no", "yes", NULL};

/* clang-format off */
static SL_ENUM(memory_kind_type, sl_memory_kind, sl_memory_kind_names);
static SL_ENUM(attachment_role_type, sl_attachment_role, sl_attachment_role_names);
static SL_ENUM(load_type, sl_load, sl_load_names);
static SL_ENUM(store_type, sl_store, sl_store_names);
static SL_ENUM(work_kind_type, sl_work_kind, work_kind_names);
static SL_ENUM(answer_type, sl_answer, answer_names);

static SL_STRUCT(rows_type, sl_rows,
    SL_FIELD(sl_rows, first),
    SL_FIELD(sl_rows, count));

static SL_STRUCT(buffer_type, sl_captured_buffer,
    SL_FIELD(sl_captured_buffer, name),
    SL_FIELD(sl_captured_buffer, number),
    SL_FIELD(sl_captured_buffer, size),
    SL_FIELD(sl_captured_buffer, usage),
    SL_FIELD_OF(sl_captured_buffer, memory, &memory_kind_type),
    SL_FIELD(sl_captured_buffer, used));

static SL_STRUCT(image_type, sl_captured_image,
    SL_FIELD(sl_captured_image, name),
    SL_FIELD(sl_captured_image, number),
    SL_FIELD(sl_captured_image, size),
    SL_REQUIRED(sl_captured_image, format),
    SL_FIELD(sl_captured_image, texel_size),
    SL_FIELD(sl_captured_image, width),
    SL_FIELD(sl_captured_image, height),
    SL_FIELD(sl_captured_image, depth),
    SL_FIELD(sl_captured_image, levels),
    SL_FIELD(sl_captured_image, layers),
    SL_FIELD(sl_captured_image, samples),
    SL_FIELD(sl_captured_image, usage),
    SL_FIELD_OF(sl_captured_image, memory, &memory_kind_type),
    SL_FIELD(sl_captured_image, used),
    SL_FIELD(sl_captured_image, swapchain),
    SL_FIELD(sl_captured_image, exposed),
    SL_FIELD_OF(sl_captured_image, filled, &answer_type),
    SL_FIELD(sl_captured_image, carried));

static SL_STRUCT(subresource_type, sl_subresource,
    SL_FIELD(sl_subresource, image),
    SL_FIELD(sl_subresource, aspects),
    SL_FIELD(sl_subresource, level),
    SL_FIELD(sl_subresource, levels),
    SL_FIELD(sl_subresource, layer),
    SL_FIELD(sl_subresource, layers));

static SL_STRUCT(used_binding_type, sl_used_binding,
    SL_FIELD(sl_used_binding, set),
    SL_FIELD(sl_used_binding, binding),
    SL_FIELD(sl_used_binding, reads),
    SL_FIELD(sl_used_binding, writes));

static SL_STRUCT(shader_type, sl_captured_shader,
    SL_REQUIRED(sl_captured_shader, id),
    SL_REQUIRED_OF(sl_captured_shader, stage, &sl_stage_type),
    SL_FIELD(sl_captured_shader, name),
    SL_LIST_OF(sl_captured_shader, bindings, &used_binding_type),
    SL_FIELD(sl_captured_shader, push_constants),
    SL_FIELD(sl_captured_shader, discards),
    SL_FIELD(sl_captured_shader, faces),
    SL_FIELD(sl_captured_shader, addresses));

static SL_STRUCT(stage_type, sl_captured_stage,
    SL_FIELD(sl_captured_stage, shader),
    SL_LIST_OF(sl_captured_stage, constants, &sl_constant_type));

static SL_STRUCT(pipeline_type, sl_captured_pipeline,
    SL_FIELD(sl_captured_pipeline, name),
    SL_FIELD(sl_captured_pipeline, known),
    SL_LIST_OF(sl_captured_pipeline, stages, &stage_type));

static SL_STRUCT(attachment_type, sl_captured_attachment,
    SL_FIELD_OF(sl_captured_attachment, target, &subresource_type),
    SL_FIELD_OF(sl_captured_attachment, role, &attachment_role_type),
    SL_FIELD_OF(sl_captured_attachment, load, &load_type),
    SL_FIELD_OF(sl_captured_attachment, store, &store_type),
    SL_FIELD(sl_captured_attachment, from_undefined),
    SL_FIELD(sl_captured_attachment, read_only),
    SL_FIELD(sl_captured_attachment, resolved),
    SL_FIELD(sl_captured_attachment, input),
    SL_FIELD(sl_captured_attachment, whole));

static SL_STRUCT(pass_type, sl_captured_pass,
    SL_REQUIRED(sl_captured_pass, name),
    SL_FIELD_OF(sl_captured_pass, kind, &work_kind_type),
    SL_FIELD(sl_captured_pass, submission),
    SL_FIELD(sl_captured_pass, queue),
    SL_FIELD(sl_captured_pass, commands),
    SL_FIELD_OF(sl_captured_pass, draws, &rows_type),
    SL_FIELD(sl_captured_pass, left_out),
    SL_LIST_OF(sl_captured_pass, attachments, &attachment_type),
    SL_FIELD(sl_captured_pass, target),
    SL_FIELD(sl_captured_pass, x),
    SL_FIELD(sl_captured_pass, y),
    SL_FIELD(sl_captured_pass, width),
    SL_FIELD(sl_captured_pass, height),
    SL_FIELD(sl_captured_pass, subpasses),
    SL_FIELD(sl_captured_pass, views));

static SL_STRUCT(capture_type, sl_capture,
    SL_REQUIRED(sl_capture, device),
    SL_FIELD(sl_capture, device_id),
    SL_FIELD(sl_capture, frame),
    SL_FIELD(sl_capture, watched),
    SL_FIELD(sl_capture, presents),
    SL_FIELD(sl_capture, submissions),
    SL_FIELD(sl_capture, has_gaps),
    SL_LIST(sl_capture, notes),
    SL_LIST_OF(sl_capture, buffers, &buffer_type),
    SL_LIST_OF(sl_capture, images, &image_type),
    SL_LIST_OF(sl_capture, shaders, &shader_type),
    SL_LIST_OF(sl_capture, pipelines, &pipeline_type),
    SL_LIST_OF(sl_capture, passes, &pass_type),
    SL_LIST(sl_capture, texts));

static SL_STRUCT(table_type, sl_packed_table,
    SL_FIELD(sl_packed_table, row_size),
    SL_FIELD(sl_packed_table, rows));

SL_STRUCT(sl_packed_capture_type, sl_packed_capture,
    SL_REQUIRED_OF(sl_packed_capture, capture, &capture_type),
    SL_FIELD_OF(sl_packed_capture, draws, &table_type),
    SL_FIELD_OF(sl_packed_capture, slots, &table_type),
    SL_FIELD_OF(sl_packed_capture, bindings, &table_type),
    SL_FIELD_OF(sl_packed_capture, values, &table_type),
    SL_FIELD_OF(sl_packed_capture, changes, &table_type),
    SL_FIELD_OF(sl_packed_capture, writes, &table_type),
    SL_FIELD_OF(sl_packed_capture, accesses, &table_type));

static SL_STRUCT(app_captured_type, sl_app_captured,
    SL_REQUIRED(sl_app_captured, job),
    SL_REQUIRED_OF(sl_app_captured, frame, &sl_packed_capture_type));
/* clang-format on */

const sl_method sl_method_app_captured = {"app/captured", &app_captured_type, NULL};

#include "protocol/meter.h"

const char *const sl_limit_names[] = {"unknown", "cpu", "gpu", "display", NULL};
static const char *const span_kind_names[] = {"submit",  "wait",  "acquire",
                                              "present", "stall", NULL};

/* clang-format off */
SL_ENUM(sl_limit_type, sl_limit, sl_limit_names);
static SL_ENUM(span_kind_type, sl_span_kind, span_kind_names);

SL_STRUCT(sl_frame_times_type, sl_frame_times,
    SL_FIELD(sl_frame_times, frame_ms),
    SL_FIELD(sl_frame_times, cpu_ms),
    SL_FIELD(sl_frame_times, gpu_ms),
    SL_FIELD(sl_frame_times, gpu_timed),
    SL_FIELD(sl_frame_times, gpu_wait_ms),
    SL_FIELD(sl_frame_times, display_wait_ms),
    SL_FIELD(sl_frame_times, layer_ms),
    SL_FIELD(sl_frame_times, drained),
    SL_FIELD(sl_frame_times, presented),
    SL_FIELD(sl_frame_times, vsync));

static SL_STRUCT(host_span_type, sl_host_span,
    SL_FIELD_OF(sl_host_span, kind, &span_kind_type),
    SL_REQUIRED(sl_host_span, call),
    SL_FIELD(sl_host_span, thread),
    SL_REQUIRED(sl_host_span, thread_name),
    SL_FIELD(sl_host_span, begin_ms),
    SL_FIELD(sl_host_span, end_ms));

static SL_STRUCT(queue_span_type, sl_queue_span,
    SL_REQUIRED(sl_queue_span, queue),
    SL_FIELD(sl_queue_span, begin_ms),
    SL_FIELD(sl_queue_span, end_ms));

static SL_STRUCT(shader_draws_type, sl_shader_draws,
    SL_REQUIRED(sl_shader_draws, id),
    SL_FIELD(sl_shader_draws, draws));

static SL_STRUCT(metered_pass_type, sl_metered_pass,
    SL_REQUIRED(sl_metered_pass, name),
    SL_REQUIRED(sl_metered_pass, queue),
    SL_FIELD(sl_metered_pass, begin_ms),
    SL_FIELD(sl_metered_pass, end_ms),
    SL_FIELD(sl_metered_pass, untimed),
    SL_FIELD(sl_metered_pass, draws),
    SL_LIST_OF(sl_metered_pass, shaders, &shader_draws_type));

static SL_STRUCT(metered_frame_type, sl_metered_frame,
    SL_FIELD(sl_metered_frame, number),
    SL_FIELD(sl_metered_frame, begin_ms),
    SL_FIELD_OF(sl_metered_frame, times, &sl_frame_times_type),
    SL_LIST_OF(sl_metered_frame, spans, &host_span_type),
    SL_LIST_OF(sl_metered_frame, batches, &queue_span_type),
    SL_FIELD(sl_metered_frame, has_passes),
    SL_LIST_OF(sl_metered_frame, passes, &metered_pass_type));

SL_STRUCT(sl_metered_type, sl_metered,
    SL_FIELD(sl_metered, device),
    SL_LIST_OF(sl_metered, frames, &metered_frame_type),
    SL_FIELD(sl_metered, calibrated),
    SL_LIST(sl_metered, notes));

static SL_STRUCT(app_meter_type, sl_app_meter,
    SL_REQUIRED(sl_app_meter, job),
    SL_FIELD(sl_app_meter, skip_frames),
    SL_FIELD(sl_app_meter, pass_frames),
    SL_FIELD(sl_app_meter, plain_frames),
    SL_FIELD(sl_app_meter, holds_launch));

static SL_STRUCT(app_metered_type, sl_app_metered,
    SL_REQUIRED(sl_app_metered, job),
    SL_FIELD(sl_app_metered, done),
    SL_FIELD(sl_app_metered, frames_skipped),
    SL_FIELD_OF(sl_app_metered, metered, &sl_metered_type));
/* clang-format on */

const sl_method sl_method_app_meter = {"app/meter", &app_meter_type, NULL};
const sl_method sl_method_app_metered = {"app/metered", &app_metered_type, NULL};

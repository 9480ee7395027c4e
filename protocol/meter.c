#include "protocol/meter.h"

#include "protocol/times.h"

#include <math.h>

/* Whatever is busy for this share of a frame has no time to spare. */
static const double saturated = 0.85;

const char *const sl_limit_names[] = {"unknown", "cpu", "gpu", "display", NULL};

/* Where the app waits says little: behind a slow GPU it may block in present, and behind the
 * display on a fence. So the verdict goes by who is busy. */
sl_limit sl_limit_of(const sl_frame_times *times) {
    double cpu = times->cpu_ms;
    double gpu = times->gpu_timed ? times->gpu_ms : times->gpu_wait_ms;
    double full = saturated * times->frame_ms;
    if (!(times->frame_ms > 0)) {
        return SL_LIMIT_UNKNOWN;
    }
    if (gpu >= full || cpu >= full) {
        return gpu >= full ? SL_LIMIT_GPU : SL_LIMIT_CPU;
    }
    if (times->vsync && (!times->drained || cpu + gpu < full)) {
        return SL_LIMIT_DISPLAY;
    }
    /* They take turns, and the longest turn is the one to shorten. */
    double display = fmin(times->display_wait_ms, times->frame_ms - cpu - gpu);
    if (display > fmax(cpu, gpu)) {
        return SL_LIMIT_DISPLAY;
    }
    return gpu > cpu ? SL_LIMIT_GPU : SL_LIMIT_CPU;
}

typedef SL_ARRAY(const sl_metered_frame *) frame_list;

static frame_list choose(sl_arena *arena, const sl_metered *metered, bool with_passes) {
    frame_list chosen = {0};
    SL_EACH (frame, metered->frames) {
        if (frame->has_passes == with_passes) {
            SL_PUSH(arena, &chosen, frame);
        }
    }
    return chosen;
}

static double median_at(sl_arena *arena, frame_list frames, size_t offset) {
    sl_milliseconds values = {0};
    SL_EACH (frame, frames) {
        SL_PUSH(arena, &values, *(const double *)((const char *)&(*frame)->times + offset));
    }
    return sl_duration_of(values).median_ms;
}

#define MEDIAN(arena, frames, member) median_at(arena, frames, offsetof(sl_frame_times, member))

static bool drains_every_frame(const sl_metered *metered) {
    size_t drained = 0;
    SL_EACH (frame, metered->frames) {
        drained += frame->times.drained;
    }
    /* The first may have nothing before it to wait for. */
    size_t judged = metered->frames.count - !metered->frames.items[0].times.drained;
    return drained >= 2 && 10 * drained >= 9 * judged;
}

sl_frame_times sl_metered_typical(const sl_metered *metered) {
    if (!metered->frames.count) {
        return (sl_frame_times){0};
    }
    sl_arena *arena = sl_arena_create();
    frame_list frames = choose(arena, metered, false);
    frames = frames.count ? frames : choose(arena, metered, true);
    sl_frame_times typical = {.frame_ms = MEDIAN(arena, frames, frame_ms),
                              .cpu_ms = MEDIAN(arena, frames, cpu_ms),
                              .gpu_timed = true,
                              .gpu_wait_ms = MEDIAN(arena, frames, gpu_wait_ms),
                              .display_wait_ms = MEDIAN(arena, frames, display_wait_ms),
                              .layer_ms = MEDIAN(arena, frames, layer_ms),
                              .drained = drains_every_frame(metered)};
    SL_EACH (frame, frames) {
        typical.gpu_timed &= (*frame)->times.gpu_timed;
        typical.presented |= (*frame)->times.presented;
        typical.vsync |= (*frame)->times.vsync;
    }
    typical.gpu_ms = typical.gpu_timed ? MEDIAN(arena, frames, gpu_ms) : 0;
    sl_arena_destroy(arena);
    return typical;
}

static int compare_gpu_times(const void *a, const void *b) {
    double first = (*(const sl_metered_frame *const *)a)->times.gpu_ms;
    double second = (*(const sl_metered_frame *const *)b)->times.gpu_ms;
    return (first > second) - (first < second);
}

const sl_metered_frame *sl_metered_typical_passes(const sl_metered *metered) {
    sl_arena *arena = sl_arena_create();
    frame_list frames = choose(arena, metered, true);
    SL_SORT(frames, compare_gpu_times);
    const sl_metered_frame *median = frames.count ? frames.items[(frames.count - 1) / 2] : NULL;
    sl_arena_destroy(arena);
    return median;
}

static const char *const span_kind_names[] = {"submit", "wait", "acquire", "present", NULL};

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

SL_STRUCT(sl_host_span_type, sl_host_span,
    SL_FIELD_OF(sl_host_span, kind, &span_kind_type),
    SL_REQUIRED(sl_host_span, call),
    SL_FIELD(sl_host_span, thread),
    SL_REQUIRED(sl_host_span, thread_name),
    SL_FIELD(sl_host_span, begin_ms),
    SL_FIELD(sl_host_span, end_ms));

SL_STRUCT(sl_queue_span_type, sl_queue_span,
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

SL_STRUCT(sl_metered_frame_type, sl_metered_frame,
    SL_FIELD(sl_metered_frame, number),
    SL_FIELD(sl_metered_frame, begin_ms),
    SL_FIELD_OF(sl_metered_frame, times, &sl_frame_times_type),
    SL_LIST_OF(sl_metered_frame, spans, &sl_host_span_type),
    SL_LIST_OF(sl_metered_frame, batches, &sl_queue_span_type),
    SL_FIELD(sl_metered_frame, has_passes),
    SL_LIST_OF(sl_metered_frame, passes, &metered_pass_type));

SL_STRUCT(sl_metered_type, sl_metered,
    SL_FIELD(sl_metered, device),
    SL_LIST_OF(sl_metered, frames, &sl_metered_frame_type),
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

/* What metered frames come to: which can be believed, which is typical, and what limits it. */
#include "protocol/meter.h"

#include "protocol/times.h"

#include <math.h>

/* Whatever is busy for this share of a frame has no time to spare. */
static const double saturated = 0.85;

static const double longest_ms = 1e8;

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

/* A clock that has jumped, or a timestamp that a driver never wrote, gives more than a day. */
static bool is_moment(double milliseconds) {
    return fabs(milliseconds) < longest_ms;
}

static bool is_possible(const sl_metered_frame *frame) {
    const sl_frame_times *times = &frame->times;
    const double lengths[] = {times->frame_ms,    times->cpu_ms,          times->gpu_ms,
                              times->gpu_wait_ms, times->display_wait_ms, times->layer_ms};
    bool possible = is_moment(frame->begin_ms);
    for (size_t i = 0; i < SL_COUNT(lengths); i++) {
        possible &= lengths[i] >= 0 && lengths[i] < longest_ms;
    }
    SL_EACH (span, frame->spans) {
        possible &= is_moment(span->begin_ms) && is_moment(span->end_ms);
    }
    SL_EACH (batch, frame->batches) {
        possible &= is_moment(batch->begin_ms) && is_moment(batch->end_ms);
    }
    SL_EACH (pass, frame->passes) {
        possible &= is_moment(pass->begin_ms) && is_moment(pass->end_ms);
    }
    return possible;
}

void sl_metered_drop_impossible(sl_arena *arena, sl_metered *metered) {
    size_t kept = 0;
    SL_EACH (frame, metered->frames) {
        if (is_possible(frame)) {
            metered->frames.items[kept++] = *frame;
        }
    }
    if (kept < metered->frames.count) {
        SL_PUSH(arena, &metered->notes,
                sl_format(arena, "left out %zu of the timed frames, for times that cannot be",
                          metered->frames.count - kept));
    }
    metered->frames.count = kept;
}

/* A frame's spans, and the times that follow from them. Threads and queues run side by side, so a
 * time is the length of a union of spans, and never their sum. */
#include "layer/meter/frames.h"

#include <math.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    SPAN_LIMIT = 1 << 14, /* in a frame: an app may go on waiting without ever ending one */
    THREAD_NAME_SIZE = 16,
};

typedef SL_ARRAY(sl_interval) intervals;

sl_meter_thread *sl_meter_this_thread(sl_meter *meter) {
    uint32_t id = (uint32_t)gettid();
    SL_EACH (thread, meter->threads) {
        if ((*thread)->id == id) {
            return *thread;
        }
    }
    sl_arena *arena = meter->shared.arena;
    char *name = SL_NEW_ARRAY(arena, char, THREAD_NAME_SIZE);
    prctl(PR_GET_NAME, name);
    sl_meter_thread *thread = SL_NEW(arena, sl_meter_thread);
    *thread = (sl_meter_thread){.id = id, .name = name, .drives = id == (uint32_t)getpid()};
    SL_PUSH(arena, &meter->threads, thread);
    return thread;
}

void sl_meter_add_span(sl_meter *meter, const sl_meter_thread *thread, sl_host_span span) {
    sl_gathered_frame *open = meter->open;
    if (!open || open->spoiled || span.end_ms < open->frame.begin_ms) {
        return;
    }
    if (open->frame.spans.count == SPAN_LIMIT) {
        sl_meter_note(meter, "a frame with more than %d submissions and waits is left out",
                      SPAN_LIMIT);
        open->spoiled = true;
        return;
    }
    span.thread = thread->id;
    span.thread_name = thread->name;
    span.begin_ms = SL_MAX(span.begin_ms, open->frame.begin_ms);
    SL_PUSH(open->shared.arena, &open->frame.spans, span);
}

static int compare_beginnings(const void *a, const void *b) {
    double first = ((const sl_interval *)a)->begin;
    double second = ((const sl_interval *)b)->begin;
    return (first > second) - (first < second);
}

/* Of the union, within the bounds. */
static double length_of(intervals parts, sl_interval bounds) {
    SL_SORT(parts, compare_beginnings);
    double length = 0;
    double reached = bounds.begin;
    SL_EACH (part, parts) {
        double end = SL_MIN(part->end, bounds.end);
        length += SL_MAX(end - SL_MAX(part->begin, reached), 0);
        reached = SL_MAX(reached, end);
    }
    return length;
}

static bool drives(const sl_meter *meter, uint32_t id) {
    SL_EACH (thread, meter->threads) {
        if ((*thread)->id == id) {
            return (*thread)->drives;
        }
    }
    return false;
}

static double last_moment(const sl_metered_frame *frame) {
    double last = frame->begin_ms;
    SL_EACH (span, frame->spans) {
        last = SL_MAX(last, span->end_ms);
    }
    SL_EACH (batch, frame->batches) {
        last = SL_MAX(last, batch->end_ms);
    }
    return last;
}

static void sum_up_host(sl_arena *arena, const sl_meter *meter, sl_gathered_frame *gathered) {
    sl_metered_frame *frame = &gathered->frame;
    intervals for_gpu = {0};
    intervals for_display = {0};
    intervals away = {0};
    SL_EACH (span, frame->spans) {
        if (span->kind != SL_SPAN_SUBMIT && drives(meter, span->thread)) {
            sl_interval wait = {span->begin_ms, span->end_ms};
            bool is_for_gpu = span->kind == SL_SPAN_WAIT || span->kind == SL_SPAN_STALL;
            intervals *kind = is_for_gpu ? &for_gpu : &for_display;
            SL_PUSH(arena, kind, wait);
            SL_PUSH(arena, &away, wait);
        }
    }
    intervals own = {0};
    SL_EACH (work, gathered->own_work) {
        SL_PUSH(arena, &own, *work);
        SL_PUSH(arena, &away, *work);
    }
    sl_interval whole = {frame->begin_ms,
                         gathered->cut_short ? last_moment(frame) : gathered->end_ms};
    sl_frame_times *times = &frame->times;
    times->frame_ms = SL_MAX(whole.end - whole.begin, 0);
    times->cpu_ms = SL_MAX(times->frame_ms - length_of(away, whole), 0);
    times->layer_ms = length_of(own, whole);
    times->gpu_wait_ms = length_of(for_gpu, whole);
    times->display_wait_ms = length_of(for_display, whole);
}

void sl_meter_sum_up(const sl_meter *meter, sl_gathered_frame *gathered) {
    sl_arena *arena = sl_arena_create();
    sum_up_host(arena, meter, gathered);
    sl_metered_frame *frame = &gathered->frame;
    intervals busy = {0};
    SL_EACH (batch, frame->batches) {
        SL_PUSH(arena, &busy, {batch->begin_ms, batch->end_ms});
    }
    sl_interval ever = {-INFINITY, INFINITY};
    frame->times.gpu_ms = frame->times.gpu_timed ? length_of(busy, ever) : 0;
    sl_arena_destroy(arena);
}

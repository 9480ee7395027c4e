/* Measured times: the frame's, the verdict, the passes' and the timeline.
 *
 * Counters slow the recorded frame, so times come from frames beside it. A pass takes its time from
 * the pass there that has its name, or its place, and runs mostly its shaders. */
#include "server/frame/analysis.h"

#include "report/numbers.h"

#include <math.h>

#define TIME(analysis, value) SL_KNOWN(analysis, double, value)

/* Past this factor between the passes' frame and the median, a reader would doubt the sums. */
static const double misfit = 1.5;

/* A timed frame, paired with the recorded one. */
typedef struct pairing {
    const sl_metered_frame *frame;
    uint32_t *passes; /* for each of its passes the recorded one, or SL_NO_ROW */
    size_t paired;
    double paired_ms;
} pairing;

/* Of the recorded frame. */
typedef struct pass_index {
    sl_numbering names;   /* a pass's name with its number among its namesakes, to the pass */
    sl_numbering shaders; /* each pass with each of its shaders */
} pass_index;

typedef struct namesakes {
    sl_numbering names;
    sl_numbers counts;
} namesakes;

static uint64_t next_namesake(namesakes *seen, const char *name) {
    uint64_t key = sl_key_of_text(name);
    uint32_t number = sl_number(&seen->names, key);
    if (number == seen->counts.count) {
        SL_PUSH(seen->names.arena, &seen->counts, 0);
    }
    return sl_key_of_pair(key, seen->counts.items[number]++);
}

static pass_index index_passes(const sl_analysis *analysis) {
    const sl_capture *capture = analysis->capture;
    pass_index index = {.names.arena = analysis->scratch, .shaders.arena = analysis->scratch};
    namesakes seen = {.names.arena = analysis->scratch};
    SL_EACH (pass, capture->passes) {
        sl_number(&index.names, next_namesake(&seen, pass->name));
    }
    SL_EACH (draw, capture->draws) {
        SL_EACH (stage, capture->pipelines.items[draw->pipeline].stages) {
            const char *id = capture->shaders.items[stage->shader].id;
            sl_number(&index.shaders, sl_key_of_pair(draw->pass, sl_key_of_text(id)));
        }
    }
    return index;
}

/* One shared shader is not enough: passes with nothing else in common share vertex shaders. */
static bool is_alike(const sl_analysis *analysis, const pass_index *index, uint32_t recorded,
                     const sl_metered_pass *timed) {
    size_t shared = 0;
    SL_EACH (shader, timed->shaders) {
        uint64_t key = sl_key_of_pair(recorded, sl_key_of_text(shader->id));
        shared += sl_number_find(&index->shaders, key) != SL_NO_ROW;
    }
    return timed->shaders.count
               ? 2 * shared > timed->shaders.count
               : timed->draws == analysis->capture->passes.items[recorded].draws.count;
}

static pairing pair(const sl_analysis *analysis, const pass_index *index,
                    const sl_metered_frame *frame) {
    size_t recorded_count = analysis->capture->passes.count;
    pairing result = {frame, sl_analysis_no_rows(analysis, frame->passes.count), 0, 0};
    bool *taken = SL_NEW_ARRAY(analysis->scratch, bool, recorded_count);
    namesakes seen = {.names.arena = analysis->scratch};
    for (uint32_t i = 0; i < frame->passes.count; i++) {
        const sl_metered_pass *timed = &frame->passes.items[i];
        uint32_t recorded = sl_number_find(&index->names, next_namesake(&seen, timed->name));
        if (recorded == SL_NO_ROW && frame->passes.count == recorded_count) {
            recorded = i; /* a label may hold the frame's number */
        }
        if (recorded != SL_NO_ROW && !taken[recorded] &&
            is_alike(analysis, index, recorded, timed)) {
            taken[recorded] = true;
            result.passes[i] = recorded;
            result.paired++;
            result.paired_ms += timed->untimed ? 0 : timed->end_ms - timed->begin_ms;
        }
    }
    return result;
}

static int compare_pairings(const void *a, const void *b) {
    const pairing *first = a;
    const pairing *second = b;
    if (first->paired != second->paired) {
        return first->paired < second->paired ? 1 : -1;
    }
    return (first->paired_ms > second->paired_ms) - (first->paired_ms < second->paired_ms);
}

/* Of the frames that are most like the recorded one, that with the median time. One frame gives all
 * the passes' times, so that they agree with the timeline. */
static pairing choose_frame(const sl_analysis *analysis, const sl_metered *metered) {
    pass_index index = index_passes(analysis);
    SL_ARRAY(pairing) pairings = {0};
    SL_EACH (frame, metered->frames) {
        SL_PUSH(analysis->scratch, &pairings, pair(analysis, &index, frame));
    }
    SL_SORT(pairings, compare_pairings);
    size_t best = 0;
    SL_EACH (candidate, pairings) {
        best += candidate->paired == pairings.items[0].paired;
    }
    return best ? pairings.items[(best - 1) / 2] : (pairing){0};
}

static sl_frame_span *add_span(sl_analysis *analysis, const sl_metered_frame *frame,
                               sl_frame_span span, double begin_ms, double end_ms) {
    span.name = span.name ? span.name : span.category;
    span.start_ms = begin_ms - frame->begin_ms;
    span.duration_ms = fmax(end_ms - begin_ms, 0);
    sl_frame_span *added = SL_APPEND(analysis->arena, &analysis->frame->timeline);
    *added = span;
    return added;
}

static const char *queue_track(sl_analysis *analysis, const char *queue) {
    return sl_format(analysis->arena, "GPU %s", queue ? queue : "queue");
}

static void add_host_spans(sl_analysis *analysis, const sl_metered_frame *frame) {
    static const char *const categories[] = {[SL_SPAN_SUBMIT] = "submit",
                                             [SL_SPAN_WAIT] = "wait",
                                             [SL_SPAN_ACQUIRE] = "wait",
                                             [SL_SPAN_PRESENT] = "present",
                                             [SL_SPAN_STALL] = "wait"};
    add_span(analysis, frame, (sl_frame_span){.track = "frame", .category = "frame"},
             frame->begin_ms, frame->begin_ms + frame->times.frame_ms);
    SL_EACH (span, frame->spans) {
        const char *track =
            sl_format(analysis->arena, "CPU %s %u",
                      span->thread_name ? span->thread_name : "thread", span->thread);
        add_span(analysis, frame,
                 (sl_frame_span){.track = track, span->call, categories[span->kind]},
                 span->begin_ms, span->end_ms);
    }
    SL_EACH (batch, frame->batches) {
        add_span(
            analysis, frame,
            (sl_frame_span){.track = queue_track(analysis, batch->queue), "submission", "batch"},
            batch->begin_ms, batch->end_ms);
    }
}

static void add_pass_times(sl_analysis *analysis, pairing chosen) {
    sl_frame *report = analysis->frame;
    const char *untimed = "the timed frames have no pass like it";
    size_t timed = 0;
    for (size_t i = 0; i < chosen.frame->passes.count; i++) {
        const sl_metered_pass *pass = &chosen.frame->passes.items[i];
        if (pass->untimed) {
            untimed = pass->untimed;
            continue;
        }
        sl_frame_span *span = add_span(
            analysis, chosen.frame,
            (sl_frame_span){.track = queue_track(analysis, pass->queue), pass->name, "pass"},
            pass->begin_ms, pass->end_ms);
        uint32_t recorded = chosen.passes[i];
        if (recorded != SL_NO_ROW && analysis->pass_places[recorded] != SL_NO_ROW) {
            span->pass = SL_KNOWN(analysis, uint32_t, analysis->pass_places[recorded]);
            report->passes.items[*span->pass].gpu_ms = TIME(analysis, span->duration_ms);
            timed++;
        }
    }
    if (timed < report->passes.count) {
        SL_PUSH(analysis->arena, &report->notes,
                sl_format(analysis->arena, "no GPU time for %zu of the passes: %s",
                          report->passes.count - timed, untimed));
    }
}

static const char *verdict_of(sl_analysis *analysis, const sl_frame_times *times, sl_limit limit) {
    static const char *const limits[] = {
        [SL_LIMIT_UNKNOWN] = "The frame was too short to tell what limits it",
        [SL_LIMIT_CPU] = "The CPU limits the frame",
        [SL_LIMIT_GPU] = "The GPU limits the frame",
        [SL_LIMIT_DISPLAY] = "The display limits the frame",
    };
    sl_arena *scratch = analysis->scratch;
    double gpu_ms = times->gpu_timed ? times->gpu_ms : times->gpu_wait_ms;
    sl_text text = {.arena = analysis->arena};
    sl_text_format(&text, "%s: of its %s ms, the CPU works for %s and %s for %s%s.", limits[limit],
                   sl_amount_text(scratch, times->frame_ms), sl_amount_text(scratch, times->cpu_ms),
                   times->gpu_timed ? "the GPU" : "waits for the GPU",
                   sl_amount_text(scratch, gpu_ms), times->drained ? ", taking turns" : "");
    if (limit == SL_LIMIT_DISPLAY && times->display_wait_ms > 0) {
        sl_text_format(&text, " Acquiring and presenting take %s.",
                       sl_amount_text(scratch, times->display_wait_ms));
    }
    return sl_text_string(&text);
}

static void add_frame_times(sl_analysis *analysis, const sl_metered *metered) {
    static const sl_frame_limit limits[] = {[SL_LIMIT_UNKNOWN] = SL_FRAME_LIMIT_UNKNOWN,
                                            [SL_LIMIT_CPU] = SL_FRAME_LIMIT_CPU,
                                            [SL_LIMIT_GPU] = SL_FRAME_LIMIT_GPU,
                                            [SL_LIMIT_DISPLAY] = SL_FRAME_LIMIT_DISPLAY};
    sl_frame *frame = analysis->frame;
    sl_frame_times times = sl_metered_typical(metered);
    sl_limit limit = sl_limit_of(&times);
    frame->frame_ms = TIME(analysis, times.frame_ms);
    frame->cpu_ms = TIME(analysis, times.cpu_ms);
    frame->wait_ms = TIME(analysis, times.gpu_wait_ms + times.display_wait_ms);
    frame->gpu_ms = times.gpu_timed ? TIME(analysis, times.gpu_ms) : NULL;
    frame->limit = limits[limit];
    frame->verdict = verdict_of(analysis, &times, limit);
    SL_EACH (timed, metered->frames) {
        frame->timed_frames += !timed->has_passes;
    }
    if (!frame->timed_frames) {
        frame->timed_frames = (uint32_t)metered->frames.count;
        SL_PUSH(analysis->arena, &frame->notes,
                "the frame's times are those of frames whose passes were timed, which slows them");
    }
}

static void note_misfit(sl_analysis *analysis, const sl_frame_times *shown) {
    const double *median = analysis->frame->gpu_ms;
    if (median && fmax(shown->gpu_ms, *median) > misfit * fmin(shown->gpu_ms, *median)) {
        SL_PUSH(analysis->arena, &analysis->frame->notes,
                sl_format(analysis->arena,
                          "the passes were timed in a frame that took the GPU %s ms, where the "
                          "median is %s: the app's frames differ, or timing slows them",
                          sl_amount_text(analysis->scratch, shown->gpu_ms),
                          sl_amount_text(analysis->scratch, *median)));
    }
}

void sl_analysis_add_times(sl_analysis *analysis) {
    const sl_metered *metered = analysis->evidence->metered;
    pairing chosen = metered ? choose_frame(analysis, metered) : (pairing){0};
    if (!chosen.frame) {
        analysis->frame->verdict =
            "No frame was timed: that takes more frames after the recorded one.";
        return;
    }
    add_frame_times(analysis, metered);
    add_host_spans(analysis, chosen.frame);
    add_pass_times(analysis, chosen);
    note_misfit(analysis, &chosen.frame->times);
    if (!metered->calibrated && analysis->frame->gpu_ms) {
        SL_PUSH(analysis->arena, &analysis->frame->notes,
                "the GPU's clock is not tied to the CPU's: on the timeline its work has its exact "
                "length, and begins as early as it can have");
    }
}

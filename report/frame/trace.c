/* Chrome's trace event format, as Perfetto and chrome://tracing read it.
 *
 * Both demand that the slices of a thread nest. A GPU's passes overlap, so a track is dealt out
 * over as many threads, here called lanes, as that takes. What is modelled gets a lane of its own
 * beside the measured one, so that nobody takes it for a measurement, and so that a flow, which
 * binds to the innermost slice, joins passes and not draws.
 *
 * Readers take times as binary fractions of a microsecond, and round start and length apart. So
 * that slices which touch do not come to overlap, all times are whole eighths of one. */
#include "report/frame/frame.h"

#include <math.h>
#include <string.h>

enum {
    TICKS_PER_MICROSECOND = 8,
    SEARCHED_LANES = 64,
    PROCESS = 1,
};

typedef struct slice {
    const sl_frame_span *span;
    double start; /* in ticks, which are whole */
    double end;
    size_t thread; /* the modelled one is the next */
} slice;

typedef struct lane {
    size_t thread;
    bool has_model;
    SL_ARRAY(const slice *) open; /* the outermost first */
} lane;
typedef SL_ARRAY(lane) lanes;

typedef struct trace {
    sl_text out;
    sl_arena *scratch; /* of one event */
    const sl_frame *frame;
    size_t threads;
} trace;

/* Writing events. */

static const char *quoted(const trace *writer, const char *string) {
    cJSON *json = sl_json_adopt(writer->scratch, sl_json_encode(&sl_string_type, &string));
    return sl_json_print(writer->scratch, json, false);
}

static void begin_event(trace *writer, char phase, size_t thread, const char *name) {
    sl_text_format(&writer->out, ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%zu,\"name\":%s", phase,
                   PROCESS, thread, quoted(writer, name));
}

static void end_event(trace *writer, const char *closing) {
    sl_text_append(&writer->out, closing);
    sl_arena_reset(writer->scratch);
}

/* Leaves its `args` open, after the first of them. */
static void begin_slice(trace *writer, const slice *place, const char *name, const char *category,
                        const char *time) {
    begin_event(writer, 'X', place->thread, name);
    sl_text_format(&writer->out, ",\"cat\":%s,\"ts\":%.3f,\"dur\":%.3f,\"args\":{\"time\":\"%s\"",
                   quoted(writer, category), place->start / TICKS_PER_MICROSECOND,
                   (place->end - place->start) / TICKS_PER_MICROSECOND, time);
}

static void add_count(trace *writer, const char *name, const uint64_t *count) {
    if (count) {
        sl_text_format(&writer->out, ",\"%s\":%ju", name, (uintmax_t)*count);
    }
}

static void name_thread(trace *writer, size_t thread, const char *name) {
    begin_event(writer, 'M', thread, "thread_name");
    sl_text_format(&writer->out, ",\"args\":{\"name\":%s}}", quoted(writer, name));
    begin_event(writer, 'M', thread, "thread_sort_index");
    sl_text_format(&writer->out, ",\"args\":{\"sort_index\":%zu", thread);
    end_event(writer, "}}");
}

/* What is modelled: a pass's draws, side by side in their order, under their pipelines. */

static void write_draw(trace *writer, const slice *place, const sl_frame_pass *pass,
                       const sl_frame_draw *draw) {
    const char *name = sl_format(
        writer->scratch, "~%s %u%s%s", pass->kind == SL_FRAME_PASS_COMPUTE ? "dispatch" : "draw",
        draw->index, draw->label ? " " : "", draw->label ? draw->label : "");
    begin_slice(writer, place, name, "modelled", "modelled");
    add_count(writer, "vertices", draw->vertices);
    add_count(writer, "vertices_shaded", draw->vertices_shaded);
    add_count(writer, "fragments", draw->fragments);
    add_count(writer, "invocations", draw->invocations);
    end_event(writer, "}}");
}

static void write_pipeline(trace *writer, const slice *place, uint32_t index, uint64_t draws) {
    const sl_frame_pipeline *pipeline = &writer->frame->pipelines.items[index];
    begin_slice(writer, place, sl_format(writer->scratch, "~%s", pipeline->name), "modelled",
                "modelled");
    add_count(writer, "draws", &draws);
    bool named[SL_STAGE_RAY_TRACING + 1] = {0};
    SL_EACH (number, pipeline->shaders) {
        const sl_frame_shader *shader = &writer->frame->shaders.items[*number];
        if (!named[shader->stage]) {
            named[shader->stage] = true;
            sl_text_format(&writer->out, ",\"%s shader\":%s", sl_stage_names[shader->stage],
                           quoted(writer, shader->id));
        }
    }
    end_event(writer, "}}");
}

/* Where each draw starts, and the last one ends; NULL if none has a cost. */
static const double *divide(sl_arena *arena, const slice *whole, const sl_frame_pass *pass) {
    double *edges = SL_NEW_ARRAY(arena, double, pass->draws.count + 1);
    for (size_t i = 0; i < pass->draws.count; i++) {
        edges[i + 1] = edges[i] + pass->draws.items[i].cost;
    }
    double total = edges[pass->draws.count];
    if (total <= 0 || !isfinite(total)) {
        return NULL;
    }
    for (size_t i = 0; i <= pass->draws.count; i++) {
        edges[i] = whole->start + round(edges[i] / total * (whole->end - whole->start));
    }
    return edges;
}

/* Whatever is shorter than a tick is left out. */
static void write_model(trace *writer, const slice *whole, const sl_frame_pass *pass,
                        const double *edges) {
    const sl_frame_draw *draws = pass->draws.items;
    for (size_t first = 0, last = 0; first < pass->draws.count; first = last) {
        while (last < pass->draws.count &&
               draws[last].pipeline_index == draws[first].pipeline_index) {
            last++;
        }
        slice place = {.start = edges[first], .end = edges[last], .thread = whole->thread + 1};
        if (place.end > place.start) {
            write_pipeline(writer, &place, draws[first].pipeline_index, last - first);
        }
        for (size_t i = first; i < last; i++) {
            place.start = edges[i];
            place.end = edges[i + 1];
            if (place.end > place.start) {
                write_draw(writer, &place, pass, &draws[i]);
            }
        }
    }
}

/* What is measured. */

/* A pass that runs within another's time is no part of it. */
static bool fits(lane *candidate, const slice *next) {
    while (candidate->open.count &&
           candidate->open.items[candidate->open.count - 1]->end <= next->start) {
        candidate->open.count--;
    }
    const slice *outer =
        candidate->open.count ? candidate->open.items[candidate->open.count - 1] : NULL;
    return !outer || (outer->end >= next->end && !sl_string_equal(outer->span->category, "pass"));
}

static const char *lane_name(const trace *writer, const char *track, size_t number) {
    return number ? sl_format(writer->scratch, "%s, overlap %zu", track, number) : track;
}

static lane *find_lane(trace *writer, lanes *all, const slice *next) {
    for (size_t i = all->count - SL_MIN(all->count, (size_t)SEARCHED_LANES); i < all->count; i++) {
        if (fits(&all->items[i], next)) {
            return &all->items[i];
        }
    }
    /* A thread with the number of its process would be shown as the main one. */
    size_t thread = PROCESS + 1 + 2 * writer->threads++;
    name_thread(writer, thread, lane_name(writer, next->span->track, all->count));
    SL_PUSH(writer->out.arena, all, (lane){.thread = thread});
    return &all->items[all->count - 1];
}

static void write_span(trace *writer, lanes *all, slice *next, bool with_model) {
    const sl_frame_span *span = next->span;
    lane *home = find_lane(writer, all, next);
    next->thread = home->thread;
    SL_PUSH(writer->out.arena, &home->open, next);
    const sl_frame_pass *pass = span->pass ? &writer->frame->passes.items[*span->pass] : NULL;
    begin_slice(writer, next, pass && pass->title ? pass->title : span->name, span->category,
                "measured");
    if (pass) {
        sl_text_format(&writer->out, ",\"pass\":%u,\"draws\":%zu", *span->pass, pass->draws.count);
    }
    end_event(writer, "}}");

    const double *edges = pass && with_model ? divide(writer->out.arena, next, pass) : NULL;
    if (edges && !home->has_model) {
        home->has_model = true;
        name_thread(writer, home->thread + 1,
                    sl_format(writer->scratch, "%s, modelled",
                              lane_name(writer, span->track, (size_t)(home - all->items))));
    }
    if (edges) {
        write_model(writer, next, pass, edges);
    }
}

/* Each end lies half a tick inside its slice, and the flow must not run back in time. */
static void write_flow(trace *writer, const sl_frame_dependency *dependency, const slice *from,
                       const slice *to) {
    double arrival = fmax(to->start, from->start) + 0.5;
    double departure = fmin(from->end - 0.5, arrival);
    if (departure < from->start || arrival > to->end) {
        return;
    }
    for (int arrives = 0; arrives < 2; arrives++) {
        begin_event(writer, arrives ? 'f' : 's', (arrives ? to : from)->thread,
                    sl_format(writer->scratch, "%s (%s)", dependency->name, dependency->use));
        sl_text_format(&writer->out, ",\"cat\":\"dependency\",\"id\":%td,\"ts\":%.4f",
                       dependency - writer->frame->dependencies.items + 1,
                       (arrives ? arrival : departure) / TICKS_PER_MICROSECOND);
        end_event(writer, arrives ? ",\"bp\":\"e\"}" : "}");
    }
}

/* By track, and in it each slice before those that it holds. */
static int compare_slices(const void *first, const void *second) {
    const slice *a = first;
    const slice *b = second;
    int by_track = strcmp(a->span->track, b->span->track);
    return by_track               ? by_track
           : a->start != b->start ? (a->start < b->start ? -1 : 1)
           : a->end != b->end     ? (a->end > b->end ? -1 : 1)
                                  : (a->span > b->span) - (a->span < b->span);
}

static slice *sort_slices(sl_arena *arena, const sl_frame *frame) {
    const double ticks_per_ms = 1000.0 * TICKS_PER_MICROSECOND;
    double origin = 0; /* readers drop what comes before 0 */
    SL_EACH (span, frame->timeline) {
        origin = fmin(origin, span->start_ms);
    }
    slice *slices = SL_NEW_ARRAY(arena, slice, frame->timeline.count);
    SL_EACH (span, frame->timeline) {
        double start = span->start_ms - origin;
        slices[span - frame->timeline.items] =
            (slice){span, round(start * ticks_per_ms),
                    .end = round((start + span->duration_ms) * ticks_per_ms)};
    }
    sl_array_sort(slices, frame->timeline.count, sizeof *slices, compare_slices);
    return slices;
}

const char *sl_export_frame_trace(sl_arena *arena, const sl_frame *frame) {
    trace writer = {.out.arena = arena, .scratch = sl_arena_create_in(arena), .frame = frame};
    sl_text_format(&writer.out,
                   "{\"traceEvents\":[\n"
                   "{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":%s}}",
                   PROCESS, quoted(&writer, frame->app ? frame->app : "an app"));
    slice *slices = sort_slices(arena, frame);
    const slice **of_pass = SL_NEW_ARRAY(arena, const slice *, frame->passes.count);
    lanes all = {0};
    for (size_t i = 0; i < frame->timeline.count; i++) {
        const sl_frame_span *span = slices[i].span;
        if (i && !sl_string_equal(span->track, slices[i - 1].span->track)) {
            all = (lanes){0};
        }
        bool is_first = span->pass && !of_pass[*span->pass];
        if (is_first) {
            of_pass[*span->pass] = &slices[i];
        }
        write_span(&writer, &all, &slices[i], is_first);
    }
    SL_EACH (dependency, frame->dependencies) {
        if (of_pass[dependency->from] && of_pass[dependency->to]) {
            write_flow(&writer, dependency, of_pass[dependency->from], of_pass[dependency->to]);
        }
    }
    sl_text_format(
        &writer.out,
        "\n],\n\"displayTimeUnit\":\"ms\",\n\"otherData\":{\"device\":%s,\"model\":%s}}\n",
        quoted(&writer, frame->device ? frame->device : ""),
        quoted(&writer, frame->model ? frame->model : ""));
    return sl_text_string(&writer.out);
}

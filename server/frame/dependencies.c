/* Which pass uses what another has written: images, and buffers that a dispatch writes. */
#include "server/frame/analysis.h"

typedef struct graph {
    sl_analysis *analysis;
    sl_numbering edges;
} graph;

static const char *use_of(const sl_captured_access *access) {
    switch (access->kind) {
    case SL_ACCESS_SAMPLE:
        return "sampled";
    case SL_ACCESS_INPUT:
        return "input";
    case SL_ACCESS_GEOMETRY:
        return "geometry";
    case SL_ACCESS_UNIFORM:
        return "uniform";
    default:
        return "storage";
    }
}

static void add_edge(graph *state, uint32_t from, uint32_t to, uint32_t resource, const char *use) {
    sl_analysis *analysis = state->analysis;
    if (from == SL_NO_ROW || from >= to) {
        return;
    }
    sl_frame_dependency edge = {analysis->pass_places[from], analysis->pass_places[to], resource,
                                analysis->frame->resources.items[resource].name, use};
    uint64_t key = sl_key_of_pair(sl_key_of_pair(from, to), resource);
    if (edge.from != SL_NO_ROW && edge.to != SL_NO_ROW &&
        sl_number(&state->edges, key) == analysis->frame->dependencies.count) {
        SL_PUSH(analysis->arena, &analysis->frame->dependencies, edge);
    }
}

/* By access: for a copy, blit or resolve into an image, the last pass before it that wrote its
 * source. The layer lists a source just before its destination. */
static uint32_t *find_origins(const sl_analysis *analysis) {
    const sl_capture *capture = analysis->capture;
    uint32_t *origins = sl_analysis_no_rows(analysis, capture->accesses.count);
    uint32_t *writers = sl_analysis_no_rows(analysis, capture->images.count);
    uint32_t begun = 0;
    uint32_t source = SL_NO_ROW;
    SL_EACH (access, capture->accesses) {
        for (; begun < access->passes_before; begun++) {
            SL_EACH (attachment, capture->passes.items[begun].attachments) {
                if (attachment->target.image != SL_NO_ROW && !attachment->read_only) {
                    writers[attachment->target.image] = begun;
                }
            }
        }
        uint32_t image = access->target.image;
        bool transfers = access->kind == SL_ACCESS_COPY || access->kind == SL_ACCESS_BLIT ||
                         access->kind == SL_ACCESS_RESOLVE;
        if (!(access->flags & SL_ACCESS_WRITES)) {
            source = transfers && image != SL_NO_ROW ? writers[image] : SL_NO_ROW;
        } else if (image != SL_NO_ROW) {
            writers[image] = transfers ? source : access->pass;
            origins[access - capture->accesses.items] = writers[image];
        }
    }
    return origins;
}

/* Looks back from a read, as far as the write that hides all earlier ones. A pass that has loaded
 * an attachment hides them too, since it depends on them itself. */
static void follow_read(graph *state, const uint32_t *origins, sl_image_history history,
                        size_t at) {
    const sl_analysis *analysis = state->analysis;
    const sl_image_event *read = &history.items[at];
    const char *use = read->access                                    ? use_of(read->access)
                      : read->attachment->role == SL_ATTACHMENT_INPUT ? "input"
                                                                      : "loaded";
    for (size_t i = at; i-- > 0 && at - i <= SL_HISTORY_REACH;) {
        const sl_image_event *event = &history.items[i];
        if (event->pass == read->pass || !sl_subresources_overlap(event->target, read->target)) {
            continue;
        }
        if (event->writes) {
            uint32_t from = event->access
                                ? origins[event->access - analysis->capture->accesses.items]
                                : event->pass;
            add_edge(state, from, read->pass, analysis->image_places[read->target.image], use);
        }
        if ((event->ends || (event->writes && event->is_store)) &&
            sl_subresource_covers(event->target, read->target)) {
            return;
        }
    }
}

/* Few apps declare a graphics shader's storage buffers readonly, so only a dispatch counts as
 * writing one. */
static void follow_buffers(graph *state) {
    const sl_analysis *analysis = state->analysis;
    const sl_capture *capture = analysis->capture;
    uint32_t *writers = sl_analysis_no_rows(analysis, capture->buffers.count);
    SL_EACH (access, capture->accesses) {
        if (access->buffer == SL_NO_ROW || access->pass == SL_NO_ROW) {
            continue;
        }
        if (access->flags & SL_ACCESS_READS) {
            add_edge(state, writers[access->buffer], access->pass,
                     analysis->buffer_places[access->buffer], use_of(access));
        }
        if ((access->flags & SL_ACCESS_WRITES) &&
            capture->passes.items[access->pass].kind != SL_WORK_RENDER) {
            writers[access->buffer] = access->pass;
        }
    }
}

static int compare_edges(const void *a, const void *b) {
    const sl_frame_dependency *first = a;
    const sl_frame_dependency *second = b;
    if (first->to != second->to) {
        return first->to < second->to ? -1 : 1;
    }
    if (first->from != second->from) {
        return first->from < second->from ? -1 : 1;
    }
    return first->resource < second->resource ? -1 : 1;
}

void sl_analysis_add_dependencies(sl_analysis *analysis) {
    graph state = {analysis, {.arena = analysis->scratch}};
    const uint32_t *origins = find_origins(analysis);
    for (size_t image = 0; image < analysis->capture->images.count; image++) {
        sl_image_history history = analysis->histories[image];
        for (size_t i = 0; i < history.count; i++) {
            if (history.items[i].reads && history.items[i].pass != SL_NO_ROW) {
                follow_read(&state, origins, history, i);
            }
        }
    }
    follow_buffers(&state);
    SL_SORT(analysis->frame->dependencies, compare_edges);
}

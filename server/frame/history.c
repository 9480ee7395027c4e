/* What happens to each image during the frame: the passes' loads and stores, and all other uses,
 * merged into one list per image. */
#include "server/frame/analysis.h"

static bool ranges_overlap(uint32_t first, uint32_t count, uint32_t other, uint32_t others) {
    return first < other + others && other < first + count;
}

bool sl_subresources_overlap(sl_subresource a, sl_subresource b) {
    return a.image == b.image && (a.aspects & b.aspects) &&
           ranges_overlap(a.level, a.levels, b.level, b.levels) &&
           ranges_overlap(a.layer, a.layers, b.layer, b.layers);
}

bool sl_subresource_covers(sl_subresource outer, sl_subresource inner) {
    return outer.image == inner.image && !(inner.aspects & ~outer.aspects) &&
           outer.level <= inner.level && inner.level + inner.levels <= outer.level + outer.levels &&
           outer.layer <= inner.layer && inner.layer + inner.layers <= outer.layer + outer.layers;
}

static void record(sl_analysis *analysis, sl_image_event event) {
    if (event.target.image != SL_NO_ROW) {
        SL_PUSH(analysis->scratch, &analysis->histories[event.target.image], event);
    }
}

static sl_image_event access_event(const sl_captured_access *access) {
    bool leaves = access->kind == SL_ACCESS_PRESENT || access->kind == SL_ACCESS_RELEASE;
    bool reads = leaves || (access->flags & SL_ACCESS_READS);
    return (sl_image_event){
        .target = access->target,
        .pass = access->pass,
        .reads = reads,
        .writes = access->kind != SL_ACCESS_DISCARD && (access->flags & SL_ACCESS_WRITES),
        .ends = !reads && (access->kind == SL_ACCESS_DISCARD || (access->flags & SL_ACCESS_WHOLE)),
        .access = access,
    };
}

/* A resolve replaces its area whatever the load says. */
static sl_image_event load_event(const sl_captured_attachment *attachment, uint32_t pass) {
    bool keeps = attachment->role != SL_ATTACHMENT_RESOLVE &&
                 (attachment->load == SL_LOAD_KEEP || attachment->load == SL_LOAD_NONE);
    return (sl_image_event){
        .target = attachment->target,
        .pass = pass,
        .reads = keeps && !attachment->from_undefined,
        .ends = attachment->from_undefined || (!keeps && attachment->whole),
        .attachment = attachment,
    };
}

static sl_image_event store_event(const sl_captured_attachment *attachment, uint32_t pass) {
    bool drawn_to = !attachment->read_only && attachment->role != SL_ATTACHMENT_INPUT;
    return (sl_image_event){
        .target = attachment->target,
        .pass = pass,
        .writes = drawn_to && attachment->store == SL_STORE_KEEP,
        .ends = drawn_to && attachment->store == SL_STORE_DONT_CARE && attachment->whole,
        .attachment = attachment,
        .is_store = true,
    };
}

/* Those from `next` on that come before the given pass begins; with `inside`, only while they lie
 * in a pass. */
static size_t record_accesses(sl_analysis *analysis, size_t next, size_t pass, bool inside) {
    for (; next < analysis->capture->accesses.count; next++) {
        const sl_captured_access *access = &analysis->capture->accesses.items[next];
        if (access->passes_before > pass || (inside && access->pass == SL_NO_ROW)) {
            break;
        }
        record(analysis, access_event(access));
    }
    return next;
}

void sl_analysis_trace_images(sl_analysis *analysis) {
    const sl_capture *capture = analysis->capture;
    analysis->histories = SL_NEW_ARRAY(analysis->scratch, sl_image_history, capture->images.count);
    size_t next = record_accesses(analysis, 0, 0, false);
    for (uint32_t pass = 0; pass < capture->passes.count; pass++) {
        SL_EACH (attachment, capture->passes.items[pass].attachments) {
            record(analysis, load_event(attachment, pass));
        }
        next = record_accesses(analysis, next, pass + 1, true);
        SL_EACH (attachment, capture->passes.items[pass].attachments) {
            record(analysis, store_event(attachment, pass));
        }
        next = record_accesses(analysis, next, pass + 1, false);
    }
}

/* mergeable-passes: a render pass goes on where the one before it has stopped, or does nothing but
 * clear what a later one loads. */
#include "server/frame/insights/findings.h"

#include <vulkan/vulkan_core.h>

static uint64_t key_of(uint32_t pass, uint32_t buffer, uint32_t image) {
    return sl_key_of_pair(pass, (uint64_t)buffer << 32 | image);
}

static bool is_noted(const sl_numbering *noted, uint32_t pass, const sl_captured_access *access) {
    return sl_number_find(noted, key_of(pass, access->buffer, access->target.image)) != SL_NO_ROW;
}

/* A transfer cannot happen inside a pass, and a shader cannot read what its own pass writes. */
static bool *find_reasons(sl_search *search) {
    const sl_capture *capture = search->capture;
    bool *apart = SL_NEW_ARRAY(search->scratch, bool, capture->passes.count + 1);
    sl_numbering written = {.arena = search->scratch};
    sl_numbering touched = {.arena = search->scratch};
    for (uint32_t i = 0; i < capture->passes.count; i++) {
        SL_EACH (attachment, capture->passes.items[i].attachments) {
            if (!attachment->read_only) {
                sl_number(&written, key_of(i, SL_NO_ROW, attachment->target.image));
            }
        }
    }
    SL_EACH (access, capture->accesses) {
        uint32_t pass = access->pass;
        if (pass == SL_NO_ROW) {
            apart[access->passes_before] = true;
        } else if (access->kind != SL_ACCESS_CLEAR) {
            bool writes = access->flags & SL_ACCESS_WRITES;
            apart[pass] |= is_noted(&written, pass - 1, access) ||
                           (writes && is_noted(&touched, pass - 1, access));
            sl_number(&touched, key_of(pass, access->buffer, access->target.image));
            if (writes) {
                sl_number(&written, key_of(pass, access->buffer, access->target.image));
            }
        }
    }
    return apart;
}

static bool is_plain(const sl_captured_pass *pass) {
    return pass->kind == SL_WORK_RENDER && pass->subpasses <= 1 && pass->attachments.count;
}

static bool are_alike(const sl_captured_pass *first, const sl_captured_pass *second) {
    return is_plain(first) && is_plain(second) && first->target == second->target &&
           first->attachments.count == second->attachments.count &&
           first->submission == second->submission && first->queue == second->queue &&
           first->x == second->x && first->y == second->y && first->width == second->width &&
           first->height == second->height && first->views == second->views;
}

/* It loads something that the first has stored, and clears nothing. */
static bool continues(const sl_captured_pass *first, const sl_captured_pass *second) {
    bool loads = false;
    for (size_t i = 0; i < second->attachments.count; i++) {
        const sl_captured_attachment *before = &first->attachments.items[i];
        const sl_captured_attachment *after = &second->attachments.items[i];
        if (after->target.image == SL_NO_ROW ||
            !sl_subresource_covers(before->target, after->target) || after->load == SL_LOAD_CLEAR ||
            after->input || before->read_only != after->read_only) {
            return false;
        }
        loads |=
            before->store == SL_STORE_KEEP && after->load == SL_LOAD_KEEP && !after->from_undefined;
    }
    return loads;
}

static void find_continuations(sl_search *search, bool *joined) {
    const sl_capture *capture = search->capture;
    const bool *apart = find_reasons(search);
    for (size_t i = 1; i < capture->passes.count; i++) {
        const sl_captured_pass *first = &capture->passes.items[i - 1];
        const sl_captured_pass *second = &capture->passes.items[i];
        if (apart[i] || !are_alike(first, second) || !continues(first, second)) {
            continue;
        }
        sl_finding *finding = sl_finding_about(search, SL_INSIGHT_MERGEABLE_PASSES, first->target);
        if (!finding->what) {
            finding->what = sl_format(
                search->scratch, "A pass stores \"%s\" only for the next to load it and draw on",
                sl_image_name(search->analysis, first->attachments.items[0].target.image));
            finding->remedy = "Record them as one render pass, which spares a tiling GPU the trip "
                              "through memory.";
            finding->row = "render target";
        }
        sl_finding_add_pass(search, finding, i - 1, 0);
        sl_finding_add_pass(search, finding, i, 1);
        joined[i - 1] = true;
    }
}

/* `events` are three that follow each other in one image's history. */
static bool is_lone_clear(const sl_capture *capture, const sl_image_event *events) {
    const sl_captured_attachment *cleared = events[0].attachment;
    const sl_captured_attachment *loaded = events[2].attachment;
    if (!cleared || events[1].attachment != cleared || !loaded) {
        return false;
    }
    const sl_captured_pass *first = &capture->passes.items[events[0].pass];
    const sl_captured_pass *later = &capture->passes.items[events[2].pass];
    return !first->draws.count && cleared->load == SL_LOAD_CLEAR && events[1].writes &&
           cleared->whole && !cleared->resolved && first != later &&
           first->submission == later->submission && loaded->load == SL_LOAD_KEEP &&
           events[2].reads && loaded->whole && !loaded->read_only &&
           sl_subresource_covers(loaded->target, cleared->target) &&
           sl_subresource_covers(cleared->target, loaded->target);
}

/* The stencil's loads and stores stand between the depth's, and go with them. */
static sl_image_history without_stencil(sl_search *search, size_t image) {
    sl_image_history events = {0};
    SL_EACH (event, search->analysis->histories[image]) {
        if (event->target.aspects != VK_IMAGE_ASPECT_STENCIL_BIT) {
            SL_PUSH(search->scratch, &events, *event);
        }
    }
    return events;
}

static void find_lone_clears(sl_search *search, const bool *joined, sl_image_history history) {
    for (size_t i = 0; i + 2 < history.count; i++) {
        const sl_image_event *events = &history.items[i];
        if (!is_lone_clear(search->capture, events) || joined[events[0].pass]) {
            continue;
        }
        sl_finding *finding = sl_finding_about(search, SL_INSIGHT_MERGEABLE_PASSES, UINT64_MAX);
        finding->what = "A pass does nothing but clear an attachment that a later one loads";
        finding->remedy = "Let the later pass clear it, with VK_ATTACHMENT_LOAD_OP_CLEAR.";
        finding->row = "render target";
        sl_finding_add_pass(search, finding, events[0].pass, 1);
        sl_finding_add_pass(search, finding, events[2].pass, 0);
    }
}

void sl_find_mergeable_passes(sl_search *search) {
    const sl_capture *capture = search->capture;
    if (capture->has_gaps) {
        return;
    }
    bool *joined = SL_NEW_ARRAY(search->scratch, bool, capture->passes.count);
    find_continuations(search, joined);
    for (size_t image = 0; image < capture->images.count; image++) {
        find_lone_clears(search, joined, without_stencil(search, image));
    }
}

/* needless-load-store: an attachment is stored and never read, or loaded with nothing in it. */
#include "server/frame/insights/findings.h"

#include <vulkan/vulkan_core.h>

enum {
    /* Only the frame after a store can show that it is not read, and an app that swaps two history
     * images reads each in every second frame. */
    FEWEST_WATCHED_FRAMES = 3,
};

static const uint32_t readable_usage =
    VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;

typedef enum fate {
    NEEDED, /* or it may be */
    OVERWRITTEN,
    LEFT, /* at the end of the frame */
} fate;

typedef struct audit {
    sl_search *search;
    bool *results; /* by image: it may be what the frame is for, though nothing takes it away */
} audit;

static bool copies_out(const sl_capture *capture) {
    SL_EACH (access, capture->accesses) {
        if (access->kind == SL_ACCESS_COPY && access->target.image != SL_NO_ROW &&
            (access->flags & SL_ACCESS_READS)) {
            return true;
        }
    }
    return false;
}

/* A frame that neither presents nor copies a picture out may have one fetched at any later time:
 * from an image that can be copied, or for want of one, from the last that it draws to. */
static bool *find_results(sl_search *search) {
    const sl_capture *capture = search->capture;
    bool *results = SL_NEW_ARRAY(search->scratch, bool, capture->images.count);
    if (capture->presents || copies_out(capture)) {
        return results;
    }
    uint32_t last = SL_NO_ROW;
    bool any = false;
    SL_EACH (pass, capture->passes) {
        uint32_t own = SL_NO_ROW;
        SL_EACH (attachment, pass->attachments) {
            uint32_t image = attachment->target.image;
            if (image == SL_NO_ROW || attachment->store != SL_STORE_KEEP) {
                continue;
            }
            results[image] = capture->images.items[image].usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
            if (attachment->target.aspects & VK_IMAGE_ASPECT_COLOR_BIT) {
                any |= results[image];
                own = own == SL_NO_ROW && !attachment->resolved ? image : own;
            }
        }
        last = own == SL_NO_ROW ? last : own;
    }
    if (!any && last != SL_NO_ROW) {
        results[last] = true;
    }
    return results;
}

/* Of what `part` holds before the event `from`. */
static fate fate_of(sl_image_history history, size_t from, sl_subresource part) {
    for (size_t i = from; i < history.count; i++) {
        const sl_image_event *event = &history.items[i];
        if (i - from == SL_HISTORY_REACH ||
            (event->reads && sl_subresources_overlap(event->target, part))) {
            return NEEDED;
        }
        if (event->ends && sl_subresource_covers(event->target, part)) {
            return OVERWRITTEN;
        }
    }
    return LEFT;
}

/* Frames are taken to repeat: what this one does to the last one's contents, the next does to its
 * own. An image that is drawn once and read later, such as a cached shadow map, held nothing. */
static bool is_left_unread(const audit *in, sl_image_history history, sl_subresource part) {
    const sl_capture *capture = in->search->capture;
    const sl_captured_image *image = &capture->images.items[part.image];
    return capture->watched >= FEWEST_WATCHED_FRAMES && !image->carried && !image->swapchain &&
           !in->results[part.image] && fate_of(history, 0, part) == OVERWRITTEN &&
           (!(image->usage & readable_usage) || image->filled == SL_ANSWER_YES);
}

static void report(sl_search *search, const sl_image_event *event, const char *waste,
                   const char *remedy) {
    uint32_t image = event->target.image;
    sl_attachment_role role = event->attachment->role;
    sl_finding *finding =
        sl_finding_about(search, SL_INSIGHT_NEEDLESS_LOAD_STORE,
                         sl_key_of_pair((uint64_t)image << 32 | role, sl_key_of_text(waste)));
    if (!finding->what) {
        finding->what = sl_format(search->scratch, "The %s attachment \"%s\" is %s",
                                  sl_attachment_role_names[role],
                                  sl_image_name(search->analysis, image), waste);
        finding->remedy = remedy;
        finding->row = "render target";
    }
    sl_finding_add_pass(search, finding, event->pass, 1);
}

static void check_store(const audit *in, sl_image_history history, size_t at) {
    const sl_capture *capture = in->search->capture;
    const sl_image_event *store = &history.items[at];
    if (!store->writes || capture->has_gaps || capture->images.items[store->target.image].exposed) {
        return;
    }
    const char *remedy = "Store it with VK_ATTACHMENT_STORE_OP_DONT_CARE, which spares a tiling "
                         "GPU writing it to memory.";
    fate after = fate_of(history, at + 1, store->target);
    if (after == OVERWRITTEN) {
        report(in->search, store, "stored, and overwritten before anything reads it", remedy);
    } else if (after == LEFT && is_left_unread(in, history, store->target)) {
        report(in->search, store, "stored and never read", remedy);
    }
}

static bool holds_nothing(const sl_capture *capture, sl_image_history history, size_t at) {
    const sl_image_event *load = &history.items[at];
    const sl_captured_image *image = &capture->images.items[load->target.image];
    if (load->attachment->from_undefined) {
        return true;
    }
    if (capture->has_gaps || image->exposed) {
        return false;
    }
    for (size_t i = at; i-- > 0;) {
        const sl_image_event *event = &history.items[i];
        bool overlaps = sl_subresources_overlap(event->target, load->target);
        bool clears =
            event->attachment && !event->is_store && event->attachment->load == SL_LOAD_CLEAR;
        if (at - i > SL_HISTORY_REACH || (overlaps && (event->writes || clears))) {
            return false;
        }
        if (event->ends && sl_subresource_covers(event->target, load->target)) {
            return true;
        }
    }
    return image->filled == SL_ANSWER_NO;
}

static void check_load(const audit *in, sl_image_history history, size_t at) {
    const sl_image_event *load = &history.items[at];
    if (load->attachment->load == SL_LOAD_KEEP && load->attachment->role != SL_ATTACHMENT_RESOLVE &&
        holds_nothing(in->search->capture, history, at)) {
        report(in->search, load, "loaded with nothing in it",
               "Clear it or load it with VK_ATTACHMENT_LOAD_OP_DONT_CARE, which spares a tiling "
               "GPU reading it from memory.");
    }
}

void sl_find_needless_loads_and_stores(sl_search *search) {
    const audit in = {search, find_results(search)};
    for (size_t image = 0; image < search->capture->images.count; image++) {
        sl_image_history history = search->analysis->histories[image];
        for (size_t i = 0; i < history.count; i++) {
            if (history.items[i].attachment) {
                (history.items[i].is_store ? check_store : check_load)(&in, history, i);
            }
        }
    }
}

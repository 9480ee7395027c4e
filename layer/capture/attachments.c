/* The commands that begin, divide and end render passes, and the passes' attachments. */
#include "layer/capture/walk.h"

#include "layer/capture/render_passes.h"
#include "layer/capture/tables.h"
#include "layer/support/hash.h"

static sl_captured_pass *open_pass(const sl_walk *walk) {
    return &walk->capture->passes.items[walk->capture->passes.count - 1];
}

static sl_load load_of(VkAttachmentLoadOp load) {
    return load == VK_ATTACHMENT_LOAD_OP_LOAD        ? SL_LOAD_KEEP
           : load == VK_ATTACHMENT_LOAD_OP_CLEAR     ? SL_LOAD_CLEAR
           : load == VK_ATTACHMENT_LOAD_OP_DONT_CARE ? SL_LOAD_DONT_CARE
                                                     : SL_LOAD_NONE;
}

static sl_store store_of(VkAttachmentStoreOp store) {
    return store == VK_ATTACHMENT_STORE_OP_STORE       ? SL_STORE_KEEP
           : store == VK_ATTACHMENT_STORE_OP_DONT_CARE ? SL_STORE_DONT_CARE
                                                       : SL_STORE_NONE;
}

static void note_history(sl_history *history, const sl_image *image,
                         const sl_captured_attachment *added) {
    sl_subresource target = added->target;
    bool keeps = added->load == SL_LOAD_KEEP || added->load == SL_LOAD_NONE;
    if (added->from_undefined) {
        sl_history_note(history, image, target, SL_IMAGE_EMPTIED);
    }
    if (keeps || !added->whole) {
        sl_history_note(history, image, target, keeps ? SL_IMAGE_READ : SL_IMAGE_WRITTEN);
    } else {
        sl_history_note(history, image, target, SL_IMAGE_REPLACED);
    }
    if (added->store == SL_STORE_DONT_CARE && added->whole) {
        sl_history_note(history, image, target, SL_IMAGE_EMPTIED);
    } else if (!added->read_only) {
        sl_history_note(history, image, target, SL_IMAGE_WRITTEN);
    }
}

/* Adds one aspect of a view, if it has that. The pass draws to `layers` of it. */
static void attach(sl_walk *walk, VkImageView view, VkImageAspectFlags aspect, uint32_t layers,
                   sl_captured_attachment added) {
    sl_captured_pass *pass = open_pass(walk);
    sl_image_part part = sl_walk_view(walk, view, SL_NOW);
    const sl_image *image = part.image;
    if (image ? !(sl_format_describe(image->info.format).aspects & aspect)
              : aspect == VK_IMAGE_ASPECT_STENCIL_BIT) {
        return;
    }
    added.target = part.target;
    added.target.aspects = aspect;
    added.target.layers = SL_MIN(added.target.layers, layers);
    walk->capture->has_gaps |= !image;
    if (image) {
        VkExtent3D extent = image->info.extent;
        added.whole = !pass->x && !pass->y && extent.depth == 1 &&
                      pass->width >= SL_MAX(extent.width >> added.target.level, 1) &&
                      pass->height >= SL_MAX(extent.height >> added.target.level, 1);
        note_history(walk->draft->history, image, &added);
    }
    pass->target = (uint32_t)sl_hash(pass->target, &added.target, sizeof added.target);
    SL_PUSH(walk->footage->shared.arena, &pass->attachments, added);
}

static void consult(sl_walk *walk, VkImageView view) {
    sl_walk_access_image(walk, sl_walk_view(walk, view, SL_NOW), SL_ACCESS_INPUT, SL_ACCESS_READS);
}

static void set_views(sl_walk *walk, uint32_t mask) {
    walk->views = mask ? (uint32_t)__builtin_popcount(mask) : 1;
    open_pass(walk)->views = SL_MAX(open_pass(walk)->views, walk->views);
}

static uint32_t layers_of(uint32_t view_mask, uint32_t layers) {
    return view_mask ? 32 - (uint32_t)__builtin_clz(view_mask) : layers;
}

static void set_area(sl_walk *walk, VkRect2D area) {
    sl_captured_pass *pass = open_pass(walk);
    pass->x = (uint32_t)area.offset.x;
    pass->y = (uint32_t)area.offset.y;
    pass->width = area.extent.width;
    pass->height = area.extent.height;
    pass->subpasses = 1;
}

static sl_attachment_role role_of(VkImageAspectFlags aspect) {
    return aspect == VK_IMAGE_ASPECT_COLOR_BIT   ? SL_ATTACHMENT_COLOR
           : aspect == VK_IMAGE_ASPECT_DEPTH_BIT ? SL_ATTACHMENT_DEPTH
                                                 : SL_ATTACHMENT_STENCIL;
}

/* Render pass objects. */

static void attach_described(sl_walk *walk, VkImageView view, uint32_t layers,
                             const sl_pass_attachment *from) {
    if (from->consulted) {
        consult(walk, view);
    }
    for (VkImageAspectFlags aspect = VK_IMAGE_ASPECT_COLOR_BIT;
         aspect <= VK_IMAGE_ASPECT_STENCIL_BIT &&
         (from->drawn || from->input || from->receives_resolve);
         aspect <<= 1) {
        bool stencil = aspect == VK_IMAGE_ASPECT_STENCIL_BIT;
        attach(walk, view, aspect, layers,
               (sl_captured_attachment){
                   .role = from->drawn              ? role_of(aspect)
                           : from->receives_resolve ? SL_ATTACHMENT_RESOLVE
                                                    : SL_ATTACHMENT_INPUT,
                   .load = load_of(stencil ? from->stencil_load : from->load),
                   .store = store_of(stencil ? from->stencil_store : from->store),
                   .from_undefined = (stencil ? from->stencil_initial_layout
                                              : from->initial_layout) == VK_IMAGE_LAYOUT_UNDEFINED,
                   .read_only = !(from->written & aspect) && !from->receives_resolve,
                   .resolved = from->resolved,
                   .input = from->input});
    }
}

static void enter_subpass(sl_walk *walk, uint32_t subpass) {
    const sl_render_pass *pass = walk->render_pass;
    walk->subpass = subpass;
    if (pass && subpass < pass->subpasses.count) {
        set_views(walk, pass->subpasses.items[subpass].view_mask);
    }
}

static void begin_render_pass(sl_walk *walk, const VkRenderPassBeginInfo *info) {
    const sl_render_pass *pass = walk->render_pass =
        SL_FIND(&walk->gpu->objects, SL_OBJECT_RENDER_PASS, info->renderPass);
    const sl_framebuffer *target = SL_RESOURCE(walk->gpu, FRAMEBUFFER, info->framebuffer, SL_NOW);
    const VkRenderPassAttachmentBeginInfo *given =
        sl_chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
    set_area(walk, info->renderArea);
    walk->rendering = pass != NULL; /* without its view masks, no query is safe */
    enter_subpass(walk, 0);
    if (!pass || !target) {
        walk->capture->has_gaps = true;
        return;
    }
    open_pass(walk)->subpasses = (uint32_t)pass->subpasses.count;
    uint32_t view_mask = 0;
    SL_EACH (subpass, pass->subpasses) {
        view_mask |= subpass->view_mask;
    }
    bool imageless = given && !target->count;
    uint32_t count =
        SL_MIN(imageless ? given->attachmentCount : target->count, pass->attachment_count);
    for (uint32_t i = 0; i < count; i++) {
        attach_described(walk, imageless ? given->pAttachments[i] : target->views[i],
                         layers_of(view_mask, target->layers), &pass->attachments[i]);
    }
}

/* Dynamic rendering. */

static void attach_given(sl_walk *walk, const VkRenderingAttachmentInfo *from,
                         VkImageAspectFlags aspect, uint32_t layers) {
    if (!from || !from->imageView) {
        return;
    }
    bool resolved = from->resolveMode && from->resolveImageView;
    attach(walk, from->imageView, aspect, layers,
           (sl_captured_attachment){.role = role_of(aspect),
                                    .load = load_of(from->loadOp),
                                    .store = store_of(from->storeOp),
                                    .read_only = aspect != VK_IMAGE_ASPECT_COLOR_BIT &&
                                                 !(sl_layout_writes(from->imageLayout) & aspect),
                                    .resolved = resolved});
    if (resolved) {
        attach(walk, from->resolveImageView, aspect, layers,
               (sl_captured_attachment){.role = SL_ATTACHMENT_RESOLVE,
                                        .load = SL_LOAD_DONT_CARE,
                                        .store = SL_STORE_KEEP});
    }
}

static void begin_rendering(sl_walk *walk, const VkRenderingInfo *info) {
    const VkRenderingFragmentShadingRateAttachmentInfoKHR *rates = sl_chain_find(
        info->pNext, VK_STRUCTURE_TYPE_RENDERING_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR);
    const VkRenderingFragmentDensityMapAttachmentInfoEXT *densities = sl_chain_find(
        info->pNext, VK_STRUCTURE_TYPE_RENDERING_FRAGMENT_DENSITY_MAP_ATTACHMENT_INFO_EXT);
    bool resumes = walk->suspends;
    walk->rendering = true;
    walk->suspends = info->flags & VK_RENDERING_SUSPENDING_BIT;
    walk->render_pass = NULL;
    set_views(walk, info->viewMask);
    if (resumes) {
        return;
    }
    set_area(walk, info->renderArea);
    uint32_t layers = layers_of(info->viewMask, info->layerCount);
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++) {
        attach_given(walk, &info->pColorAttachments[i], VK_IMAGE_ASPECT_COLOR_BIT, layers);
    }
    attach_given(walk, info->pDepthAttachment, VK_IMAGE_ASPECT_DEPTH_BIT, layers);
    attach_given(walk, info->pStencilAttachment, VK_IMAGE_ASPECT_STENCIL_BIT, layers);
    consult(walk, rates ? rates->imageView : VK_NULL_HANDLE);
    consult(walk, densities ? densities->imageView : VK_NULL_HANDLE);
}

/* Which colour attachment a clear means depends on the subpass, so it counts for them all. */
static void clear_attachments(sl_walk *walk, const sl_CmdClearAttachments *clear) {
    VkImageAspectFlags aspects = 0;
    for (uint32_t i = 0; i < clear->attachmentCount; i++) {
        aspects |= clear->pAttachments[i].aspectMask;
    }
    SL_EACH (attachment, open_pass(walk)->attachments) {
        if ((attachment->target.aspects & aspects) && attachment->role <= SL_ATTACHMENT_STENCIL &&
            attachment->target.image != SL_NO_ROW) {
            sl_walk_access(walk, (sl_captured_access){.kind = SL_ACCESS_CLEAR,
                                                      .flags = SL_ACCESS_WRITES,
                                                      .buffer = SL_NO_ROW,
                                                      .target = attachment->target});
        }
    }
}

bool sl_walk_attachments(sl_walk *walk) {
    const sl_command_type *type = walk->command->type;
    if (!walk->pass) {
        return false;
    }
    if (type->role == SL_COMMAND_END_PASS) {
        walk->rendering = false;
        return true;
    }
    switch (type->id) {
        SL_ON(CmdBeginRenderPass, begin_render_pass(walk, it->pRenderPassBegin));
        SL_ON(CmdBeginRenderPass2, begin_render_pass(walk, it->pRenderPassBegin));
        SL_ON(CmdBeginRendering, begin_rendering(walk, it->pRenderingInfo));
        SL_ON(CmdClearAttachments, clear_attachments(walk, it));
    case SL_CmdNextSubpass:
    case SL_CmdNextSubpass2:
        enter_subpass(walk, walk->subpass + 1);
        return true;
    default:
        return false;
    }
}

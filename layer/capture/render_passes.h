/* What a render pass does with its attachments, whichever generation of Vulkan's made it. */
#ifndef SL_LAYER_CAPTURE_RENDER_PASSES_H
#define SL_LAYER_CAPTURE_RENDER_PASSES_H

#include "layer/pipelines/objects.h"

struct sl_pass_attachment {
    VkAttachmentLoadOp load, stencil_load;
    VkAttachmentStoreOp store, stencil_store;
    VkImageLayout initial_layout, stencil_initial_layout;

    /* In any subpass. */
    VkImageAspectFlags drawn;   /* it is a colour attachment, or one of depth and stencil */
    VkImageAspectFlags written; /* likewise, in a layout that is not read-only */
    bool input;
    bool resolved;
    bool receives_resolve;
    bool consulted; /* as a map of shading rates or densities */
};

/* These give a pass that has its subpasses its attachments and view masks. */
void sl_render_pass_detail(sl_render_pass *pass, const VkRenderPassCreateInfo *info);
void sl_render_pass_detail2(sl_render_pass *pass, const VkRenderPassCreateInfo2 *info);

/* Of depth and stencil, those that can be written in this layout. */
VkImageAspectFlags sl_layout_writes(VkImageLayout layout);

#endif

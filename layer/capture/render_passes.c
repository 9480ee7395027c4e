#include "layer/capture/render_passes.h"

enum {
    DEPTH = VK_IMAGE_ASPECT_DEPTH_BIT,
    STENCIL = VK_IMAGE_ASPECT_STENCIL_BIT,
};

VkImageAspectFlags sl_layout_writes(VkImageLayout layout) {
    switch (layout) {
    case VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL:
        return 0;
    case VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL:
        return STENCIL;
    case VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL:
        return DEPTH;
    default:
        return DEPTH | STENCIL;
    }
}

/* A spare one at the end stands for VK_ATTACHMENT_UNUSED. */
static sl_pass_attachment *attachment_at(const sl_render_pass *pass, uint32_t index) {
    return &pass->attachments[SL_MIN(index, pass->attachment_count)];
}

static void draw_to(sl_pass_attachment *attachment, VkImageAspectFlags aspects,
                    VkImageAspectFlags written) {
    attachment->drawn |= aspects;
    attachment->written |= written;
}

static void resolve(const sl_render_pass *pass, uint32_t from, uint32_t to) {
    attachment_at(pass, from)->resolved |= to != VK_ATTACHMENT_UNUSED;
    attachment_at(pass, to)->receives_resolve = true;
}

/* The two generations differ in their types, and not in the members read here. */
#define DESCRIBE_ATTACHMENTS(pass, info)                                                           \
    (pass)->attachment_count = (info)->attachmentCount;                                            \
    (pass)->attachments =                                                                          \
        SL_NEW_ARRAY((pass)->shared.arena, sl_pass_attachment, (info)->attachmentCount + 1);       \
    for (uint32_t i = 0; i < (info)->attachmentCount; i++) {                                       \
        __typeof__((info)->pAttachments) from = &(info)->pAttachments[i];                          \
        (pass)->attachments[i] =                                                                   \
            (sl_pass_attachment){.load = from->loadOp,                                             \
                                 .stencil_load = from->stencilLoadOp,                              \
                                 .store = from->storeOp,                                           \
                                 .stencil_store = from->stencilStoreOp,                            \
                                 .initial_layout = from->initialLayout,                            \
                                 .stencil_initial_layout = from->initialLayout};                   \
    }

#define DESCRIBE_SUBPASS(pass, subpass)                                                            \
    for (uint32_t j = 0; j < (subpass)->inputAttachmentCount; j++) {                               \
        attachment_at(pass, (subpass)->pInputAttachments[j].attachment)->input = true;             \
    }                                                                                              \
    for (uint32_t j = 0; j < (subpass)->colorAttachmentCount; j++) {                               \
        uint32_t color = (subpass)->pColorAttachments[j].attachment;                               \
        draw_to(attachment_at(pass, color), VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_ASPECT_COLOR_BIT); \
        if ((subpass)->pResolveAttachments) {                                                      \
            resolve(pass, color, (subpass)->pResolveAttachments[j].attachment);                    \
        }                                                                                          \
    }                                                                                              \
    if ((subpass)->pDepthStencilAttachment) {                                                      \
        draw_to(attachment_at(pass, (subpass)->pDepthStencilAttachment->attachment),               \
                DEPTH | STENCIL, sl_layout_writes((subpass)->pDepthStencilAttachment->layout));    \
    }

static void find_density_map(const sl_render_pass *pass, const void *chain) {
    const VkRenderPassFragmentDensityMapCreateInfoEXT *map =
        sl_chain_find(chain, VK_STRUCTURE_TYPE_RENDER_PASS_FRAGMENT_DENSITY_MAP_CREATE_INFO_EXT);
    if (map) {
        attachment_at(pass, map->fragmentDensityMapAttachment.attachment)->consulted = true;
    }
}

void sl_render_pass_detail(sl_render_pass *pass, const VkRenderPassCreateInfo *info) {
    const VkRenderPassMultiviewCreateInfo *views =
        sl_chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    DESCRIBE_ATTACHMENTS(pass, info)
    for (uint32_t i = 0; i < info->subpassCount; i++) {
        DESCRIBE_SUBPASS(pass, &info->pSubpasses[i])
        pass->subpasses.items[i].view_mask =
            views && views->subpassCount ? views->pViewMasks[i] : 0;
    }
    find_density_map(pass, info->pNext);
}

static void describe_extensions(const sl_render_pass *pass, const VkSubpassDescription2 *subpass) {
    const VkSubpassDescriptionDepthStencilResolve *depth =
        sl_chain_find(subpass->pNext, VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
    const VkFragmentShadingRateAttachmentInfoKHR *rates =
        sl_chain_find(subpass->pNext, VK_STRUCTURE_TYPE_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR);
    if (depth && depth->pDepthStencilResolveAttachment && subpass->pDepthStencilAttachment) {
        resolve(pass, subpass->pDepthStencilAttachment->attachment,
                depth->pDepthStencilResolveAttachment->attachment);
    }
    if (rates && rates->pFragmentShadingRateAttachment) {
        attachment_at(pass, rates->pFragmentShadingRateAttachment->attachment)->consulted = true;
    }
}

void sl_render_pass_detail2(sl_render_pass *pass, const VkRenderPassCreateInfo2 *info) {
    DESCRIBE_ATTACHMENTS(pass, info)
    for (uint32_t i = 0; i < info->attachmentCount; i++) {
        const VkAttachmentDescriptionStencilLayout *stencil = sl_chain_find(
            info->pAttachments[i].pNext, VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_STENCIL_LAYOUT);
        if (stencil) {
            pass->attachments[i].stencil_initial_layout = stencil->stencilInitialLayout;
        }
    }
    for (uint32_t i = 0; i < info->subpassCount; i++) {
        DESCRIBE_SUBPASS(pass, &info->pSubpasses[i])
        describe_extensions(pass, &info->pSubpasses[i]);
        pass->subpasses.items[i].view_mask = info->pSubpasses[i].viewMask;
    }
    find_density_map(pass, info->pNext);
}

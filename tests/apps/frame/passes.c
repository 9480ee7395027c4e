#include "frame/world.h"

#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT
#define RADIANCE_FORMAT VK_FORMAT_R16G16B16A16_SFLOAT
#define AS_COLOR VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL
#define AS_DEPTH VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL
#define AS_TEXTURE VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL

typedef struct attachment {
    const kit_image *image;
    VkFormat format;
    VkAttachmentLoadOp load;
    bool stored;
    VkImageLayout after;
} attachment;

static VkAttachmentDescription describe(attachment a) {
    const VkImageLayout within = a.format == DEPTH_FORMAT ? AS_DEPTH : AS_COLOR;
    return (VkAttachmentDescription){
        .format = a.format,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .loadOp = a.load,
        .storeOp = a.stored ? VK_ATTACHMENT_STORE_OP_STORE : VK_ATTACHMENT_STORE_OP_DONT_CARE,
        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
        .initialLayout = a.load == VK_ATTACHMENT_LOAD_OP_LOAD ? within : VK_IMAGE_LAYOUT_UNDEFINED,
        .finalLayout = a.after,
    };
}

static VkSubpassDependency full_dependency(uint32_t from, uint32_t to) {
    const VkPipelineStageFlags outside = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkPipelineStageFlags inside = VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT;
    return (VkSubpassDependency){
        .srcSubpass = from,
        .dstSubpass = to,
        .srcStageMask = from == VK_SUBPASS_EXTERNAL ? outside : inside,
        .dstStageMask = to == VK_SUBPASS_EXTERNAL ? outside : inside,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
}

/* One of the two may have no image. */
static stage create_stage(const world *w, attachment color, attachment depth) {
    const uint32_t colors = color.image != NULL;
    const VkAttachmentDescription attachments[] = {describe(colors ? color : depth),
                                                   describe(depth)};
    const VkSubpassDescription subpass = {
        .colorAttachmentCount = colors,
        .pColorAttachments = &(VkAttachmentReference){0, AS_COLOR},
        .pDepthStencilAttachment = depth.image ? &(VkAttachmentReference){colors, AS_DEPTH} : NULL,
    };
    const VkSubpassDependency dependencies[] = {full_dependency(VK_SUBPASS_EXTERNAL, 0),
                                                full_dependency(0, VK_SUBPASS_EXTERNAL)};
    const VkRenderPassCreateInfo pass = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = colors + (depth.image != NULL),
        .pAttachments = attachments,
        .subpassCount = 1,
        .pSubpasses = &subpass,
        .dependencyCount = KIT_COUNT(dependencies),
        .pDependencies = dependencies,
    };
    stage made;
    KIT_CREATE(w->gpu, RenderPass, &pass, &made.pass);

    VkImageView depth_view = depth.image ? depth.image->view : VK_NULL_HANDLE;
    const VkFramebufferCreateInfo framebuffer = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = made.pass,
        .attachmentCount = pass.attachmentCount,
        .pAttachments = (VkImageView[]){colors ? color.image->view : depth_view, depth_view},
        .width = w->size.width,
        .height = w->size.height,
        .layers = 1,
    };
    KIT_CREATE(w->gpu, Framebuffer, &framebuffer, &made.framebuffer);
    return made;
}

static kit_image create_image(const world *w, const char *name, VkFormat format,
                              VkImageUsageFlags usage) {
    usage |= format == DEPTH_FORMAT ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                    : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    const kit_image image = kit_image_create(w->gpu, w->size, format, usage);
    world_name(w, VK_OBJECT_TYPE_IMAGE, (uint64_t)image.handle, name);
    return image;
}

static void create_scene(world *w) {
    attachment color = {&w->radiance, RADIANCE_FORMAT, VK_ATTACHMENT_LOAD_OP_CLEAR, true,
                        AS_TEXTURE};
    attachment depth = {&w->depth, DEPTH_FORMAT, VK_ATTACHMENT_LOAD_OP_CLEAR,
                        w->wastes[NEEDLESS_LOAD_STORE], AS_DEPTH};
    if (w->wastes[MERGEABLE_PASSES]) {
        color.load = depth.load = VK_ATTACHMENT_LOAD_OP_LOAD;
        w->scene_again = create_stage(w, color, depth);
        color.load = depth.load = VK_ATTACHMENT_LOAD_OP_CLEAR;
        color.after = AS_COLOR;
        depth.stored = true;
    }
    w->scene = create_stage(w, color, depth);
}

void world_create_passes(world *w) {
    w->shadow_map = create_image(w, "shadow map", DEPTH_FORMAT, VK_IMAGE_USAGE_SAMPLED_BIT);
    w->radiance = create_image(w, "radiance", RADIANCE_FORMAT, VK_IMAGE_USAGE_SAMPLED_BIT);
    w->depth = create_image(w, "scene depth", DEPTH_FORMAT, 0);
    w->picture = create_image(w, "picture", KIT_COLOR_FORMAT, VK_IMAGE_USAGE_TRANSFER_SRC_BIT);

    const attachment none = {0};
    const attachment shadow_map = {&w->shadow_map, DEPTH_FORMAT, VK_ATTACHMENT_LOAD_OP_CLEAR, true,
                                   AS_TEXTURE};
    const attachment picture = {&w->picture, KIT_COLOR_FORMAT, VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                true, kit_transfer_read.layout};
    w->shadows = create_stage(w, none, shadow_map);
    create_scene(w);
    w->tone_map = create_stage(w, picture, none);
}

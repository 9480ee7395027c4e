/* Clears windows to one colour and presents them together: `window_app WxH... [OPTION...]`.
 *
 * Its swapchains are for rendering only. Each "more" takes every window to half its size or back,
 * with a new swapchain. It destroys the old one as early as it may, after waiting for its own work
 * alone. */
#include <stdio.h>
#include <stdlib.h>

#include "kit/inputs.h"
#include "kit/loop.h"
#include "kit/pipeline.h"

#include <GLFW/glfw3.h>

enum {
    WINDOW_LIMIT = 2,
    IMAGE_LIMIT = 8,
    WINDOW_SPACING = 400,
};

#define FORMAT VK_FORMAT_B8G8R8A8_UNORM

typedef struct window {
    GLFWwindow *glfw;
    uint32_t size[2];
    VkSurfaceKHR surface;
    VkExtent2D extent;
    VkSwapchainKHR swapchain;
    uint32_t image_count;
    VkImageView views[IMAGE_LIMIT];
    VkFramebuffer framebuffers[IMAGE_LIMIT];
    VkPipeline pipeline;
    VkSemaphore acquired;
    VkSemaphore rendered[IMAGE_LIMIT];
} window;

typedef struct app {
    kit_loop loop;
    const char *fragment;
    bool traces;
    bool imageless;
    bool binds_images;
    uint32_t present_family;
    kit_gpu *gpu;
    VkRenderPass pass;
    VkPipelineLayout layout;
    VkCommandBuffer commands;
    window windows[WINDOW_LIMIT];
    uint32_t count;
} app;

static void create_pass(app *a) {
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    const VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &(VkAttachmentDescription){.format = FORMAT,
                                                   .samples = VK_SAMPLE_COUNT_1_BIT,
                                                   .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                   .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                                   .finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR},
        .subpassCount = 1,
        .pSubpasses = &(VkSubpassDescription){.colorAttachmentCount = 1,
                                              .pColorAttachments =
                                                  &(VkAttachmentReference){
                                                      0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL}},
        .dependencyCount = 1,
        .pDependencies = &(VkSubpassDependency){VK_SUBPASS_EXTERNAL, 0, stage, stage, 0,
                                                VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT, 0},
    };
    KIT_CREATE(a->gpu, RenderPass, &info, &a->pass);
}

static void create_framebuffer(const app *a, window *w, uint32_t index) {
    const VkFramebufferAttachmentsCreateInfo described = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO,
        .attachmentImageInfoCount = 1,
        .pAttachmentImageInfos = &(VkFramebufferAttachmentImageInfo){
            .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENT_IMAGE_INFO,
            .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
            .width = w->extent.width,
            .height = w->extent.height,
            .layerCount = 1,
            .viewFormatCount = 1,
            .pViewFormats = &(VkFormat){FORMAT}}};
    const VkFramebufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .pNext = a->imageless ? &described : NULL,
        .flags = a->imageless ? VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT : 0,
        .renderPass = a->pass,
        .attachmentCount = 1,
        .pAttachments = &w->views[index],
        .width = w->extent.width,
        .height = w->extent.height,
        .layers = 1};
    KIT_CREATE(a->gpu, Framebuffer, &info, &w->framebuffers[index]);
}

/* An image of the app's own, in the memory of one of the swapchain's. */
static VkImage bind_image(const app *a, const window *w, uint32_t index) {
    const VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .pNext = &(VkImageSwapchainCreateInfoKHR){VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR,
                                                  NULL, w->swapchain},
        .imageType = VK_IMAGE_TYPE_2D,
        .format = FORMAT,
        .extent = {w->extent.width, w->extent.height, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    VkBindImageMemoryInfo binding = {
        .sType = VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO,
        .pNext = &(VkBindImageMemorySwapchainInfoKHR){
            VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR, NULL, w->swapchain, index}};
    KIT_CREATE(a->gpu, Image, &info, &binding.image);
    KIT_CHECK(vkBindImageMemory2(a->gpu->device, 1, &binding));
    return binding.image;
}

static void wrap_images(const app *a, window *w) {
    VkImage images[IMAGE_LIMIT];
    w->image_count = IMAGE_LIMIT;
    KIT_CHECK(vkGetSwapchainImagesKHR(a->gpu->device, w->swapchain, &w->image_count, images));
    for (uint32_t i = 0; i < w->image_count; i++) {
        const VkImageViewCreateInfo view = {
            .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
            .image = a->binds_images ? bind_image(a, w, i) : images[i],
            .viewType = VK_IMAGE_VIEW_TYPE_2D,
            .format = FORMAT,
            .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        KIT_CREATE(a->gpu, ImageView, &view, &w->views[i]);
        create_framebuffer(a, w, i);
        const VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
        KIT_CREATE(a->gpu, Semaphore, &semaphore, &w->rendered[i]);
    }
}

static VkPipeline create_pipeline(const app *a, VkExtent2D size) {
    kit_graphics graphics;
    kit_graphics_init(&graphics, &(kit_target){.size = size, .pass = a->pass}, a->layout);
    kit_graphics_add_stage(&graphics, VK_SHADER_STAGE_VERTEX_BIT,
                           kit_module(a->gpu, KIT_SHADER("fullscreen.vert")));
    kit_graphics_add_stage(&graphics, VK_SHADER_STAGE_FRAGMENT_BIT,
                           kit_module(a->gpu, a->fragment));
    return kit_graphics_create(a->gpu, &graphics);
}

static void fit_swapchain(const app *a, window *w) {
    VkSurfaceCapabilitiesKHR surface;
    KIT_CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(a->gpu->physical, w->surface, &surface));
    if (surface.currentExtent.width == w->extent.width) {
        return;
    }
    w->extent = surface.currentExtent;
    const VkSwapchainCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                           .surface = w->surface,
                                           .minImageCount = surface.minImageCount,
                                           .imageFormat = FORMAT,
                                           .imageExtent = w->extent,
                                           .imageArrayLayers = 1,
                                           .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                           .imageSharingMode = a->present_family
                                                                   ? VK_SHARING_MODE_CONCURRENT
                                                                   : VK_SHARING_MODE_EXCLUSIVE,
                                           .queueFamilyIndexCount = KIT_COUNT(a->gpu->families),
                                           .pQueueFamilyIndices = a->gpu->families,
                                           .preTransform = surface.currentTransform,
                                           .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                           .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                                           .oldSwapchain = w->swapchain};
    for (uint32_t i = 0; i < w->image_count; i++) {
        KIT_DESTROY(a->gpu, w->framebuffers[i]);
        KIT_DESTROY(a->gpu, w->views[i]);
    }
    KIT_CREATE(a->gpu, SwapchainKHR, &info, &w->swapchain);
    if (info.oldSwapchain) {
        KIT_DESTROY(a->gpu, info.oldSwapchain);
    }
    wrap_images(a, w);
    w->pipeline = a->fragment ? create_pipeline(a, w->extent) : VK_NULL_HANDLE;
}

/* Returns the image that it has cleared. */
static uint32_t clear_window(const app *a, window *w) {
    const uint32_t shift = a->loop.more % 2;
    if (w->extent.width != w->size[0] >> shift) {
        glfwSetWindowSize(w->glfw, (int)(w->size[0] >> shift), (int)(w->size[1] >> shift));
        fit_swapchain(a, w);
    }
    uint32_t index = 0;
    if (vkAcquireNextImageKHR(a->gpu->device, w->swapchain, UINT64_MAX, w->acquired, VK_NULL_HANDLE,
                              &index) < 0) {
        kit_exit(EXIT_FAILURE, "no image");
    }
    const VkRenderPassAttachmentBeginInfo view = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO,
        .attachmentCount = 1,
        .pAttachments = &w->views[index]};
    const VkRenderPassBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .pNext = a->imageless ? &view : NULL,
        .renderPass = a->pass,
        .framebuffer = w->framebuffers[index],
        .renderArea.extent = w->extent,
        .clearValueCount = 1,
        .pClearValues = &(VkClearValue){.color.float32 = {0.2F, 0.4F, 0.6F, 1}}};
    kit_begin(a->commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    vkCmdBeginRenderPass(a->commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    if (w->pipeline) {
        vkCmdBindPipeline(a->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, w->pipeline);
        const float pushed[] = {(float)w->extent.width, (float)w->extent.height, 3, 4};
        vkCmdPushConstants(a->commands, a->layout, VK_SHADER_STAGE_ALL, 0, sizeof(pushed), pushed);
        vkCmdDraw(a->commands, 3, 1, 0, 0);
    }
    vkCmdEndRenderPass(a->commands);
    kit_end(a->commands);
    const VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &w->acquired,
        .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT},
        .commandBufferCount = 1,
        .pCommandBuffers = &a->commands,
        .signalSemaphoreCount = 1,
        .pSignalSemaphores = &w->rendered[index]};
    KIT_CHECK(vkQueueSubmit(a->gpu->queues[0], 1, &submit, a->gpu->fence));
    kit_wait(a->gpu, a->gpu->fence);
    return index;
}

static void draw_frame(app *a) {
    VkSwapchainKHR swapchains[WINDOW_LIMIT];
    VkSemaphore rendered[WINDOW_LIMIT];
    uint32_t indices[WINDOW_LIMIT];
    for (uint32_t i = 0; i < a->count; i++) {
        indices[i] = clear_window(a, &a->windows[i]);
        swapchains[i] = a->windows[i].swapchain;
        rendered[i] = a->windows[i].rendered[indices[i]];
    }
    const VkPresentInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                   .waitSemaphoreCount = a->count,
                                   .pWaitSemaphores = rendered,
                                   .swapchainCount = a->count,
                                   .pSwapchains = swapchains,
                                   .pImageIndices = indices};
    if (vkQueuePresentKHR(a->present_family ? a->gpu->other_queue : a->gpu->queues[0], &info) < 0) {
        kit_exit(EXIT_FAILURE, "the present failed");
    }
    if (a->traces) {
        printf("%.6f\n", glfwGetTime());
    }
}

static void open_window(const app *a, window *w) {
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    w->glfw = glfwCreateWindow((int)w->size[0], (int)w->size[1], "window_app", NULL, NULL);
    if (!w->glfw) {
        kit_exit(EXIT_FAILURE, "no window");
    }
    glfwSetWindowPos(w->glfw, WINDOW_SPACING * (int)(w - a->windows), 0);
    KIT_CHECK(glfwCreateWindowSurface(a->gpu->instance, w->glfw, NULL, &w->surface));
    const VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    KIT_CREATE(a->gpu, Semaphore, &semaphore, &w->acquired);
}

static VkInstance create_instance(uint32_t version) {
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = version};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    if (!glfwInit()) {
        kit_exit(EXIT_FAILURE, "no display");
    }
    info.ppEnabledExtensionNames = glfwGetRequiredInstanceExtensions(&info.enabledExtensionCount);
    VkInstance instance;
    KIT_CHECK(vkCreateInstance(&info, NULL, &instance));
    return instance;
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
    app *a = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &a->loop;
    } else if (key == 'f') {
        a->fragment = value;
    } else if (key == 'b') {
        a->binds_images = true;
    } else if (key == 'i') {
        a->imageless = true;
    } else if (key == 'p') {
        kit_parse_numbers(state, value, ',', 1, &a->present_family);
    } else if (key == 't') {
        a->traces = true;
    } else if (key == ARGP_KEY_ARG && a->count < WINDOW_LIMIT) {
        kit_parse_numbers(state, value, 'x', 2, a->windows[a->count++].size);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

int main(int count, char **arguments) {
    static app a;
    const struct argp parser = {
        .options =
            (const struct argp_option[]){
                {"fragment", 'f', "FILE", 0,
                 "Draw with this shader, which is pushed the size, 3 and 4", 0},
                {"bind-images", 'b', NULL, 0, "Draw to images that are bound to the swapchain", 0},
                {"imageless", 'i', NULL, 0, "Use imageless framebuffers", 0},
                {"present-family", 'p', "N", 0, "Present on a queue of this family", 0},
                {"trace", 't', NULL, 0, "Print the second at which each frame ends", 0},
                {0}},
        .parser = parse_option,
        .args_doc = "WxH...",
        .children = (const struct argp_child[]){{.argp = &kit_loop_options}, {0}}};
    argp_parse(&parser, count, arguments, 0, NULL, &a);
    const uint32_t version = a.imageless || a.binds_images ? VK_API_VERSION_1_2 : 0;
    VkInstance instance = create_instance(version);
    a.gpu = kit_gpu_create(&(kit_needs){.version = version,
                                        .every_feature = a.imageless,
                                        .other_family = a.present_family,
                                        .instance = instance,
                                        .extensions = {VK_KHR_SWAPCHAIN_EXTENSION_NAME}});
    a.commands = kit_commands(a.gpu, a.gpu->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    create_pass(&a);
    a.layout = kit_layout(a.gpu, 0, NULL);
    for (uint32_t i = 0; i < a.count; i++) {
        open_window(&a, &a.windows[i]);
    }
    while (kit_next_frame(&a.loop)) {
        draw_frame(&a);
    }
    kit_gpu_destroy(a.gpu);
    for (uint32_t i = 0; i < a.count; i++) {
        vkDestroySurfaceKHR(instance, a.windows[i].surface, NULL);
    }
    vkDestroyInstance(instance, NULL);
    glfwTerminate();
    return EXIT_SUCCESS;
}

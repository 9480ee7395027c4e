/* Wastes in their plainest form, and after them frames that look wasteful and are not. */
#include "wastes/sketch.h"

static void begin_with(sketch *s, const kit_image *image, VkAttachmentLoadOp load, brush b,
                       VkDescriptorSet set) {
    sketch_begin(s, image, load, 0);
    sketch_use(s, b);
    sketch_bind(s, set);
}

/* The picture's pass, with its first draw. */
static void begin(sketch *s, brush b) {
    begin_with(s, &s->picture, VK_ATTACHMENT_LOAD_OP_CLEAR, b, s->own->red_set);
    sketch_draw(s, 0);
}

static void finish(sketch *s) {
    sketch_draw(s, 1);
    sketch_end(s);
}

static void clean(sketch *s) {
    begin(s, TINTED);
    finish(s);
}

static void switch_set(sketch *s, VkDescriptorSet set) {
    begin(s, TINTED);
    sketch_bind(s, set);
    finish(s);
}

static void same_set(sketch *s) {
    switch_set(s, s->own->red_set);
}

static void twin_set(sketch *s) {
    switch_set(s, s->own->twin_set);
}

static void equal_buffer(sketch *s) {
    switch_set(s, s->own->also_red_set);
}

static void same_viewport(sketch *s) {
    begin(s, TINTED);
    sketch_set_viewport(s);
    finish(s);
}

static void unread_set(sketch *s) {
    begin(s, FLAT);
    finish(s);
}

static void unread_texture(sketch *s) {
    begin_with(s, &s->picture, VK_ATTACHMENT_LOAD_OP_CLEAR, DEAF, s->own->echo_sets[0]);
    finish(s);
}

static void unread_vertices(sketch *s) {
    begin(s, TINTED);
    vkCmdBindVertexBuffers(s->commands, 1, 1, &s->vertices.handle, &(VkDeviceSize){0});
    finish(s);
}

static void alternate_sets(sketch *s, brush b) {
    begin(s, b);
    for (uint32_t i = 1; i < 6; i++) {
        sketch_bind(s, i % 2 ? s->own->green_set : s->own->red_set);
        sketch_draw(s, i);
    }
    sketch_end(s);
}

static void alternating_sets(sketch *s) {
    alternate_sets(s, TINTED);
}

static void alternating_pipelines(sketch *s) {
    begin(s, TINTED);
    for (uint32_t i = 1; i < 20; i++) {
        sketch_use(s, i % 2 ? FLAT : TINTED);
        sketch_draw(s, 0);
    }
    sketch_end(s);
}

static void one_triangle(sketch *s) {
    begin(s, BLENDED);
    for (uint32_t i = 1; i < 10; i++) {
        sketch_shift(s, i);
        sketch_draw(s, 0);
    }
    sketch_end(s);
}

static void recurring_group(sketch *s) {
    begin(s, TINTED);
    for (uint32_t i = 1; i < 12; i++) {
        if (i % 3 != 1) {
            sketch_use(s, i % 3 ? FLAT : TINTED);
        }
        sketch_draw(s, i % 3);
    }
    sketch_end(s);
}

static void update_red(sketch *s, float red) {
    const float tint[] = {red, 0, 0, 0.5F};
    sketch_barrier(s);
    vkCmdUpdateBuffer(s->commands, s->own->red.handle, 0, sizeof(tint), tint);
}

static void same_update(sketch *s) {
    update_red(s, 1);
    clean(s);
}

static void same_descriptors(sketch *s) {
    sketch_describe(s, s->own->red_set, &s->own->red);
    clean(s);
}

static void empty_load(sketch *s) {
    sketch_discard(s, &s->picture);
    begin_with(s, &s->picture, VK_ATTACHMENT_LOAD_OP_LOAD, TINTED, s->own->red_set);
    finish(s);
}

static void unread_image(sketch *s) {
    clean(s);
    begin_with(s, &s->scraps[0], VK_ATTACHMENT_LOAD_OP_CLEAR, TINTED, s->own->red_set);
    finish(s);
}

static void cleared_again(sketch *s) {
    clean(s);
    clean(s);
}

static void draw_on(sketch *s) {
    begin_with(s, &s->picture, VK_ATTACHMENT_LOAD_OP_LOAD, TINTED, s->own->red_set);
    finish(s);
}

static void split_pass(sketch *s) {
    clean(s);
    draw_on(s);
}

static void draw_all(sketch *s, brush b) {
    begin(s, b);
    vkCmdDraw(s->commands, 3 * SKETCH_TRIANGLES, 1, 0, 0);
    sketch_end(s);
}

static void large_mesh(sketch *s) {
    draw_all(s, TINTED);
}

static void idle_queue(sketch *s) {
    clean(s);
    s->idles = true;
}

static void blended_alternation(sketch *s) {
    alternate_sets(s, BLENDED);
}

static void blended_mesh(sketch *s) {
    draw_all(s, BLENDED);
}

static void many_instances(sketch *s) {
    begin(s, TINTED);
    vkCmdDraw(s->commands, 3, SKETCH_TRIANGLES, 3, 0);
    sketch_end(s);
}

static void set_for_later(sketch *s) {
    begin(s, FLAT);
    sketch_use(s, TINTED);
    finish(s);
}

static void changing_update(sketch *s) {
    update_red(s, 1 / (float)(s->number + 1));
    clean(s);
}

static void split_by_update(sketch *s) {
    clean(s);
    update_red(s, 1 / (float)(s->number + 1));
    draw_on(s);
}

/* Each frame draws to one scrap image, and reads what the frame before has left in the other. */
static void history(sketch *s) {
    begin_with(s, &s->scraps[s->number % 2], VK_ATTACHMENT_LOAD_OP_CLEAR, ECHO,
               s->own->echo_sets[1 - s->number % 2]);
    finish(s);
    clean(s);
}

static void occlusion_queries(sketch *s) {
    const uint32_t first = s->number % SKETCH_FLIGHTS * 16;
    vkCmdResetQueryPool(s->commands, s->queries, first, 16);
    begin(s, TINTED);
    for (uint32_t i = 1; i < 16; i++) {
        sketch_shift(s, i);
        vkCmdBeginQuery(s->commands, s->queries, first + i, 0);
        sketch_draw(s, 0);
        vkCmdEndQuery(s->commands, s->queries, first + i);
    }
    sketch_end(s);
}

/* Each has to bind everything again. */
static void secondaries(sketch *s) {
    const VkCommandBufferInheritanceRenderingInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &(VkFormat){KIT_COLOR_FORMAT},
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    const VkCommandBufferInheritanceInfo inheritance = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, .pNext = &rendering};
    const VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
        .pInheritanceInfo = &inheritance,
    };
    for (uint32_t i = 0; i < 2; i++) {
        s->commands = s->own->secondaries[i];
        KIT_CHECK(vkBeginCommandBuffer(s->commands, &info));
        sketch_prepare(s);
        sketch_use(s, TINTED);
        sketch_bind(s, s->own->red_set);
        sketch_draw(s, i);
        kit_end(s->commands);
    }
    s->commands = s->own->commands;
    sketch_begin(s, &s->picture, VK_ATTACHMENT_LOAD_OP_CLEAR,
                 VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(s->commands, 2, s->own->secondaries);
    sketch_end(s);
}

const sketch_scenario sketch_scenarios[] = {
    {"same-set", same_set},
    {"twin-set", twin_set},
    {"same-viewport", same_viewport},
    {"unread-set", unread_set},
    {"unread-texture", unread_texture},
    {"unread-vertices", unread_vertices},
    {"alternating-sets", alternating_sets},
    {"alternating-pipelines", alternating_pipelines},
    {"one-triangle", one_triangle},
    {"recurring-group", recurring_group},
    {"same-update", same_update},
    {"same-descriptors", same_descriptors},
    {"equal-buffer", equal_buffer},
    {"empty-load", empty_load},
    {"unread-image", unread_image},
    {"cleared-again", cleared_again},
    {"split-pass", split_pass},
    {"large-mesh", large_mesh},
    {"idle-queue", idle_queue},

    {"clean", clean},
    {"blended-alternation", blended_alternation},
    {"blended-mesh", blended_mesh},
    {"many-instances", many_instances},
    {"set-for-later", set_for_later},
    {"changing-update", changing_update},
    {"split-by-update", split_by_update},
    {"accumulation", draw_on},
    {"history", history},
    {"occlusion-queries", occlusion_queries},
    {"secondaries", secondaries},
    {0},
};

/* One frame's commands, with the wastes that are switched on. */
#include "frame/world.h"

enum {
    STATUES = 12, /* balls 0 to 11: the even ones of stone, the odd ones of metal */
    TREES = 6,
    TREE_PARTS = 3,
    PEBBLE = 12,
    TRUNK = 13, /* and the next two */
    LENS = 16,
    HILL = 17,
};

typedef struct recorder {
    const world *w;
    VkCommandBuffer commands;
} recorder;

static void begin_label(recorder r, const char *name) {
    const VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                        .pLabelName = name};
    KIT_FUNCTION(r.w->gpu, vkCmdBeginDebugUtilsLabelEXT)(r.commands, &label);
}

static void end_label(recorder r) {
    KIT_FUNCTION(r.w->gpu, vkCmdEndDebugUtilsLabelEXT)(r.commands);
}

static void begin_pass(recorder r, const char *name, const stage *s) {
    static const VkClearValue clear[] = {{.color = {{0.1F, 0.2F, 0.4F, 1}}},
                                         {.depthStencil = {1, 0}}};
    const bool depth_only = s == &r.w->shadows;
    const VkRenderPassBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = s->pass,
        .framebuffer = s->framebuffer,
        .renderArea.extent = r.w->size,
        .clearValueCount = 2 - depth_only,
        .pClearValues = clear + depth_only,
    };
    begin_label(r, name);
    vkCmdBeginRenderPass(r.commands, &info, VK_SUBPASS_CONTENTS_INLINE);
}

static void end_pass(recorder r) {
    vkCmdEndRenderPass(r.commands);
    end_label(r);
}

static void bind_set(recorder r, uint32_t slot, VkDescriptorSet set) {
    vkCmdBindDescriptorSets(r.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, r.w->layout, slot, 1, &set,
                            0, NULL);
}

static void bind_pipeline(recorder r, VkPipeline pipeline) {
    vkCmdBindPipeline(r.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
}

static void use(recorder r, VkPipeline pipeline, material m) {
    bind_pipeline(r, pipeline);
    bind_set(r, SET_MATERIAL, r.w->materials[m]);
}

static void place(recorder r, placement at) {
    vkCmdPushConstants(r.commands, r.w->layout, VK_SHADER_STAGE_ALL, 0, sizeof(at), &at);
}

static void draw(recorder r, uint32_t ball, uint32_t first_instance, uint32_t instances) {
    const mesh *m = &r.w->balls[ball];
    vkCmdDrawIndexed(r.commands, m->indices, instances, m->first_index, m->first_vertex,
                     first_instance);
}

static void sway(recorder r, const flight *f) {
    const kit_use vertex_read = {.stages = VK_PIPELINE_STAGE_VERTEX_SHADER_BIT,
                                 .access = VK_ACCESS_SHADER_READ_BIT};
    begin_label(r, "Sway");
    kit_barrier(r.commands, vertex_read, kit_compute_write);
    vkCmdBindPipeline(r.commands, VK_PIPELINE_BIND_POINT_COMPUTE, r.w->swaying);
    vkCmdBindDescriptorSets(r.commands, VK_PIPELINE_BIND_POINT_COMPUTE, r.w->layout, SET_FRAME, 1,
                            &f->set, 0, NULL);
    vkCmdDispatch(r.commands, 1, 1, 1);
    kit_barrier(r.commands, kit_compute_write, vertex_read);
    end_label(r);
}

static void bind_what_lasts(recorder r, const flight *f) {
    const VkExtent2D size = r.w->size;
    vkCmdSetViewport(r.commands, 0, 1,
                     &(VkViewport){0, 0, (float)size.width, (float)size.height, 0, 1});
    vkCmdSetScissor(r.commands, 0, 1, &(VkRect2D){.extent = size});
    vkCmdBindVertexBuffers(r.commands, 0, 1, &r.w->vertices.handle, &(VkDeviceSize){0});
    vkCmdBindIndexBuffer(r.commands, r.w->indices.handle, 0, VK_INDEX_TYPE_UINT16);
    bind_set(r, SET_FRAME, f->set);
}

static const placement pebbles = {-0.75F, 0.7F, 0.5F, 0.04F};

static void cast_shadows(recorder r) {
    begin_pass(r, "Shadows", &r.w->shadows);
    bind_pipeline(r, r.w->shadowing);
    if (r.w->wastes[UNUSED_BINDING]) {
        bind_set(r, SET_MATERIAL, r.w->materials[STONE]);
    }
    place(r, pebbles);
    draw(r, PEBBLE, 0, MOST_INSTANCES);
    end_pass(r);
}

static void draw_trees(recorder r) {
    const bool one_by_one = r.w->wastes[REPEATER];
    for (uint32_t tree = 0; tree < (one_by_one ? TREES : 1); tree++) {
        for (uint32_t part = 0; part < TREE_PARTS; part++) {
            place(r, (placement){-0.25F, -0.6F - 0.08F * (float)part, 0.4F, 0.045F});
            draw(r, TRUNK + part, tree, one_by_one ? 1 : TREES);
        }
    }
}

/* Single triangles of the hill, no two from the same vertices. */
static void draw_leaves(recorder r) {
    const mesh *hill = &r.w->balls[HILL];
    const uint32_t triangles = hill->indices / 3;
    for (uint32_t i = 0; i + CLEAN_DRAWS < r.w->draws; i++) {
        place(r, (placement){(float)(i % 251) / 126 - 1, (float)(i % 241) / 121 - 1, 0.7F, 0.05F});
        vkCmdDrawIndexed(r.commands, 3, 1, hill->first_index + i % triangles * 3,
                         (int32_t)(i / triangles), 0);
    }
}

static void draw_pebbles(recorder r) {
    place(r, pebbles);
    if (!r.w->wastes[FLATLINER]) {
        draw(r, PEBBLE, 0, MOST_INSTANCES);
        return;
    }
    for (uint32_t i = 0; i < MOST_INSTANCES; i++) {
        draw(r, PEBBLE, i, 1);
    }
}

/* Stone is in use when it starts. */
static void draw_statues(recorder r) {
    bool metal = false;
    for (uint32_t i = 0; i < STATUES; i++) {
        const uint32_t statue = r.w->wastes[FLIP_FLOP] ? i : i * 2 % STATUES + i * 2 / STATUES;
        if (statue % 2 != metal) {
            metal = !metal;
            use(r, metal ? r.w->shiny : r.w->lit, metal ? METAL : STONE);
        } else if (r.w->wastes[REDUNDANT_BIND] && i == 0) {
            bind_pipeline(r, r.w->lit);
        }
        place(r, (placement){0.16F * (float)statue - 0.88F, 0.2F, 0.3F, 0.07F});
        draw(r, statue, 0, 1);
    }
}

static void draw_glass(recorder r) {
    const placement lens = {0, 0, 0.1F, 0.4F};
    use(r, r.w->glass, GLASS);
    place(r, lens);
    draw(r, LENS, 0, 1);
    if (r.w->wastes[SAME_VALUE_WRITE]) {
        place(r, lens);
    }
    draw(r, HILL, 3, 1);
}

static void draw_scene(recorder r) {
    begin_pass(r, "Scene", &r.w->scene);
    bind_set(r, SET_TEXTURE, r.w->shadow_set);
    use(r, r.w->terrain, GRASS);
    place(r, (placement){0, 0.9F, 0.9F, 1.5F});
    draw(r, HILL, 0, 1);

    begin_label(r, "Plants");
    bind_pipeline(r, r.w->lit);
    draw_trees(r);
    draw_leaves(r);
    end_label(r);

    bind_set(r, SET_MATERIAL, r.w->materials[STONE]);
    draw_pebbles(r);
    draw_statues(r);
    if (r.w->wastes[MERGEABLE_PASSES]) {
        end_pass(r);
        begin_pass(r, "Glass", &r.w->scene_again);
    }
    draw_glass(r);
    end_pass(r);
}

static void tone_map(recorder r, const flight *f) {
    begin_pass(r, "Tone map", &r.w->tone_map);
    bind_pipeline(r, r.w->toning);
    bind_set(r, SET_TEXTURE, r.w->radiance_set);
    vkCmdDraw(r.commands, 3, 1, 0, 0);
    end_pass(r);

    const VkBufferImageCopy region = kit_image_region(&r.w->picture);
    vkCmdCopyImageToBuffer(r.commands, r.w->picture.handle, kit_transfer_read.layout,
                           f->pixels.handle, 1, &region);
    kit_barrier(r.commands, kit_transfer_write, kit_host_read);
}

void world_record(const world *w, const flight *f) {
    const recorder r = {w, f->commands};
    kit_begin(r.commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    sway(r, f);
    bind_what_lasts(r, f);
    cast_shadows(r);
    draw_scene(r);
    tone_map(r, f);
    kit_end(r.commands);
}

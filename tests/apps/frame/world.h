/* The small renderer of frame_app. A frame has four passes:
 *
 *   Sway       a dispatch that places the instances
 *   Shadows    depth only
 *   Scene      lit and shiny opaque meshes, then glass
 *   Tone map   one triangle, whose result is copied to the host */
#ifndef FRAME_WORLD_H
#define FRAME_WORLD_H

#include "kit/pipeline.h"

enum {
    FRAMES_IN_FLIGHT = 2,
    MOST_INSTANCES = 16,
    CLEAN_DRAWS = 21,
    MOST_DRAWS = 50000,
    BALLS = 18, /* meshes, no two alike: ball n has 3 + n rings of 8 quads */
    BALL_SEGMENTS = 8,
};

/* Each plants what the insight of that name is about, and leaves the picture as it is. */
typedef enum waste {
    REDUNDANT_BIND,
    UNUSED_BINDING,
    FLIP_FLOP,
    FLATLINER,
    REPEATER,
    SAME_VALUE_WRITE,
    NEEDLESS_LOAD_STORE,
    MERGEABLE_PASSES,
    NO_CULLING,
    CPU_WAITS,
    WASTES,
} waste;

enum {
    SET_FRAME,
    SET_TEXTURE,
    SET_MATERIAL,
    SETS,
};

typedef enum material {
    GRASS,
    STONE,
    METAL,
    GLASS,
    MATERIALS,
} material;

typedef struct mesh {
    uint32_t first_index, indices;
    int32_t first_vertex;
} mesh;

/* The push constants. */
typedef struct placement {
    float x, y, z, scale;
} placement;

typedef struct stage {
    VkRenderPass pass;
    VkFramebuffer framebuffer;
} stage;

/* What a frame in flight has to itself. */
typedef struct flight {
    VkCommandBuffer commands;
    VkFence done;
    bool pending;
    kit_buffer sun, pixels;
    VkDescriptorSet set;
} flight;

typedef struct world {
    bool wastes[WASTES];
    uint32_t draws;
    VkExtent2D size;

    kit_gpu *gpu;
    kit_buffer vertices, indices, sway;
    mesh balls[BALLS];
    kit_image shadow_map, radiance, depth, picture;
    stage shadows, scene, scene_again, tone_map;
    VkDescriptorSetLayout set_layouts[SETS];
    VkPipelineLayout layout;
    VkDescriptorSet shadow_set, radiance_set, materials[MATERIALS];
    VkPipeline swaying, shadowing, terrain, lit, shiny, glass, toning;
    flight flights[FRAMES_IN_FLIGHT];
} world;

/* Fills in all that follows `size`. */
void world_create(world *w);
void world_create_meshes(world *w);
void world_create_passes(world *w);

void world_name(const world *w, VkObjectType type, uint64_t handle, const char *name);
kit_buffer world_buffer(const world *w, const char *name, VkDeviceSize size,
                        VkBufferUsageFlags usage);

void world_record(const world *w, const flight *f);

#endif

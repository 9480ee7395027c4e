/* What waste_app's scenarios draw with: tiny triangles, dynamic rendering, no depth, no labels and
 * no names. Two frames are in flight, each with its own command buffer, uniforms and sets. */
#ifndef WASTES_SKETCH_H
#define WASTES_SKETCH_H

#include "kit/inputs.h"
#include "kit/pipeline.h"

enum {
    SKETCH_TRIANGLES = 1000,
    SKETCH_FLIGHTS = 2,
};

typedef enum brush {
    TINTED,  /* reads the set's uniforms */
    FLAT,    /* reads no descriptor */
    BLENDED, /* like TINTED */
    ECHO,    /* reads an echo set's uniforms and its texture */
    DEAF,    /* takes an echo set, and reads only its uniforms */
    BRUSHES,
} brush;

typedef struct sketch_flight {
    VkCommandBuffer commands, secondaries[2];
    VkFence done;
    kit_buffer red, also_red, green;
    VkDescriptorSet red_set, twin_set, also_red_set, green_set; /* the twin has `red` too */
    VkDescriptorSet echo_sets[2]; /* `red`, and the scrap image of that number */
} sketch_flight;

typedef struct sketch_layout {
    VkDescriptorSetLayout of_set;
    VkPipelineLayout of_pipeline;
} sketch_layout;

typedef struct sketch {
    kit_gpu *gpu;
    kit_image picture;   /* can be copied, and never is */
    kit_image scraps[2]; /* can be sampled */
    kit_buffer vertices;
    VkQueryPool queries; /* of occlusion, 16 for each flight */
    sketch_layout plain, echo;
    VkPipeline brushes[BRUSHES];
    sketch_flight flights[SKETCH_FLIGHTS];

    /* Of the frame that is being recorded. */
    uint32_t number;
    const sketch_flight *own;
    VkCommandBuffer commands;
    bool idles; /* after its submission */
} sketch;

typedef struct sketch_scenario {
    const char *name;
    void (*record)(sketch *s);
} sketch_scenario;

extern const sketch_scenario sketch_scenarios[]; /* the last has no name */

void sketch_open(sketch *s);
void sketch_describe(const sketch *s, VkDescriptorSet set, const kit_buffer *uniforms);

/* Orders all work before it and after it. Images stay in the general layout. */
void sketch_barrier(const sketch *s);
void sketch_discard(const sketch *s, const kit_image *image);

/* Begins a pass that stores the image. It sets the viewport, the vertices and the push constants,
 * unless `flags` leaves the drawing to secondaries. */
void sketch_begin(const sketch *s, const kit_image *image, VkAttachmentLoadOp load,
                  VkRenderingFlags flags);
void sketch_prepare(const sketch *s);
void sketch_end(const sketch *s);

void sketch_set_viewport(const sketch *s);
void sketch_use(const sketch *s, brush b);
void sketch_bind(const sketch *s, VkDescriptorSet set);
void sketch_shift(const sketch *s, uint32_t steps);
void sketch_draw(const sketch *s, uint32_t triangle);

#endif

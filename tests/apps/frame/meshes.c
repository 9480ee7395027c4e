#include <math.h>

#include "frame/world.h"

enum {
    MOST_RINGS = BALLS + 2,
    ROW = BALL_SEGMENTS + 1,
};

static void add_vertices(float (*positions)[3], uint32_t rings) {
    for (uint32_t ring = 0; ring <= rings; ring++) {
        for (uint32_t segment = 0; segment < ROW; segment++) {
            const float down = (float)M_PI * (float)ring / (float)rings;
            const float around = 2 * (float)M_PI * (float)segment / BALL_SEGMENTS;
            float *position = positions[ring * ROW + segment];
            position[0] = sinf(down) * cosf(around);
            position[1] = cosf(down);
            position[2] = sinf(down) * sinf(around);
        }
    }
}

static void add_indices(uint16_t *indices, uint32_t rings) {
    static const uint32_t corners[] = {0, 1, ROW, 1, ROW + 1, ROW};
    for (uint32_t quad = 0; quad < rings * BALL_SEGMENTS; quad++) {
        for (uint32_t i = 0; i < KIT_COUNT(corners); i++) {
            *indices++ = (uint16_t)(quad / BALL_SEGMENTS * ROW + quad % BALL_SEGMENTS + corners[i]);
        }
    }
}

void world_create_meshes(world *w) {
    w->vertices = world_buffer(w, "mesh vertices", sizeof(float[BALLS][MOST_RINGS + 1][ROW][3]),
                               VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    w->indices =
        world_buffer(w, "mesh indices", sizeof(uint16_t[BALLS][MOST_RINGS][BALL_SEGMENTS][6]),
                     VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    mesh next = {0};
    for (uint32_t i = 0; i < BALLS; i++) {
        const uint32_t rings = 3 + i;
        next.indices = rings * BALL_SEGMENTS * 6;
        add_vertices((float(*)[3])w->vertices.data + next.first_vertex, rings);
        add_indices((uint16_t *)w->indices.data + next.first_index, rings);
        w->balls[i] = next;
        next.first_index += next.indices;
        next.first_vertex += (int32_t)((rings + 1) * ROW);
    }
}

/* no-culling: large opaque meshes are drawn two-sided. */
#include "server/frame/insights/findings.h"

enum {
    /* Of one instance. Quads, cards and boxes, which are often seen from both sides, have fewer. */
    FEWEST_TRIANGLES = 256,
};

static uint64_t triangles_of(const sl_captured_draw *draw) {
    uint64_t all = draw->measured == SL_MEASURED ? draw->primitives : draw->vertices / 3;
    return all / SL_MAX(draw->instances, 1) / SL_MAX(draw->parts, 1);
}

static bool has_colour(const sl_captured_pass *pass) {
    SL_EACH (attachment, pass->attachments) {
        if (attachment->role == SL_ATTACHMENT_COLOR) {
            return true;
        }
    }
    return false;
}

/* Shadow casters, cut-out foliage and shaders that ask which side they are on are two-sided on
 * purpose. An indirect draw does not tell one large mesh from many small instances. */
static bool is_solid_mesh(const sl_search *search, const sl_captured_draw *draw) {
    const sl_captured_shader *fragment = search->analysis->pipelines[draw->pipeline].fragment;
    return sl_draw_is_opaque(draw) && (draw->flags & SL_DRAW_TRIANGLES) &&
           !(draw->flags & SL_DRAW_INDIRECT) && fragment && !fragment->discards &&
           !fragment->faces && has_colour(&search->capture->passes.items[draw->pass]);
}

void sl_find_two_sided_meshes(sl_search *search) {
    for (size_t i = 0; i < search->capture->draws.count; i++) {
        const sl_captured_draw *draw = &search->capture->draws.items[i];
        if ((draw->flags & SL_DRAW_CULLS) || triangles_of(draw) < FEWEST_TRIANGLES ||
            !is_solid_mesh(search, draw)) {
            continue;
        }
        sl_finding *finding = sl_finding_about(search, SL_INSIGHT_NO_CULLING, draw->pipeline);
        if (!finding->what) {
            finding->what =
                sl_format(search->scratch, "\"%s\" draws a large opaque mesh without culling",
                          search->analysis->pipelines[draw->pipeline].name);
            finding->remedy = "If the mesh is closed, cull its back faces: they are about half of "
                              "its triangles.";
            finding->row = "pipeline";
        }
        sl_finding_add_draw(search, finding, i, 1);
    }
}

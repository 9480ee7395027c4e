/* The commands that draw, dispatch and trace rays. */
#include "layer/capture/walk.h"

#include "layer/support/hash.h"

#include <string.h>

/* A draw's counts, with a hash of its range for `geometry`. */

static void issue(sl_captured_draw *draw, uint32_t count, uint32_t instances, uint32_t first,
                  int32_t vertex_offset) {
    uint32_t range[] = {count, first, (uint32_t)vertex_offset};
    draw->vertices += (uint64_t)count * instances;
    draw->instances = instances;
    draw->geometry = sl_hash(draw->geometry, range, sizeof range);
}

static void issue_several(sl_captured_draw *draw, const sl_CmdDrawMultiEXT *multi) {
    draw->parts = multi->drawCount;
    for (size_t i = 0; i < multi->drawCount; i++) {
        VkMultiDrawInfoEXT part;
        memcpy(&part, (const char *)multi->pVertexInfo + i * multi->stride, sizeof part);
        issue(draw, part.vertexCount, multi->instanceCount, part.firstVertex, 0);
    }
}

static void issue_several_indexed(sl_captured_draw *draw, const sl_CmdDrawMultiIndexedEXT *multi) {
    draw->parts = multi->drawCount;
    for (size_t i = 0; i < multi->drawCount; i++) {
        VkMultiDrawIndexedInfoEXT part;
        memcpy(&part, (const char *)multi->pIndexInfo + i * multi->stride, sizeof part);
        issue(draw, part.indexCount, multi->instanceCount, part.firstIndex,
              multi->pVertexOffset ? *multi->pVertexOffset : part.vertexOffset);
    }
}

static void launch(sl_captured_draw *draw, uint64_t x, uint64_t y, uint64_t z) {
    draw->groups = x * y * z;
}

static void take_from(sl_walk *walk, sl_captured_draw *draw, VkBuffer arguments, uint32_t parts) {
    draw->parts = parts;
    sl_walk_access_buffer(walk, SL_RESOURCE(walk->gpu, BUFFER, arguments, SL_NOW),
                          SL_ACCESS_GEOMETRY, SL_ACCESS_READS);
}

/* False for a command whose counts the layer does not know. */
static bool read_counts(sl_walk *walk, sl_captured_draw *draw) {
    switch (walk->command->type->id) {
        SL_ON(CmdDraw, issue(draw, it->vertexCount, it->instanceCount, it->firstVertex, 0));
        SL_ON(CmdDrawIndexed,
              issue(draw, it->indexCount, it->instanceCount, it->firstIndex, it->vertexOffset));
        SL_ON(CmdDrawMultiEXT, issue_several(draw, it));
        SL_ON(CmdDrawMultiIndexedEXT, issue_several_indexed(draw, it));
        SL_ON(CmdDrawIndirect, take_from(walk, draw, it->buffer, it->drawCount));
        SL_ON(CmdDrawIndexedIndirect, take_from(walk, draw, it->buffer, it->drawCount));
        SL_ON(CmdDrawIndirectCount, take_from(walk, draw, it->buffer, it->maxDrawCount));
        SL_ON(CmdDrawIndexedIndirectCount, take_from(walk, draw, it->buffer, it->maxDrawCount));
        SL_ON(CmdDrawIndirectByteCountEXT, take_from(walk, draw, it->counterBuffer, 1));
        SL_ON(CmdDrawMeshTasksEXT, launch(draw, it->groupCountX, it->groupCountY, it->groupCountZ));
        SL_ON(CmdDrawMeshTasksNV, launch(draw, it->taskCount, 1, 1));
        SL_ON(CmdDrawMeshTasksIndirectEXT, take_from(walk, draw, it->buffer, it->drawCount));
        SL_ON(CmdDrawMeshTasksIndirectCountEXT,
              take_from(walk, draw, it->buffer, it->maxDrawCount));
        SL_ON(CmdDispatch, launch(draw, it->groupCountX, it->groupCountY, it->groupCountZ));
        SL_ON(CmdDispatchBase, launch(draw, it->groupCountX, it->groupCountY, it->groupCountZ));
        SL_ON(CmdDispatchIndirect, take_from(walk, draw, it->buffer, 1));
        SL_ON(CmdTraceRaysKHR, launch(draw, it->width, it->height, it->depth));
    default:
        return false;
    }
}

static uint32_t flags_of_command(const sl_command_type *type) {
    return (strstr(type->name, "Indexed") ? SL_DRAW_INDEXED : 0) |
           (strstr(type->name, "Indirect") ? SL_DRAW_INDIRECT : 0) |
           (strstr(type->name, "MeshTasks") || strstr(type->name, "Cluster") ? SL_DRAW_MESH : 0) |
           (type->role == SL_COMMAND_DISPATCH ? SL_DRAW_DISPATCH : 0) |
           (type->role == SL_COMMAND_TRACE ? SL_DRAW_TRACE : 0);
}

/* State. */

static uint32_t flags_of_state(const sl_bound *bound, const sl_program *program) {
    uint32_t flags =
        (program->fixed_flags & ~program->dynamic_flags) | (bound->flags & program->dynamic_flags);
    flags |= flags & SL_DRAW_COVERS_BY_ALPHA ? SL_DRAW_BLENDS : 0;
    flags &= ~(uint32_t)(SL_DRAW_COVERS_BY_ALPHA |
                         (flags & SL_DRAW_TESTS_DEPTH ? 0 : SL_DRAW_WRITES_DEPTH));
    return program->known ? flags | SL_DRAW_STATE_KNOWN : 0;
}

static uint32_t find_vertex_bindings(const sl_bound *bound, const sl_program *program) {
    if (!program->known) {
        return UINT32_MAX;
    }
    uint32_t bindings = program->vertex_bindings;
    for (uint64_t rest = program->has_vertex_input ? 0 : program->inputs; rest; rest &= rest - 1) {
        bindings |= bound->binding_bits[__builtin_ctzll(rest)];
    }
    return bindings;
}

static void fetch_from(sl_walk *walk, sl_captured_draw *draw, sl_bound_buffer source) {
    draw->geometry = sl_key_of_pair(draw->geometry, source.identity);
    sl_walk_access_buffer(walk, source.buffer, SL_ACCESS_GEOMETRY, SL_ACCESS_READS);
}

static void fetch_geometry(sl_walk *walk, sl_captured_draw *draw, const sl_program *program) {
    draw->vertex_bindings = find_vertex_bindings(&walk->bound, program);
    for (uint32_t rest = draw->vertex_bindings; rest; rest &= rest - 1) {
        fetch_from(walk, draw, walk->bound.vertices[__builtin_ctz(rest)]);
    }
    if (draw->flags & SL_DRAW_INDEXED) {
        fetch_from(walk, draw, walk->bound.indices);
    }
    draw->geometry = draw->flags & SL_DRAW_INDIRECT ? 0 : draw->geometry;
}

static sl_measured measure(sl_walk *walk, const sl_captured_draw *draw, bool is_known) {
    const sl_captured_pass *pass = &walk->capture->passes.items[draw->pass];
    if (pass->left_out) {
        return SL_UNMEASURED_LEFT_OUT;
    }
    if (walk->app_statistics) {
        return SL_UNMEASURED_APP_QUERY;
    }
    bool is_draw = !(draw->flags & (SL_DRAW_DISPATCH | SL_DRAW_TRACE));
    if (!walk->gpu->has_statistics_queries || walk->gpu->unsupported || !is_known ||
        !walk->pass->begin.workload || (draw->flags & SL_DRAW_TRACE) ||
        is_draw != walk->rendering || (!is_draw && !walk->gpu->can_query_dispatches)) {
        return SL_UNMEASURED_UNSUPPORTED;
    }
    if (walk->queries) {
        sl_statistics kind = !is_draw                     ? SL_STATISTICS_COMPUTE
                             : draw->flags & SL_DRAW_MESH ? SL_STATISTICS_MESH
                                                          : SL_STATISTICS_VERTICES;
        sl_queries_add(walk->queries, walk->pass, walk->position, kind, walk->views,
                       (uint32_t)(draw - walk->capture->draws.items));
    }
    return SL_UNMEASURED_FAILED; /* until its query comes back */
}

void sl_walk_draw(sl_walk *walk) {
    const sl_command_type *type = walk->command->type;
    sl_capture *capture = walk->capture;
    if (!walk->pass) {
        return;
    }
    sl_work_kind work = type->role == SL_COMMAND_DRAW       ? SL_WORK_RENDER
                        : type->role == SL_COMMAND_DISPATCH ? SL_WORK_DISPATCH
                                                            : SL_WORK_TRACE;
    const sl_program *program = sl_walk_bound_program(walk, work);
    SL_ADD_ROW(
        walk, draws,
        {.pass = (uint32_t)capture->passes.count - 1,
         .subpass = walk->subpass,
         .pipeline = program->row,
         .command = sl_footage_text(walk->footage, type->name),
         .label = walk->labels.count ? walk->labels.items[walk->labels.count - 1] : SL_NO_ROW,
         .flags = flags_of_command(type) | walk->draw_flags |
                  (walk->app_queries ? SL_DRAW_IN_QUERY : 0) |
                  (work == SL_WORK_RENDER ? flags_of_state(&walk->bound, program) : 0),
         .parts = 1});
    walk->draw_flags &= ~(uint32_t)SL_DRAW_AFTER_BARRIER;
    sl_captured_draw *draw = &capture->draws.items[capture->draws.count - 1];
    capture->passes.items[draw->pass].draws.count++;
    bool is_known = read_counts(walk, draw);
    draw->flags |= is_known ? 0 : SL_DRAW_INDIRECT;
    if (work == SL_WORK_RENDER && !(draw->flags & SL_DRAW_MESH)) {
        fetch_geometry(walk, draw, program);
    }
    sl_walk_use_descriptors(walk, &walk->bound.points[work], program);
    draw->measured = measure(walk, draw, is_known);
}

/* All of a submission's queries are reset where its first measured pass begins, which is outside
 * every render pass. Under multiview a query takes one place for each view, and the driver may
 * spread its counts over them as it likes. */
#include "layer/capture/queries.h"

#include "layer/capture/footage.h"

#define STATISTIC(name) VK_QUERY_PIPELINE_STATISTIC_##name##_BIT

/* In the order of their bits, which is that of the results. */
static const struct {
    VkQueryPipelineStatisticFlags bit;
    size_t offset;
} statistics[] = {
    {STATISTIC(INPUT_ASSEMBLY_VERTICES), offsetof(sl_captured_draw, vertices)},
    {STATISTIC(INPUT_ASSEMBLY_PRIMITIVES), offsetof(sl_captured_draw, primitives)},
    {STATISTIC(VERTEX_SHADER_INVOCATIONS), offsetof(sl_captured_draw, vertices_shaded)},
    {STATISTIC(GEOMETRY_SHADER_INVOCATIONS), offsetof(sl_captured_draw, geometry_invocations)},
    {STATISTIC(FRAGMENT_SHADER_INVOCATIONS), offsetof(sl_captured_draw, fragments)},
    {STATISTIC(TESSELLATION_CONTROL_SHADER_PATCHES), offsetof(sl_captured_draw, patches)},
    {STATISTIC(TESSELLATION_EVALUATION_SHADER_INVOCATIONS),
     offsetof(sl_captured_draw, evaluations)},
    {STATISTIC(COMPUTE_SHADER_INVOCATIONS), offsetof(sl_captured_draw, invocations)},
};

static const VkQueryPipelineStatisticFlags wanted[SL_STATISTICS_KINDS] = {
    [SL_STATISTICS_VERTICES] =
        STATISTIC(INPUT_ASSEMBLY_VERTICES) | STATISTIC(INPUT_ASSEMBLY_PRIMITIVES) |
        STATISTIC(VERTEX_SHADER_INVOCATIONS) | STATISTIC(GEOMETRY_SHADER_INVOCATIONS) |
        STATISTIC(FRAGMENT_SHADER_INVOCATIONS) | STATISTIC(TESSELLATION_CONTROL_SHADER_PATCHES) |
        STATISTIC(TESSELLATION_EVALUATION_SHADER_INVOCATIONS),
    [SL_STATISTICS_MESH] = STATISTIC(FRAGMENT_SHADER_INVOCATIONS),
    [SL_STATISTICS_COMPUTE] = STATISTIC(COMPUTE_SHADER_INVOCATIONS),
};

typedef struct pool {
    VkQueryPool handle;
    uint32_t count;
    sl_block copy;
} pool;

typedef struct query {
    const sl_queries *all;
    sl_position position;
    sl_statistics kind;
    uint32_t first, views;
    uint32_t draw;
    bool resets;
} query;

struct sl_queries {
    sl_arena *arena;
    sl_gpu *gpu;
    sl_footage *footage;
    pool pools[SL_STATISTICS_KINDS];
    SL_ARRAY(query) each;
    sl_position reset;
    bool abandoned;
};

static size_t stride_of(sl_statistics kind) {
    return (size_t)__builtin_popcount(wanted[kind]) * sizeof(uint64_t);
}

sl_queries *sl_queries_create(const sl_receipt *receipt, sl_footage *footage) {
    sl_queries *queries = SL_NEW(receipt->arena, sl_queries);
    *queries = (sl_queries){
        .arena = receipt->arena, .gpu = receipt->gpu, .footage = sl_hold(receipt->arena, footage)};
    return queries;
}

void sl_queries_add(sl_queries *queries, const sl_pass *pass, sl_position position,
                    sl_statistics kind, uint32_t views, uint32_t draw) {
    queries->reset = queries->each.count ? queries->reset : pass->begin;
    SL_PUSH(queries->arena, &queries->each,
            {queries, position, kind, queries->pools[kind].count, views, draw, false});
    queries->pools[kind].count += views;
}

/* Recording. */

static void record_reset(sl_replay *replay, const void *arguments) {
    const sl_queries *queries = arguments;
    for (const pool *each = queries->pools; each < queries->pools + SL_STATISTICS_KINDS; each++) {
        if (each->count && !queries->abandoned) {
            replay->calls->CmdResetQueryPool(replay->target, each->handle, 0, each->count);
        }
    }
}

static void record_begin(sl_replay *replay, const void *arguments) {
    const query *one = arguments;
    if (one->resets) {
        record_reset(replay, one->all);
    }
    if (!one->all->abandoned) {
        replay->calls->CmdBeginQuery(replay->target, one->all->pools[one->kind].handle, one->first,
                                     0);
    }
}

static void record_end(sl_replay *replay, const void *arguments) {
    const query *one = arguments;
    if (!one->all->abandoned) {
        replay->calls->CmdEndQuery(replay->target, one->all->pools[one->kind].handle, one->first);
    }
}

static bool create_pool(sl_queries *queries, sl_statistics kind) {
    sl_gpu *gpu = queries->gpu;
    pool *made = &queries->pools[kind];
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_PIPELINE_STATISTICS,
                                  .queryCount = made->count,
                                  .pipelineStatistics = wanted[kind]};
    sl_error error;
    if (!sl_block_allocate(gpu, SL_HEAP_READBACK, made->count * stride_of(kind), &made->copy,
                           &error)) {
        return false;
    }
    sl_hand_over(queries->arena, made->copy.slab);
    if (gpu->calls.CreateQueryPool(gpu->handle, &info, NULL, &made->handle) != VK_SUCCESS) {
        return false;
    }
    SL_OWN(queries->arena, gpu, gpu->calls.DestroyQueryPool, made->handle);
    return true;
}

bool sl_queries_insert(sl_queries *queries, sl_arena *scratch) {
    for (sl_statistics kind = 0; kind < SL_STATISTICS_KINDS; kind++) {
        if (queries->pools[kind].count && !create_pool(queries, kind)) {
            return false;
        }
    }
    if (!queries->each.count) {
        return false;
    }
    /* A dispatch begins its own pass, and insertions at one moment have no order. */
    query *first = queries->each.items;
    sl_position reset = queries->reset;
    first->resets =
        reset.workload == first->position.workload && reset.moment == first->position.moment;
    if (!first->resets) {
        SL_PUSH(scratch, &reset.workload->insertions, {reset.moment, record_reset, queries});
    }
    SL_EACH (one, queries->each) {
        sl_insertions *insertions = &one->position.workload->insertions;
        SL_PUSH(scratch, insertions, {one->position.moment, record_begin, one});
        SL_PUSH(scratch, insertions, {one->position.moment + 1, record_end, one});
    }
    return true;
}

void sl_queries_abandon(sl_queries *queries) {
    if (queries) {
        queries->abandoned = true;
    }
}

/* Results. */

void sl_queries_record_copy(const sl_queries *queries, VkCommandBuffer commands) {
    for (sl_statistics kind = 0; kind < SL_STATISTICS_KINDS && !queries->abandoned; kind++) {
        const pool *each = &queries->pools[kind];
        if (each->count) {
            queries->gpu->calls.CmdCopyQueryPoolResults(
                commands, each->handle, 0, each->count, each->copy.buffer, each->copy.offset,
                stride_of(kind), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        }
    }
}

/* What the app issued is known better than the device would tell it. */
static void add_results(sl_captured_draw *draw, sl_statistics kind, const uint64_t *results) {
    for (size_t i = 0; i < SL_COUNT(statistics); i++) {
        if (!(wanted[kind] & statistics[i].bit)) {
            continue;
        }
        uint64_t result = *results++;
        if (statistics[i].bit != STATISTIC(INPUT_ASSEMBLY_VERTICES) ||
            (draw->flags & SL_DRAW_INDIRECT)) {
            *(uint64_t *)((char *)draw + statistics[i].offset) += result;
        }
    }
}

sl_footage *sl_queries_absorb(const sl_queries *queries) {
    for (size_t i = 0; i < queries->each.count && !queries->abandoned; i++) {
        const query *one = &queries->each.items[i];
        sl_captured_draw *draw = &queries->footage->capture.draws.items[one->draw];
        const char *results = queries->pools[one->kind].copy.host;
        for (size_t place = one->first; place < one->first + one->views; place++) {
            add_results(draw, one->kind,
                        (const uint64_t *)(results + place * stride_of(one->kind)));
        }
        draw->measured = SL_MEASURED;
    }
    return queries->footage;
}

/* A GPU overlaps passes where it can, and then their times cannot be told apart. So each timestamp
 * waits for all before it, and a barrier holds back all behind it: a pass is timed running alone.
 * Both lie outside the render pass, where multiview needs no further queries and a tiling driver
 * has not reordered anything. */
#include "layer/timing/stamps.h"

#include <math.h>

enum {
    QUERIES_PER_PAIR = 2,
};

const char *sl_stamps_obstacle(const sl_gpu *gpu, const sl_pass *pass) {
    if (gpu->unsupported) {
        return "the layer leaves this device alone";
    }
    if (!pass->end.workload) {
        return "a part of the pass is in a command buffer that cannot be replayed";
    }
    return gpu->timestamp_bits.items[pass->end.workload->recording->family]
               ? NULL
               : "the queue that runs it has no timestamps";
}

sl_stamps *sl_stamps_create(sl_arena *owner, sl_gpu *gpu, uint32_t family, size_t pair_count) {
    sl_stamps *stamps = SL_NEW(owner, sl_stamps);
    *stamps = (sl_stamps){.pair_count = (uint32_t)pair_count,
                          .valid_bits = gpu->timestamp_bits.items[family],
                          .nanoseconds_per_tick = gpu->timestamp_period};
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = QUERIES_PER_PAIR * stamps->pair_count};
    sl_error error;
    if (!sl_block_allocate(gpu, SL_HEAP_READBACK, info.queryCount * sizeof(uint64_t), &stamps->copy,
                           &error)) {
        return NULL;
    }
    sl_hand_over(owner, stamps->copy.slab);
    if (gpu->calls.CreateQueryPool(gpu->handle, &info, NULL, &stamps->pool) != VK_SUCCESS) {
        return NULL;
    }
    SL_OWN(owner, gpu, gpu->calls.DestroyQueryPool, stamps->pool);
    return stamps;
}

void sl_stamps_record(const sl_stamps *stamps, const sl_device_calls *calls,
                      VkCommandBuffer commands, uint32_t pair, sl_stamp_side side) {
    uint32_t query = QUERIES_PER_PAIR * pair + side;
    if (side == SL_STAMP_BEGIN) {
        calls->CmdResetQueryPool(commands, stamps->pool, query, QUERIES_PER_PAIR);
    }
    calls->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamps->pool, query);
    calls->CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                              VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 0, NULL);
}

typedef struct stamp {
    const sl_stamps *stamps;
    uint32_t pair;
    sl_stamp_side side;
} stamp;

static void record_stamp(sl_replay *replay, const void *arguments) {
    const stamp *wanted = arguments;
    if (!wanted->stamps->abandoned) {
        sl_stamps_record(wanted->stamps, replay->calls, replay->target, wanted->pair, wanted->side);
    }
}

static void insert_stamp(sl_arena *arena, sl_position position, stamp wanted) {
    SL_PUSH(arena, &position.workload->insertions,
            {position.moment, record_stamp, sl_arena_copy(arena, &wanted, sizeof wanted)});
}

void sl_stamps_insert(const sl_stamps *stamps, sl_arena *scratch, sl_passes passes) {
    for (uint32_t i = 0; i < passes.count; i++) {
        insert_stamp(scratch, passes.items[i]->begin, (stamp){stamps, i, SL_STAMP_BEGIN});
        insert_stamp(scratch, passes.items[i]->end, (stamp){stamps, i, SL_STAMP_END});
    }
}

void sl_stamps_record_copy(const sl_stamps *stamps, const sl_device_calls *calls,
                           VkCommandBuffer commands) {
    calls->CmdCopyQueryPoolResults(commands, stamps->pool, 0, QUERIES_PER_PAIR * stamps->pair_count,
                                   stamps->copy.buffer, stamps->copy.offset, sizeof(uint64_t),
                                   VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

uint64_t sl_stamps_ticks(const sl_stamps *stamps, uint32_t pair, sl_stamp_side side) {
    return ((const uint64_t *)stamps->copy.host)[(size_t)QUERIES_PER_PAIR * pair + side];
}

double sl_stamps_between(const sl_stamps *stamps, uint64_t from, uint64_t to) {
    uint64_t mask = stamps->valid_bits < 64 ? (1ull << stamps->valid_bits) - 1 : UINT64_MAX;
    uint64_t ahead = (to - from) & mask;
    double ticks = ahead > mask / 2 ? -(double)((from - to) & mask) : (double)ahead;
    return ticks * stamps->nanoseconds_per_tick / 1e6;
}

double sl_stamps_milliseconds(const sl_stamps *stamps, uint32_t pair) {
    double time = sl_stamps_between(stamps, sl_stamps_ticks(stamps, pair, SL_STAMP_BEGIN),
                                    sl_stamps_ticks(stamps, pair, SL_STAMP_END));
    return time < 0 ? NAN : time;
}

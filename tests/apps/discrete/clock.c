/* Timestamps have 36 bits and tick every 52 ns. Those that are copied to a buffer are made up: in
 * any pool each query is 10,000 ticks after the one before, and the clock wraps after the first. */
#include "discrete/discrete.h"

enum {
    TICKS_BETWEEN_QUERIES = 10000,
};

static VkResult create_pool(VkDevice device, const VkQueryPoolCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkQueryPool *pool) {
    LOCKED;
    const VkResult result = NEXT(CreateQueryPool)(device, info, allocator, pool);
    if (result == VK_SUCCESS) {
        RECORD(*pool)->is_timestamps = info->queryType == VK_QUERY_TYPE_TIMESTAMP;
    }
    return result;
}

static void copy_results(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count,
                         VkBuffer buffer, VkDeviceSize offset, VkDeviceSize stride,
                         VkQueryResultFlags flags) {
    LOCKED;
    mark_for_host(commands, false);
    NEXT(CmdCopyQueryPoolResults)(commands, pool, first, count, buffer, offset, stride, flags);
    for (uint64_t i = 0; RECORD(pool)->is_timestamps && i < count; i++) {
        const uint64_t ticks =
            ((first + i) * TICKS_BETWEEN_QUERIES - 1) & ((1ull << TIMESTAMP_BITS) - 1);
        const size_t size = flags & VK_QUERY_RESULT_64_BIT ? sizeof(uint64_t) : sizeof(uint32_t);
        NEXT(CmdUpdateBuffer)(commands, buffer, offset + i * stride, size, &ticks);
    }
}

const hook clock_hooks[] = {
    HOOK(CreateQueryPool, create_pool),
    HOOK(CmdCopyQueryPoolResults, copy_results),
    {0},
};

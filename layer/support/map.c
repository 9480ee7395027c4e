#include "layer/support/map.h"

#include "base/array.h"

#include <stdlib.h>

void sl_map_insert(sl_map *map, uint64_t handle, void *value) {
    _Atomic(sl_map_node *) *bucket = &map->buckets[sl_handle_hash(handle, SL_MAP_BITS)];
    for (sl_map_node *node = *bucket; node; node = node->next) {
        void *vacant = NULL;
        if (atomic_compare_exchange_strong(&node->value, &vacant, value)) {
            node->handle = handle;
            return;
        }
    }
    sl_map_node *added = sl_allocate(1, sizeof *added);
    added->handle = handle;
    added->value = value;
    added->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &added->next, added)) {
    }
}

void *sl_map_remove(sl_map *map, uint64_t handle) {
    sl_map_node *node = handle ? map->buckets[sl_handle_hash(handle, SL_MAP_BITS)] : NULL;
    for (; node; node = node->next) {
        uint64_t expected = handle;
        if (atomic_compare_exchange_strong(&node->handle, &expected, 0)) {
            return atomic_exchange(&node->value, NULL);
        }
    }
    return NULL;
}

void sl_map_clear(sl_map *map, void (*release)(void *value)) {
    for (size_t i = 0; i < SL_COUNT(map->buckets); i++) {
        while (map->buckets[i]) {
            sl_map_node *node = map->buckets[i];
            map->buckets[i] = node->next;
            if (node->value) {
                release(node->value);
            }
            free(node);
        }
    }
}

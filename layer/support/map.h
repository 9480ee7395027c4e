/* A map from handles to pointers that is read without a lock, since every recorded command looks
 * something up. Any thread may change it, but not for a handle that another thread is using: Vulkan
 * asks the same of the app.
 *
 * A node is never freed before the map, only reused in its bucket, so a reader cannot be left on a
 * dangling one. A zeroed map is empty. */
#ifndef SL_LAYER_SUPPORT_MAP_H
#define SL_LAYER_SUPPORT_MAP_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SL_MAP_BITS = 13,
};

typedef struct sl_map_node {
    _Atomic uint64_t handle; /* 0 while the node is vacant or being filled */
    _Atomic(void *) value;   /* NULL while it is vacant */
    struct sl_map_node *next;
} sl_map_node;

typedef struct sl_map {
    _Atomic(sl_map_node *) buckets[1 << SL_MAP_BITS];
} sl_map;

/* A number below 2^bits. Handles are often aligned addresses, so all their bits must count. */
static inline size_t sl_handle_hash(uint64_t handle, unsigned bits) {
    return (size_t)((handle * 0x9E3779B97F4A7C15u) >> (64 - bits));
}

static inline void *sl_map_find(sl_map *map, uint64_t handle) {
    sl_map_node *node = handle ? map->buckets[sl_handle_hash(handle, SL_MAP_BITS)] : NULL;
    while (node && node->handle != handle) {
        node = node->next;
    }
    void *value = node ? node->value : NULL;
    /* A layout may be destroyed while commands that name it are read, and its node be reused. */
    return value && node->handle == handle ? value : NULL;
}

/* Neither is 0. A handle that is there already is then there twice. */
void sl_map_insert(sl_map *map, uint64_t handle, void *value);

/* Returns the value, or NULL if there was none. */
void *sl_map_remove(sl_map *map, uint64_t handle);

/* Hands every value to `release` and frees the nodes. Nobody else may be using the map. */
void sl_map_clear(sl_map *map, void (*release)(void *value));

#endif

/* Whatever has several owners starts with an sl_shared and lives in an arena of its own. The last
 * release destroys that arena, which in turn releases all that was held by it. Any thread may call
 * these. */
#ifndef SL_LAYER_SUPPORT_SHARED_H
#define SL_LAYER_SUPPORT_SHARED_H

#include "base/arena.h"

#include <stdatomic.h>

typedef struct sl_shared {
    atomic_uint references;
    sl_arena *arena;
} sl_shared;

/* Zeroed, with one reference. */
#define SL_SHARED_NEW(type) ((type *)sl_shared_create(sizeof(type)))
void *sl_shared_create(size_t size) __attribute__((returns_nonnull));

/* All of these allow NULL, and those with a result return `shared`. */
void *sl_retain(void *shared);
void sl_release(void *shared);

/* Keeps it alive as long as the arena, with a new reference. */
void *sl_hold(sl_arena *arena, void *shared);

/* The same with the caller's reference. */
void *sl_hand_over(sl_arena *arena, void *shared);

#endif

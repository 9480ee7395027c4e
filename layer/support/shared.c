#include "layer/support/shared.h"

void *sl_shared_create(size_t size) {
    sl_arena *arena = sl_arena_create();
    sl_shared *shared = sl_arena_allocate(arena, 1, size);
    shared->references = 1;
    shared->arena = arena;
    return shared;
}

void *sl_retain(void *shared) {
    if (shared) {
        ((sl_shared *)shared)->references++;
    }
    return shared;
}

void sl_release(void *shared) {
    sl_shared *released = shared;
    if (released && --released->references == 0) {
        sl_arena_destroy(released->arena);
    }
}

void *sl_hold(sl_arena *arena, void *shared) {
    return sl_hand_over(arena, sl_retain(shared));
}

void *sl_hand_over(sl_arena *arena, void *shared) {
    if (shared) {
        sl_arena_defer(arena, sl_release, shared);
    }
    return shared;
}

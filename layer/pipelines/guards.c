#include "layer/pipelines/guards.h"

#include <utlist.h>

sl_guard *sl_guard_for(sl_arena *arena, sl_gpu *gpu, sl_edit *edit, sl_error *error) {
    sl_guard *guard = NULL;
    LL_SEARCH_SCALAR(gpu->guards, guard, edit, edit);
    if (guard) {
        return sl_hold(arena, guard);
    }
    guard = sl_hand_over(arena, SL_SHARED_NEW(sl_guard));
    if (!sl_block_allocate(gpu, SL_HEAP_SHADER, sizeof(uint32_t), &guard->word, error)) {
        return NULL;
    }
    sl_hand_over(guard->shared.arena, guard->word.slab);
    guard->edit = sl_hold(guard->shared.arena, edit);
    if (edit) {
        sl_retain(guard);
        LL_PREPEND(gpu->guards, guard);
        sl_wake_link();
    }
    return guard;
}

uint32_t sl_guard_read(const sl_guard *guard) {
    return guard ? *(const volatile uint32_t *)guard->word.host : 0;
}

void sl_guards_drop(sl_gpu *gpu, const sl_edit *edit) {
    for (sl_guard **link = &gpu->guards; *link;) {
        sl_guard *guard = *link;
        if (!edit || guard->edit == edit) {
            *link = guard->next;
            sl_release(guard);
        } else {
            link = &guard->next;
        }
    }
}

bool sl_guards_next_trip(sl_arena *arena, sl_gpu *gpu, sl_guard_trip *trip) {
    for (const sl_guard *guard = gpu->guards; guard; guard = guard->next) {
        uint32_t loop = sl_guard_read(guard);
        if (loop && !guard->edit->guard_reported) {
            guard->edit->guard_reported = true;
            *trip = (sl_guard_trip){sl_string_copy(arena, guard->edit->swap.id), loop};
            return true;
        }
    }
    return false;
}

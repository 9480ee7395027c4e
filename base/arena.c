#include "base/arena.h"

#include "base/sanitizer.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer this much before each allocation is out of bounds, as is all that is not
 * yet handed out. So an overrun inside a chunk is caught as one of malloc's would be. */
#define RED_ZONE (SL_ADDRESS_SANITIZER ? 64 : 0)

/* Many arenas hold one small object, so chunks start small and double. */
enum {
    FIRST_CHUNK = 512,
    LARGEST_SHARED_CHUNK = 1 << 20,
};

typedef struct chunk {
    struct chunk *next;
    size_t capacity;
    size_t used;
    alignas(max_align_t) unsigned char data[];
} chunk;

typedef struct deferred {
    struct deferred *next;
    void (*release)(void *);
    void *resource;
} deferred;

struct sl_arena {
    chunk *chunks; /* the first one is being filled */
    deferred *deferred;
    size_t holders;
};

_Noreturn static void out_of_memory(void) {
    fputs("shadeline: out of memory\n", stderr);
    abort();
}

static size_t checked_size(size_t count, size_t size) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX / 2) {
        out_of_memory();
    }
    return total ? total : 1;
}

void *sl_allocate(size_t count, size_t size) {
    void *memory = calloc(1, checked_size(count, size));
    if (!memory) {
        out_of_memory();
    }
    return memory;
}

void *sl_reallocate(void *memory, size_t count, size_t size) {
    void *moved = realloc(memory, checked_size(count, size));
    if (!moved) {
        out_of_memory();
    }
    return moved;
}

sl_arena *sl_arena_create(void) {
    return sl_allocate(1, sizeof(sl_arena));
}

static void run_deferred(sl_arena *arena) {
    while (arena->deferred) {
        deferred *call = arena->deferred;
        arena->deferred = call->next;
        call->release(call->resource);
    }
}

static void free_chunks(chunk *first) {
    while (first) {
        chunk *next = first->next;
        free(first);
        first = next;
    }
}

void sl_arena_destroy(sl_arena *arena) {
    if (arena && arena->holders) {
        arena->holders--;
    } else if (arena) {
        run_deferred(arena);
        free_chunks(arena->chunks);
        free(arena);
    }
}

static void let_go(void *held) {
    sl_arena_destroy(held);
}

sl_arena *sl_arena_create_in(sl_arena *parent) {
    sl_arena *arena = sl_arena_create();
    sl_arena_defer(parent, let_go, arena);
    return arena;
}

void sl_arena_hold(sl_arena *holder, sl_arena *held) {
    held->holders++;
    sl_arena_defer(holder, let_go, held);
}

void sl_arena_reset(sl_arena *arena) {
    run_deferred(arena);
    chunk *kept = arena->chunks;
    if (kept) {
        free_chunks(kept->next);
        kept->next = NULL;
        kept->used = 0;
        ASAN_POISON_MEMORY_REGION(kept->data, kept->capacity);
    }
}

static chunk *add_chunk(sl_arena *arena, size_t needed) {
    chunk *current = arena->chunks;
    size_t usual = current ? 2 * current->capacity : FIRST_CHUNK;
    if (usual > LARGEST_SHARED_CHUNK) {
        usual = LARGEST_SHARED_CHUNK;
    }
    size_t capacity = needed > usual ? needed : usual;
    chunk *added = sl_reallocate(NULL, 1, sizeof(chunk) + capacity);
    *added = (chunk){.next = current, .capacity = capacity};
    ASAN_POISON_MEMORY_REGION(added->data, capacity);

    /* A chunk that is full from the start must not displace the one with room left. */
    if (current && needed > usual) {
        added->next = current->next;
        current->next = added;
    } else {
        arena->chunks = added;
    }
    return added;
}

static void *reserve(sl_arena *arena, size_t size) {
    size_t padded = (size + RED_ZONE + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    chunk *home = arena->chunks;
    if (!home || home->capacity - home->used < padded) {
        home = add_chunk(arena, padded);
    }
    void *memory = home->data + home->used + RED_ZONE;
    home->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *sl_arena_allocate(sl_arena *arena, size_t count, size_t size) {
    size_t total = checked_size(count, size);
    return memset(reserve(arena, total), 0, total);
}

void *sl_arena_copy(sl_arena *arena, const void *data, size_t size) {
    void *copy = reserve(arena, checked_size(1, size));
    return size ? memcpy(copy, data, size) : copy;
}

size_t sl_arena_size(const sl_arena *arena) {
    size_t size = 0;
    for (const chunk *each = arena->chunks; each; each = each->next) {
        size += each->capacity;
    }
    return size;
}

void sl_arena_defer(sl_arena *arena, void (*release)(void *), void *resource) {
    deferred *call = SL_NEW(arena, deferred);
    *call = (deferred){arena->deferred, release, resource};
    arena->deferred = call;
}

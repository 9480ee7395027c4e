/* An arena owns many allocations and frees them in one go.
 *
 * Allocation never returns NULL: running out of memory ends the process with a message, so sizes
 * that come from input are checked against a limit first. An arena is not thread-safe. */
#ifndef SL_BASE_ARENA_H
#define SL_BASE_ARENA_H

#include <stddef.h>

typedef struct sl_arena sl_arena;

/* Bytes that somebody else owns. */
typedef struct sl_bytes {
    const unsigned char *data;
    size_t size;
} sl_bytes;

sl_arena *sl_arena_create(void) __attribute__((returns_nonnull));

/* An arena that is destroyed with its parent, for work that resets it again and again. */
sl_arena *sl_arena_create_in(sl_arena *parent) __attribute__((returns_nonnull));

/* Runs the deferred calls, newest first, and frees everything. NULL is allowed. */
void sl_arena_destroy(sl_arena *arena);

/* Keeps `held` alive for as long as `holder` is, even if its creator destroys it first. */
void sl_arena_hold(sl_arena *holder, sl_arena *held);

/* As sl_arena_destroy, but the arena stays usable and keeps one chunk for reuse. */
void sl_arena_reset(sl_arena *arena);

/* Zeroed room for `count` items of `size` bytes, aligned for any type. */
void *sl_arena_allocate(sl_arena *arena, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* A copy of `size` bytes. `data` may be NULL when `size` is 0. */
void *sl_arena_copy(sl_arena *arena, const void *data, size_t size)
    __attribute__((returns_nonnull));

/* The bytes that its own allocations take, without what it holds or has been handed. */
size_t sl_arena_size(const sl_arena *arena);

/* Makes the arena the owner of something that it did not allocate. */
void sl_arena_defer(sl_arena *arena, void (*release)(void *), void *resource);

#define SL_NEW(arena, type) ((type *)sl_arena_allocate((arena), 1, sizeof(type)))
#define SL_NEW_ARRAY(arena, type, count) ((type *)sl_arena_allocate((arena), (count), sizeof(type)))

/* calloc and realloc with the arena's policy on failure, for what is freed on its own. */
void *sl_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *sl_reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));

#endif

/* Growable arrays that live in an arena. A zeroed array is empty.
 *
 *     SL_ARRAY(int) numbers = {0};
 *     SL_PUSH(arena, &numbers, 7);
 *     SL_EACH (number, numbers) { use(*number); }
 *
 * Growing moves the items, so pointers into an array last until its next push. */
#ifndef SL_BASE_ARRAY_H
#define SL_BASE_ARRAY_H

#include "base/arena.h"

#include <stdint.h>

#define SL_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type takes none */                   \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

typedef SL_ARRAY(const char *) sl_strings;
typedef SL_ARRAY(uint32_t) sl_numbers;

/* Appends a value, which may be a compound literal or read from the array itself. */
#define SL_PUSH(arena, array, ...)                                                                 \
    do {                                                                                           \
        __typeof__(*(array)->items) sl_pushed = __VA_ARGS__;                                       \
        *SL_APPEND(arena, array) = sl_pushed;                                                      \
    } while (0)

/* Appends a zeroed item and gives its address. Evaluates `array` more than once. */
#define SL_APPEND(arena, array)                                                                    \
    ((array)->items = (__typeof__((array)->items))sl_array_grow(                                   \
         (arena), (array)->items, (array)->count, &(array)->capacity, sizeof(*(array)->items)),    \
     &(array)->items[(array)->count++])

/* Declares `item` as a pointer to each item in turn. The array must not grow meanwhile. */
#define SL_EACH(item, array)                                                                       \
    for (__typeof__(*(array).items) *(item) = (array).items;                                       \
         (item) && (item) < (array).items + (array).count; (item)++)

/* qsort, which must not be given the NULL of an empty array. */
#define SL_SORT(array, compare)                                                                    \
    sl_array_sort((array).items, (array).count, sizeof(*(array).items), (compare))

/* Rising orders, for that and for bsearch. */
int sl_compare_strings(const void *a, const void *b);
int sl_compare_numbers(const void *a, const void *b); /* uint32_t */
int sl_compare_doubles(const void *a, const void *b);

#define SL_COUNT(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))
#define SL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SL_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Returns the items, moved if need be, with a zeroed one after the first `count`. */
void *sl_array_grow(sl_arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

void sl_array_sort(void *items, size_t count, size_t item_size,
                   int (*compare)(const void *, const void *));

#endif

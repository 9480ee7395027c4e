#include "base/array.h"

#include "base/sanitizer.h"

#include <stdlib.h>
#include <string.h>

/* To AddressSanitizer the spare room is out of bounds until it is pushed into. */
void *sl_array_grow(sl_arena *arena, void *items, size_t count, size_t *capacity,
                    size_t item_size) {
    if (count < *capacity) {
        char *item = (char *)items + count * item_size;
        ASAN_UNPOISON_MEMORY_REGION(item, item_size);
        memset(item, 0, item_size);
        return items;
    }
    *capacity = count < 2 ? 4 : 2 * count;
    char *moved = sl_arena_allocate(arena, *capacity, item_size);
    ASAN_POISON_MEMORY_REGION(moved + (count + 1) * item_size, (*capacity - count - 1) * item_size);
    return count ? memcpy(moved, items, count * item_size) : moved;
}

void sl_array_sort(void *items, size_t count, size_t item_size,
                   int (*compare)(const void *, const void *)) {
    if (count > 1) {
        qsort(items, count, item_size, compare);
    }
}

int sl_compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int sl_compare_numbers(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

int sl_compare_doubles(const void *a, const void *b) {
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

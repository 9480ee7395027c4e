#include "protocol/numbering.h"

#include <string.h>
#include <xxhash.h>

#define uthash_malloc(size) sl_arena_allocate(numbering->arena, 1, size)
#define uthash_free(memory, size) ((void)0)
#include <uthash.h>

typedef struct sl_numbered {
    uint64_t key;
    uint32_t number;
    UT_hash_handle hh;
} sl_numbered;

uint32_t sl_number_find(const sl_numbering *numbering, uint64_t key) {
    const sl_numbered *found;
    HASH_FIND(hh, numbering->table, &key, sizeof key, found);
    return found ? found->number : SL_NO_ROW;
}

uint32_t sl_number(sl_numbering *numbering, uint64_t key) {
    uint32_t number = sl_number_find(numbering, key);
    if (number != SL_NO_ROW) {
        return number;
    }
    sl_numbered *added = SL_NEW(numbering->arena, sl_numbered);
    *added = (sl_numbered){.key = key, .number = numbering->count++};
    HASH_ADD(hh, numbering->table, key, sizeof key, added);
    return added->number;
}

uint64_t sl_key_of_pair(uint64_t first, uint64_t second) {
    const uint64_t both[] = {first, second};
    return XXH3_64bits(both, sizeof both);
}

uint64_t sl_key_of_text(const char *text) {
    return text ? XXH3_64bits(text, strlen(text)) : 0;
}

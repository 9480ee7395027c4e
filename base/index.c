#include "base/index.h"

#define uthash_malloc(size) sl_arena_allocate(arena, 1, (size))
#define uthash_free(memory, size) ((void)0)
#include <uthash.h>

typedef struct sl_index_entry {
    size_t number;
    UT_hash_handle hh;
} sl_index_entry;

bool sl_index_find(const sl_string_index *index, const char *string, size_t *number) {
    const sl_index_entry *found;
    HASH_FIND_STR(index->entries, string, found);
    if (found) {
        *number = found->number;
    }
    return found;
}

bool sl_index_add(sl_arena *arena, sl_string_index *index, const char *string) {
    size_t known;
    if (sl_index_find(index, string, &known)) {
        return false;
    }
    sl_index_entry *entry = SL_NEW(arena, sl_index_entry);
    entry->number = HASH_COUNT(index->entries);
    HASH_ADD_KEYPTR(hh, index->entries, string, strlen(string), entry);
    return true;
}

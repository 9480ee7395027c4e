/* Finds a string among many in constant time. Strings are numbered from 0 as they are added, so an
 * index goes with an array that grows in step. */
#ifndef SL_BASE_INDEX_H
#define SL_BASE_INDEX_H

#include "base/text.h"

/* A zeroed index is empty. */
typedef struct sl_string_index {
    struct sl_index_entry *entries;
} sl_string_index;

bool sl_index_find(const sl_string_index *index, const char *string, size_t *number);

/* Whether the string is new. It is not copied. */
bool sl_index_add(sl_arena *arena, sl_string_index *index, const char *string);

#endif

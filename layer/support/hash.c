#include "layer/support/hash.h"

#include <xxhash.h>

uint64_t sl_hash(uint64_t so_far, const void *bytes, size_t size) {
    return XXH64(bytes, size, so_far);
}

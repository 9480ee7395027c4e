#ifndef SL_LAYER_SUPPORT_HASH_H
#define SL_LAYER_SUPPORT_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Goes on from an earlier hash, or from 0. */
uint64_t sl_hash(uint64_t so_far, const void *bytes, size_t size) __attribute__((nonnull));

#endif

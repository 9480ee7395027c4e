/* Small pieces of device memory, cut from a few large buffers. All of it is mapped and coherent, so
 * the host zeroes counters and reads guards without a queue, which would be the app's to use. */
#ifndef SL_LAYER_MEMORY_H
#define SL_LAYER_MEMORY_H

#include "base/error.h"
#include "layer/calls.h"
#include "layer/state.h"
#include "layer/support/shared.h"

typedef enum sl_heap_kind {
    SL_HEAP_SHADER,   /* for shaders to write: device-local if such memory can be mapped */
    SL_HEAP_READBACK, /* for copies to the host: cached if possible */
    SL_HEAP_UPLOAD,   /* for copies from the host */
    SL_HEAP_KINDS,
} sl_heap_kind;

/* Memory and its buffer, freed with the last reference. */
typedef struct sl_slab sl_slab;

typedef struct sl_heap {
    sl_slab *slab; /* being cut */
    VkDeviceSize used;
} sl_heap;

typedef struct sl_block {
    sl_slab *slab; /* shared */
    VkBuffer buffer;
    VkDeviceSize offset;
    void *host;
    VkDeviceAddress address; /* in SL_HEAP_SHADER */
    bool is_device_local;    /* likewise */
} sl_block;

/* Locked. Zeroed memory; the caller gets a reference to its slab. */
bool sl_block_allocate(sl_gpu *gpu, sl_heap_kind kind, size_t size, sl_block *block,
                       sl_error *error);

/* Locked. The slab goes as soon as its blocks have. */
void sl_heap_trim(sl_heap *heap);

#endif

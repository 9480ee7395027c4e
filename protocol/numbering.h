/* Gives each distinct key a number, from 0, in the order in which the keys are first met. */
#ifndef SL_PROTOCOL_NUMBERING_H
#define SL_PROTOCOL_NUMBERING_H

#include "protocol/capture.h"

/* Start with `sl_numbering numbering = {.arena = arena}`. */
typedef struct sl_numbering {
    sl_arena *arena;
    struct sl_numbered *table;
    uint32_t count;
} sl_numbering;

/* A new key gets the count of those before it. */
uint32_t sl_number(sl_numbering *numbering, uint64_t key);

/* SL_NO_ROW for a key that has not been met. */
uint32_t sl_number_find(const sl_numbering *numbering, uint64_t key);

/* Keys are hashes, wide enough that two things in one frame do not share one. */
uint64_t sl_key_of_pair(uint64_t first, uint64_t second);
uint64_t sl_key_of_text(const char *text);

#endif

/* Putting an edit in place, or taking it out, in all of a shader's pipelines or none. */
#ifndef SL_LAYER_PIPELINES_SWAPS_H
#define SL_LAYER_PIPELINES_SWAPS_H

#include "layer/pipelines/shaders.h"

/* The link makes one, the builder runs it, and the link answers. */
struct sl_swap {
    sl_arena *arena;
    const char *shader;
    sl_edit *edit; /* NULL to revert */

    uint32_t connection; /* that asked */
    const cJSON *request;

    sl_installed result;
    sl_error error; /* has a code if it failed */
    sl_swap *prev, *next;
};

/* For the builder. */
void sl_swap_run(sl_swap *swap);

#endif

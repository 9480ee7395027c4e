/* One call of sl_fit, shared by the files of this folder. */
#ifndef SL_COMPILER_FIT_CHECK_H
#define SL_COMPILER_FIT_CHECK_H

#include "compiler/fit.h"
#include "compiler/interface.h"

typedef struct sl_fit_neighbour {
    sl_interface original;
    sl_interface current;
} sl_fit_neighbour;

typedef struct sl_fitting {
    sl_arena *arena;
    const sl_fit_request *request;
    sl_interface original;
    sl_interface edit;
    SL_ARRAY(sl_fit_neighbour) partners;
    bool anywhere; /* until a check has had to look at the pipeline */
    sl_error *error;
} sl_fitting;

#define SL_MISMATCH(check, ...) SL_FAIL((check)->error, SL_ERROR_MISMATCH, __VA_ARGS__)

/* A mismatch that `force` lets pass. The format is a literal. */
#define SL_MISMATCH_UNLESS_FORCED(check, format, ...)                                              \
    ((check)->request->force ||                                                                    \
     SL_MISMATCH((check), format "; --force swaps it in all the same", __VA_ARGS__))

/* The nearest partner after (step 1) or before (step -1) the edit's stage, or NULL. */
const sl_fit_neighbour *sl_fit_adjacent(const sl_fitting *check, int step);

/* `*is_larger` tells whether the block has a new member beyond the end of the original. */
bool sl_fit_members(sl_fitting *check, const char *label, const sl_data_type *block,
                    const sl_data_type *original_block, bool *is_larger);

bool sl_fit_resources(sl_fitting *check);
bool sl_fit_varyings(sl_fitting *check);
bool sl_fit_modes(sl_fitting *check);

#endif

/* The shaders that the report's pipelines run, each matched with its line profile. */
#ifndef SL_SERVER_FRAME_VARIANTS_H
#define SL_SERVER_FRAME_VARIANTS_H

#include "server/frame/analysis.h"

/* A shader with one set of values for its constants. */
typedef struct sl_variant {
    sl_frame_shader row;
    uint32_t place;  /* in the report, once that is known */
    double measured; /* invocations, in the draws that have statistics */
    double issued;   /* vertices or groups, in the others */
    uint64_t groups; /* in all its direct dispatches */
    bool has_indirect;
} sl_variant;
typedef SL_ARRAY(sl_variant *) sl_variant_list;

typedef struct sl_variants {
    sl_variant_list all;
    sl_variant_list *stages; /* by pipeline */
} sl_variants;

/* Each row has what the profile says; the rest is zero. */
sl_variants sl_variants_find(const sl_analysis *analysis);

#endif

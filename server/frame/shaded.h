/* What each draw shaded, where the shaders' counters know better than the driver's statistics. */
#ifndef SL_SERVER_FRAME_SHADED_H
#define SL_SERVER_FRAME_SHADED_H

#include "server/frame/variants.h"

/* Needs the variants' totals. Adds notes on the counts that stay missing or rough. */
void sl_settle_shaded_counts(sl_analysis *analysis, const sl_variants *variants);

#endif

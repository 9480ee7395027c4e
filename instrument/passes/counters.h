#ifndef SL_INSTRUMENT_PASSES_COUNTERS_H
#define SL_INSTRUMENT_PASSES_COUNTERS_H

#include "instrument/ir/builder.h"
#include "instrument/passes/plan.h"

/* Makes the plan's module add its counters to the totals (totals.h), and returns the first of the
 * two specialisation constants that hold their address. The flow is stale afterwards. */
uint32_t sl_counters_inject(const sl_plan *plan, bool int64_atomics);

/* Whether what the module computes may depend on the size of its subgroups. */
bool sl_knows_of_subgroups(const sl_module *module);

/* Gives a private bool, which is set at the entry of a fragment shader unless it is a helper. */
uint32_t sl_note_helpers(sl_builder *builder, const sl_flow *flow);

#endif

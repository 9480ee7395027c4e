/* cpu-waits: frame after frame, the CPU waits for the last work that it has submitted. */
#include "server/frame/insights/findings.h"

/* The call that has waited longest. */
static const char *waiting_call(const sl_metered *metered) {
    const sl_host_span *longest = NULL;
    SL_EACH (frame, metered->frames) {
        SL_EACH (span, frame->spans) {
            if (span->kind == SL_SPAN_WAIT && span->call &&
                (!longest || span->end_ms - span->begin_ms > longest->end_ms - longest->begin_ms)) {
                longest = span;
            }
        }
    }
    return longest ? longest->call : NULL;
}

void sl_find_cpu_waits(sl_search *search) {
    const sl_metered *metered = search->analysis->evidence->metered;
    if (!metered || !sl_metered_typical(metered).drained) {
        return;
    }
    const char *call = waiting_call(metered);
    sl_finding *finding = sl_finding_about(search, SL_INSIGHT_CPU_WAITS, 0);
    finding->what = sl_format(search->scratch,
                              "In every frame the CPU waits%s%s for the work that it has just "
                              "submitted, and then the GPU for the CPU",
                              call ? " in " : "", call ? call : "");
    finding->remedy = "Keep two or more frames in flight, each with its own command buffers and "
                      "fence, and wait only for the oldest.";
    for (size_t pass = 0; pass < search->capture->passes.count; pass++) {
        sl_finding_add_pass(search, finding, pass, !finding->count);
    }
}

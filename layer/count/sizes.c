#include "layer/count/sizes.h"

#include "layer/count/job.h"
#include "layer/pipelines/versions.h"

static void note_area(const sl_version *counted, VkRect2D area) {
    SL_EACH (choice, counted->choices) {
        if (choice->counters && choice->counters->result) {
            sl_tally *tally = &choice->counters->result->tally;
            tally->width = SL_MAX(tally->width, (uint32_t)area.offset.x + area.extent.width);
            tally->height = SL_MAX(tally->height, (uint32_t)area.offset.y + area.extent.height);
        }
    }
}

void sl_sizes_note(sl_passes passes) {
    const sl_job *job = sl_layer.job;
    for (size_t i = 0; job && job->order.sizes && i < passes.count; i++) {
        const sl_pass *pass = passes.items[i];
        if (job->filter.label && !sl_pass_name_matches(pass->name, job->filter.label)) {
            continue;
        }
        SL_EACH (use, pass->uses) {
            const sl_pipeline *pipeline = use->binding->pipeline;
            if (pipeline && pipeline->counted) {
                note_area(pipeline->counted, pass->area);
            }
        }
    }
}

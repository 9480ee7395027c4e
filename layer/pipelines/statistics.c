/* A driver keeps statistics only for a pipeline that was created to capture them, which may turn
 * its cache off. So the app's pipelines stay as they are, and a twin is built, asked and destroyed.
 */
#include "layer/pipelines/statistics.h"

#include "layer/count/job.h"
#include "protocol/driver_query.h"

static sl_result *result_of(const sl_choice *choice) {
    return choice->counters ? choice->counters->result : NULL;
}

static bool is_wanted(const sl_pipeline *pipeline, const sl_version *counted) {
    if (!sl_layer.job || !sl_layer.job->order.statistics ||
        !pipeline->gpu->description.statistics || pipeline->kind == SL_PIPELINE_SHADER_OBJECT) {
        return false;
    }
    bool wanted = false;
    SL_EACH (choice, counted->choices) {
        wanted |= result_of(choice) && !result_of(choice)->tally.driver;
    }
    return wanted;
}

/* One report for each stage, which has no programs if the driver fails. */
static sl_driver_report *ask(sl_arena *arena, const sl_pipeline *pipeline, sl_version *twin) {
    const sl_gpu *gpu = pipeline->gpu;
    sl_driver_report *reports = SL_NEW_ARRAY(arena, sl_driver_report, pipeline->stages.count);
    sl_error ignored;
    twin->flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    bool built = sl_version_build(twin, pipeline, &ignored);
    for (size_t i = 0; i < pipeline->stages.count; i++) {
        sl_driver_query query = {.device = gpu->handle,
                                 .find = gpu->calls.GetDeviceProcAddr,
                                 .pipeline = (VkPipeline)twin->handle,
                                 .stage = pipeline->stages.items[i].shader->stage};
        reports[i].device = gpu->description.name;
        if (built) {
            sl_driver_query_programs(arena, &query, &reports[i]);
        }
    }
    return reports;
}

void sl_statistics_gather(const sl_pipeline *pipeline, const sl_version *counted) {
    sl_error ignored;
    sl_version *twin =
        is_wanted(pipeline, counted) ? sl_version_plan(pipeline, NULL, &ignored) : NULL;
    if (!twin) {
        return;
    }
    uint32_t times_forgotten = pipeline->times_forgotten;
    sl_unlock();
    sl_arena *arena = sl_arena_create();
    const sl_driver_report *reports = ask(arena, pipeline, twin);
    sl_release(twin);

    sl_lock();
    for (size_t i = 0; i < counted->choices.count; i++) {
        sl_result *result = result_of(&counted->choices.items[i]);
        if (result && !result->tally.driver && sl_layer.job &&
            pipeline->times_forgotten == times_forgotten) {
            result->tally.driver = sl_driver_report_copy(sl_layer.job->arena, &reports[i]);
        }
    }
    sl_arena_destroy(arena);
}

#include "layer/count/narrow.h"

#include "layer/count/job.h"
#include "layer/pipelines/versions.h"

static bool runs_job(const sl_pass *pass) {
    SL_EACH (use, pass->uses) {
        if (sl_job_wants(use->binding->pipeline)) {
            return true;
        }
    }
    return false;
}

sl_workloads sl_narrow_workloads(sl_arena *arena, sl_workloads workloads, sl_passes passes) {
    sl_job *job = sl_layer.job;
    const sl_gpu *gpu = workloads.items[0].recording->gpu;
    sl_workloads narrowed = workloads;
    narrowed.items = SL_NEW_ARRAY(arena, sl_workload, workloads.capacity);
    SL_EACH (workload, workloads) {
        narrowed.items[workload - workloads.items] =
            workload->refusal ? *workload : (sl_workload){.recording = workload->recording};
    }
    SL_EACH (each, passes) {
        const sl_pass *pass = *each;
        if (gpu->window.skip || !runs_job(pass)) {
            continue;
        }
        job->has_news |= !job->filter.search.found;
        if (!sl_pass_filter_admits(&job->filter, gpu, pass)) {
            continue;
        }
        SL_EACH (use, pass->uses) {
            sl_workload *workload = &narrowed.items[use->position.workload - workloads.items];
            SL_PUSH(arena, &workload->bindings, *use->binding);
        }
    }
    return narrowed;
}

typedef struct rebind {
    sl_slot slot;
    uint64_t handle;
} rebind;

static void record_rebind(sl_replay *replay, const void *arguments) {
    const rebind *wanted = arguments;
    sl_replay_bind(replay, wanted->slot, wanted->handle);
}

static void insert_bind(sl_arena *arena, const sl_pass_use *use, sl_moment moment,
                        sl_version *version) {
    sl_workload *workload = use->position.workload;
    rebind wanted = {use->slot, version ? version->handle : use->binding->handle};
    SL_PUSH(arena, &workload->insertions,
            {moment, record_rebind, sl_arena_copy(arena, &wanted, sizeof wanted)});
    SL_PUSH(arena, &workload->inserted, {use->binding->handle, use->binding->pipeline, version});
}

/* Right after a draw, the slot can be bound again as safely as right before it. */
static void insert_around_draw(sl_arena *arena, const sl_pass_use *use) {
    sl_job *job = sl_layer.job;
    const sl_pipeline *pipeline = use->binding->pipeline;
    sl_window *window = &pipeline->gpu->window;
    uint32_t index = job->order.draw - 1 - window->draws;
    job->draws = window->draws += use->draws;
    if (index >= use->moments.count || !pipeline->counted) {
        return;
    }
    if (use->feeds_back) {
        sl_job_note("that draw cannot be singled out, since its pipeline uses transform feedback");
        return;
    }
    insert_bind(arena, use, use->moments.items[index], pipeline->counted);
    insert_bind(arena, use, use->moments.items[index] + 1, pipeline->edited);
}

void sl_narrow_insert(sl_arena *arena, sl_passes passes) {
    const sl_job *job = sl_layer.job;
    SL_EACH (pass, passes) {
        bool wanted = !job->filter.label || sl_pass_name_matches((*pass)->name, job->filter.label);
        SL_EACH (use, (*pass)->uses) {
            const sl_pipeline *pipeline = use->binding->pipeline;
            if (job->order.draw) {
                if (wanted && pipeline && sl_job_wants(pipeline)) {
                    insert_around_draw(arena, use);
                }
            } else if (pipeline && pipeline->counted && (wanted || use->inherited)) {
                insert_bind(arena, use, use->position.moment,
                            wanted ? pipeline->counted : pipeline->edited);
            }
        }
    }
}

/* How a pipeline gets its counted version: the server is asked for a probe of each of its shaders,
 * and when all have come the builder makes the pipeline. */
#include "layer/count/job.h"
#include "layer/pipelines/statistics.h"
#include "layer/pipelines/versions.h"
#include "layer/support/hash.h"

#include <utlist.h>

static bool wants_shader(const sl_known_shader *shader) {
    const sl_app_count *order = &sl_layer.job->order;
    return (!order->stage || order->stage == shader->stage) &&
           (order->shaders.count == 0 || sl_strings_contain(order->shaders, shader->id.text));
}

bool sl_job_wants(const sl_pipeline *pipeline) {
    if (!sl_layer.job || !pipeline) {
        return sl_layer.job && sl_layer.job->order.shaders.count == 0;
    }
    SL_EACH (stage, pipeline->stages) {
        if (wants_shader(stage->shader)) {
            return true;
        }
    }
    return false;
}

static struct sl_probe_key probe_key(const sl_known_shader *shader, const sl_gpu *gpu) {
    struct sl_probe_key key = {.gpu = gpu->description.id};
    memcpy(key.shader, shader->id.text, sizeof shader->id.text);
    return key;
}

static sl_probe *find_probe(const sl_known_shader *shader, const sl_gpu *gpu) {
    struct sl_probe_key key = probe_key(shader, gpu);
    sl_probe *probe = NULL;
    HASH_FIND(hh, sl_layer.job->probes, &key, sizeof key, probe);
    return probe;
}

static void want_probe(sl_known_shader *shader, const sl_gpu *gpu) {
    sl_job *job = sl_layer.job;
    sl_probe *probe = SL_SHARED_NEW(sl_probe);
    sl_arena *arena = probe->shared.arena;
    probe->key = probe_key(shader, gpu);
    probe->edit = shader->edit;
    probe->question = (sl_app_instrument){
        .job = job->order.job, .id = shader->id.text, .module = sl_shader_module(arena, shader)};
    sl_json_clone(arena, &sl_device_type, &gpu->description, &probe->question.device);
    HASH_ADD(hh, job->probes, key, sizeof probe->key, probe);
    DL_APPEND(job->wanted_probes, probe);
    sl_wake_link();
}

static void note_uncounted(const sl_pipeline *pipeline, const char *reason) {
    SL_EACH (stage, pipeline->stages) {
        if (wants_shader(stage->shader)) {
            sl_job_note("shader %s ran uncounted: %s", stage->shader->id.text, reason);
        }
    }
}

void sl_job_request(sl_pipeline *pipeline) {
    if (pipeline->unsupported || pipeline->withdrawn) {
        pipeline->count_state = SL_COUNT_SETTLED;
        note_uncounted(pipeline, pipeline->withdrawn ? "its pipeline has been destroyed"
                                                     : pipeline->unsupported);
        return;
    }
    SL_EACH (stage, pipeline->stages) {
        if (wants_shader(stage->shader) && !find_probe(stage->shader, pipeline->gpu)) {
            want_probe(stage->shader, pipeline->gpu);
        }
    }
    pipeline->count_state = SL_COUNT_QUEUED;
    DL_APPEND2(sl_layer.job->queue, pipeline, prev_queued, next_queued);
    sl_announce();
}

void sl_job_forget(sl_pipeline *pipeline) {
    if (pipeline->count_state == SL_COUNT_QUEUED) {
        DL_DELETE2(sl_layer.job->queue, pipeline, prev_queued, next_queued);
        sl_announce();
    }
    pipeline->count_state = SL_COUNT_UNASKED;
    pipeline->times_forgotten++;
    sl_release(pipeline->counted);
    pipeline->counted = NULL;
}

static void drop_probe(sl_probe *probe) {
    sl_job *job = sl_layer.job;
    for (sl_gpu *gpu = sl_layer.gpus; gpu; gpu = gpu->next) {
        if (gpu->description.id == probe->key.gpu) {
            sl_window_release_shader(gpu, probe->key.shader);
        }
    }
    if (probe->state == SL_PROBE_WANTED) {
        DL_DELETE(job->wanted_probes, probe);
    } else if (probe->state == SL_PROBE_ASKED) {
        DL_DELETE(job->asked_probes, probe);
    }
    HASH_DEL(job->probes, probe);
    sl_release(probe);
}

void sl_job_drop_probes(void) {
    while (sl_layer.job->probes) {
        drop_probe(sl_layer.job->probes);
    }
}

static void forget_users(const sl_known_shader *shader) {
    for (const sl_pipeline_stage *user = shader ? shader->users : NULL; user; user = user->next) {
        sl_job_forget(user->pipeline);
    }
}

void sl_job_tidy(void) {
    sl_probe *probe, *next;
    HASH_ITER (hh, sl_layer.job->probes, probe, next) {
        sl_error gone;
        const sl_known_shader *shader = sl_shader_find(probe->key.shader, &gone);
        if (!shader || (probe->state != SL_PROBE_READY && !probe->failure)) {
            forget_users(shader);
            drop_probe(probe);
        }
    }
    for (const sl_gpu *gpu = sl_layer.gpus; gpu; gpu = gpu->next) {
        for (sl_pipeline *pipeline = gpu->pipelines; pipeline; pipeline = pipeline->next) {
            if (!pipeline->counted) {
                sl_job_forget(pipeline);
            }
        }
    }
}

/* The counts so far belong to the old code, and cannot be added to those of the new. */
static void retire_probe(sl_probe *probe) {
    if (probe->has_counters && !sl_layer.job->resting) {
        probe->state = SL_PROBE_FAILED;
        sl_job_note("shader %s was swapped during the profile, and is counted only until then",
                    probe->question.id);
    } else {
        drop_probe(probe);
    }
}

void sl_job_shader_changed(const sl_known_shader *shader) {
    if (!sl_layer.job) {
        return;
    }
    forget_users(shader);
    for (const sl_gpu *gpu = sl_layer.gpus; gpu; gpu = gpu->next) {
        sl_probe *probe = find_probe(shader, gpu);
        if (probe) {
            retire_probe(probe);
        }
    }
}

static bool discards_after_early_tests(const sl_pipeline *pipeline) {
    for (size_t i = 0; pipeline->counted && i < pipeline->stages.count; i++) {
        const sl_choice *choice = &pipeline->counted->choices.items[i];
        if (choice->early &&
            (choice->replacement->needs_late_writes || pipeline->traits.needs_late_writes)) {
            return true;
        }
    }
    return false;
}

void sl_job_reconsider(sl_gpu *gpu) {
    for (sl_pipeline *pipeline = gpu->pipelines; pipeline; pipeline = pipeline->next) {
        if (pipeline->count_state == SL_COUNT_BUILDING || discards_after_early_tests(pipeline)) {
            sl_job_forget(pipeline);
            sl_job_request(pipeline);
        }
    }
}

/* The server refuses a connection's requests past 256, and has workers for only a few at a time. */
static bool may_ask_more(const sl_job *job) {
    enum {
        MOST_QUESTIONS = 64
    };
    size_t open = 0;
    const sl_probe *probe;
    DL_COUNT(job->asked_probes, probe, open);
    return open < MOST_QUESTIONS;
}

const sl_app_instrument *sl_job_next_question(sl_arena *arena, uint32_t request) {
    sl_job *job = sl_layer.job;
    sl_probe *probe = job && may_ask_more(job) ? sl_hold(arena, job->wanted_probes) : NULL;
    if (!probe) {
        return NULL;
    }
    DL_DELETE(job->wanted_probes, probe);
    DL_APPEND(job->asked_probes, probe);
    probe->state = SL_PROBE_ASKED;
    probe->request = request;
    return &probe->question;
}

static bool decode_answer(sl_probe *probe, const sl_message *response, sl_error *error) {
    sl_replacement *replacement = &probe->replacement;
    return sl_message_result(probe->shared.arena, response, &sl_method_app_instrument, replacement,
                             error) &&
           ((replacement->counters.size && replacement->counters.size % sizeof(uint64_t) == 0) ||
            SL_FAIL(error, SL_ERROR_PROTOCOL, "the server gave it no whole number of counters"));
}

void sl_job_take_answer(const sl_message *response) {
    sl_probe *probe = sl_layer.job ? sl_layer.job->asked_probes : NULL;
    while (probe && !sl_message_answers(response, probe->request)) {
        probe = probe->next;
    }
    if (!probe) {
        return;
    }
    DL_DELETE(sl_layer.job->asked_probes, probe);
    sl_error error;
    probe->state = decode_answer(probe, response, &error) ? SL_PROBE_READY : SL_PROBE_FAILED;
    if (probe->state == SL_PROBE_FAILED) {
        const char *note = sl_format(probe->shared.arena, "shader %s ran uncounted: %s",
                                     probe->question.id, error.message);
        sl_job_note("%s", note);
        probe->failure = error.code == SL_ERROR_CANCELLED ? NULL : note;
    }
    sl_announce();
}

static bool awaits_probes(const sl_pipeline *pipeline) {
    SL_EACH (stage, pipeline->stages) {
        const sl_probe *probe = find_probe(stage->shader, pipeline->gpu);
        if (wants_shader(stage->shader) && (!probe || probe->state < SL_PROBE_READY)) {
            return true;
        }
    }
    return false;
}

bool sl_job_can_build(void) {
    return sl_layer.job && sl_layer.job->queue && !awaits_probes(sl_layer.job->queue);
}

static uint64_t hash_variant(const sl_probe *probe, sl_constants constants) {
    uint64_t hash = sl_hash(0, &probe->key, sizeof probe->key);
    SL_EACH (constant, constants) {
        hash = sl_hash(hash, &constant->id, sizeof constant->id);
        hash = sl_hash(hash, constant->value.data, constant->value.size);
    }
    return hash;
}

static sl_result *add_result(const sl_probe *probe, sl_constants constants) {
    sl_job *job = sl_layer.job;
    sl_result *result = SL_NEW(job->arena, sl_result);
    sl_tally tally = {.id = probe->question.id, .device = probe->key.gpu, .constants = constants};
    result->tally = sl_tally_copy(job->arena, tally);
    size_t size = probe->replacement.counters.size;
    result->totals = sl_arena_allocate(job->arena, 1, size);
    result->tally.counters = (sl_bytes){(const unsigned char *)result->totals, size};
    SL_PUSH(job->arena, &job->results, result);
    return result;
}

static sl_counter_set *counters_for(sl_arena *arena, sl_probe *probe,
                                    const sl_pipeline_stage *stage, sl_error *error) {
    sl_gpu *gpu = stage->pipeline->gpu;
    sl_constants constants = sl_constants_list(arena, stage->constants);
    uint64_t key = hash_variant(probe, constants);
    sl_counter_set *set = NULL;
    HASH_FIND(hh, gpu->window.sets, &key, sizeof key, set);
    if (set) {
        return set;
    }
    size_t size = probe->replacement.counters.size;
    sl_block block;
    if (!sl_block_allocate(gpu, SL_HEAP_SHADER, size, &block, error)) {
        return NULL;
    }
    if (!block.is_device_local) {
        sl_job_note("%s had no mappable memory of its own left, so the counters are in system "
                    "memory: counted frames may be very slow",
                    gpu->description.name);
    }
    set = SL_SHARED_NEW(sl_counter_set);
    sl_hand_over(set->shared.arena, block.slab);
    set->key = key;
    set->block = block;
    set->size = size;
    set->maxima_size = SL_MIN(probe->replacement.counters.maxima_size, size);
    set->seen = sl_arena_allocate(set->shared.arena, 1, size);
    set->base = sl_arena_allocate(set->shared.arena, 1, size);
    set->result = add_result(probe, constants);
    HASH_ADD(hh, gpu->window.sets, key, sizeof key, set);
    probe->has_counters = true;
    return set;
}

static bool count_stage(sl_version *plan, const sl_pipeline_stage *stage, sl_choice *choice,
                        sl_error *error) {
    const sl_pipeline *pipeline = stage->pipeline;
    sl_probe *probe = find_probe(stage->shader, pipeline->gpu);
    if (!probe || probe->state != SL_PROBE_READY) {
        return true;
    }
    if (probe->edit != choice->edit) {
        sl_job_note("shader %s ran uncounted in pipelines that its edit was not checked against",
                    probe->question.id);
        return true;
    }
    sl_arena *arena = plan->shared.arena;
    sl_hold(arena, probe);
    choice->counters = sl_hold(arena, counters_for(arena, probe, stage, error));
    if (!choice->counters || !sl_version_choose(plan, stage, &probe->replacement,
                                                !pipeline->gpu->has_occlusion_queries, error)) {
        return false;
    }
    sl_counter_set *set = choice->counters;
    if (!set->guard) {
        set->guard = sl_hold(set->shared.arena, choice->guard);
    }
    choice->guard = set->guard;
    set->result->tally.hidden_counted |= probe->replacement.hides_early_tests && !choice->early &&
                                         pipeline->traits.tests_depth_stencil;
    return true;
}

/* NULL with no error if no stage can be counted. */
static sl_version *plan_counted(const sl_pipeline *pipeline, sl_error *error) {
    sl_version *plan = sl_version_plan(pipeline, NULL, error);
    bool counts = false;
    for (size_t i = 0; plan && i < plan->choices.count && !error->code; i++) {
        sl_choice *choice = &plan->choices.items[i];
        counts |= count_stage(plan, &pipeline->stages.items[i], choice, error) && choice->counters;
    }
    if (error->code || !counts) {
        sl_release(plan);
        return NULL;
    }
    return plan;
}

/* Lets go of the lock meanwhile. */
static void build_counted(sl_pipeline *pipeline) {
    uint32_t times_forgotten = pipeline->times_forgotten;
    pipeline->count_state = SL_COUNT_BUILDING;
    sl_arena *arena = sl_arena_create();
    sl_pipeline_borrow(arena, pipeline);
    sl_error error = {0};
    sl_version *version = sl_hand_over(arena, plan_counted(pipeline, &error));
    sl_unlock();

    bool built = version && sl_version_build(version, pipeline, &error);

    sl_lock();
    if (built) {
        sl_statistics_gather(pipeline, version);
    }
    if (pipeline->times_forgotten == times_forgotten) {
        pipeline->count_state = SL_COUNT_SETTLED;
        pipeline->counted = built ? sl_retain(version) : NULL;
        if (error.code) {
            note_uncounted(pipeline, error.message);
        }
        sl_announce();
    }
    sl_unlock();
    sl_arena_destroy(arena);
    sl_lock();
}

void sl_job_build_next(void) {
    sl_pipeline *pipeline = sl_layer.job->queue;
    DL_DELETE2(sl_layer.job->queue, pipeline, prev_queued, next_queued);
    build_counted(pipeline);
}

void sl_job_welcome(sl_pipeline *pipeline) {
    if (sl_job_wants(pipeline) && sl_window_is_restless(pipeline->gpu) && !pipeline->is_library &&
        pipeline->count_state == SL_COUNT_UNASKED && !awaits_probes(pipeline)) {
        build_counted(pipeline);
    }
}

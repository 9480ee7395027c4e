#include "layer/timing/timer.h"

#include "base/clock.h"
#include "layer/commands/pass_filter.h"
#include "layer/commands/receipts.h"
#include "layer/count/job.h"
#include "layer/timing/series.h"
#include "layer/timing/stamps.h"

enum {
    /* More than an app records ahead. After so many frames in a row, it is no use hoping. */
    PATIENCE_FRAMES = 32,
};

/* In seconds. */
#define REPORT_INTERVAL 0.05

struct sl_timer {
    sl_shared shared;
    sl_app_time order;
    sl_pass_filter filter;
    sl_series_table table;
    uint32_t frames_missed; /* since the last in which anything was timed */
    bool begun;
    bool stopping;
    bool has_news;
    double next_report;
};

/* What a receipt brings back. */
struct sl_readings {
    sl_timer *timer;
    uint64_t frame;
    sl_side side;
    SL_ARRAY(sl_contribution) contributions;
};

/* Life and reports. */

bool sl_timer_start(const sl_app_time *order, sl_error *error) {
    if (sl_layer.exiting) {
        return SL_FAIL(error, SL_ERROR_CANCELLED, "the app is exiting");
    }
    sl_timer *timer = SL_SHARED_NEW(sl_timer);
    sl_arena *arena = timer->shared.arena;
    timer->order = *order;
    timer->order.shaders = sl_strings_copy(arena, order->shaders);
    timer->order.pass = sl_string_copy(arena, order->pass);
    timer->filter = (sl_pass_filter){.arena = arena, .label = timer->order.pass};
    timer->table = (sl_series_table){.arena = arena,
                                     .frame_limit = SL_MIN(order->frames, SL_TIMED_FRAME_LIMIT),
                                     .has_two_sides = order->compare};
    sl_timer_end();
    sl_layer.timer = timer;
    sl_layer.timing = true;
    for (sl_gpu *gpu = sl_layer.gpus; gpu; gpu = gpu->next) {
        gpu->timed.first_frame = gpu->frames + gpu->frame_has_work;
    }
    return true;
}

void sl_timer_stop(uint32_t job) {
    if (sl_layer.timer && sl_layer.timer->order.job == job) {
        sl_layer.timer->stopping = true;
    }
}

void sl_timer_end(void) {
    sl_timer *timer = sl_layer.timer;
    if (!timer) {
        return;
    }
    sl_series_clear(&timer->table);
    sl_release(timer);
    sl_layer.timer = NULL;
    sl_layer.timing = false;
    for (sl_gpu *gpu = sl_layer.gpus; gpu; gpu = gpu->next) {
        gpu->timed = (sl_timed_frames){0};
        if (!sl_layer.job && !sl_layer.exiting) {
            sl_heap_trim(&gpu->heaps[SL_HEAP_READBACK]);
        }
    }
    sl_announce();
}

void sl_timer_restart(void) {
    sl_error ignored;
    if (sl_layer.timer && !sl_layer.timer->stopping) {
        sl_timer_start(&sl_layer.timer->order, &ignored);
    }
}

static bool is_done(const sl_timer *timer) {
    return timer->stopping || timer->table.frames >= timer->table.frame_limit ||
           timer->frames_missed >= PATIENCE_FRAMES;
}

bool sl_timer_advance(sl_arena *arena, sl_app_times *report) {
    sl_timer *timer = sl_layer.timer;
    double now = sl_clock_now();
    if (!timer || !(is_done(timer) || (timer->has_news && now >= timer->next_report))) {
        return false;
    }
    sl_hold(arena, timer);
    *report = (sl_app_times){.job = timer->order.job,
                             .begun = timer->begun,
                             .done = is_done(timer),
                             .search = sl_pass_filter_report(arena, &timer->filter)};
    sl_series_report(arena, &timer->table, report);
    timer->has_news = false;
    timer->next_report = now + REPORT_INTERVAL;
    sl_layer.reporting = true;
    if (report->done) {
        sl_timer_end();
    }
    return true;
}

bool sl_timer_flush(void) {
    sl_timer *timer = sl_layer.timer;
    if (!timer || !timer->has_news) {
        return false;
    }
    timer->next_report = 0;
    sl_wake_link();
    return true;
}

/* Submitting. */

static bool wants_shader(const sl_timer *timer, const sl_known_shader *shader) {
    return !timer->order.shaders.count || sl_strings_contain(timer->order.shaders, shader->id.text);
}

static bool wants_pipeline(const sl_timer *timer, const sl_pipeline *pipeline) {
    for (size_t i = 0; pipeline && i < pipeline->stages.count; i++) {
        if (wants_shader(timer, pipeline->stages.items[i].shader)) {
            return true;
        }
    }
    return false;
}

/* A submission being looked through. */
typedef struct admission {
    sl_arena *scratch;
    sl_timer *timer;
    sl_gpu *gpu;
    SL_ARRAY(sl_contribution) contributions;
    sl_passes stamped;
} admission;

/* One contribution for each wanted shader, among those from `first` on. */
static void contribute(admission *work, size_t first, const sl_pipeline *pipeline,
                       sl_contribution wanted) {
    for (size_t i = 0; pipeline && i < pipeline->stages.count; i++) {
        const sl_pipeline_stage *stage = &pipeline->stages.items[i];
        if (stage->is_sibling || !wants_shader(work->timer, stage->shader)) {
            continue;
        }
        wanted.series = sl_series_for(&work->timer->table, work->gpu, stage->shader);
        size_t found = work->contributions.count;
        while (found > first && work->contributions.items[found - 1].series != wanted.series) {
            found--;
        }
        if (found > first) {
            work->contributions.items[found - 1].shader_draws += wanted.shader_draws;
        } else {
            SL_PUSH(work->scratch, &work->contributions, wanted);
        }
    }
}

static void admit_pass(admission *work, sl_pass *pass) {
    sl_timer *timer = work->timer;
    bool wanted = false;
    SL_EACH (use, pass->uses) {
        wanted = wanted || wants_pipeline(timer, use->binding->pipeline);
    }
    timer->has_news |= wanted && !timer->filter.search.found;
    if (!wanted || !sl_pass_filter_admits(&timer->filter, work->gpu, pass)) {
        return;
    }
    sl_contribution each = {.pass = pass->name,
                            .draws = pass->draws,
                            .stamp = (uint32_t)work->stamped.count,
                            .obstacle = sl_stamps_obstacle(work->gpu, pass)};
    size_t first = work->contributions.count;
    SL_EACH (use, pass->uses) {
        each.shader_draws = use->draws;
        contribute(work, first, use->binding->pipeline, each);
    }
    if (!each.obstacle) {
        SL_PUSH(work->scratch, &work->stamped, pass);
    }
}

static void admit_refused(admission *work, const sl_workload *workload) {
    sl_contribution each = {0};
    size_t first = work->contributions.count;
    SL_EACH (binding, workload->bindings) {
        if (!each.obstacle && wants_pipeline(work->timer, binding->pipeline)) {
            each.obstacle =
                sl_format(work->timer->shared.arena,
                          "a command buffer cannot be replayed, because of %s", workload->refusal);
        }
        contribute(work, first, binding->pipeline, each);
    }
}

/* The Thue-Morse order, ABBA BAAB, which neither a drift nor an app's own cycle of frames can fall
 * in step with. */
static sl_side side_of_frame(const sl_timer *timer, sl_gpu *gpu) {
    sl_timed_frames *timed = &gpu->timed;
    timed->turns += timed->next_turn != gpu->frames + 1;
    timed->next_turn = gpu->frames + 1;
    return timer->order.compare && __builtin_parity(timed->turns - 1) ? SL_SIDE_BEFORE
                                                                      : SL_SIDE_AFTER;
}

static sl_receipt *issue_receipt(const admission *work, VkQueue queue) {
    sl_receipt *receipt = sl_receipt_create(work->gpu, queue);
    if (!receipt) {
        return NULL;
    }
    sl_arena *arena = receipt->arena;
    sl_readings *readings = receipt->readings = SL_NEW(arena, sl_readings);
    *readings = (sl_readings){.timer = sl_hold(arena, work->timer),
                              .frame = work->gpu->frames,
                              .side = side_of_frame(work->timer, work->gpu)};
    SL_EACH (contribution, work->contributions) {
        contribution->pass = sl_string_copy(arena, contribution->pass);
        SL_PUSH(arena, &readings->contributions, *contribution);
    }
    if (work->stamped.count) {
        uint32_t family = work->stamped.items[0]->begin.workload->recording->family;
        receipt->stamps = sl_stamps_create(arena, work->gpu, family, work->stamped.count);
    }
    if (receipt->stamps) {
        sl_stamps_insert(receipt->stamps, work->scratch, work->stamped);
    }
    work->timer->has_news |= !work->timer->begun;
    work->timer->begun = true;
    return receipt;
}

sl_receipt *sl_timer_admit(sl_arena *scratch, VkQueue queue, sl_workloads workloads,
                           sl_passes passes) {
    sl_gpu *gpu = workloads.items[0].recording->gpu;
    admission work = {.scratch = scratch, .timer = sl_layer.timer, .gpu = gpu};
    if (sl_layer.job && !gpu->window.closed) {
        gpu->timed.first_frame = gpu->frames + 1;
    }
    if (!work.timer || is_done(work.timer) || gpu->frames < gpu->timed.first_frame) {
        return NULL;
    }
    SL_EACH (pass, passes) {
        admit_pass(&work, *pass);
    }
    SL_EACH (workload, workloads) {
        if (workload->refusal && workload->recording->runs_shaders) {
            admit_refused(&work, workload);
        }
    }
    return work.contributions.count ? issue_receipt(&work, queue) : NULL;
}

sl_version *sl_timer_version(const sl_receipt *receipt, const sl_pipeline *pipeline) {
    const sl_readings *readings = receipt->readings;
    bool before = readings->side == SL_SIDE_BEFORE;
    if (!wants_pipeline(readings->timer, pipeline)) {
        return pipeline->edited;
    }
    if (readings->timer->order.trial) {
        return !before && pipeline->counted ? pipeline->counted : pipeline->edited;
    }
    return before ? NULL : pipeline->edited;
}

/* Results. */

static bool is_current(const sl_receipt *receipt) {
    return receipt->readings && receipt->readings->timer == sl_layer.timer;
}

void sl_timer_absorb(const sl_receipt *receipt) {
    if (!is_current(receipt)) {
        return;
    }
    const sl_readings *readings = receipt->readings;
    sl_timed_frames *timed = &receipt->gpu->timed;
    timed->is_open = true;
    timed->open_frame = readings->frame;
    timed->open_side = readings->side;
    SL_EACH (contribution, readings->contributions) {
        if (!contribution->obstacle && !receipt->stamps) {
            contribution->obstacle = "the driver failed to take timestamps";
        }
        sl_series_add(&readings->timer->table, contribution,
                      contribution->obstacle
                          ? 0
                          : sl_stamps_milliseconds(receipt->stamps, contribution->stamp));
    }
}

void sl_timer_settle(sl_gpu *gpu) {
    sl_timer *timer = sl_layer.timer;
    sl_timed_frames *timed = &gpu->timed;
    if (!timer || !timed->is_open || timed->open_frame == gpu->frames) {
        return;
    }
    const sl_receipt *next = gpu->receipts;
    while (next && !is_current(next)) {
        next = next->next;
    }
    if (next && next->readings->frame == timed->open_frame) {
        return;
    }
    timed->is_open = false;
    bool any = sl_series_close_frame(&timer->table, gpu, timed->open_side);
    timer->frames_missed = any ? 0 : timer->frames_missed + 1;
    timer->has_news = true;
    if (is_done(timer)) {
        sl_wake_link();
    }
}

/* Every run is a count of the layer's with a module of the job's, so the app has its own shader
 * back as soon as the run ends, however it ends. The player starts afresh for each, and so repeats
 * exactly; an app that was launched for the job starts again whenever it has ended. */
#include "server/jobs/half/job.h"

#include "server/jobs/jobs.h"

#include <math.h>
#include <utlist.h>

enum {
    CHOOSING_FRAMES = 3, /* in the player, at least; an app shows others in each run anyway */
    FRESH_PLAYER_FRAMES = 4,
    FRESH_APP_FRAMES = 8,
    TIMED_FRAMES = 15,
    ATTEMPTS = 3,     /* at a run in which the shader draws nothing */
    PRICE_BATCH = 12, /* variants for one worker at a time */
};

/* In seconds. The app is known to draw by then, and its driver may take long over a shader that has
 * doubled. */
static const double run_patience = 180;

/* Seconds between the player's frames, with no common measure, so that no two runs share a time. */
static const double choosing_step = 7.31;
static const double fresh_step = 4.57;
static const double fresh_delay = 1.13;

sl_half_work sl_half_work_of(const sl_half_job *job, const sl_half_variant *variant) {
    sl_half_work work = {.shader = job->subject.lines.shader,
                         .device = job->device,
                         .loop_limit = job->subject.loop_limit,
                         .source = job->params->patch ? job->source : NULL,
                         .budget = job->budget,
                         .directory = job->context.directory};
    if (variant) {
        SL_PUSH(job->context.arena, &work.variants, *variant);
    }
    return work;
}

bool sl_half_ask(sl_half_job *job, const sl_method *work, const void *params, void *result,
                 sl_error *error) {
    return sl_pool_run(&job->context.server->pool, job->context.arena, work, params, result, error);
}

/* Counts. */

/* Which frames a run covers, and how a player is started for them. */
static sl_half_launch plan_frames(sl_half_job *job, sl_frames frames, sl_app_count *order) {
    const sl_half_request *params = job->params;
    sl_half_launch launch = {.shader = job->played, .shadertoy = job->shadertoy};
    order->frames = SL_MAX(params->frames, 1);
    order->skip_frames = params->skip_frames;
    if (frames == SL_FRAMES_FRESH) {
        uint32_t earlier = job->fresh_runs++;
        uint32_t asked = order->frames;
        order->frames = params->player ? FRESH_PLAYER_FRAMES : SL_MAX(asked, FRESH_APP_FRAMES);
        order->skip_frames += params->player ? 0 : asked + earlier * order->frames;
        launch.delay = fresh_delay * (earlier + 1);
        launch.step = fresh_step;
        launch.shrink = earlier + 1;
    } else if (frames == SL_FRAMES_CHOOSING && params->player) {
        order->frames = SL_MAX(order->frames, CHOOSING_FRAMES);
        launch.step = choosing_step;
    }
    launch.frames = order->skip_frames + order->frames;
    return launch;
}

static sl_count *copy_count(sl_half_job *job, const sl_count *model) {
    double timeout = job->params->timeout;
    job->context.deadline = sl_deadline_after(timeout);
    sl_count *count = sl_arena_copy(job->context.arena, model, sizeof *model);
    count->context = job->context;
    count->context.notes = (sl_strings){0};
    count->request = job->request;
    count->file = job->file;
    count->order.shaders = job->wanted;
    count->deadline = timeout > 0   ? job->context.deadline
                      : model->make ? sl_deadline_after(run_patience)
                                    : SL_NEVER;
    return count;
}

static sl_count *count_in_launch(sl_half_job *job, const sl_count *model, sl_half_launch launch,
                                 sl_error *error) {
    sl_count *count = copy_count(job, model);
    count->launch = launch.launch =
        sl_format(job->context.arena, "%s-%u", job->params->launch, ++job->launches);
    sl_peer_notify(job->request->peer, &sl_method_half_launch, &launch);
    if (!sl_count_run_to_end(count, NULL, error)) {
        return NULL;
    }
    SL_EACH (run, count->runs) {
        job->app = (*run)->totals.frames ? (*run)->app : job->app;
    }
    return count;
}

static sl_count *count_frames(sl_half_job *job, sl_count model, sl_frames frames, sl_error *error) {
    const sl_half_request *params = job->params;
    sl_half_launch launch = plan_frames(job, frames, &model.order);
    launch.repeat = model.timing;
    if (job->app && !params->player) {
        sl_count *count = copy_count(job, &model);
        count->order.skip_frames = job->subject.known ? 0 : model.order.skip_frames;
        if (sl_count_run_to_end(count, job->app, error)) {
            return count;
        }
        if (!params->launch || !sl_task_is_wanted(error) || !sl_count_lost_app(job->app, error)) {
            return NULL;
        }
    }
    sl_count *count = count_in_launch(job, &model, launch, error);
    if (count || frames != SL_FRAMES_FRESH || params->player || error->code != SL_ERROR_NO_APP) {
        return count;
    }
    job->lacks_frames = true;
    return count_frames(job, model, SL_FRAMES_ASKED, error);
}

sl_count *sl_half_count(sl_half_job *job, sl_error *error) {
    return count_frames(job, (sl_count){0}, SL_FRAMES_ASKED, error);
}

bool sl_job_half_ended(sl_request *request, sl_error *error) {
    (void)error;
    const sl_half_launch *ended = request->params;
    sl_count *count;
    DL_FOREACH (sl_request_session(request)->server->counts, count) {
        if (count->request->peer == request->peer &&
            sl_string_equal(count->launch, ended->launch)) {
            count->stopped = true;
            sl_signal_raise(&count->stirred);
        }
    }
    return true;
}

/* Runs of the job's own modules. */

typedef struct module_order {
    sl_half_job *job;
    const sl_method *work; /* NULL if the parameters are the module itself */
    const void *params;
} module_order;

/* A module is made for one device. An app that is launched again numbers its devices as before. */
static bool make_module(void *context, const sl_count_run *run, const sl_app_instrument *asked,
                        sl_arena *arena, sl_replacement *replacement, sl_error *error) {
    (void)run;
    const module_order *order = context;
    const sl_device *device = &order->job->device;
    if (asked->device.id != device->id || !sl_string_equal(asked->device.name, device->name)) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED,
                       "it is measured on %s, and not on the app's other device, %s", device->name,
                       asked->device.name);
    }
    if (!order->work) {
        *replacement = *(const sl_replacement *)order->params;
        return true;
    }
    return sl_pool_run(&order->job->context.server->pool, arena, order->work, order->params,
                       replacement, error);
}

sl_tallies sl_half_tallies(const sl_half_job *job, const sl_count *count) {
    sl_tallies tallies = {0};
    SL_EACH (run, count->runs) {
        SL_EACH (tally, (*run)->totals.tallies) {
            if (tally->device == job->device.id &&
                sl_string_equal(tally->id, job->subject.known->id)) {
                SL_PUSH(job->context.arena, &tallies, *tally);
            }
        }
    }
    return tallies;
}

bool sl_half_run(sl_half_job *job, const sl_method *work, const void *params, sl_frames frames,
                 const char *activity, sl_trial *run, sl_error *error) {
    sl_arena *arena = job->context.arena;
    module_order *order = SL_NEW(arena, module_order);
    *order = (module_order){job, work, sl_arena_copy(arena, params, work->params->size)};
    sl_count model = {.make = make_module, .make_context = order, .activity = activity};
    const sl_count *count = count_frames(job, model, frames, error);
    if (!count) {
        return false;
    }
    *run = (sl_trial){.frames = sl_count_frames(count), .tallies = sl_half_tallies(job, count)};
    if (!run->tallies.count && count->failure.code) {
        *error = count->failure;
        return false;
    }
    return true;
}

bool sl_half_time(sl_half_job *job, const sl_replacement *module, sl_shader_time *time,
                  sl_error *error) {
    sl_app_time *in_turns = SL_NEW(job->context.arena, sl_app_time);
    uint32_t frames = job->params->timed_frames ? job->params->timed_frames : TIMED_FRAMES;
    *in_turns = (sl_app_time){
        .frames = SL_MIN(frames, SL_TIMED_FRAME_LIMIT), .compare = true, .trial = true};
    module_order *order = SL_NEW(job->context.arena, module_order);
    *order = (module_order){job, NULL, module};
    sl_count model = {.timing = in_turns,
                      .make = make_module,
                      .make_context = order,
                      .activity = "timing the two precisions in turns"};
    const sl_count *count = count_frames(job, model, SL_FRAMES_ASKED, error);
    if (count) {
        *time = *sl_count_times(count, job->wanted).items;
    }
    return count;
}

/* In an app, the shader may by now cover other pixels than in the run that gave the size. */
static uint32_t with_room_to_move(const sl_half_job *job, uint32_t size) {
    return size && !job->params->player ? size + size / 4 + 32 : size;
}

bool sl_half_try(sl_half_job *job, const sl_half_variant *variant, sl_frames frames, bool image,
                 const char *activity, sl_trial *trial, sl_error *error) {
    sl_half_work work = sl_half_work_of(job, variant);
    work.width = image ? with_room_to_move(job, job->width) : 0;
    work.height = image ? with_room_to_move(job, job->height) : 0;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (!sl_half_run(job, &sl_work_half_trial, &work, frames, activity, trial, error) ||
            !sl_half_read_error(job->context.arena,
                                &(sl_half_trial){.width = work.width, .height = work.height},
                                trial->tallies.items, trial->tallies.count, &trial->error, error)) {
            return false;
        }
        job->result->trials++;
        trial->width = work.width;
        trial->height = work.height;
        if (trial->error.invocations) {
            job->width = frames == SL_FRAMES_FRESH ? job->width : trial->error.width;
            job->height = frames == SL_FRAMES_FRESH ? job->height : trial->error.height;
            return true;
        }
    }
    return SL_FAIL(
        error, SL_ERROR_NOT_FOUND,
        "shader %s drew nothing in the frames that were measured; bring it into view, or "
        "measure more with --frames",
        job->subject.known->id);
}

double sl_trial_damage(const sl_trial *trial) {
    const sl_half_error *error = &trial->error;
    bool broken =
        error->non_finite || error->changed_discards || error->changed_stores || error->runaway;
    return broken ? INFINITY : error->max;
}

sl_damage sl_trial_figures(sl_arena *arena, const sl_trial *trial) {
    const sl_half_error *error = &trial->error;
    double psnr = error->mean_square > 0 ? -10 * log10(error->mean_square) : 0;
    return (sl_damage){
        .max = error->max,
        .mean = error->mean,
        .psnr = error->mean_square > 0 ? sl_arena_copy(arena, &psnr, sizeof psnr) : NULL,
        .pixels = error->invocations,
        .over_budget = error->over_budget,
        .over_budget_percent =
            100 * (double)error->over_budget / (double)SL_MAX(error->invocations, 1),
        .non_finite = error->non_finite,
        .changed_discards = error->changed_discards,
    };
}

/* Prices. */

typedef struct pricing {
    sl_half_job *job;
    sl_half_work work;
    double *cycles;
    sl_error failure;
} pricing;

static void price_batch(void *data, size_t batch) {
    pricing *state = data;
    sl_half_work work = state->work;
    size_t first = batch * PRICE_BATCH;
    work.variants.items += first;
    work.variants.count = SL_MIN(work.variants.count - first, (size_t)PRICE_BATCH);
    sl_half_costs costs;
    if (!state->failure.code &&
        sl_half_ask(state->job, &sl_work_half_price, &work, &costs, &state->failure)) {
        for (size_t i = 0; i < costs.cycles.count; i++) {
            state->cycles[first * work.models.count + i] = costs.cycles.items[i];
        }
    }
}

bool sl_half_price_variants(sl_half_job *job, sl_half_variants variants, size_t models,
                            double *cycles, sl_error *error) {
    pricing state = {.job = job, .work = sl_half_work_of(job, NULL)};
    state.cycles = cycles;
    state.work.variants = variants;
    state.work.tallies = job->counts;
    state.work.models = (sl_model_sheets){job->models.items, models, models};
    if (!sl_task_for_each((variants.count + PRICE_BATCH - 1) / PRICE_BATCH, price_batch, &state,
                          error)) {
        return false;
    }
    if (state.failure.code) {
        *error = state.failure;
    }
    return !state.failure.code;
}

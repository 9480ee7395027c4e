/* What an app sends during a count: questions for modules, and totals. */
#include "server/jobs/count.h"

#include "server/jobs/jobs.h"

/* An app asks again for a shader that has been edited since an earlier run. */
static void keep_counted(sl_count_run *run, sl_counted counted) {
    for (size_t i = 0; run->count->resumes && i < run->shaders.count; i++) {
        sl_counted *other = &run->shaders.items[i];
        if (other->subject.known == counted.subject.known &&
            other->device.id == counted.device.id) {
            *other = counted;
            return;
        }
    }
    SL_PUSH(run->count->context.arena, &run->shaders, counted);
}

static bool hand_out(sl_count_run *run, const sl_app_instrument *asked, sl_request *request,
                     sl_error *error) {
    sl_count *count = run->count;
    sl_counted counted = {.arena = sl_arena_create_in(count->context.arena)};
    sl_context own = count->context;
    sl_context *context = &own;
    own.arena = counted.arena;
    sl_app_module *module = SL_NEW(context->arena, sl_app_module);
    sl_json_clone(context->arena, &sl_device_type, &asked->device, &counted.device);
    sl_json_clone(context->arena, &sl_app_module_type, &asked->module, module);
    sl_subject_request wanted = {run->app,        asked->id,   module,
                                 &counted.device, count->file, count->stand_in};
    if (!sl_subject_choose(context, &wanted, &counted.subject, error)) {
        return false;
    }
    sl_measure_request measure = {.shader = counted.subject.lines.shader,
                                  .device = counted.device,
                                  .loop_limit = counted.subject.loop_limit};
    sl_replacement *replacement = request->result;
    if (!sl_pool_run(&context->server->pool, request->arena, &sl_work_instrument, &measure,
                     replacement, error)) {
        return false;
    }
    counted.memo = module->memo;
    counted.module_hash = sl_module_hash(replacement->spirv);
    keep_counted(run, counted);
    return true;
}

bool sl_job_app_instrument(sl_request *request, sl_error *error) {
    const sl_app_instrument *asked = request->params;
    sl_count_run *run = sl_request_session(request)->app->run;
    if (!run || run->job != asked->job) {
        return SL_FAIL(error, SL_ERROR_CANCELLED, "that profile has ended");
    }
    sl_count *count = run->count;
    sl_arena_hold(request->arena, count->context.arena);
    count->preparing++;
    bool done = count->make ? count->make(count->make_context, run, asked, request->arena,
                                          request->result, error)
                            : hand_out(run, asked, request, error);
    count->preparing--;
    count->handed_out += done;
    if (!done && error->code != SL_ERROR_CANCELLED) {
        count->failed++;
        sl_error_set(&count->failure, error->code, "%s shader %s cannot be counted: %s",
                     sl_stage_names[asked->module.original.stage], asked->id, error->message);
    }
    sl_count_note_progress(count);
    return done;
}

bool sl_job_app_counters(sl_request *request, sl_error *error) {
    (void)error;
    const sl_app_counters *totals = request->params;
    sl_count_run *run = sl_request_session(request)->app->run;
    if (!run || run->job != totals->job) {
        return true;
    }
    if (totals->frames > run->totals.frames ||
        totals->frames_skipped > run->totals.frames_skipped) {
        sl_count_note_progress(run->count);
    }
    if (run->count->order.capture && totals->frames < run->totals.frames) {
        /* It has begun a later frame, and may never finish that. */
        run->totals.done = totals->done;
        run->totals.frames_skipped = totals->frames_skipped;
        sl_signal_raise(&run->count->stirred);
        return true;
    }
    sl_arena_destroy(run->totals_arena);
    run->totals_arena = sl_arena_create();
    sl_arena_hold(run->totals_arena, request->arena);
    run->totals = *totals;
    sl_signal_raise(&run->count->stirred);
    return true;
}

/* A run is a count with the heat pass's modules, so the layer treats hidden fragments as it does
 * for counters, and the app has its own shaders back however the run ends. */
#include "server/jobs/heat.h"

#include "instrument/passes/heat_pixels.h"

enum {
    RUN_LIMIT = 8,
};

/* In seconds. The app has just drawn, and a page need not wait long for one that has stopped. */
static const double cheap_patience = 10;

typedef SL_ARRAY(sl_heat_subject *) batch;

size_t sl_heat_pixel_count(const sl_heat_subject *subject) {
    return (size_t)subject->priced->tally.width * subject->priced->tally.height;
}

/* The app gives each variant of a shader memory of its own, whichever the module is priced for. */
static size_t pixels_in_app(const sl_heat_job *job, const sl_heat_subject *subject) {
    size_t variants = 0;
    SL_EACH (shader, job->profile->shaders) {
        variants += sl_string_equal(shader->id, subject->profile->id);
    }
    return variants * sl_heat_pixel_count(subject);
}

/* A shader has one module in a run, so its variants take turns. */
static batch next_batch(sl_heat_job *job, sl_strings *ids) {
    size_t room = job->params->maps->cheap ? SL_HEAT_CHEAP_PIXEL_LIMIT : SL_HEAT_PIXEL_LIMIT;
    batch chosen = {0};
    SL_EACH (subject, job->subjects) {
        size_t pixels = pixels_in_app(job, subject);
        if (!subject->tried && pixels <= room && !sl_strings_contain(*ids, subject->profile->id)) {
            subject->tried = true;
            room -= pixels;
            SL_PUSH(job->arena, &chosen, subject);
            SL_PUSH(job->arena, ids, subject->profile->id);
        }
    }
    return chosen;
}

static bool is_same_edit(const cJSON *a, const cJSON *b) {
    return a && b ? cJSON_Compare(a, b, true) : a == b;
}

/* An app may open one GPU twice. A guarded module is not its own, and is known to fit one only. */
static bool suits(const sl_counted *counted, const sl_device *device) {
    const sl_device *first = &counted->device;
    bool is_alike = device->spirv_version == first->spirv_version && !device->missing &&
                    device->store_stages.count == first->store_stages.count;
    return sl_string_equal(device->name, first->name) &&
           (device->id == first->id || (is_alike && !counted->subject.loop_limit));
}

static bool hand_out(void *context, const sl_count_run *run, const sl_app_instrument *asked,
                     sl_arena *arena, sl_replacement *replacement, sl_error *error) {
    (void)run;
    (void)arena;
    const batch *subjects = context;
    SL_EACH (subject, *subjects) {
        const sl_counted *counted = (*subject)->priced->counted;
        if (sl_string_equal(asked->id, (*subject)->profile->id) && suits(counted, &asked->device)) {
            *replacement = (*subject)->module.replacement;
            return is_same_edit(asked->module.memo, counted->memo) ||
                   SL_FAIL(error, SL_ERROR_MISMATCH, "it has been swapped since the profile");
        }
    }
    return SL_FAIL(error, SL_ERROR_UNSUPPORTED, "it was profiled on another device than %s",
                   asked->device.name);
}

static sl_count *plan_count(const sl_heat_job *job, batch *subjects, sl_strings ids) {
    const sl_count *first = job->count;
    sl_count *count = SL_NEW(job->arena, sl_count);
    *count = (sl_count){
        .context = first->context,
        .request = first->request,
        .order = {.shaders = ids, .frames = job->profile->frames, .pass = first->order.pass},
        .deadline = first->deadline,
        .make = hand_out,
        .make_context = subjects,
        .activity = "measuring each pixel",
    };
    if (job->params->maps->cheap) {
        count->deadline = SL_MIN(count->deadline, sl_deadline_after(cheap_patience));
    }
    count->context.deadline = SL_MIN(count->deadline, sl_deadline_after(0));
    count->context.notes = (sl_strings){0};
    return count;
}

static sl_count *run_again(sl_heat_job *job, batch *subjects, sl_strings ids, sl_error *error) {
    const sl_profile_request *params = job->params;
    bool can_relaunch = params->launch && params->maps->relaunch;
    /* A player repeats only its last frame. */
    if (!(can_relaunch && job->app->session->hello.player && job->profile->frames > 1)) {
        sl_count *count = plan_count(job, subjects, ids);
        bool done = sl_count_run_to_end(count, job->app, error);
        bool whole = done && sl_count_frames(count) == job->profile->frames;
        if (whole || (done && !(can_relaunch && job->app->session->peer->closed))) {
            return count;
        }
        if (!done && (!sl_task_is_wanted(error) || !sl_count_lost_app(job->app, error))) {
            return NULL;
        }
        if (!can_relaunch) {
            sl_error_set(error, SL_ERROR_NO_APP, "the app ended before its pixels were measured");
            return NULL;
        }
    }
    sl_count *count = plan_count(job, subjects, ids);
    count->launch = sl_format(job->arena, "%s-%u", params->launch, ++job->launches);
    count->order.skip_frames = params->skip_frames;
    if (!sl_count_run_to_end(count, NULL, error)) {
        return NULL;
    }
    SL_EACH (run, count->runs) {
        job->app = (*run)->totals.frames ? (*run)->app : job->app;
    }
    return count;
}

static void add_tally(sl_arena *arena, sl_heat_subject *subject, const sl_tally *tally) {
    size_t count = sl_heat_pixel_count(subject);
    if (!subject->cycles) {
        subject->cycles = SL_NEW_ARRAY(arena, float, count);
        subject->fragments = SL_NEW_ARRAY(arena, float, count);
    }
    for (size_t index = 0; index < count; index++) {
        sl_heat_pixel pixel = sl_heat_read(tally->counters, index);
        subject->cycles[index] += (float)pixel.cycles;
        subject->fragments[index] += (float)pixel.fragments;
    }
    if (sl_heat_read(tally->counters, count).fragments) {
        sl_strings_add(arena, &subject->notes,
                       "the target has grown since the profile, and what lies outside is left out");
    }
    if (tally->hidden_counted) {
        sl_strings_add(arena, &subject->notes, "hidden fragments are counted, as in the profile");
    }
    if (tally->tripped_loop) {
        sl_strings_add(arena, &subject->notes, "the loop guard has cut a loop short");
    }
}

/* Returns whether the subject ran. */
static bool collect(sl_arena *arena, const sl_count *count, sl_heat_subject *subject) {
    const sl_priced *priced = subject->priced;
    const char *variant = sl_tally_variant(arena, priced->counted, &priced->tally);
    subject->frames = sl_count_frames(count);
    SL_EACH (run, count->runs) {
        SL_EACH (tally, (*run)->totals.tallies) {
            if (tally->counters.size == subject->module.replacement.counters.size &&
                sl_string_equal(sl_tally_variant(arena, priced->counted, tally), variant)) {
                add_tally(arena, subject, tally);
            }
        }
        SL_EACH (note, (*run)->totals.notes) {
            sl_strings_add(arena, &subject->notes, sl_string_copy(arena, *note));
        }
    }
    return subject->cycles;
}

static bool measure_batch(sl_heat_job *job, batch *subjects, sl_strings ids, sl_error *error) {
    SL_EACH (subject, *subjects) {
        if (!sl_pool_run(&job->count->context.server->pool, job->arena, &sl_work_heat_module,
                         &(*subject)->work, &(*subject)->module, error)) {
            return false;
        }
    }
    const sl_count *count = run_again(job, subjects, ids, error);
    if (!count) {
        return false;
    }
    bool any = false;
    SL_EACH (subject, *subjects) {
        any |= collect(job->arena, count, *subject);
    }
    SL_EACH (run, count->runs) {
        sl_count_drop_totals(*run);
    }
    sl_strings notes = subjects->items[0]->notes;
    return any || SL_FAIL(error, SL_ERROR_NOT_FOUND,
                          "shader %s did not run in the frames after the profile%s%s", ids.items[0],
                          notes.count ? ": " : "", sl_strings_join(job->arena, notes, "; "));
}

bool sl_heat_measure(sl_heat_job *job, sl_error *error) {
    bool cheap = job->params->maps->cheap;
    int run = 0;
    for (; run < (cheap ? 1 : RUN_LIMIT); run++) {
        sl_strings ids = {0};
        batch *subjects = SL_NEW(job->arena, batch);
        *subjects = next_batch(job, &ids);
        if (!subjects->count) {
            break;
        }
        if (!measure_batch(job, subjects, ids, error)) {
            if (run > 0) {
                SL_PUSH(job->arena, &job->profile->notes,
                        sl_format(job->arena, "the maps end early: %s", error->message));
            }
            return run > 0;
        }
    }
    const sl_heat_subject *first = job->subjects.items;
    const sl_tally *tally = &first->priced->tally;
    size_t variants = pixels_in_app(job, first) / sl_heat_pixel_count(first);
    return run > 0 ||
           SL_FAIL(error, SL_ERROR_LIMIT,
                   "shader %s draws to %ux%u pixels%s, and a map has at most as many as %s; make "
                   "the window or --size smaller",
                   tally->id, tally->width, tally->height,
                   variants > 1 ? sl_format(job->arena, " in each of %zu variants", variants) : "",
                   cheap ? "2048x1280 unless it is asked for" : "4096x2560");
}

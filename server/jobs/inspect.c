/* inspect: a count of one frame, with probes in place of counters. */
#include "protocol/inspect.h"

#include "server/jobs/jobs.h"
#include "server/jobs/profile.h"
#include "server/worker/inspect.h"

/* The memory for one shader, in words, and how many invocations share it at least. The layer copies
 * it after every submission, and an app that is started may have hundreds of shaders. */
enum {
    WORDS = 1 << 18,
    WORDS_FOR_EACH_OF_MANY = 1 << 16,
    SLOTS_IN_PLAYER = 2,
    SLOTS_FOR_EACH_OF_MANY = 4,
    SLOTS = 8,
};

/* A shader as it was handed to one device. */
typedef struct probed {
    const sl_count_run *run;
    sl_subject subject;
    sl_inspect_work work;
} probed;

typedef struct inspecting {
    sl_count *count;
    const sl_inspect_request *params;
    sl_stage stage;
    sl_inspect_point seen; /* the point in the shader's own coordinates */
    SL_ARRAY(probed) shaders;
    sl_error refusal; /* the last reason why a shader got no probes */
} inspecting;

static bool refuse_stage(const char *id, sl_stage stage, sl_error *error) {
    const char *option = stage == SL_STAGE_FRAGMENT  ? "--pixel X,Y"
                         : stage == SL_STAGE_VERTEX  ? "--vertex N"
                         : stage == SL_STAGE_COMPUTE ? "--invocation X,Y,Z"
                                                     : NULL;
    return option ? SL_FAIL(error, SL_ERROR_USAGE, "%s is a %s shader, so it takes %s", id,
                            sl_stage_names[stage], option)
                  : SL_FAIL(error, SL_ERROR_UNSUPPORTED,
                            "%s is a %s shader; only vertex, fragment and compute shaders can be "
                            "inspected",
                            id, sl_stage_names[stage]);
}

/* A geometry or mesh shader would have to write the primitive's number, so the app must have none.
 */
static bool may_read_primitive(sl_context *context, sl_app *app, const sl_device *device) {
    sl_inventory inventory;
    sl_error ignored;
    if (!sl_strings_contain(device->capabilities, "Geometry") ||
        !sl_app_call(app, context->arena, &sl_method_app_shaders, NULL, &inventory,
                     context->deadline, &ignored)) {
        return false;
    }
    SL_EACH (shader, inventory.shaders) {
        if (shader->stage == SL_STAGE_GEOMETRY || shader->stage == SL_STAGE_MESH) {
            return false;
        }
    }
    return true;
}

static bool prepare(inspecting *state, const sl_count_run *run, const sl_app_instrument *asked,
                    probed *shader, sl_error *error) {
    sl_count *count = state->count;
    sl_context *context = &count->context;
    if (asked->module.original.stage != state->stage) {
        return refuse_stage(asked->id, asked->module.original.stage, error);
    }
    bool is_one_of_many = !count->order.shaders.count;
    *shader = (probed){.run = run,
                       .work = {.point = state->seen,
                                .words = is_one_of_many ? WORDS_FOR_EACH_OF_MANY : WORDS,
                                .fewest_slots = run->app->session->hello.player ? SLOTS_IN_PLAYER
                                                : is_one_of_many ? SLOTS_FOR_EACH_OF_MANY
                                                                 : SLOTS}};
    sl_inspect_work *work = &shader->work;
    sl_app_module *module = SL_NEW(context->arena, sl_app_module);
    sl_json_clone(context->arena, &sl_device_type, &asked->device, &work->device);
    sl_json_clone(context->arena, &sl_app_module_type, &asked->module, module);
    sl_subject_request wanted = {run->app,      asked->id,   module,
                                 &work->device, count->file, count->stand_in};
    if (!sl_subject_choose(context, &wanted, &shader->subject, error)) {
        return false;
    }
    work->shader = shader->subject.lines.shader;
    work->loop_limit = shader->subject.loop_limit;
    work->primitive = state->stage == SL_STAGE_FRAGMENT && !count->launch &&
                      may_read_primitive(context, run->app, &work->device);
    return true;
}

static bool make_module(void *data, const sl_count_run *run, const sl_app_instrument *asked,
                        sl_arena *arena, sl_replacement *replacement, sl_error *error) {
    inspecting *state = data;
    sl_context *context = &state->count->context;
    probed shader;
    if (!prepare(state, run, asked, &shader, error) ||
        !sl_pool_run(&context->server->pool, arena, &sl_work_inspect_probe, &shader.work,
                     replacement, error)) {
        state->refusal = error->code == SL_ERROR_CANCELLED ? state->refusal : *error;
        return false;
    }
    SL_PUSH(context->arena, &state->shaders, shader);
    return true;
}

/* A file may be the source of several stages. */
static bool keep_stage(inspecting *state, const sl_target *target, sl_error *error) {
    sl_count *count = state->count;
    sl_context *context = &count->context;
    SL_EACH (id, target->shaders) {
        sl_places places;
        if (!sl_context_find_shader(context, *id, state->params->target.app, &places, error)) {
            return false;
        }
        sl_stage stage = places.items[0].shader->stage;
        if (stage == state->stage) {
            SL_PUSH(context->arena, &count->order.shaders, *id);
        } else {
            refuse_stage(*id, stage, error);
        }
    }
    return count->order.shaders.count || !target->shaders.count;
}

static bool run_frame(inspecting *state, sl_error *error) {
    sl_count *count = state->count;
    sl_profile_request params = state->params->target;
    params.frames = 1;
    /* A launched shader of another stage is asked for all the same, and then refused. */
    count->order.stage = params.launch && params.id ? SL_STAGE_UNKNOWN : state->stage;
    if (params.launch) {
        return sl_profile_count_launch(count, &params, error);
    }
    sl_target target;
    if (!sl_profile_find_target(&count->context, &params, &target, error) ||
        !keep_stage(state, &target, error)) {
        return false;
    }
    count->file = target.file;
    return sl_count_run_to_end(count, target.app, error);
}

/* The result. */

typedef struct renamer {
    const sl_subject *subject;
    const sl_shader_profile *label;
} renamer;

static const char *shown_name(const renamer *names, const char *file) {
    return sl_subject_file_name(names->subject, names->label->files.items, file);
}

static void rename_place(sl_arena *arena, const renamer *names, const sl_inspected_place **place) {
    if (*place) {
        sl_inspected_place *copy = sl_arena_copy(arena, *place, sizeof *copy);
        copy->file = shown_name(names, copy->file);
        *place = copy;
    }
}

static void rename_files(sl_arena *arena, const renamer *names,
                         sl_inspected_invocation *invocation) {
    SL_EACH (value, invocation->values) {
        value->file = shown_name(names, value->file);
    }
    SL_EACH (scope, invocation->scopes) {
        scope->file = shown_name(names, scope->file);
    }
    rename_place(arena, names, &invocation->discarded);
    rename_place(arena, names, &invocation->first_non_finite);
}

static void add_shader(sl_context *context, const sl_shader_profile *label, sl_inspection *result) {
    SL_EACH (known, result->shaders) {
        if (sl_string_equal(known->id, label->id)) {
            return;
        }
    }
    SL_PUSH(
        context->arena, &result->shaders,
        {label->id, label->source, label->swapped, {label->files.items, label->files.count, 0}});
}

static bool read_tally(inspecting *state, const probed *shader, const sl_tally *tally,
                       sl_inspection *result, sl_error *error) {
    sl_context *context = &state->count->context;
    sl_inspect_work work = shader->work;
    work.tally = tally;
    sl_inspect_reading reading;
    if (!sl_pool_run(&context->server->pool, context->arena, &sl_work_inspect_read, &work, &reading,
                     error)) {
        return false;
    }
    sl_shader_profile label = {0};
    sl_subject_label(context, context->arena, &shader->subject, &label);
    renamer names = {&shader->subject, &label};
    add_shader(context, &label, result);
    result->device = work.device.name;
    result->omitted += reading.omitted;
    if (!reading.invocations.count) {
        return true;
    }
    SL_EACH (invocation, reading.invocations) {
        invocation->shader = label.id;
        rename_files(context->arena, &names, invocation);
        SL_PUSH(context->arena, &result->invocations, *invocation);
    }
    SL_EACH (note, label.notes) {
        sl_context_note(context, "%s", *note);
    }
    if (reading.guard) {
        sl_context_note(context, "%s:%u: %s in some invocation, perhaps in this one",
                        shown_name(&names, reading.guard->file), reading.guard->line,
                        reading.guard->message);
    }
    if (tally->hidden_counted) {
        sl_context_note(context, "depth was tested after the shader, so fragments that are "
                                 "otherwise never shaded may be listed");
    }
    return true;
}

static bool read_run(inspecting *state, const sl_count_run *run, sl_inspection *result,
                     sl_error *error) {
    SL_EACH (tally, run->totals.tallies) {
        probed found = {0};
        SL_EACH (shader, state->shaders) {
            if (shader->run == run && shader->work.device.id == tally->device &&
                sl_string_equal(shader->subject.known->id, tally->id)) {
                found = *shader;
            }
        }
        if (found.run && !read_tally(state, &found, tally, result, error)) {
            return false;
        }
    }
    return true;
}

static void keep_touching_shaders(sl_inspection *result) {
    size_t kept = 0;
    SL_EACH (shader, result->shaders) {
        bool ran = !result->invocations.count;
        SL_EACH (invocation, result->invocations) {
            ran = ran || sl_string_equal(invocation->shader, shader->id);
        }
        if (ran) {
            result->shaders.items[kept++] = *shader;
        }
    }
    result->shaders.count = kept;
}

/* Without a shader that was watched, it would be false to say that none touched the point. */
static bool explain_nothing(const inspecting *state, const sl_profile *summary, sl_error *error) {
    const uint32_t *draw = state->params->point.draw;
    uint32_t draws = 0;
    SL_EACH (run, state->count->runs) {
        draws = SL_MAX(draws, (*run)->totals.draws);
    }
    if (draw && draws && *draw >= draws) {
        return SL_FAIL(error, SL_ERROR_NOT_FOUND,
                       "there is no draw %u: the frame has %u with that shader, numbered from 0",
                       *draw, draws);
    }
    return SL_FAIL(error, SL_ERROR_UNSUPPORTED, "%s ran no %s shader that could be inspected%s%s",
                   summary->app, sl_stage_names[state->stage], summary->notes.count ? ": " : "",
                   sl_strings_join(state->count->context.arena, summary->notes, "; "));
}

static bool compose(inspecting *state, sl_inspection *result, sl_error *error) {
    SL_EACH (run, state->count->runs) {
        if (!read_run(state, *run, result, error)) {
            return false;
        }
    }
    sl_profile summary = {0};
    sl_profile_describe(state->count, &summary);
    if (!result->shaders.count) {
        return explain_nothing(state, &summary, error);
    }
    keep_touching_shaders(result);
    bool found_kept = false;
    SL_EACH (invocation, result->invocations) {
        result->values = invocation->discarded && found_kept ? result->values : invocation->values;
        found_kept = found_kept || !invocation->discarded;
    }
    result->format = SL_DOCUMENT_FORMAT;
    result->origin = summary.origin;
    result->app = summary.app;
    result->stage = state->stage;
    result->point = state->params->point;
    result->touched = result->invocations.count || result->omitted;
    result->notes = summary.notes;
    return true;
}

bool sl_job_inspect(sl_request *request, sl_error *error) {
    request->preparing = true;
    const sl_inspect_request *params = request->params;
    const sl_profile_request *target = &params->target;
    sl_context context = sl_context_of(request, target->timeout);
    inspecting *state = SL_NEW(context.arena, inspecting);
    *state = (inspecting){.count = SL_NEW(context.arena, sl_count),
                          .params = params,
                          .stage = sl_inspect_point_stage(&params->point),
                          .seen = params->point};
    if (!state->stage || (params->point.draw && *params->point.draw == UINT32_MAX)) {
        return SL_FAIL(error, SL_ERROR_PARAMETERS,
                       "point must be one of: a pixel of two numbers, a vertex and perhaps its "
                       "instance, or an invocation of three numbers");
    }
    if (params->flipped_height && state->stage == SL_STAGE_FRAGMENT) {
        /* A row below the picture wraps round to one that no fragment has. */
        const uint32_t *pixel = params->point.pixel.items;
        uint32_t flipped[] = {pixel[0], params->flipped_height - 1 - pixel[1]};
        state->seen.pixel.items = sl_arena_copy(context.arena, flipped, sizeof flipped);
    }
    *state->count = (sl_count){
        .context = context,
        .request = request,
        .launch = target->launch,
        .order = {.skip_frames = target->skip_frames,
                  .frames = 1,
                  .pass = target->pass,
                  .draw = params->point.draw ? *params->point.draw + 1 : 0},
        .deadline = target->timeout > 0 ? sl_deadline_after(target->timeout) : SL_NEVER,
        .make = make_module,
        .make_context = state,
        .activity = "waiting for a frame with probes",
    };
    bool done = run_frame(state, error) && compose(state, request->result, error);
    if (!done && state->refusal.code && !state->shaders.count) {
        *error = state->refusal;
    }
    return done;
}

/* profile: what is counted. */
#include "server/jobs/profile.h"

#include "server/jobs/edit.h"
#include "server/jobs/heat.h"
#include "server/jobs/jobs.h"
#include "server/jobs/models.h"

bool sl_profile_find_target(sl_context *context, const sl_profile_request *params,
                            sl_target *target, sl_error *error) {
    sl_shader_request wanted = {
        .id = params->id, .app = params->app, .file = params->file, .options = params->options};
    return sl_target_find(context, &wanted, target, error);
}

/* The player's module ends runaway loops slowly and in silence, since it knows of no device. */
static bool build_stand_in(sl_count *count, const sl_profile_request *params, sl_error *error) {
    sl_context *context = &count->context;
    sl_sources variants;
    const sl_build *build;
    sl_context_take_unsaved(context, params->unsaved);
    if (!sl_context_name_file(context, params->file, &params->options, &variants, error) ||
        !sl_context_compile(context, variants.items[0], &build, error)) {
        return false;
    }
    sl_edit edit = sl_edit_from_build(variants.items[0], build, &params->edit);
    count->stand_in = sl_arena_copy(context->arena, &edit, sizeof edit);
    return true;
}

bool sl_profile_count_launch(sl_count *count, const sl_profile_request *params, sl_error *error) {
    count->timing = params->frames ? count->timing : NULL;
    if (params->id) {
        SL_PUSH(count->context.arena, &count->order.shaders, params->id);
    }
    bool prepared = params->id && params->file ? build_stand_in(count, params, error)
                                               : sl_context_index(&count->context, error);
    if (!prepared || !sl_count_run_to_end(count, NULL, error)) {
        return false;
    }
    SL_EACH (run, count->runs) {
        SL_EACH (counted, (*run)->shaders) {
            counted->subject.defines =
                params->id ? params->options.define : counted->subject.defines;
        }
    }
    return true;
}

static bool count_target(sl_count *count, const sl_profile_request *params, sl_error *error) {
    if (params->launch) {
        return sl_profile_count_launch(count, params, error);
    }
    count->order.frames = SL_MAX(params->frames, 1);
    sl_target target;
    if (!sl_profile_find_target(&count->context, params, &target, error)) {
        return false;
    }
    count->file = target.file;
    count->order.shaders = target.shaders;
    return sl_count_run_to_end(count, target.app, error);
}

void sl_profile_describe(sl_count *count, sl_profile *profile) {
    static const char *measured[] = {"frames", "invocations", "hits", "lane_use", "pass_time"};
    sl_context *context = &count->context;
    sl_strings apps = {0};
    size_t processes = 0;
    profile->origin = SL_ORIGIN_PLAYER;
    SL_EACH (run, count->runs) {
        const sl_hello *hello = &(*run)->app->session->hello;
        if ((*run)->totals.frames) {
            processes++;
            sl_strings_add(context->arena, &apps, hello->name);
            profile->origin = hello->player ? profile->origin : SL_ORIGIN_APP;
        }
        SL_EACH (note, (*run)->totals.notes) {
            sl_context_note(context, "%s", *note);
        }
    }
    if (processes > 1) {
        sl_context_note(context, "the frames and counts of %zu processes are added up", processes);
    }
    profile->format = SL_DOCUMENT_FORMAT;
    profile->app = sl_strings_join(context->arena, apps, ", ");
    profile->frames = sl_count_frames(count);
    profile->pass = count->order.pass;
    profile->measured = (sl_strings){measured, SL_COUNT(measured), 0};
    profile->modelled = sl_profile_modelled_members();
    profile->notes = context->notes;
}

static void add_times(sl_count *count, const sl_profile_request *params, sl_profile *profile) {
    sl_strings ids = {0};
    bool any_edit = false;
    SL_EACH (shader, profile->shaders) {
        SL_PUSH(count->context.arena, &ids, shader->id);
        any_edit = any_edit || shader->swapped;
    }
    bool tripped = sl_count_has_tripped(count);
    const char *reason =
        tripped ? "the loop guard cuts the shader short"
                : "every frame was counted; with --frames N, those after the first N are timed";
    sl_shader_times times = tripped ? (sl_shader_times){0} : sl_count_times(count, ids);
    SL_EACH (shader, profile->shaders) {
        const sl_shader_time *time = sl_shader_time_find(times, shader->id);
        shader->pass_time = time ? time->pass_time : NULL;
        shader->untimed = time ? time->untimed : reason;
    }
    if (params->compare && !any_edit) {
        sl_context_note(&count->context, "there is nothing to compare, as no edit is in place");
    }
}

sl_count *sl_profile_plan(sl_request *request, sl_context context) {
    const sl_profile_request *params = request->params;
    sl_count *count = SL_NEW(context.arena, sl_count);
    *count = (sl_count){
        .context = context,
        .request = request,
        .launch = params->launch,
        .order = {.skip_frames = params->skip_frames,
                  .statistics = true,
                  .frames = params->frames,
                  .pass = params->pass},
        .deadline = params->timeout > 0 ? sl_deadline_after(params->timeout) : SL_NEVER,
    };
    sl_app_time timing = {.frames = params->timed_frames, .compare = params->compare};
    count->timing = params->untimed ? NULL : sl_arena_copy(context.arena, &timing, sizeof timing);
    return count;
}

bool sl_profile_compose(sl_count *count, sl_profile *profile, sl_error *error) {
    const sl_profile_request *params = count->request->params;
    if (!sl_count_price(count, params->model, profile, error)) {
        return false;
    }
    if (!params->untimed) {
        add_times(count, params, profile);
    }
    sl_profile_describe(count, profile);
    return profile->shaders.count ||
           SL_FAIL(error, SL_ERROR_UNSUPPORTED, "%s ran no shader that could be counted%s%s",
                   profile->app, profile->notes.count ? ": " : "",
                   sl_strings_join(count->context.arena, profile->notes, "; "));
}

bool sl_job_profile(sl_request *request, sl_error *error) {
    const sl_profile_request *params = request->params;
    sl_count *count = sl_profile_plan(request, sl_context_of(request, params->timeout));
    count->order.sizes = params->maps;
    request->preparing = true;
    if (!sl_context_check_model(&count->context, params->model, error) ||
        !count_target(count, params, error) || !sl_profile_compose(count, request->result, error)) {
        return false;
    }
    sl_heat_add_maps(count, request->result);
    return true;
}

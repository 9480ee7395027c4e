/* Whether an edit fits a shader's pipelines and the edits of its partners. */
#include "server/jobs/edit.h"

#include <stdlib.h>

static bool gather_pipelines(sl_context *context, sl_place place, sl_fit_check *check,
                             sl_error *error) {
    sl_app *app = place.view->app;
    sl_uses uses;
    if (!sl_app_fetch_uses(app, context->arena, place.shader->id, &uses, context->deadline,
                           error)) {
        return false;
    }
    sl_strings ids = {0};
    SL_EACH (use, uses.uses) {
        SL_PUSH(context->arena, &check->uses, *use);
        SL_EACH (id, use->partners) {
            SL_PUSH(context->arena, &ids, *id);
        }
    }
    SL_SORT(ids, sl_compare_strings);
    for (size_t i = 0; i < ids.count; i++) {
        sl_app_module module;
        if (i && sl_string_equal(ids.items[i], ids.items[i - 1])) {
            continue;
        }
        if (!sl_app_fetch_module(app, context->arena, ids.items[i], &module, context->deadline,
                                 error)) {
            if (error->code == SL_ERROR_NOT_FOUND) {
                continue; /* its pipeline has just gone */
            }
            return false;
        }
        sl_edit *edit = SL_NEW(context->arena, sl_edit);
        bool edited = sl_edit_from_module(context->arena, &module, edit);
        SL_PUSH(context->arena, &check->partners,
                (sl_partner){ids.items[i], module.original, edited ? &edit->shader : NULL});
    }
    return true;
}

static sl_fit_check begin_check(sl_arena *arena, sl_place place, const sl_app_module *module,
                                const sl_edit *edit) {
    sl_fit_check check = {.original = module->original, .edit = edit->shader, .force = edit->force};
    SL_EACH (device, place.view->inventory.devices) {
        SL_EACH (id, place.shader->devices) {
            if (*id == device->id) {
                SL_PUSH(arena, &check.devices, *device);
            }
        }
    }
    return check;
}

static bool has_other_edits(sl_place place) {
    SL_EACH (shader, place.view->inventory.shaders) {
        if (shader->edit && shader != place.shader) {
            return true;
        }
    }
    return false;
}

/* Most edits keep the interface, and then the pipelines need not be looked at. */
static bool check_fit(sl_context *context, sl_place place, sl_fit_check *check, sl_strings *uses,
                      sl_error *error) {
    sl_pool *pool = &context->server->pool;
    bool anywhere = false;
    *uses = (sl_strings){0};
    if (!has_other_edits(place)) {
        if (sl_pool_run(pool, context->arena, &sl_work_fit, check, &anywhere, error)) {
            return true;
        }
        if (error->code != SL_ERROR_MISMATCH) {
            return false;
        }
    }
    if (!gather_pipelines(context, place, check, error) ||
        !sl_pool_run(pool, context->arena, &sl_work_fit, check, &anywhere, error)) {
        return false;
    }
    for (size_t i = 0; !anywhere && i < check->uses.count; i++) {
        SL_PUSH(context->arena, uses, check->uses.items[i].key);
    }
    SL_SORT(*uses, sl_compare_strings);
    return true;
}

bool sl_edit_covers(const sl_edit *edit, const sl_use *use) {
    return !edit->uses.count || bsearch(&use->key, edit->uses.items, edit->uses.count,
                                        sizeof use->key, sl_compare_strings);
}

/* One module serves all the shader's devices. */
static sl_device weakest_device(const sl_fit_check *check) {
    sl_device weakest = check->devices.items[0];
    SL_EACH (device, check->devices) {
        if (device->missing || device->store_stages.count < weakest.store_stages.count) {
            weakest = *device;
        }
    }
    return weakest;
}

/* The check and the guard take about as long as each other, so two workers do them at once. */
typedef struct preparing {
    sl_context *context;
    sl_place place;
    sl_fit_check check;
    sl_edit *edit;
    sl_guarded guarded;
    sl_error errors[2];
    bool done[2];
} preparing;

static void prepare_half(void *data, size_t half) {
    preparing *state = data;
    sl_context *context = state->context;
    sl_edit *edit = state->edit;
    sl_error *error = &state->errors[half];
    sl_measure_request request = {.shader = edit->shader,
                                  .device = weakest_device(&state->check),
                                  .loop_limit = edit->loop_limit};
    state->done[half] = half == 0
                            ? check_fit(context, state->place, &state->check, &edit->uses, error)
                            : sl_pool_run(&context->server->pool, context->arena, &sl_work_guard,
                                          &request, &state->guarded, error);
}

static bool check_and_guard(preparing *state, sl_error *error) {
    if (!sl_task_for_each(2, prepare_half, state, error)) {
        return false;
    }
    if (state->done[0] && state->done[1]) {
        return true;
    }
    *error = state->errors[state->done[0]];
    return error->code == SL_ERROR_MISMATCH &&
           SL_FAIL(error, SL_ERROR_MISMATCH, "%s does not fit shader %s: %s",
                   sl_context_path(state->context, state->edit->recipe.file),
                   state->place.shader->id, error->message);
}

bool sl_edit_prepare(sl_context *context, sl_place place, sl_edit edit, sl_app_swap *swap,
                     sl_error *error) {
    const char *id = place.shader->id;
    if (place.shader->unsupported) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED, "%s cannot be edited: %s", id,
                       place.shader->unsupported);
    }
    sl_app_module module;
    if (!sl_app_fetch_module(place.view->app, context->arena, id, &module, context->deadline,
                             error)) {
        return false;
    }
    preparing state = {.context = context,
                       .place = place,
                       .check = begin_check(context->arena, place, &module, &edit),
                       .edit = &edit};
    if (!state.check.devices.count) {
        return SL_FAIL(error, SL_ERROR_NOT_FOUND, "no pipeline uses %s any more", id);
    }
    if (!check_and_guard(&state, error)) {
        return false;
    }
    edit.loops = state.guarded.loops;
    *swap = (sl_app_swap){.id = id,
                          .replacement = state.guarded.replacement,
                          .label = edit.recipe.file,
                          .uses = edit.uses,
                          .memo = sl_edit_to_memo(context->arena, &edit)};
    return true;
}

bool sl_edit_depends_on(sl_context *context, sl_place place, const char *leaving) {
    sl_app_module module;
    sl_edit edit;
    sl_error error;
    if (!sl_edit_fetch(context, place, &module, &edit) || !edit.uses.count) {
        return false;
    }
    sl_fit_check check = begin_check(context->arena, place, &module, &edit);
    if (!gather_pipelines(context, place, &check, &error)) {
        return false;
    }
    bool partners = false;
    SL_EACH (partner, check.partners) {
        if (sl_string_equal(partner->id, leaving) && partner->edit) {
            partner->edit = NULL;
            partners = true;
        }
    }
    bool anywhere;
    return partners &&
           !sl_pool_run(&context->server->pool, context->arena, &sl_work_fit, &check, &anywhere,
                        &error) &&
           error.code == SL_ERROR_MISMATCH;
}

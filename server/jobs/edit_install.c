/* Changing what an app runs. */
#include "server/jobs/edit.h"

static bool change(sl_context *context, sl_app *app, const sl_method *method, const void *params,
                   const char *id, sl_swapped *outcome, sl_error *error) {
    if (!sl_app_claim(app, context->deadline, error)) {
        return false;
    }
    sl_edit_state *state = sl_edit_state_get(app, id);
    sl_edit_forget_trip(state); /* now: the new edit may trip before its answer is read */
    sl_installed installed;
    bool done =
        sl_app_call(app, context->arena, method, params, &installed, context->deadline, error);
    sl_lock_release(&app->busy);
    if (!done) {
        state->doubtful = true;
        return error->code == SL_ERROR_TIMEOUT &&
               SL_FAIL(error, SL_ERROR_TIMEOUT,
                       "%s has not built the pipelines in time; the change may yet go in, as "
                       "`shadeline shaders` will show",
                       sl_app_title(context->arena, app));
    }
    state->restricted = false;
    app->edits++;
    sl_signal_raise(&app->stirred);

    sl_strings_add(context->arena, &outcome->apps, app->session->hello.name);
    outcome->pipelines += installed.pipelines;
    outcome->driver_seconds += installed.driver_seconds;
    SL_EACH (note, installed.notes) {
        sl_context_note(context, "%s", *note);
    }
    return true;
}

bool sl_edit_install(sl_context *context, sl_place place, const sl_app_swap *swap,
                     sl_swapped *outcome, sl_error *error) {
    sl_app *app = place.view->app;
    if (!change(context, app, &sl_method_app_swap, swap, swap->id, outcome, error)) {
        return false;
    }
    sl_edit_state_get(app, swap->id)->restricted = swap->uses.count;
    app->changed = true; /* a pipeline may have come since the check */
    sl_signal_raise(&app->stirred);
    return true;
}

static bool remove_with_dependants(sl_context *context, sl_place place, sl_strings *leaving,
                                   sl_swapped *outcome, sl_error *error) {
    const char *id = place.shader->id;
    SL_PUSH(context->arena, leaving, id);
    SL_EACH (other, place.view->inventory.shaders) {
        sl_place dependant = {place.view, other};
        if (!other->edit || sl_strings_contain(*leaving, other->id) ||
            !sl_edit_depends_on(context, dependant, id)) {
            continue;
        }
        sl_context_note(context, "shader %s is reverted too, since its edit needs that of %s",
                        other->id, id);
        if (!remove_with_dependants(context, dependant, leaving, outcome, error)) {
            return false;
        }
    }
    return change(context, place.view->app, &sl_method_app_revert, &(sl_shader_reference){id}, id,
                  outcome, error);
}

bool sl_edit_remove(sl_context *context, sl_place place, sl_swapped *outcome, sl_error *error) {
    return remove_with_dependants(context, place, &(sl_strings){0}, outcome, error);
}

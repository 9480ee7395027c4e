/* apply: making the apps run an editor's text, and taking that text out again. */
#include "server/jobs/draft.h"

#include "server/jobs/edit.h"
#include "server/jobs/jobs.h"
#include "server/jobs/target.h"
#include "server/sources/watch.h"

#include <utlist.h>

typedef struct applying {
    sl_context *context;
    sl_apply_mode mode;
    sl_edit_options options;
    uint32_t drafter; /* the client's pid */
} applying;

/* A draft always goes in as an edit, even of the same program, since its lines are the editor's. */
static bool is_original(const sl_build *build, const sl_known_shader *known) {
    return !build->drafted &&
           (sl_build_matches(build, known) ||
            (known->decompiled && sl_strings_contain(build->fingerprints, known->decompiled)));
}

static bool find_draft(sl_context *context, sl_place place, sl_edit *draft) {
    sl_app_module module;
    return sl_edit_fetch(context, place, &module, draft) && draft->drafter;
}

static bool put_in(const applying *state, sl_place place, sl_source *source,
                   sl_applied_shader *shader, sl_error *error) {
    sl_context *context = state->context;
    sl_library *library = context->server->library;
    sl_known_shader *known = sl_known_shader_get(library, place.shader->id);
    const sl_build *build;
    if (!sl_context_compile_for(context, &source, known, &build, error)) {
        return false;
    }
    sl_edit edit = sl_edit_from_build(source, build, &state->options);
    edit.drafter = build->drafted ? state->drafter : 0;
    bool original = is_original(build, known);
    shader->current =
        original ? !place.shader->edit : sl_edit_is_in_place(context, place, source, &edit);
    if (state->mode == SL_APPLY_LOOK) {
        return true;
    }
    sl_app_swap swap;
    if (!shader->current && !original && !sl_edit_prepare(context, place, edit, &swap, error)) {
        return false;
    }
    /* Beforehand, since a change may go in even if its answer is not waited for. */
    sl_edit_state *kept = sl_edit_state_get(place.view->app, known->id);
    kept->drafter = state->drafter;
    kept->abandoned = kept->abandoned && !state->drafter;
    kept->settled_at = ++library->clock;
    if (shader->current) {
        return true;
    }
    sl_known_shader_choose(library, known, source, false);
    sl_watcher_track(context->server->watcher, source);
    shader->current = shader->changed =
        original ? sl_edit_remove(context, place, &(sl_swapped){0}, error)
                 : sl_edit_install(context, place, &swap, &(sl_swapped){0}, error);
    shader->swapped = shader->changed ? !original : shader->swapped;
    return shader->changed;
}

/* The caller holds the shader's `drafting`. */
static void apply_to(const applying *state, sl_place place, sl_source *source,
                     sl_applied_shader *shader) {
    sl_context *context = state->context;
    applying own = *state;
    sl_edit draft;
    sl_error error;
    if (own.mode == SL_APPLY_WITHDRAW && !find_draft(context, place, &draft)) {
        own.mode = SL_APPLY_LOOK;
    }
    if (put_in(&own, place, source, shader, &error)) {
        return;
    }
    shader->refusal = sl_string_copy(context->arena, error.message);
    if (own.mode == SL_APPLY_WITHDRAW && sl_task_is_wanted(&error) &&
        sl_edit_remove(context, place, &(sl_swapped){0}, &error)) {
        shader->changed = true;
        shader->swapped = false;
    }
}

/* The request. */

static sl_source *bound_source(sl_context *context, sl_place place, sl_source *variant) {
    sl_library *library = context->server->library;
    const sl_known_shader *known = sl_known_shader_get(library, place.shader->id);
    const char *file = variant->recipe.file;
    sl_bindings bindings = sl_bindings_of(context->arena, library, known);
    SL_EACH (binding, bindings) {
        if (!binding->shadowed && sl_string_equal(binding->source->recipe.file, file)) {
            return binding->source->scope.confined >= context->scope.confined ? binding->source
                                                                              : variant;
        }
    }
    return sl_string_equal(known->description.file, file) ? variant : NULL;
}

static bool add_shader(const applying *state, sl_place place, sl_source *source,
                       sl_applied *applied, sl_error *error) {
    sl_context *context = state->context;
    const sl_hello *hello = &place.view->app->session->hello;
    sl_edit_state *kept = sl_edit_state_get(place.view->app, place.shader->id);
    sl_applied_shader shader = {.id = place.shader->id,
                                .app = hello->name,
                                .pid = hello->pid,
                                .swapped = place.shader->edit};
    if (!sl_lock_acquire(&kept->drafting, context->deadline, error)) {
        return false;
    }
    apply_to(state, place, source, &shader);
    sl_lock_release(&kept->drafting);
    if (kept->trip && shader.current) {
        sl_arena_hold(context->arena, kept->trip_arena);
        shader.guard = kept->trip;
    }
    SL_PUSH(context->arena, &applied->shaders, shader);
    return sl_task_is_wanted(error);
}

bool sl_job_apply(sl_request *request, sl_error *error) {
    const sl_apply_request *params = request->params;
    sl_applied *applied = request->result;
    sl_context context = sl_context_of(request, params->timeout);
    sl_context_take_unsaved(&context, params->unsaved);
    applying state = {&context, params->mode, params->edit, sl_request_session(request)->hello.pid};
    if (params->mode != SL_APPLY_LOOK && !state.drafter) {
        return SL_FAIL(error, SL_ERROR_PARAMETERS, "apply needs the `pid` of the handshake");
    }
    sl_sources variants;
    sl_places places;
    if (!sl_target_survey(&context, &(sl_shader_request){.file = params->file, .app = params->app},
                          &variants, &places, error)) {
        applied->incomplete = context.missed_apps;
        return context.missed_apps && error->code == SL_ERROR_NO_APP;
    }
    applied->incomplete = context.missed_apps;
    SL_EACH (place, places) {
        sl_source *source = bound_source(&context, *place, variants.items[0]);
        if (source && !add_shader(&state, *place, source, applied, error)) {
            return false;
        }
    }
    const sl_build *build;
    if (!applied->shaders.count && sl_context_compile(&context, variants.items[0], &build, error)) {
        applied->candidates = sl_target_candidates(&context, build, places);
    }
    applied->notes = context.notes;
    return true;
}

/* When the editor has gone. */

static bool is_connected(const sl_server *server, uint32_t pid) {
    const sl_session *session;
    DL_FOREACH (server->sessions, session) {
        if (!session->app && session->hello.pid == pid) {
            return true;
        }
    }
    return false;
}

static void abandon(sl_app *app, sl_edit_state *state) {
    state->drafter = 0;
    state->abandoned = app->saved = true;
    sl_signal_raise(&app->stirred);
}

void sl_drafts_abandon(sl_server *server, const sl_session *client) {
    uint32_t pid = client->hello.pid;
    const sl_session *session;
    if (!pid || is_connected(server, pid)) {
        return;
    }
    DL_FOREACH (server->sessions, session) {
        sl_edit_state *state = session->app ? session->app->edit_states : NULL;
        for (; state; state = state->hh.next) {
            if (state->drafter == pid) {
                abandon(session->app, state);
            }
        }
    }
}

void sl_draft_adopt(sl_app *app, const char *id, uint32_t drafter) {
    sl_edit_state *state = sl_edit_state_get(app, id);
    state->drafter = drafter;
    if (!is_connected(app->session->server, drafter)) {
        abandon(app, state);
    }
}

void sl_draft_withdraw_abandoned(sl_context *context, sl_place place) {
    sl_app *app = place.view->app;
    sl_edit_state *state = sl_edit_state_find(app, place.shader->id);
    sl_error error;
    if (!state || !state->abandoned || !sl_lock_acquire(&state->drafting, SL_NEVER, &error)) {
        return;
    }
    sl_edit draft;
    sl_scope scope = sl_watcher_scope(context->server->watcher, context->arena, app->session);
    if (state->abandoned && find_draft(context, place, &draft)) {
        sl_edit_options options = {draft.loop_limit, !draft.loop_limit, draft.force};
        apply_to(&(applying){context, SL_APPLY_WITHDRAW, options, 0}, place,
                 sl_library_add(context->server->library, &draft.recipe, &scope),
                 &(sl_applied_shader){0});
    }
    state->abandoned = false;
    sl_lock_release(&state->drafting);
}

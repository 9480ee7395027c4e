#include "server/jobs/edit.h"

#include "server/jobs/draft.h"
#include "server/sources/reload.h"

#include <string.h>

/* clang-format off */
static SL_STRUCT(edit_type, sl_edit,
    SL_REQUIRED_OF(sl_edit, recipe, &sl_recipe_type),
    SL_REQUIRED_OF(sl_edit, shader, &sl_shader_type),
    SL_FIELD(sl_edit, fingerprint),
    SL_FIELD(sl_edit, digest),
    SL_FIELD(sl_edit, loop_limit),
    SL_FIELD(sl_edit, force),
    SL_FIELD(sl_edit, drafter),
    SL_LIST_OF(sl_edit, loops, &sl_guarded_loop_type),
    SL_LIST(sl_edit, uses),
    SL_FIELD(sl_edit, half),
    SL_FIELD(sl_edit, beneath));
/* clang-format on */

sl_edit_state *sl_edit_state_find(const sl_app *app, const char *id) {
    sl_edit_state *state;
    HASH_FIND_STR(app->edit_states, id, state);
    return state;
}

void sl_edit_forget_trip(sl_edit_state *state) {
    sl_arena_destroy(state->trip_arena);
    state->trip_arena = NULL;
    state->trip = NULL;
}

static void clear_states(void *data) {
    sl_app *app = data;
    for (sl_edit_state *state = app->edit_states; state; state = state->hh.next) {
        sl_edit_forget_trip(state);
    }
    HASH_CLEAR(hh, app->edit_states);
}

sl_edit_state *sl_edit_state_get(sl_app *app, const char *id) {
    sl_edit_state *state = sl_edit_state_find(app, id);
    if (state) {
        return state;
    }
    sl_arena *arena = app->session->peer->arena;
    if (!app->edit_states) {
        sl_arena_defer(arena, clear_states, app);
    }
    state = SL_NEW(arena, sl_edit_state);
    id = sl_string_copy(arena, id);
    HASH_ADD_KEYPTR(hh, app->edit_states, id, strlen(id), state);
    return state;
}

const cJSON *sl_edit_to_memo(sl_arena *arena, const sl_edit *edit) {
    return sl_json_adopt(arena, sl_json_encode(&edit_type, edit));
}

bool sl_edit_from_module(sl_arena *arena, const sl_app_module *module, sl_edit *edit) {
    sl_error ignored;
    return module->memo && sl_json_decode(arena, &edit_type, module->memo, edit, &ignored);
}

bool sl_edit_fetch(sl_context *context, sl_place place, sl_app_module *module, sl_edit *edit) {
    sl_error ignored;
    return place.shader->edit &&
           sl_app_fetch_module(place.view->app, context->arena, place.shader->id, module,
                               context->deadline, &ignored) &&
           sl_edit_from_module(context->arena, module, edit);
}

void sl_edit_adopt(sl_app *app, sl_known_shader *known, const sl_app_module *module) {
    sl_server *server = app->session->server;
    sl_edit_state *state = sl_edit_state_get(app, known->id);
    sl_arena *arena = sl_arena_create();
    sl_scope scope = sl_watcher_scope(server->watcher, arena, app->session);
    sl_edit edit;
    sl_error ignored;
    bool replace = !known->swapped || state->doubtful;
    state->doubtful = false;
    bool readable = sl_edit_from_module(arena, module, &edit);
    state->restricted = readable && edit.uses.count;
    if (readable && edit.drafter) {
        sl_draft_adopt(app, known->id, edit.drafter);
    }
    if (readable && !edit.half && replace && sl_scope_allows(&scope, edit.recipe.file, &ignored)) {
        sl_source *source = sl_library_add(server->library, &edit.recipe, &scope);
        sl_known_shader_choose(server->library, known, source, false);
        sl_kept_build now;
        if (sl_library_build(server->library, arena, source, false, &now, &ignored)) {
            /* The file may have been saved while no server was there to see it. */
            source->owed = !edit.drafter && !sl_string_equal(now.build->digest, edit.digest);
            sl_watcher_track(server->watcher, source);
            sl_reload_request(server->watcher, source, NULL);
        }
    }
    sl_arena_destroy(arena);
}

uint32_t sl_edit_loop_limit(const sl_source *source, const sl_edit_options *options) {
    uint32_t chosen = options->loop_limit ? options->loop_limit : source->recipe.loop_limit;
    return options->unguarded ? 0 : chosen ? chosen : SL_DEFAULT_LOOP_LIMIT;
}

sl_edit sl_edit_from_build(const sl_source *source, const sl_build *build,
                           const sl_edit_options *options) {
    return (sl_edit){.recipe = source->recipe,
                     .shader = *build->shader,
                     .fingerprint = build->fingerprints.count ? build->fingerprints.items[0] : NULL,
                     .digest = build->digest,
                     .loop_limit = sl_edit_loop_limit(source, options),
                     .force = options->force};
}

/* A build system's module often follows the save of its source, and knows less: it has no lines. */
bool sl_edit_is_in_place(sl_context *context, sl_place place, const sl_source *source,
                         const sl_edit *wanted) {
    sl_app_module module;
    sl_edit edit;
    return sl_edit_fetch(context, place, &module, &edit) && edit.fingerprint &&
           sl_string_equal(edit.fingerprint, wanted->fingerprint) &&
           (sl_source_is_module(source) || (sl_string_equal(edit.digest, wanted->digest) &&
                                            edit.loop_limit == wanted->loop_limit));
}

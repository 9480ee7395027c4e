#include "server/jobs/context.h"

#include "base/path.h"
#include "server/jobs/edit.h"
#include "server/sources/scan.h"

sl_context sl_context_of(const sl_request *request, double timeout) {
    const sl_session *session = sl_request_session(request);
    return (sl_context){
        .server = session->server,
        .arena = request->arena,
        .directory = session->hello.directory,
        .scope = sl_watcher_scope(session->server->watcher, request->arena, session),
        .deadline = sl_deadline_after(timeout),
    };
}

static const char *resolve(const sl_context *context, const char *file) {
    return sl_path_resolve(context->arena, sl_path_join(context->arena, context->directory, file));
}

void sl_context_take_unsaved(sl_context *context, sl_unsaved_files unsaved) {
    context->unsaved = (sl_unsaved_files){0};
    SL_EACH (item, unsaved) {
        SL_PUSH(context->arena, &context->unsaved, {resolve(context, item->file), item->text});
    }
}

bool sl_context_compile(sl_context *context, sl_source *source, const sl_build **build,
                        sl_error *error) {
    return sl_library_draft(context->server->library, context->arena, source, context->unsaved,
                            build, error);
}

bool sl_context_compile_for(sl_context *context, sl_source **source, const sl_known_shader *known,
                            const sl_build **build, sl_error *error) {
    return sl_source_draft_for(context->server->library, context->arena, source, context->unsaved,
                               known, build, error);
}

void sl_context_note(sl_context *context, const char *format, ...) {
    sl_text note = {.arena = context->arena};
    va_list arguments;
    va_start(arguments, format);
    sl_text_format_list(&note, format, arguments);
    va_end(arguments);
    sl_strings_add(context->arena, &context->notes, note.data);
}

static void add_notes(sl_context *context, sl_strings notes) {
    SL_EACH (note, notes) {
        sl_strings_add(context->arena, &context->notes, *note);
    }
}

const char *sl_context_path(const sl_context *context, const char *path) {
    return sl_path_shorten(path, context->directory);
}

bool sl_context_find_shader(sl_context *context, const char *id, const char *app, sl_places *places,
                            sl_error *error) {
    sl_survey *survey = SL_NEW(context->arena, sl_survey);
    if (!sl_survey_take(context->server, context->arena, app, context->deadline, survey, error)) {
        return false;
    }
    add_notes(context, survey->notes);
    return sl_survey_find(context->arena, survey, id, places, error);
}

static bool find(sl_context *context, sl_find_mode mode, const char *path,
                 const sl_source_options *options, sl_found *found, sl_sources *sources,
                 sl_error *error) {
    sl_find request = {mode, path, context->directory, *options, context->scope, false};
    SL_EACH (unsaved, context->unsaved) {
        request.unsaved = request.unsaved || sl_string_equal(unsaved->file, resolve(context, path));
    }
    if (!sl_pool_run(&context->server->pool, context->arena, &sl_work_find, &request, found,
                     error)) {
        return false;
    }
    add_notes(context, found->notes);
    return sl_sources_from(context->arena, context->server->library, found, &context->scope,
                           sources, error);
}

sl_sources sl_context_find_project(sl_context *context) {
    sl_found found;
    sl_sources listed = {0};
    sl_error error;
    if (find(context, SL_FIND_PROJECT, ".", &(sl_source_options){0}, &found, &listed, &error)) {
        context->project = found.project;
    } else if (error.code != SL_ERROR_DENIED) {
        sl_context_note(context, "%s", error.message);
    }
    return listed;
}

bool sl_context_index(sl_context *context, sl_error *error) {
    sl_sources listed = sl_context_find_project(context);
    sl_sources unwatched = {0};
    SL_EACH (source, listed) {
        if (!(*source)->watched) {
            SL_PUSH(context->arena, &unwatched, *source);
        }
    }
    if (!sl_library_index(context->server->library, unwatched, error)) {
        return false;
    }
    SL_EACH (source, unwatched) {
        const sl_build *build = (*source)->latest.build;
        if (build && sl_string_equal(build->failure, sl_error_name(SL_ERROR_DENIED))) {
            sl_context_note(context, "%s", build->message);
        }
    }
    if (!sl_scan_settle(context->server->watcher, context->deadline, error)) {
        sl_context_note(context,
                        "the watched files are still being compiled, so some may be missing");
    }
    return sl_task_is_wanted(error);
}

static bool learn(sl_context *context, sl_place place, sl_error *error) {
    sl_library *library = context->server->library;
    sl_known_shader *known = sl_known_shader_get(library, place.shader->id);
    sl_app *app = place.view->app;
    const sl_edit_state *state = sl_edit_state_find(app, known->id);
    bool adopt = place.shader->edit && (!state || state->doubtful);
    if (known->described && !adopt) {
        return true;
    }
    sl_arena *scratch = sl_arena_create();
    sl_app_module module;
    bool done = sl_app_fetch_module(app, scratch, known->id, &module, context->deadline, error) &&
                sl_known_shader_describe(library, known, &module.original, error);
    if (done && adopt) {
        sl_edit_adopt(app, known, &module);
    }
    sl_arena_destroy(scratch);
    return done;
}

typedef struct learning {
    sl_context *context;
    sl_places places;
} learning;

static void learn_step(void *data, size_t index) {
    learning *state = data;
    sl_error ignored;
    learn(state->context, state->places.items[index], &ignored);
}

bool sl_context_learn(sl_context *context, sl_places places, sl_error *error) {
    return sl_task_for_each(places.count, learn_step, &(learning){context, places}, error) &&
           sl_library_serve_versions(context->server->library, error);
}

sl_known_shader *sl_context_learn_one(sl_context *context, sl_place place, sl_error *error) {
    sl_library *library = context->server->library;
    bool learnt = learn(context, place, error) && sl_library_serve_versions(library, error);
    return learnt ? sl_known_shader_get(library, place.shader->id) : NULL;
}

bool sl_context_name_file(sl_context *context, const char *file, const sl_source_options *options,
                          sl_sources *sources, sl_error *error) {
    if (!file) {
        return SL_FAIL(error, SL_ERROR_PARAMETERS, "file is missing");
    }
    sl_found found;
    if (!find(context, SL_FIND_NAMED, file, options, &found, sources, error)) {
        return false;
    }
    if (found.beside) {
        sl_library *library = context->server->library;
        sl_source *module =
            sl_library_add(library, &(sl_recipe){.file = found.beside}, &context->scope);
        if (!sl_library_index(library, (sl_sources){&module, 1, 1}, error)) {
            return false;
        }
    }
    return sources->count || SL_FAIL(error, SL_ERROR_FILE, "cannot read %s", file);
}

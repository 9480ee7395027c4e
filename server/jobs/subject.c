#include "server/jobs/subject.h"

#include "base/path.h"
#include "compiler/compile.h"
#include "server/jobs/edit.h"
#include "server/sources/watch.h"

#include <string.h>

typedef struct choosing {
    sl_context *context;
    const sl_subject_request *request;
    sl_subject *subject;
    sl_strings notes;
} choosing;

static bool find_lines(sl_context *context, const sl_session *app, const sl_shader *shader,
                       sl_subject *subject, sl_error *error) {
    sl_arena *arena = context->arena;
    /* An app names the files, and a client reads them: either may be a stranger. */
    sl_lines_request request = {
        .shader = *shader,
        .name = sl_format(arena, "%s.%s", subject->known->id, sl_stage_extension(shader->stage)),
        .scope = app && app->remote ? sl_watcher_scope(context->server->watcher, arena, app)
                                    : context->scope,
    };
    sl_strings_add(arena, &request.directories,
                   app ? app->hello.directory : sl_path_directory(arena, subject->file));
    sl_strings_add(arena, &request.directories, context->directory);
    if (context->project) {
        sl_strings_add(arena, &request.directories, context->project);
    }
    return sl_pool_run(&context->server->pool, arena, &sl_work_lines, &request, &subject->lines,
                       error);
}

bool sl_subject_of_file(sl_context *context, sl_source *source, sl_subject *subject,
                        sl_error *error) {
    const sl_build *build;
    if (!sl_context_compile(context, source, &build, error)) {
        return false;
    }
    *subject = (sl_subject){.known = SL_NEW(context->arena, sl_known_shader),
                            .defines = source->recipe.options.define,
                            .file = source->recipe.file,
                            .built = build->shader};
    *subject->known =
        (sl_known_shader){.id = build->id, .stage = build->stage, .entry = build->shader->entry};
    bool found = find_lines(context, NULL, build->shader, subject, error);
    subject->provenance =
        subject->lines.decompiled ? SL_PROVENANCE_DECOMPILED : SL_PROVENANCE_ORIGINAL;
    return found;
}

static bool use(choosing *state, const sl_shader *shader, sl_provenance provenance,
                sl_error *error) {
    sl_context *context = state->context;
    sl_arena *arena = context->arena;
    sl_subject *subject = state->subject;
    if (!find_lines(context, state->request->app->session, shader, subject, error)) {
        return false;
    }
    if (subject->lines.decompiled && !subject->swapped) {
        sl_known_shader_decompiled(context->server->library, subject->known,
                                   subject->lines.fingerprint);
    }
    subject->provenance = subject->lines.decompiled ? SL_PROVENANCE_DECOMPILED : provenance;
    SL_EACH (note, state->notes) {
        SL_PUSH(arena, &subject->lines.notes, *note);
    }
    return true;
}

/* Files of one text cannot be told apart, so the one that the user asked about comes first, and
 * then those that lie nearest to the app. */
static size_t nearness(const choosing *state, const sl_source *source) {
    const char *file = source->recipe.file;
    const char *home = state->request->app->session->hello.directory;
    size_t shared = 0;
    while (file[shared] && file[shared] == home[shared]) {
        shared++;
    }
    return sl_string_equal(file, state->request->file) ? SIZE_MAX : shared + 1;
}

static const sl_build *find_match(choosing *state, sl_bindings bindings) {
    const sl_build *best = NULL;
    size_t best_nearness = 0;
    SL_EACH (binding, bindings) {
        sl_source *source = binding->source;
        const sl_build *build;
        sl_error ignored;
        if (nearness(state, source) > best_nearness && !sl_source_is_module(source) &&
            sl_library_compile(state->context->server->library, state->context->arena, source,
                               &build, &ignored) &&
            sl_build_matches(build, state->subject->known)) {
            best = build;
            best_nearness = nearness(state, source);
            state->subject->defines = source->recipe.options.define;
        }
    }
    return best;
}

/* A file that was edited, or swapped in and reverted, is not what the app runs, unless the user
 * says so by naming it. */
static bool may_stand_in(const choosing *state, const sl_binding *binding) {
    if (sl_source_is_module(binding->source) && binding->bond != SL_BOND_NAMED) {
        return false;
    }
    if (state->request->file) {
        return sl_string_equal(state->request->file, binding->source->recipe.file);
    }
    return (binding->bond == SL_BOND_NAMED || binding->bond == SL_BOND_BESIDE) &&
           !binding->source->saved_at;
}

static bool build_stand_in(choosing *state, sl_source **source, const sl_build **build,
                           sl_error *error) {
    sl_context *context = state->context;
    if (!sl_source_compile_for(context->server->library, context->arena, source,
                               state->subject->known, build, error)) {
        return false;
    }
    if (!state->request->device) {
        return true;
    }
    sl_fit_check check = {.original = state->request->module->original, .edit = *(*build)->shader};
    SL_PUSH(context->arena, &check.devices, *state->request->device);
    bool anywhere;
    return sl_pool_run(&context->server->pool, context->arena, &sl_work_fit, &check, &anywhere,
                       error);
}

static const sl_build *find_stand_in(choosing *state, sl_bindings bindings) {
    sl_arena *arena = state->context->arena;
    SL_EACH (binding, bindings) {
        sl_source *source = binding->source;
        const char *name = sl_context_path(state->context, source->recipe.file);
        const sl_build *build;
        sl_error error;
        if (!may_stand_in(state, binding)) {
            continue;
        }
        if (build_stand_in(state, &source, &build, &error)) {
            state->subject->defines = source->recipe.options.define;
            state->subject->loop_limit = sl_edit_loop_limit(source, &(sl_edit_options){0});
            return build;
        }
        SL_PUSH(arena, &state->notes,
                sl_format(arena, "%s is bound to this shader but cannot stand in for it: %.*s",
                          name, (int)strcspn(error.message, "\n"), error.message));
    }
    return NULL;
}

bool sl_subject_choose(sl_context *context, const sl_subject_request *request, sl_subject *subject,
                       sl_error *error) {
    sl_library *library = context->server->library;
    const sl_shader *original = &request->module->original;
    sl_known_shader *known = sl_known_shader_get(library, request->id);
    if (!sl_known_shader_describe(library, known, original, error) ||
        !sl_library_serve_versions(library, error)) {
        return false;
    }
    *subject = (sl_subject){.known = known};
    choosing state = {context, request, subject, {0}};

    sl_edit edit = request->stand_in ? *request->stand_in : (sl_edit){0};
    if (request->stand_in || sl_edit_from_module(context->arena, request->module, &edit)) {
        subject->swapped = !request->stand_in;
        subject->loop_limit = edit.loop_limit;
        subject->defines = edit.recipe.options.define;
        return use(&state, &edit.shader, SL_PROVENANCE_MATCHED, error);
    }
    /* A module that the user named, or gave to the player, is counted whatever lies beside it. */
    bool named = request->app->session->hello.player ||
                 (request->file && sl_language_from_path(request->file) == SL_LANGUAGE_SPIRV);
    if (known->description.has_text || named) {
        return use(&state, original, SL_PROVENANCE_ORIGINAL, error);
    }
    sl_bindings bindings = sl_bindings_of(context->arena, library, known);
    const sl_build *build = find_match(&state, bindings);
    if (build) {
        return use(&state, build->shader, SL_PROVENANCE_MATCHED, error);
    }
    build = !known->description.file || known->named ? find_stand_in(&state, bindings) : NULL;
    if (build) {
        return use(&state, build->shader,
                   sl_build_matches(build, known) ? SL_PROVENANCE_MATCHED
                                                  : SL_PROVENANCE_UNVERIFIED,
                   error);
    }
    return use(&state, original, SL_PROVENANCE_ORIGINAL, error);
}

/* Labelling. */

static const char *place_of(const sl_profile_file *file) {
    return file->path ? file->path : file->file;
}

static const char *short_name(sl_arena *arena, const sl_profile_file *file,
                              const sl_profile_file *main) {
    bool on_disk = file->path && main->path;
    const char *own = sl_path_join(arena, "", on_disk ? file->path : file->file);
    const char *folder =
        sl_path_directory(arena, sl_path_join(arena, "", on_disk ? main->path : main->file));
    return own[0] == '/' && folder[0] == '/' ? sl_path_relative(arena, own, folder)
                                             : sl_path_shorten(own, folder);
}

const char *sl_subject_file_name(const sl_subject *subject, const sl_profile_file *files,
                                 const char *file) {
    for (size_t i = 0; i < subject->lines.files.count; i++) {
        if (sl_string_equal(subject->lines.files.items[i].file, file)) {
            return files[i].file;
        }
    }
    return file;
}

static void rename_file(const sl_subject *subject, const sl_shader_profile *profile,
                        const char **name) {
    *name = sl_subject_file_name(subject, profile->files.items, *name);
}

static void name_files(sl_arena *arena, const sl_subject *subject, sl_shader_profile *profile) {
    const sl_profile_file *files = subject->lines.files.items;
    profile->files.count = 0;
    for (size_t i = 0; i < subject->lines.files.count; i++) {
        SL_PUSH(arena, &profile->files,
                (sl_profile_file){short_name(arena, &files[i], &files[0]), files[i].path,
                                  files[i].text});
    }
    SL_EACH (line, profile->lines) {
        rename_file(subject, profile, &line->file);
    }
    if (profile->guard) {
        sl_diagnostic *trip = sl_arena_copy(arena, profile->guard, sizeof *trip);
        rename_file(subject, profile, &trip->file);
        profile->guard = trip;
    }
    SL_EACH (function, profile->functions) {
        rename_file(subject, profile, &function->file);
    }
    SL_EACH (advice, profile->advice) {
        rename_file(subject, profile, &advice->file);
    }
    SL_EACH (call, profile->calls) {
        rename_file(subject, profile, &call->file);
        SL_EACH (line, call->lines) {
            rename_file(subject, profile, &line->file);
        }
    }
}

static const cJSON *with_defines(sl_arena *arena, const cJSON *constants, sl_strings defines) {
    cJSON *variant =
        sl_json_adopt(arena, constants ? cJSON_Duplicate(constants, true) : cJSON_CreateObject());
    SL_EACH (define, defines) {
        const char *equals = strchrnul(*define, '=');
        const char *name = sl_string_slice(arena, *define, (size_t)(equals - *define));
        cJSON_DeleteItemFromObjectCaseSensitive(variant, name);
        cJSON_AddStringToObject(variant, name, *equals ? equals + 1 : "1");
    }
    return variant;
}

void sl_subject_label(const sl_context *context, sl_arena *arena, const sl_subject *subject,
                      sl_shader_profile *profile) {
    const sl_known_shader *known = subject->known;
    const char *root = context->project ? context->project : context->directory;
    const char *name = subject->file ? sl_path_shorten(subject->file, root) : known->id;
    if (subject->lines.files.count && !subject->lines.decompiled) {
        name = sl_path_shorten(place_of(&subject->lines.files.items[0]), root);
    }
    if (subject->file && sl_language_from_path(subject->file) == SL_LANGUAGE_SPIRV) {
        profile->module = sl_context_path(context, subject->file);
    }
    profile->id = known->id;
    profile->key = sl_format(arena, "%s:%s:%s", name, sl_stage_names[known->stage], known->entry);
    profile->entry = known->entry;
    profile->source = subject->provenance;
    profile->swapped = subject->swapped;
    profile->variant = with_defines(arena, profile->variant, subject->defines);
    name_files(arena, subject, profile);
    SL_EACH (note, subject->lines.notes) {
        SL_PUSH(arena, &profile->notes, *note);
    }
}

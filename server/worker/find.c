/* Which files are shaders, and with which recipes they are built. */
#include "server/worker/work.h"

#include "base/file.h"
#include "base/path.h"
#include "compiler/binary.h"
#include "compiler/compile.h"
#include "server/sources/glob.h"
#include "server/sources/project.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uthash.h>

enum {
    FOLDER_LIMIT = 20000,
};

typedef struct visited {
    const char *path;
    UT_hash_handle hh;
} visited;

typedef struct search {
    sl_arena *arena;
    const sl_find *request;
    sl_source_options options;
    sl_found *found;
    visited *visited; /* links can lead to one place twice, or in a circle */
} search;

static bool visit(search *state, const char *path) {
    visited *mark;
    HASH_FIND_STR(state->visited, path, mark);
    if (mark) {
        return false;
    }
    mark = SL_NEW(state->arena, visited);
    mark->path = path;
    HASH_ADD_KEYPTR(hh, state->visited, path, strlen(path), mark);
    return true;
}

/* Recipes. */

/* A module with several entry points is several shaders. False if it is not such a module. */
static bool add_entry_points(search *state, sl_found_recipe found) {
    sl_source_options *options = &found.recipe.options;
    sl_bytes bytes;
    sl_error ignored;
    if (state->request->mode == SL_FIND_NAMED || options->entry ||
        sl_language_from_path(found.recipe.file) != SL_LANGUAGE_SPIRV ||
        !sl_file_read(state->arena, found.recipe.file, &bytes, &ignored)) {
        return false;
    }
    size_t before = state->found->recipes.count;
    sl_spirv spirv = {(const uint32_t *)bytes.data, bytes.size / 4};
    SL_EACH_OP (op, spirv) {
        if (op.code == SpvOpEntryPoint) {
            options->stage = sl_stage_from_model(sl_op_word(op, 1));
            options->entry = sl_op_string(op, 3);
            SL_PUSH(state->arena, &state->found->recipes, found);
        }
    }
    if (state->found->recipes.count == before + 1) {
        state->found->recipes.count = before;
    }
    return state->found->recipes.count > before;
}

static void add_recipe(search *state, const sl_project *project, const sl_project_entry *entry,
                       const char *file) {
    sl_found_recipe found = {
        .recipe = {.file = file,
                   .options = sl_options_merge(state->arena, entry->options, state->options),
                   .project = project->directory,
                   .command = state->options.compiler ? (sl_strings){0} : entry->command,
                   .loop_limit = project->loop_limit},
        .ids = entry->ids,
    };
    if (!add_entry_points(state, found)) {
        SL_PUSH(state->arena, &state->found->recipes, found);
    }
}

/* Whether the entry is a variant that the user's own options single out. */
static bool agrees(const sl_project_entry *entry, const sl_source_options *asked) {
    const sl_source_options *own = &entry->options;
    SL_EACH (define, asked->define) {
        if (!sl_strings_contain(own->define, *define)) {
            return false;
        }
    }
    return (!asked->stage || !own->stage || asked->stage == own->stage) &&
           (!asked->entry || !own->entry || sl_string_equal(asked->entry, own->entry));
}

/* `path` is the name that patterns are tried on, which may lead through links. */
static void add_file(search *state, const sl_project *project, const char *path) {
    SL_ARRAY(const sl_project_entry *) listed = {0}, agreeing = {0};
    SL_EACH (entry, project->entries) {
        if (sl_project_lists(project, entry, path)) {
            SL_PUSH(state->arena, &listed, entry);
            if (agrees(entry, &state->options)) {
                SL_PUSH(state->arena, &agreeing, entry);
            }
        }
    }
    sl_find_mode mode = state->request->mode;
    if (!listed.count &&
        (mode == SL_FIND_PROJECT || (mode == SL_FIND_FOLDER && !sl_language_from_path(path)))) {
        return;
    }
    const char *file = sl_path_resolve(state->arena, path);
    sl_error ignored;
    if (!sl_scope_allows(&state->request->scope, file, &ignored) || !visit(state, file)) {
        return;
    }
    if (!listed.count) {
        add_recipe(state, project, &(sl_project_entry){0}, file);
    }
    if (agreeing.count && mode == SL_FIND_NAMED) {
        listed = agreeing;
    }
    SL_EACH (entry, listed) {
        add_recipe(state, project, *entry, file);
    }
}

/* Folders. */

static bool open_project(search *state, const char *directory, sl_project *project,
                         sl_error *error) {
    *project = (sl_project){0};
    if (directory && !sl_project_load(state->arena, directory, project, error)) {
        return false;
    }
    SL_EACH (note, project->notes) {
        sl_strings_add(state->arena, &state->found->notes, *note);
    }
    return true;
}

static int is_worth_a_look(const struct dirent *entry) {
    return entry->d_name[0] != '.' && !sl_string_equal(entry->d_name, "node_modules");
}

static sl_strings list_folder(sl_arena *arena, const char *folder) {
    sl_strings paths = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_worth_a_look, alphasort);
    for (int i = 0; i < count; i++) {
        SL_PUSH(arena, &paths,
                sl_format(arena, "%s/%s", folder[1] ? folder : "", entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return paths;
}

static bool add_tree(search *state, sl_project project, const char *path, sl_error *error) {
    if (sl_file_exists(path)) {
        add_file(state, &project, path);
        return true;
    }
    const char *folder = sl_path_resolve(state->arena, path);
    sl_error ignored;
    if (!sl_directory_exists(folder) ||
        !sl_scope_allows(&state->request->scope, folder, &ignored) || !visit(state, folder)) {
        return true;
    }
    if (state->found->folders.count == FOLDER_LIMIT) {
        return SL_FAIL(error, SL_ERROR_LIMIT,
                       "%s holds more than %d folders; name the one with the shaders",
                       state->found->path, FOLDER_LIMIT);
    }
    SL_PUSH(state->arena, &state->found->folders, folder);
    if (!sl_string_equal(path, project.directory) &&
        sl_file_exists(sl_path_join(state->arena, path, SL_PROJECT_FILE)) &&
        !open_project(state, path, &project, error)) {
        return false;
    }
    sl_strings children = list_folder(state->arena, path);
    SL_EACH (child, children) {
        if (!add_tree(state, project, *child, error)) {
            return false;
        }
    }
    return true;
}

static bool add_listed(search *state, const sl_project *project, sl_error *error) {
    SL_EACH (entry, project->entries) {
        SL_EACH (pattern, entry->files) {
            const char *root = sl_glob_root(state->arena, *pattern);
            if (!add_tree(state, *project, sl_path_join(state->arena, project->directory, root),
                          error)) {
                return false;
            }
        }
    }
    return true;
}

/* Builds write "a.frag" to "a.frag.spv" or "a.spv". */
static const char *module_beside(sl_arena *arena, const char *file) {
    const char *appended = sl_format(arena, "%s.spv", file);
    const char *dot = strrchr(sl_path_name(file), '.');
    const char *replaced = dot ? sl_format(arena, "%.*s.spv", (int)(dot - file), file) : appended;
    return sl_file_exists(appended)                                       ? appended
           : sl_file_exists(replaced) && !sl_string_equal(replaced, file) ? replaced
                                                                          : NULL;
}

static const char *why_no_file(const char *path) {
    if (sl_directory_exists(path)) {
        return "it is a folder";
    }
    return access(path, F_OK) == 0 ? "it is not a regular file" : "there is no such file";
}

static bool add_named(search *state, const sl_project *project, const char *path, sl_error *error) {
    if (!state->request->unsaved && !sl_file_exists(path)) {
        return SL_FAIL(error, SL_ERROR_FILE, "cannot read %s: %s", state->request->path,
                       why_no_file(path));
    }
    add_file(state, project, path);
    state->found->beside = module_beside(state->arena, state->found->path);
    return true;
}

bool sl_worker_find(sl_arena *arena, const void *params, void *result, sl_error *error) {
    const sl_find *request = params;
    sl_found *found = result;
    search state = {.arena = arena,
                    .request = request,
                    .options = sl_options_resolve(arena, request->options, request->directory),
                    .found = found};
    const char *path = sl_path_join(arena, request->directory, request->path);
    if (!sl_scope_allows(&request->scope, path, error)) {
        return false;
    }
    found->path = sl_path_resolve(arena, path);
    found->project = sl_project_find(arena, found->path);

    sl_project project;
    bool done = open_project(&state, found->project, &project, error);
    if (done && request->mode == SL_FIND_NAMED) {
        done = add_named(&state, &project, found->path, error);
    } else if (done && request->mode == SL_FIND_FOLDER) {
        done = add_tree(&state, project, found->path, error);
    } else if (done) {
        done = add_listed(&state, &project, error);
    }
    HASH_CLEAR(hh, state.visited);
    return done;
}

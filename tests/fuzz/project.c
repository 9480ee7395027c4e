/* The files that people write: the input is read as a shadeline.json, and as a model.
 *
 * A fault must be reported at a line of the file. Saving a binding must leave a project readable,
 * with the binding in it. */
#include "server/sources/project.h"
#include "tests/fuzz/kit/fuzz.h"

#include "report/text.h"
#include "server/sources/glob.h"
#include "server/worker/model_file.h"
#include "tests/fuzz/kit/sandbox.h"

#include <stdlib.h>
#include <string.h>

#define FOLDER "/nonexistent/game"
#define PATH FOLDER "/" SL_PROJECT_FILE

__typeof__(sl_file_exists) is_the_file STANDS_IN_FOR(sl_file_exists);

bool is_the_file(const char *path) {
    return sl_string_equal(path, PATH);
}

static void check_refusal(const sl_error *error) {
    CHECK(error->code == SL_ERROR_PROJECT && sl_starts_with(error->message, PATH), "%s",
          error->message);
}

/* Only a file that is no text has no line to blame. */
static void check_place(const sl_error *error, sl_bytes text) {
    unsigned long lines = 2;
    for (size_t i = 0; i < text.size; i++) {
        lines += text.data[i] == '\n' || text.data[i] == '\r';
    }
    char *rest = (char *)error->message + strlen(PATH);
    unsigned long line = *rest == ':' ? strtoul(rest + 1, &rest, 10) : 0;
    CHECK(line ? line <= lines && sl_starts_with(rest, ": error: ") : strstr(rest, " text") != NULL,
          "%s", error->message);
}

static void try_patterns(sl_arena *arena, const sl_project *project) {
    static const char *const files[] = {FOLDER "/src/deep/er/lit.frag", FOLDER "/slang/a.slang",
                                        "/elsewhere/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.fs"};
    SL_EACH (entry, project->entries) {
        for (size_t i = 0; i < SL_COUNT(files); i++) {
            sl_project_lists(project, entry, files[i]);
        }
        SL_EACH (pattern, entry->files) {
            CHECK(sl_starts_with(*pattern, sl_glob_root(arena, *pattern)), "%s", *pattern);
        }
    }
}

static void try_saving(sl_arena *arena, const sl_project *project) {
    static const char id[] = "0123456789abcdef";
    sl_recipe recipe = {.file = FOLDER "/src/[a]{b,c}*.frag"};
    SL_EACH (entry, project->entries) {
        recipe.options = entry->options;
        recipe.command = entry->command;
    }
    sl_project saved;
    sl_error error;
    CHECK(sl_project_save_binding(FOLDER, &recipe, id, &error) &&
              sl_project_load(arena, FOLDER, &saved, &error),
          "%s", error.message);
    size_t bound = 0;
    SL_EACH (entry, saved.entries) {
        bool has_id = sl_strings_contain(entry->ids, id);
        CHECK(!has_id || sl_project_lists(&saved, entry, recipe.file), "another file is bound");
        bound += has_id;
    }
    CHECK(bound == 1 && saved.entries.count >= project->entries.count, "bound %zu times", bound);
}

static void try_model(sl_arena *arena) {
    sl_model_sheet sheet;
    sl_error error;
    sl_strings folders = {(const char *[]){FOLDER}, 1, 0};
    if (!sl_model_read(arena, PATH, folders, &sheet, &error)) {
        check_refusal(&error);
        return;
    }
    sl_page page = {.text.arena = arena, .style.width = 80};
    sl_report_model(&page, &sheet);
    sl_report_models(&page, &(sl_models){.models = {&sheet, 1, 0}});
    sl_model model = sl_model_of_sheet(&sheet);
    for (sl_price_class each = 0; each < SL_PRICE_CLASS_COUNT; each++) {
        CHECK(model.cycles[each] >= 0 && model.units[each], "%s", sl_price_class_key(each));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sl_arena *arena = sl_arena_create();
    sandbox_hold_file(PATH, (sl_bytes){data, size});
    try_model(arena);
    sl_project project;
    sl_error error;
    if (sl_project_load(arena, FOLDER, &project, &error)) {
        try_patterns(arena, &project);
        try_saving(arena, &project);
    } else {
        check_refusal(&error);
        check_place(&error, (sl_bytes){data, size});
    }
    sl_arena_destroy(arena);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_json(data, size, capacity, seed);
}

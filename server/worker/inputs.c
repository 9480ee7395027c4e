#include "server/worker/inputs.h"

#include "base/file.h"
#include "base/path.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

static const sl_input *find_input(const sl_inputs *inputs, const char *path) {
    size_t number;
    return sl_index_find(&inputs->paths, path, &number) ? &inputs->files.items[number] : NULL;
}

sl_input *sl_inputs_add(sl_arena *arena, sl_inputs *inputs, const char *path) {
    size_t number = inputs->files.count;
    if (!sl_index_find(&inputs->paths, path, &number)) {
        sl_index_add(arena, &inputs->paths, path);
        SL_PUSH(arena, &inputs->files, {.path = path});
    }
    return &inputs->files.items[number];
}

static const char *unsaved_text(const sl_inputs *inputs, const char *path) {
    SL_EACH (unsaved, inputs->unsaved) {
        if (sl_string_equal(unsaved->file, path)) {
            return unsaved->text;
        }
    }
    return NULL;
}

/* An editor changes the encoding and the line ends of what it shows, and may add a last one. */
static bool reads_as(sl_arena *arena, const sl_input *input, const char *unsaved) {
    const char *on_disk;
    sl_error ignored;
    return sl_source_decode(arena, input->path, input->contents, &on_disk, &ignored) &&
           sl_source_decode(arena, input->path, sl_string_bytes(unsaved), &unsaved, &ignored) &&
           sl_starts_with(unsaved, on_disk) &&
           (!unsaved[strlen(on_disk)] || sl_string_equal(unsaved + strlen(on_disk), "\n"));
}

static const sl_input *load(sl_arena *arena, sl_inputs *inputs, const char *path) {
    sl_input *input = sl_inputs_add(arena, inputs, path);
    sl_error error;
    bool allowed = sl_scope_allows(inputs->scope, path, &error);
    bool read = allowed && sl_file_read(arena, path, &input->contents, &error);
    const char *unsaved = allowed ? unsaved_text(inputs, path) : NULL;
    if (unsaved && !(read && reads_as(arena, input, unsaved))) {
        input->contents = sl_string_bytes(unsaved);
        inputs->drafted = true;
    } else if (!read) {
        input->failure = error.code;
        input->message = sl_string_copy(arena, error.message);
    }
    return input;
}

bool sl_inputs_read(void *context, sl_arena *arena, const char *path, sl_bytes *contents,
                    sl_error *error) {
    path = sl_path_resolve(arena, path);
    const sl_input *input = find_input(context, path);
    input = input ? input : load(arena, context, path);
    *contents = input->contents;
    return !input->failure || SL_FAIL(error, input->failure, "%s", input->message);
}

static char *replace(char *string, char old, char new) {
    for (char *next = strchr(string, old); next; next = strchr(next + 1, old)) {
        *next = new;
    }
    return string;
}

/* The files that a line may name. Slang's `import a.b_c;` means a/b_c.slang or a/b-c.slang. */
static sl_strings named_files(sl_arena *arena, const char *line) {
    sl_strings names = {0};
    line += strspn(line, " \t#_");
    const char *keyword = sl_starts_with(line, "import") ? "import" : "include";
    if (!sl_starts_with(line, keyword)) {
        return names;
    }
    line += strlen(keyword);
    line += strspn(line, " \t");
    if (*line == '"' || *line == '<') {
        char *name = sl_string_slice(arena, line + 1, strcspn(line + 1, "\">"));
        SL_PUSH(arena, &names, replace(name, '\\', '/'));
    } else {
        char *module = replace(sl_string_slice(arena, line, strcspn(line, "; \t")), '.', '/');
        SL_PUSH(arena, &names, sl_format(arena, "%s.slang", module));
        sl_strings_add(arena, &names, sl_format(arena, "%s.slang", replace(module, '_', '-')));
    }
    return names;
}

static void meet(sl_arena *arena, sl_inputs *inputs, const char *path) {
    path = sl_path_resolve(arena, path);
    if (!find_input(inputs, path)) {
        load(arena, inputs, path);
    }
}

static void meet_named(sl_arena *arena, sl_inputs *inputs, sl_input input, sl_strings folders) {
    const char *text;
    sl_error ignored;
    if (input.failure || !sl_source_decode(arena, input.path, input.contents, &text, &ignored)) {
        return;
    }
    sl_strings lines = sl_string_split(arena, text, '\n');
    SL_EACH (line, lines) {
        sl_strings names = named_files(arena, *line);
        SL_EACH (name, names) {
            meet(arena, inputs, sl_path_join(arena, sl_path_directory(arena, input.path), *name));
            SL_EACH (folder, folders) {
                meet(arena, inputs, sl_path_join(arena, *folder, *name));
            }
        }
    }
}

/* The list of files is its own queue, so a chain of any length takes no stack. */
void sl_inputs_follow(sl_arena *arena, sl_inputs *inputs, const char *path, sl_strings folders) {
    size_t next = inputs->files.count;
    meet(arena, inputs, path);
    for (; next < inputs->files.count; next++) {
        meet_named(arena, inputs, inputs->files.items[next], folders);
    }
}

const char *sl_inputs_digest(sl_arena *arena, const sl_inputs *inputs) {
    uint64_t hash = 0;
    SL_EACH (input, inputs->files) {
        hash = XXH64(input->path, strlen(input->path), hash + input->failure);
        hash =
            input->contents.data ? XXH64(input->contents.data, input->contents.size, hash) : hash;
    }
    return sl_format(arena, "%016" PRIx64, hash);
}

sl_strings sl_inputs_paths(sl_arena *arena, const sl_inputs *inputs) {
    sl_strings paths = {0};
    SL_EACH (input, inputs->files) {
        SL_PUSH(arena, &paths, input->path);
    }
    return paths;
}

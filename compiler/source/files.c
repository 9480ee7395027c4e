/* The files of a unit: finding them, and handing them to glslang. */
#include "compiler/source/unit.h"

#include "base/path.h"

#include <stdlib.h>
#include <string.h>

/* The least that an inclusion counts against the size limit, which so bounds their number too. */
enum {
    INCLUSION_SIZE = 256,
};

bool sl_unit_add(sl_unit *unit, const char *path, sl_bytes contents, sl_error *error) {
    sl_unit_file file = {.path = path};
    bool decoded = sl_source_decode(unit->arena, path, contents, &file.text, error);
    SL_PUSH(unit->arena, &unit->result->files, {path, file.text});
    if (!decoded) {
        return false;
    }
    sl_unit_mend(unit->arena, &file);
    SL_PUSH(unit->arena, &unit->files, file);
    sl_index_add(unit->arena, &unit->paths, path);
    return true;
}

static const char *numbered_name(sl_unit *unit, size_t number) {
    return sl_format(unit->arena, SL_UNIT_FILE_PREFIX "%zu", number);
}

const char *sl_unit_parse_name(const sl_unit *unit, const char *text, size_t *number) {
    if (!sl_starts_with(text, SL_UNIT_FILE_PREFIX)) {
        return NULL;
    }
    char *end;
    *number = strtoul(text + strlen(SL_UNIT_FILE_PREFIX), &end, 10);
    return *number < SL_UNIT_MAIN + unit->files.count ? end : NULL;
}

/* The folder of the including file, the include folders, then those of the files further out. */
static const char *nth_folder(sl_unit *unit, size_t depth, size_t index) {
    sl_strings folders = unit->request->options.include_dirs;
    if (index > 0 && index <= folders.count) {
        return folders.items[index - 1];
    }
    size_t level = depth - 1 - (index ? index - folders.count : 0);
    return sl_path_directory(unit->arena, unit->files.items[unit->open_files[level]].path);
}

/* Fails with SL_ERROR_FILE if the file is not there. */
static bool load(sl_unit *unit, const char *path, size_t *index, sl_error *error) {
    if (sl_index_find(&unit->paths, path, index)) {
        return true;
    }
    *index = unit->files.count;
    sl_bytes contents;
    return unit->request->read(unit->request->context, unit->arena, path, &contents, error) &&
           sl_unit_add(unit, path, contents, error);
}

/* The path, and the cause if something is there that cannot be read, such as a pipe. */
static const char *describe_attempt(sl_arena *arena, const char *path, const sl_error *failure) {
    const char *cause = strrchr(failure->message, ':');
    bool is_there = cause && !strcasestr(cause, "no such file");
    return is_there ? sl_format(arena, "%s%s", path, cause) : path;
}

static bool find(sl_unit *unit, const char *header, size_t depth, size_t *index, sl_error *error) {
    char *name = sl_string_copy(unit->arena, header);
    for (char *backslash = name; (backslash = strchr(backslash, '\\'));) {
        *backslash = '/';
    }
    sl_strings paths = {0};
    for (size_t i = 0; i < depth + unit->request->options.include_dirs.count; i++) {
        const char *path = sl_path_join(unit->arena, nth_folder(unit, depth, i), name);
        sl_error failure;
        if (load(unit, path, index, &failure)) {
            return true;
        }
        if (failure.code != SL_ERROR_FILE) {
            return SL_FAIL(error, failure.code, "%s", failure.message);
        }
        sl_strings_add(unit->arena, &paths, describe_attempt(unit->arena, path, &failure));
        if (sl_index_add(unit->arena, &unit->missing, path)) {
            SL_PUSH(unit->arena, &unit->result->missing, path);
        }
    }
    return SL_FAIL(error, SL_ERROR_COMPILE, "cannot find \"%s\" (tried %s); -I adds a folder",
                   header, sl_strings_join(unit->arena, paths, ", "));
}

/* A file may include itself behind a guard, so a cycle shows only once it is too deep. */
static bool enter(sl_unit *unit, size_t index, size_t depth, sl_error *error) {
    const sl_unit_file *file = &unit->files.items[index];
    if (depth > SL_INCLUDE_DEPTH_LIMIT) {
        for (size_t level = 0; level < depth; level++) {
            if (unit->open_files[level] == index) {
                return SL_FAIL(error, SL_ERROR_COMPILE,
                               "%s includes itself without end; it needs an include guard",
                               file->path);
            }
        }
        return SL_FAIL(error, SL_ERROR_LIMIT, "includes are nested more than %d deep",
                       SL_INCLUDE_DEPTH_LIMIT);
    }
    unit->open_files[depth] = index;
    unit->size += SL_MAX(strlen(file->mended), INCLUSION_SIZE);
    if (unit->size > SL_SOURCE_SIZE_LIMIT) {
        return SL_FAIL(error, SL_ERROR_LIMIT, "with its includes the source is larger than %d MiB",
                       SL_SOURCE_SIZE_LIMIT >> 20);
    }
    return true;
}

static sl_glslang_string include(void *context, const char *header, size_t depth) {
    sl_unit *unit = context;
    sl_error *error = &unit->include_error;
    size_t index;
    if (error->code || !find(unit, header, depth, &index, error)) {
        return (sl_glslang_string){0};
    }
    sl_unit_file *file = &unit->files.items[index];
    sl_glslang_string found = {numbered_name(unit, SL_UNIT_MAIN + index), ""};
    if (!file->once || !file->entered) {
        file->entered = true;
        found.text = enter(unit, index, depth, error) ? file->mended : NULL;
    }
    return found;
}

/* The wrapper's two halves are one file, so the lines of the second go on from the first. */
static const char *wrapper_tail(sl_unit *unit) {
    sl_text text = {.arena = unit->arena};
    for (const char *end = unit->wrapper_head; (end = strchr(end, '\n')); end++) {
        sl_text_append(&text, "\n");
    }
    sl_text_append(&text, unit->wrapper_tail);
    return text.data;
}

sl_glslang_job sl_unit_start(sl_unit *unit, uint32_t spirv_version) {
    sl_arena *arena = unit->arena;
    SL_EACH (file, unit->files) {
        file->entered = file == unit->files.items;
    }
    unit->size = strlen(unit->files.items[0].mended);
    unit->include_error.code = SL_ERROR_NONE;

    SL_ARRAY(sl_glslang_string) strings = {0};
    if (unit->version) {
        const char *text = sl_format(
            arena, "#version %s\n#extension GL_GOOGLE_include_directive : enable\n", unit->version);
        SL_PUSH(arena, &strings, {numbered_name(unit, SL_UNIT_VERSION), text});
    }
    if (unit->prelude.length) {
        SL_PUSH(arena, &strings, {numbered_name(unit, SL_UNIT_PRELUDE), unit->prelude.data});
    }
    if (unit->wrapper_head) {
        SL_PUSH(arena, &strings, {numbered_name(unit, SL_UNIT_WRAPPER), unit->wrapper_head});
    }
    SL_PUSH(arena, &strings, {numbered_name(unit, SL_UNIT_MAIN), unit->files.items[0].mended});
    if (unit->wrapper_head) {
        SL_PUSH(arena, &strings, {numbered_name(unit, SL_UNIT_WRAPPER), wrapper_tail(unit)});
    }
    return (sl_glslang_job){
        .strings = strings.items,
        .string_count = strings.count,
        .include = include,
        .context = unit,
        .hlsl = unit->result->language == SL_LANGUAGE_HLSL,
        .relaxed = unit->relaxed,
        .stage = unit->result->shader.stage,
        .entry = unit->result->shader.entry,
        .spirv_version = spirv_version,
    };
}

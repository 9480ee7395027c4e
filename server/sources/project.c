#include "server/sources/project_parts.h"

#include "base/file.h"
#include "base/path.h"
#include "compiler/compile.h"
#include "protocol/json_text.h"
#include "server/sources/glob.h"

#include <string.h>

enum {
    MOST_NOTES = 16,
};

typedef struct written_project {
    uint32_t format;
    uint32_t loop_limit;
    SL_ARRAY(sl_written_entry) shaders;
} written_project;

/* clang-format off */
SL_STRUCT(sl_written_entry_type, sl_written_entry,
    SL_REQUIRED(sl_written_entry, files),
    SL_LIST(sl_written_entry, include),
    SL_LIST(sl_written_entry, define),
    SL_FIELD(sl_written_entry, stage),
    SL_FIELD(sl_written_entry, entry),
    SL_FIELD(sl_written_entry, lang),
    SL_FIELD_OF(sl_written_entry, compiler, &sl_tool_type),
    SL_LIST(sl_written_entry, command),
    SL_LIST(sl_written_entry, ids));

static SL_STRUCT(project_type, written_project,
    SL_REQUIRED(written_project, format),
    SL_FIELD(written_project, loop_limit),
    SL_LIST_OF(written_project, shaders, &sl_written_entry_type));
/* clang-format on */

const char *sl_project_find(sl_arena *arena, const char *directory) {
    while (!sl_file_exists(sl_path_join(arena, directory, SL_PROJECT_FILE))) {
        const char *parent = sl_path_directory(arena, directory);
        if (sl_string_equal(parent, directory)) {
            return NULL;
        }
        directory = parent;
    }
    return directory;
}

typedef struct reader {
    sl_arena *arena;
    const char *path;
    sl_project *project;
    const cJSON *culprit; /* the value that the error is about */
    sl_error *error;
} reader;

static bool blame(reader *self, const cJSON *object, const char *key) {
    self->culprit = cJSON_GetObjectItemCaseSensitive(object, key);
    return false;
}

static bool read_patterns(sl_arena *arena, const cJSON *files, sl_strings *patterns) {
    if (cJSON_IsString(files)) {
        SL_PUSH(arena, patterns, files->valuestring);
        return true;
    }
    for (const cJSON *item = files->child; item; item = item->next) {
        if (!cJSON_IsString(item)) {
            return false;
        }
        SL_PUSH(arena, patterns, item->valuestring);
    }
    return cJSON_IsArray(files);
}

static bool check_command(sl_strings command, sl_error *error) {
    static const char *const placeholders[] = {"{file}", "{output}", "{entry}", "{stage}",
                                               "{options}"};
    bool writes = !command.count;
    SL_EACH (word, command) {
        writes = writes || strstr(*word, "{output}");
        for (const char *open = strchr(*word, '{'); open; open = strchr(open + 1, '{')) {
            int length = 1 + (int)strspn(open + 1, "abcdefghijklmnopqrstuvwxyz");
            bool known = length == 1 || open[length] != '}' || (open > *word && open[-1] == '$');
            for (size_t i = 0; i < SL_COUNT(placeholders); i++) {
                known = known || sl_starts_with(open, placeholders[i]);
            }
            if (!known) {
                return SL_FAIL(error, SL_ERROR_PROJECT,
                               "command has %.*s}, which is none of {file}, {output}, {entry}, "
                               "{stage} and {options}",
                               length, open);
            }
        }
    }
    return writes || SL_FAIL(error, SL_ERROR_PROJECT, "command must write its module to {output}");
}

static bool check_patterns(sl_strings patterns, sl_error *error) {
    SL_EACH (pattern, patterns) {
        if (!sl_glob_is_within_limit(*pattern)) {
            return SL_FAIL(error, SL_ERROR_PROJECT,
                           "files has a pattern that, with its braces multiplied out, is over the "
                           "limit of %d KiB",
                           SL_GLOB_SIZE_LIMIT >> 10);
        }
    }
    return true;
}

static bool read_entry(reader *self, const cJSON *json, const sl_written_entry *written,
                       sl_project_entry *entry) {
    sl_error *error = self->error;
    sl_source_options options = {
        .lang = written->lang ? sl_language_from_name(written->lang) : SL_LANGUAGE_UNKNOWN,
        .stage = written->stage ? sl_stage_from_name(written->stage) : SL_STAGE_UNKNOWN,
        .entry = written->entry,
        .compiler = written->compiler,
        .include = written->include,
        .define = written->define,
    };
    *entry = (sl_project_entry){
        .options = sl_options_resolve(self->arena, options, self->project->directory),
        .command = written->command,
        .ids = written->ids};
    if (!read_patterns(self->arena, written->files, &entry->files)) {
        sl_error_set(error, SL_ERROR_PROJECT, "files must be a pattern or a list of patterns");
        return blame(self, json, "files");
    }
    if (written->stage && !options.stage) {
        sl_error_set(error, SL_ERROR_PROJECT, "stage is \"%s\", which is no shader stage",
                     written->stage);
        return blame(self, json, "stage");
    }
    if (written->lang && !options.lang) {
        sl_error_set(error, SL_ERROR_PROJECT, "lang is \"%s\", and must be glsl, hlsl or slang",
                     written->lang);
        return blame(self, json, "lang");
    }
    return (check_patterns(entry->files, error) || blame(self, json, "files")) &&
           (check_command(entry->command, error) || blame(self, json, "command"));
}

static void note_unknown_keys(reader *self, const cJSON *object, const sl_type *type) {
    sl_strings *notes = &self->project->notes;
    for (const cJSON *member = object->child; member; member = member->next) {
        const sl_field *field = type->fields;
        while (field->name && !sl_string_equal(field->name, member->string)) {
            field++;
        }
        if (!field->name && member->string[0] != '$' && notes->count < MOST_NOTES) {
            sl_strings_add(self->arena, notes,
                           sl_format(self->arena, "%s: the key \"%s\" is unknown, and ignored",
                                     self->path, member->string));
        }
    }
}

static bool read_project(reader *self, const cJSON *json) {
    sl_error *error = self->error;
    /* A newer format may differ in any way, so its number is looked at first. */
    double format = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(json, "format"));
    if (format > SL_DOCUMENT_FORMAT) {
        sl_error_set(error, SL_ERROR_PROJECT,
                     "its format is %g, and this Shadeline reads format %d; upgrade it", format,
                     SL_DOCUMENT_FORMAT);
        return blame(self, json, "format");
    }
    written_project written;
    if (!sl_json_decode_placed(self->arena, &project_type, json, &written, &self->culprit, error)) {
        return false;
    }
    self->project->loop_limit = written.loop_limit;
    note_unknown_keys(self, json, &project_type);
    size_t index = 0;
    const cJSON *entry;
    cJSON_ArrayForEach(entry, cJSON_GetObjectItemCaseSensitive(json, "shaders")) {
        if (!read_entry(self, entry, &written.shaders.items[index],
                        SL_APPEND(self->arena, &self->project->entries))) {
            return SL_FAIL(error, SL_ERROR_PROJECT, "shaders[%zu].%s", index, error->message);
        }
        note_unknown_keys(self, entry, &sl_written_entry_type);
        index++;
    }
    return true;
}

cJSON *sl_project_load_json(sl_arena *arena, const char *directory, sl_project *project,
                            sl_error *error) {
    *project = (sl_project){.directory = directory};
    reader self = {arena, sl_path_join(arena, directory, SL_PROJECT_FILE), project, .error = error};
    sl_bytes bytes;
    const char *text;
    if (!sl_file_read(arena, self.path, &bytes, error) ||
        !sl_source_decode(arena, self.path, bytes, &text, error)) {
        error->code = SL_ERROR_PROJECT;
        return NULL;
    }
    uint32_t line = 0;
    cJSON *json = sl_json_parse_placed(arena, sl_string_bytes(text), &line, error);
    if (json && read_project(&self, json)) {
        return json;
    }
    line = json ? sl_json_line(sl_string_bytes(text), json, self.culprit) : line;
    sl_error_set(error, SL_ERROR_PROJECT, "%s:%u: error: %s%s", self.path, line,
                 json ? "" : "this is ", error->message);
    return NULL;
}

bool sl_project_load(sl_arena *arena, const char *directory, sl_project *project, sl_error *error) {
    return sl_project_load_json(arena, directory, project, error);
}

bool sl_project_lists(const sl_project *project, const sl_project_entry *entry, const char *file) {
    sl_arena *arena = sl_arena_create();
    const char *relative = sl_path_relative(arena, file, project->directory);
    bool listed = false;
    SL_EACH (pattern, entry->files) {
        listed = listed || sl_glob_matches(*pattern, **pattern == '/' ? file : relative);
    }
    sl_arena_destroy(arena);
    return listed;
}

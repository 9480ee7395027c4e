/* Recording a binding in a project's file. */
#include "server/sources/project_parts.h"

#include "base/file.h"
#include "base/path.h"
#include "protocol/json_text.h"
#include "server/sources/glob.h"

static cJSON *write_entry(sl_arena *arena, const char *directory, const sl_recipe *recipe) {
    const sl_source_options *options = &recipe->options;
    const char *pattern = sl_glob_escape(arena, sl_path_relative(arena, recipe->file, directory));
    sl_written_entry written = {
        .files = sl_json_adopt(arena, cJSON_CreateString(pattern)),
        .define = options->define,
        .stage = options->stage ? sl_stage_names[options->stage] : NULL,
        .entry = options->entry,
        .lang = options->lang ? sl_language_names[options->lang] : NULL,
        .compiler = options->compiler,
        .command = recipe->command,
    };
    SL_EACH (folder, options->include) {
        SL_PUSH(arena, &written.include, sl_path_relative(arena, *folder, directory));
    }
    cJSON *json = sl_json_adopt(arena, sl_json_encode(&sl_written_entry_type, &written));
    for (const sl_field *field = sl_written_entry_type.fields; field->name; field++) {
        const cJSON *member = cJSON_GetObjectItemCaseSensitive(json, field->name);
        if ((cJSON_IsArray(member) && !member->child) ||
            (field->type == &sl_tool_type && !options->compiler)) {
            cJSON_DeleteItemFromObjectCaseSensitive(json, field->name);
        }
    }
    return json;
}

static void forget_id(cJSON *entry, const char *id) {
    cJSON *ids = cJSON_GetObjectItemCaseSensitive(entry, "ids");
    for (cJSON *each = ids ? ids->child : NULL, *next; each; each = next) {
        next = each->next;
        if (sl_string_equal(cJSON_GetStringValue(each), id)) {
            cJSON_Delete(cJSON_DetachItemViaPointer(ids, each));
        }
    }
}

/* The "ids" of an entry that was saved before for the same recipe, or NULL. */
static cJSON *twin_ids(sl_arena *arena, cJSON *entry, const cJSON *fresh) {
    cJSON *ids = cJSON_GetObjectItemCaseSensitive(entry, "ids");
    cJSON *rest = sl_json_adopt(arena, cJSON_Duplicate(entry, true));
    cJSON_DeleteItemFromObjectCaseSensitive(rest, "ids");
    return cJSON_IsArray(ids) && cJSON_Compare(rest, fresh, true) ? ids : NULL;
}

static void add_binding(sl_arena *arena, cJSON *project, const cJSON *fresh, const char *id) {
    cJSON *entries = cJSON_GetObjectItemCaseSensitive(project, "shaders");
    if (!entries) {
        entries = cJSON_AddArrayToObject(project, "shaders");
    } else if (cJSON_IsNull(entries)) {
        entries = cJSON_CreateArray();
        cJSON_ReplaceItemInObjectCaseSensitive(project, "shaders", entries);
    }
    cJSON *ids = NULL;
    cJSON *entry;
    cJSON_ArrayForEach(entry, entries) {
        forget_id(entry, id);
        ids = ids ? ids : twin_ids(arena, entry, fresh);
    }
    if (!ids) {
        entry = cJSON_Duplicate(fresh, true);
        ids = cJSON_AddArrayToObject(entry, "ids");
        cJSON_AddItemToArray(entries, entry);
    }
    cJSON_AddItemToArray(ids, cJSON_CreateString(id));
}

bool sl_project_save_binding(const char *directory, const sl_recipe *recipe, const char *id,
                             sl_error *error) {
    sl_arena *arena = sl_arena_create();
    const char *path = sl_path_join(arena, directory, SL_PROJECT_FILE);
    sl_project project;
    cJSON *json = sl_file_exists(path)
                      ? sl_project_load_json(arena, directory, &project, error)
                      : sl_json_parse(arena, sl_string_bytes("{\"format\": 1}"), error);
    bool saved = json;
    if (saved) {
        add_binding(arena, json, write_entry(arena, directory, recipe), id);
        const char *text = sl_format(arena, "%s\n", sl_json_print(arena, json, true));
        saved = sl_file_write(path, sl_string_bytes(text), error);
    }
    sl_arena_destroy(arena);
    return saved;
}

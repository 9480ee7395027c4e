#include "editor-plugin/lsp/settings.h"

#include "editor-plugin/lsp/json.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_DELAY = 150,
};

static const char *const swap_names[] = {"type", "save", "off", NULL};
static SL_ENUM(swap_type, sl_swap_time, swap_names);

#define VALUE(name, member, type)                                                                  \
    { name, offsetof(sl_settings, member), type, SL_SHAPE_VALUE }
#define LIST(name, member)                                                                         \
    { name, offsetof(sl_settings, member), &sl_string_type, SL_SHAPE_LIST }

static const sl_field fields[] = {
    VALUE("swap", swap, &swap_type),
    VALUE("delay", delay, &sl_uint32_type),
    VALUE("model", model, &sl_string_type),
    VALUE("app", app, &sl_string_type),
    VALUE("loopLimit", loop_limit, &sl_uint32_type),
    VALUE("maxError", max_error, &sl_double_type),
    VALUE("live", live, &sl_bool_type),
    VALUE("inlayHints", inlay_hints, &sl_bool_type),
    VALUE("codeLens", code_lens, &sl_bool_type),
    VALUE("advice", advice, &sl_bool_type),
    LIST("run", run),
    VALUE("player.time", player.time, &sl_double_type),
    LIST("player.set", player.sets),
    LIST("player.texture", player.textures),
};

sl_settings sl_settings_default(void) {
    return (sl_settings){
        .delay = DEFAULT_DELAY,
        .inlay_hints = true,
        .code_lens = true,
        .advice = true,
        .player = {.width = SL_PLAYER_DEFAULT_SIZE, .height = SL_PLAYER_DEFAULT_SIZE},
    };
}

/* Decodes the value as the only member of an object, for the sake of lists and of the message. */
static bool update_field(sl_arena *arena, const sl_field *field, const cJSON *value,
                         sl_settings *settings, sl_error *error) {
    sl_settings source = sl_settings_default();
    sl_type alone = {SL_TYPE_STRUCT, sizeof source, (const sl_field[]){*field, {0}}, NULL};
    cJSON *object = sl_new_object(arena);
    /* Lua cannot tell an empty list from an empty object. */
    bool is_empty = cJSON_IsNull(value) || (cJSON_IsObject(value) && !value->child);
    cJSON_AddItemToObject(object, field->name, cJSON_Duplicate(value, true));
    if (!is_empty && !sl_json_decode(arena, &alone, object, &source, error)) {
        return false;
    }
    memcpy((char *)settings + field->offset, (char *)&source + field->offset,
           field->shape == SL_SHAPE_LIST ? sizeof(sl_strings) : field->type->size);
    return true;
}

static bool update_size(const cJSON *value, sl_player_settings *player) {
    const char *text = cJSON_IsNull(value) ? "" : cJSON_GetStringValue(value);
    char *end = "";
    unsigned long width = SL_PLAYER_DEFAULT_SIZE;
    unsigned long height = SL_PLAYER_DEFAULT_SIZE;
    if (text && *text) {
        width = strtoul(text, &end, 10);
        height = *end == 'x' ? strtoul(end + 1, &end, 10) : 0;
    }
    if (!text || *end || !width || !height || width > SL_PLAYER_SIZE_LIMIT ||
        height > SL_PLAYER_SIZE_LIMIT) {
        return false;
    }
    player->width = (uint32_t)width;
    player->height = (uint32_t)height;
    return true;
}

sl_strings sl_settings_update(sl_arena *arena, sl_settings *settings, const cJSON *json) {
    json = sl_get(json, "shadeline") ? sl_get(json, "shadeline") : json;
    sl_strings faults = {0};
    for (size_t i = 0; i < SL_COUNT(fields); i++) {
        const cJSON *value = sl_get(json, fields[i].name);
        sl_error error;
        if (value && !update_field(arena, &fields[i], value, settings, &error)) {
            SL_PUSH(arena, &faults, sl_format(arena, "the setting %s", error.message));
        }
    }
    const cJSON *size = sl_get(json, "player.size");
    if (size && !update_size(size, &settings->player)) {
        SL_PUSH(arena, &faults, "the setting player.size must be WxH, each from 1 to 8192");
    }
    settings->model = settings->model && *settings->model ? settings->model : NULL;
    settings->app = settings->app && *settings->app ? settings->app : NULL;
    return faults;
}

const char *sl_settings_key(sl_arena *arena, const sl_settings *settings) {
    const sl_player_settings *player = &settings->player;
    return sl_format(arena, "%s\n%s\n%u %d %ux%u %a\n%s\n\n%s",
                     settings->model ? settings->model : "", settings->app ? settings->app : "",
                     settings->loop_limit, settings->live, player->width, player->height,
                     player->time, sl_strings_join(arena, player->sets, "\n"),
                     sl_strings_join(arena, player->textures, "\n"));
}

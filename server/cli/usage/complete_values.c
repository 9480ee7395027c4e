#include "server/cli/usage/complete_values.h"

#include "base/clock.h"
#include "base/file.h"
#include "compiler/compile.h"
#include "server/worker/model_store.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

/* In seconds. An app that stands in a debugger must not hold up the shell. */
static const double patience = 1;

typedef bool file_filter(const char *name);

static const char *typed_value(const sl_completion *completion) {
    return completion->word + completion->head;
}

void sl_offer(sl_completion *completion, const char *value) {
    sl_arena *arena = completion->cli->arena;
    if (sl_starts_with(value, typed_value(completion))) {
        SL_PUSH(arena, &completion->offers,
                sl_format(arena, "%.*s%s", (int)completion->head, completion->word, value));
    }
}

/* Files. */

static bool is_any(const char *name) {
    return name;
}

static bool is_none(const char *name) {
    return !name;
}

static bool is_shader(const char *name) {
    return sl_language_from_path(name) != SL_LANGUAGE_UNKNOWN;
}

static bool is_json(const char *name) {
    return sl_ends_with(name, ".json");
}

static const char *real_folder(sl_arena *arena, const char *typed) {
    const char *home = getenv("HOME");
    return home && sl_starts_with(typed, "~/") ? sl_format(arena, "%s%s", home, typed + 1)
           : *typed                            ? typed
                                               : "./";
}

/* Folders too, as the way to other files. */
static void offer_entries(sl_completion *completion, file_filter *suits) {
    sl_arena *arena = completion->cli->arena;
    const char *typed = typed_value(completion);
    const char *slash = strrchr(typed, '/');
    const char *start = slash ? slash + 1 : typed;
    const char *shown = sl_string_slice(arena, typed, (size_t)(start - typed));
    const char *folder = real_folder(arena, shown);
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        const char *name = entry->d_name;
        if (sl_starts_with(name, start) && (*name != '.' || *start) &&
            (suits(name) || sl_directory_exists(sl_format(arena, "%s%s", folder, name)))) {
            sl_offer(completion, sl_format(arena, "%s%s", shown, name));
            completion->has_files = true;
        }
    }
    if (entries) {
        closedir(entries);
    }
}

/* A file may have any name, so where no usual one fits, all are offered. */
static void offer_files(sl_completion *completion, file_filter *is_usual) {
    size_t before = completion->offers.count;
    offer_entries(completion, is_usual);
    if (completion->offers.count == before && *typed_value(completion)) {
        offer_entries(completion, is_any);
    }
}

/* What the server and the models' folders know. */

static sl_shader_list ask_server(sl_cli *cli) {
    sl_shader_list list;
    sl_error ignored;
    bool answered = sl_address_from_environment(cli->arena, &cli->address, &ignored) &&
                    sl_client_connect(cli->arena, &cli->address, NULL, &cli->client, &ignored) &&
                    sl_client_call(&cli->client, cli->arena, &sl_method_shaders,
                                   &(sl_shader_request){.timeout = patience}, &list,
                                   sl_clock_now() + 2 * patience, &ignored);
    return answered ? list : (sl_shader_list){0};
}

static void offer_shaders(sl_completion *completion) {
    sl_shader_list list = ask_server(completion->cli);
    SL_EACH (shader, list.shaders) {
        if (sl_cli_is_id(shader->id)) {
            sl_offer(completion, shader->id);
        }
    }
}

/* An app or a model may have any name, and the shell quotes only what it takes for files. */
static void offer_name(sl_completion *completion, const char *name) {
    sl_offer(completion, name);
    completion->has_files = true;
}

static void offer_apps(sl_completion *completion) {
    sl_shader_list list = ask_server(completion->cli);
    SL_EACH (app, list.apps) {
        offer_name(completion, app->name);
        sl_offer(completion, sl_format(completion->cli->arena, "%u", app->pid));
    }
}

/* A model's file has a slash in its path, or ends in .json. */
static void offer_models(sl_completion *completion) {
    sl_model_store store = sl_model_store_find(completion->cli->arena);
    sl_models list = sl_model_store_list(completion->cli->arena, &store);
    SL_EACH (model, list.models) {
        offer_name(completion, model->name);
    }
    if (!completion->offers.count) {
        offer_files(completion, is_json);
    }
}

void sl_offer_for_placeholder(sl_completion *completion, const char *placeholder, bool is_word) {
    const char *equals = strchr(typed_value(completion), '=');
    if (sl_string_equal(placeholder, "ID")) {
        offer_shaders(completion);
    } else if (sl_string_equal(placeholder, "PID|NAME")) {
        offer_apps(completion);
    } else if (sl_string_equal(placeholder, "NAME|FILE")) {
        offer_models(completion);
    } else if (sl_string_equal(placeholder, "DIR")) {
        offer_entries(completion, is_none);
    } else if (sl_string_equal(placeholder, "NAME=IMAGE") && equals) {
        completion->head = (size_t)(equals + 1 - completion->word);
        offer_entries(completion, is_any);
    } else if (is_json(placeholder)) {
        offer_files(completion, is_json);
    } else if (sl_starts_with(placeholder, "FILE") || sl_string_equal(placeholder, "IMAGE")) {
        offer_files(completion, is_word ? is_shader : is_any);
    }
}

#include "editor-plugin/lsp/work/apps.h"

#include "editor-plugin/lsp/editor.h"
#include "editor-plugin/lsp/work/backend.h"
#include "editor-plugin/lsp/work/decompiled.h"
#include "editor-plugin/lsp/work/units.h"
#include "report/naming.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <utlist.h>

/* In seconds. An app that creates pipelines every frame is not asked about them every frame. */
static const double least_rest = 0.1;
static const double rest_per_second = 4;
static const double child_glance = 0.2;

/* The list. */

static bool is_wanted(const sl_lsp *lsp, sl_arena *arena, const sl_app_entry *app) {
    const char *wanted = lsp->settings.app;
    return !app->player && (!wanted || sl_string_equal(wanted, app->name) ||
                            sl_string_equal(wanted, sl_format(arena, "%u", app->pid)));
}

bool sl_shader_is_in(const sl_shader_entry *shader, const sl_app_entry *app) {
    SL_EACH (pid, shader->pids) {
        if (*pid == app->pid) {
            return true;
        }
    }
    return false;
}

static bool fetch(sl_lsp *lsp, sl_arena *arena, sl_shader_list *list, sl_error *error) {
    sl_shader_list all;
    *list = (sl_shader_list){0};
    if (!sl_backend_ask(lsp, arena, &sl_method_shaders, &(sl_shader_request){0}, &all, error)) {
        return false;
    }
    list->incomplete = all.incomplete;
    SL_EACH (app, all.apps) {
        if (is_wanted(lsp, arena, app)) {
            SL_PUSH(arena, &list->apps, *app);
        }
    }
    SL_EACH (shader, all.shaders) {
        bool is_in_any = false;
        SL_EACH (app, list->apps) {
            is_in_any = is_in_any || sl_shader_is_in(shader, app);
        }
        if (is_in_any) {
            SL_PUSH(arena, &list->shaders, *shader);
        }
    }
    return true;
}

static uint64_t hash_shader(const sl_shader_entry *shader) {
    uint64_t hash = strtoull(shader->id, NULL, 16);
    SL_EACH (pid, shader->pids) {
        hash = hash * 31 + *pid;
    }
    return hash;
}

/* Of the unit's own shaders; without any, of all that it might be bound to or included by. */
static uint64_t hash_for(const sl_unit *unit, const sl_shader_list *list) {
    uint64_t own = 0;
    uint64_t all = 0;
    SL_EACH (shader, list->shaders) {
        own += sl_strings_contain(shader->files, unit->file) ? hash_shader(shader) : 0;
        all += 3 * hash_shader(shader) + shader->files.count;
    }
    return own ? own : all;
}

static void tell_units(sl_lsp *lsp) {
    sl_unit *unit;
    DL_FOREACH (lsp->units, unit) {
        uint64_t hash = hash_for(unit, &lsp->apps.list);
        if (hash != unit->apps_hash) {
            unit->apps_hash = hash;
            unit->check_due = true; /* a binding brings options, and a header new readers */
            unit->swap_due = unit->swap_due || unit->follows;
            sl_unit_request(unit);
        }
    }
}

static void refresh(sl_lsp *lsp) {
    sl_apps *apps = &lsp->apps;
    sl_arena *arena = sl_arena_create();
    sl_shader_list list;
    sl_error error;
    uint64_t number = ++apps->begun;
    bool has_news = false;
    size_t watches = lsp->backend.watched.count;
    bool fetched = fetch(lsp, arena, &list, &error);
    if (fetched && list.apps.count) {
        sl_backend_watch_workspace(lsp);
        has_news =
            sl_shaders_bind_decompiled(lsp, arena, &list) || lsp->backend.watched.count > watches;
    }
    apps->settled = has_news ? apps->settled : number;
    /* An app that has not answered says nothing when it goes on. */
    apps->due =
        apps->due || has_news || list.incomplete || (!fetched && error.code == SL_ERROR_TIMEOUT);
    sl_lsp_stir();
    if (!fetched && error.code != SL_ERROR_CANCELLED && error.code != SL_ERROR_CONNECTION) {
        sl_editor_log(lsp, SL_TONE_WARNING, error.message);
    }
    sl_arena_destroy(apps->arena);
    apps->arena = arena;
    apps->list = list;
    lsp->changed = lsp->apps.changed = true;
    if (fetched) {
        tell_units(lsp);
    }
}

static void keep_fresh(void *data) {
    sl_lsp *lsp = data;
    sl_apps *apps = &lsp->apps;
    for (sl_error error; apps->due && sl_lsp_sleep(apps->rested_at, &error);) {
        double began = sl_clock_now();
        apps->due = false;
        refresh(lsp);
        double now = sl_clock_now();
        apps->rested_at = now + SL_MIN(SL_MAX(least_rest, rest_per_second * (now - began)), 1);
    }
    apps->task = NULL;
}

void sl_apps_request(sl_lsp *lsp) {
    lsp->apps.due = true;
    lsp->apps.task = lsp->apps.task ? lsp->apps.task : sl_lsp_start(keep_fresh, lsp);
}

bool sl_apps_settle(sl_lsp *lsp, sl_error *error) {
    if (!sl_backend_reach(lsp, error)) {
        return false;
    }
    sl_apps_request(lsp);
    for (uint64_t begun = lsp->apps.begun; lsp->apps.settled <= begun;) {
        if (!sl_lsp_wait(SL_NEVER, error)) {
            return false;
        }
    }
    return true;
}

/* Shares. */

static bool add_shares(sl_lsp *lsp, sl_arena *arena, uint32_t pid, sl_shares *shares,
                       sl_error *error) {
    sl_arena *scratch = sl_arena_create();
    sl_profile_request request = {
        .app = sl_format(scratch, "%u", pid), .untimed = true, .model = lsp->settings.model};
    sl_profile profile = {0};
    bool done = sl_backend_ask(lsp, scratch, &sl_method_profile, &request, &profile, error);
    double total = sl_total_cost(&profile);
    SL_EACH (shader, profile.shaders) {
        SL_PUSH(
            arena, shares,
            {pid, sl_string_copy(arena, shader->id), total > 0 ? 100 * shader->cost / total : 0});
    }
    sl_arena_destroy(scratch);
    return done;
}

bool sl_apps_measure(sl_lsp *lsp, sl_error *error) {
    if (!sl_apps_settle(lsp, error)) {
        return false;
    }
    sl_arena *arena = sl_arena_create();
    sl_numbers pids = {0};
    SL_EACH (app, lsp->apps.list.apps) {
        SL_PUSH(arena, &pids, app->pid);
    }
    sl_shares shares = {0};
    bool done = pids.count || SL_FAIL(error, SL_ERROR_NO_APP, "no app is connected");
    SL_EACH (pid, pids) {
        done = add_shares(lsp, arena, *pid, &shares, error) && done;
    }
    sl_arena_destroy(lsp->apps.shares_arena);
    lsp->apps.shares_arena = arena;
    lsp->apps.shares = shares;
    lsp->changed = lsp->apps.changed = true;
    return done;
}

/* Starting one. */

static void await_end(void *data) {
    sl_lsp *lsp = data;
    int status;
    sl_error error;
    while (!sl_child_has_ended(lsp->apps.started, 0, &status)) {
        if (!sl_lsp_sleep(sl_clock_now() + child_glance, &error)) {
            kill(lsp->apps.started, SIGTERM); /* its output has nowhere to go without the editor */
            return;
        }
    }
    lsp->apps.started = 0;
    if (status && !(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM)) {
        sl_arena *arena = sl_arena_create();
        sl_editor_show(lsp, SL_TONE_WARNING,
                       sl_format(arena, "the app %s; its output is in the language server's log",
                                 sl_status_text(arena, status)));
        sl_arena_destroy(arena);
    }
}

bool sl_app_start(sl_lsp *lsp, sl_strings command, const char *directory, sl_error *error) {
    if (lsp->apps.started) {
        return SL_FAIL(error, SL_ERROR_USAGE, "the app is running already, as process %d",
                       (int)lsp->apps.started);
    }
    sl_arena *arena = sl_arena_create();
    sl_process_plan plan = {.directory = directory};
    SL_PUSH(arena, &plan.command, lsp->options.program);
    SL_PUSH(arena, &plan.command, "run");
    SL_PUSH(arena, &plan.command, "--");
    SL_EACH (word, command) {
        SL_PUSH(arena, &plan.command, *word);
    }
    SL_PUSH(arena, &plan.variables, {"SHADELINE_SERVER", lsp->options.address.text});
    pid_t pid = sl_process_start(arena, &plan, error);
    sl_arena_destroy(arena);
    if (pid > 0) {
        lsp->apps.started = pid;
        sl_lsp_start(await_end, lsp);
    }
    return pid > 0;
}

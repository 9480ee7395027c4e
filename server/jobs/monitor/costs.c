#include "server/jobs/monitor/costs.h"

#include "report/naming.h"

enum {
    SHORT_ID_LENGTH = 8,
};

static const double share = 0.015; /* of the app's time */

/* In seconds. */
static const double glance = 0.25;
static const double quiet_time = 1; /* without another's claim, before a count */
static const double usual_rest = 5; /* while the shaders stay the same */

/* Results. */

/* NULL unless it tells the shader from others: some apps call them all "fragment". */
static const char *name_in_app(const sl_shader_profile *shader, const sl_inventory *inventory) {
    const char *name = NULL;
    SL_EACH (listed, inventory->shaders) {
        name = sl_string_equal(listed->id, shader->id) ? listed->name : name;
    }
    size_t namesakes = 0;
    SL_EACH (listed, inventory->shaders) {
        namesakes += listed->stage == shader->stage && sl_string_equal(listed->name, name);
    }
    return namesakes == 1 && !sl_string_equal(name, sl_stage_names[shader->stage]) ? name : NULL;
}

static const char *name_of(sl_arena *arena, const sl_shader_profile *shader,
                           const sl_inventory *inventory) {
    const char *name = sl_main_file(shader);
    name = name ? name : name_in_app(shader, inventory);
    return name ? sl_string_copy(arena, name)
                : sl_format(arena, "%.*s", SHORT_ID_LENGTH, shader->id);
}

static void drop_shaders(void *data) {
    const sl_costs *costs = data;
    sl_arena_destroy(costs->shaders_arena);
}

static void keep_costs(sl_costs *costs, const sl_count *count, const sl_profile *profile,
                       const sl_inventory *inventory) {
    drop_shaders(costs);
    sl_arena *arena = costs->shaders_arena = sl_arena_create();
    costs->model = sl_string_copy(arena, profile->model);
    costs->shaders = (sl_shader_costs){0};
    SL_EACH (shader, profile->shaders) {
        SL_PUSH(arena, &costs->shaders,
                {sl_string_copy(arena, shader->id), name_of(arena, shader, inventory),
                 shader->stage, shader->cost});
    }
    sl_shader_costs_merge(&costs->shaders);

    /* A profile leaves out what was drawn with and never ran, but that it is free is known too. */
    sl_shader_costs all = {0};
    SL_EACH (shader, costs->shaders) {
        SL_PUSH(arena, &all, *shader);
    }
    SL_EACH (tally, count->runs.items[0]->totals.tallies) {
        if (!sl_shader_costs_find(costs->shaders, tally->id)) {
            SL_PUSH(arena, &all, {.id = sl_string_copy(arena, tally->id)});
        }
    }
    sl_shader_costs_merge(&all);
    costs->shaders = all;
}

/* Counting. */

static bool is_free(const sl_app *app) {
    return !app->busy.held && !app->claimants && !app->live_profiles;
}

static sl_count *plan(sl_costs *costs) {
    sl_session *session = costs->app->session;
    sl_arena *arena = sl_arena_create();
    sl_count *count = SL_NEW(arena, sl_count);
    *count = (sl_count){.context = {.server = session->server,
                                    .arena = arena,
                                    .directory = session->hello.directory,
                                    .deadline = sl_deadline_after(0)},
                        .request = &costs->request,
                        .order = {.frames = 1, .rests = true},
                        .deadline = SL_NEVER,
                        .resumes = costs->last ? costs->last->runs.items[0] : NULL,
                        .yields = true};
    return count;
}

/* The next count resumes this one, whatever has come of it. */
static bool run(sl_costs *costs, sl_count *count, sl_error *error) {
    costs->holds_app = true;
    bool counted = sl_count_run_to_end(count, costs->app, error);
    costs->holds_app = false;
    if (!count->runs.count) {
        sl_arena_destroy(count->context.arena);
        return false;
    }
    if (costs->last) {
        sl_arena_destroy(costs->last->context.arena);
    }
    costs->last = count;
    return counted;
}

static bool count_and_price(sl_costs *costs, sl_error *error) {
    sl_count *count = plan(costs);
    sl_profile profile = {0};
    sl_inventory inventory;
    if (!run(costs, count, error) || !sl_count_price(count, NULL, &profile, error) ||
        !sl_app_call(costs->app, count->context.arena, &sl_method_app_shaders, NULL, &inventory,
                     SL_NEVER, error)) {
        return false;
    }
    keep_costs(costs, count, &profile, &inventory);
    return true;
}

static void sample(sl_costs *costs, sl_pace before) {
    sl_app *app = costs->app;
    double began = sl_clock_now();
    uint64_t edits = app->edits;
    bool builds = !costs->shaders_arena || edits != costs->edits;
    sl_error error = {0};
    bool priced = count_and_price(costs, &error);
    if (!priced && error.code == SL_ERROR_CANCELLED) {
        return; /* it gave way */
    }
    costs->failure = priced ? (sl_error){0} : error;
    costs->edits = priced ? edits : costs->edits;
    costs->tried_edits = edits;

    /* Building the counters is paid for once, and is no reason to wait longer afterwards. */
    if (sl_app_ask_pace(app, &costs->rested_from, SL_NEVER, &error) && !(priced && builds)) {
        sl_budget_observe_sample(&costs->budget, before, costs->rested_from, 1);
    }
    costs->counted_at = sl_clock_now();
    double rest = sl_budget_rest(&costs->budget, costs->counted_at - began);
    costs->affordable_at = costs->counted_at + (priced ? rest : fmax(rest, usual_rest));
}

static bool is_due(const sl_costs *costs, double now) {
    return costs->wanted && (costs->app->edits != costs->tried_edits ||
                             (now >= costs->affordable_at &&
                              (costs->incomplete || now >= costs->counted_at + usual_rest)));
}

/* So that shaders go by the names of the files in the app's project. */
static void index_project(const sl_costs *costs) {
    sl_request request = costs->request;
    request.arena = sl_arena_create();
    sl_context context = sl_context_of(&request, 0);
    sl_error ignored;
    if (!costs->app->session->remote) {
        sl_context_index(&context, &ignored);
    }
    sl_arena_destroy(request.arena);
}

static void count_until_cancelled(sl_costs *costs) {
    sl_app *app = costs->app;
    uint64_t claims = app->claims;
    double quiet_at = 0;
    sl_error error;
    while (sl_task_sleep(sl_clock_now() + glance, &error)) {
        double now = sl_clock_now();
        if (!is_free(app) || claims != app->claims) {
            claims = app->claims;
            quiet_at = now + quiet_time;
        }
        sl_pace pace;
        if (now >= quiet_at && is_due(costs, now) &&
            sl_app_ask_pace(app, &pace, SL_NEVER, &error) && is_free(app)) {
            sl_budget_observe_rest(&costs->budget, costs->rested_from, pace);
            sample(costs, pace);
            claims++; /* its own */
        }
    }
}

static void keep_counting(void *data) {
    sl_costs *costs = data;
    sl_arena *holder = sl_arena_create();
    sl_arena_hold(holder, costs->arena);
    costs->task = sl_task_running();
    index_project(costs);
    count_until_cancelled(costs);
    costs->task = NULL;
    if (costs->last) {
        sl_peer_notify(costs->app->session->peer, &sl_method_app_release,
                       &(sl_job_reference){costs->last->runs.items[0]->job});
        sl_arena_destroy(costs->last->context.arena);
    }
    sl_arena_destroy(holder);
}

sl_costs *sl_costs_start(sl_app *app) {
    sl_arena *arena = sl_arena_create();
    sl_arena_hold(arena, app->session->peer->arena);
    sl_costs *costs = SL_NEW(arena, sl_costs);
    *costs = (sl_costs){.arena = arena,
                        .app = app,
                        .request = {.peer = app->session->peer},
                        .budget.share = share,
                        .tried_edits = app->edits};
    sl_arena_defer(arena, drop_shaders, costs);
    sl_task_start(&app->session->server->loop, keep_counting, costs);
    return costs;
}

void sl_costs_stop(sl_costs *costs) {
    sl_task_cancel(costs->task);
    sl_arena_destroy(costs->arena);
}

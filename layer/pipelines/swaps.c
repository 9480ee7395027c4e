#include "layer/pipelines/swaps.h"

#include "base/clock.h"
#include "layer/count/job.h"
#include "layer/pipelines/guards.h"
#include "layer/pipelines/versions.h"
#include "layer/timing/timer.h"

typedef struct change {
    sl_pipeline *pipeline;
    sl_version *version; /* the new one until the commit, then the old one; NULL for the app's */
    bool takes_edit;
} change;

typedef SL_ARRAY(change) changes;

/* Locked. */
static changes borrow_users(sl_arena *arena, const sl_known_shader *shader, const sl_edit *edit) {
    changes all = {0};
    for (const sl_pipeline_stage *user = shader->users; user; user = user->next) {
        if (!user->pipeline->is_library) {
            sl_pipeline_borrow(arena, user->pipeline);
            SL_PUSH(
                arena, &all,
                {user->pipeline, NULL, !user->is_sibling && (!edit || sl_edit_fits(edit, user))});
        }
    }
    return all;
}

static bool prepare(sl_swap *swap, const sl_proposal *proposal, change *next) {
    sl_lock();
    bool exiting = sl_layer.exiting;
    bool needed = !exiting && !next->pipeline->withdrawn;
    next->version = needed ? sl_version_plan(next->pipeline, proposal, &swap->error) : NULL;
    sl_unlock();
    if (!needed) {
        return !exiting || SL_FAIL(&swap->error, SL_ERROR_CANCELLED, "the app is exiting");
    }
    if (!next->version) {
        return false;
    }
    /* An unsupported pipeline has never had a version, so a revert leaves nothing to do. */
    if (sl_version_is_empty(next->version) || (!swap->edit && next->pipeline->unsupported)) {
        sl_release(next->version);
        next->version = NULL;
        return !swap->edit || !next->pipeline->unsupported ||
               SL_FAIL(&swap->error, SL_ERROR_UNSUPPORTED, "%s", next->pipeline->unsupported);
    }
    double start = sl_clock_now();
    bool built = sl_version_build(next->version, next->pipeline, &swap->error);
    swap->result.driver_seconds += sl_clock_now() - start;
    return built;
}

/* Locked. */
static void drop_guards(const sl_edit *edit) {
    for (sl_gpu *gpu = sl_layer.gpus; edit && gpu; gpu = gpu->next) {
        sl_guards_drop(gpu, edit);
    }
}

/* Locked. */
static void commit(sl_swap *swap, sl_known_shader *shader, changes all) {
    sl_layer.edited = true;
    const char *unreachable = NULL;
    size_t unchecked = 0;
    SL_EACH (next, all) {
        sl_pipeline *pipeline = next->pipeline;
        if (!pipeline->withdrawn) {
            next->version = atomic_exchange(&pipeline->edited, next->version);
            swap->result.pipelines += next->takes_edit;
            unchecked += !next->takes_edit && pipeline->kind != SL_PIPELINE_SHADER_OBJECT;
            unreachable = unreachable ? unreachable : pipeline->unreachable;
        }
    }
    drop_guards(shader->edit);
    sl_job_shader_changed(shader);
    if (swap->edit) {
        swap->edit->number = ++sl_layer.last_edit_number;
    }
    sl_shader_set_edit(shader, swap->edit);
    sl_timer_restart();
    if (unreachable) {
        SL_PUSH(swap->arena, &swap->result.notes,
                sl_format(swap->arena,
                          "a command buffer cannot be replayed, because of %s; it changes when the "
                          "app records it again",
                          unreachable));
    }
    if (unchecked) {
        SL_PUSH(swap->arena, &swap->result.notes,
                sl_format(swap->arena,
                          "the original stays in %zu of the shader's pipelines, which the edit was "
                          "not checked against",
                          unchecked));
    }
}

/* Locked. The app may have destroyed every pipeline of the shader meanwhile, and made new ones. */
static bool commit_if_listed(sl_swap *swap, const sl_known_shader *planned, changes all) {
    sl_known_shader *shader = sl_shader_find(swap->shader, &swap->error);
    if (shader) {
        commit(swap, shader, shader == planned ? all : (changes){0});
    }
    return shader != NULL;
}

void sl_swap_run(sl_swap *swap) {
    sl_arena *arena = sl_arena_create();
    sl_lock();
    sl_known_shader *shader = sl_hold(arena, sl_shader_find(swap->shader, &swap->error));
    bool ready = shader && (swap->edit || shader->edit);
    changes all = ready ? borrow_users(arena, shader, swap->edit) : (changes){0};
    sl_unlock();

    sl_proposal proposal = {shader, swap->edit};
    SL_EACH (next, all) {
        ready = ready && prepare(swap, &proposal, next);
    }

    sl_lock();
    changes latecomers = {0};
    if (ready && commit_if_listed(swap, shader, all)) {
        sl_error gone;
        shader = sl_shader_find(swap->shader, &gone);
        latecomers = shader ? borrow_users(arena, shader, NULL) : latecomers;
    } else {
        drop_guards(swap->edit);
    }
    sl_unlock();

    /* Pipelines that the app has created since the swap began. */
    SL_EACH (next, latecomers) {
        sl_version_catch_up(next->pipeline);
    }
    SL_EACH (next, all) {
        sl_release(next->version);
    }
    sl_arena_destroy(arena);
}

#include "layer/capture/walk.h"

#include "layer/commands/pass_filter.h"

#include <string.h>

/* Passes. */

static bool begins_here(const sl_walk *walk, const sl_pass *pass) {
    bool is_orphan = !pass->begin.workload && !walk->rendering && !walk->suspends &&
                     walk->command->type->role == SL_COMMAND_BEGIN_RENDERING;
    return pass->begin.moment == walk->position.moment &&
           (pass->begin.workload == walk->position.workload || is_orphan);
}

static void begin_pass_if_due(sl_walk *walk) {
    static const sl_work_kind kinds[SL_PASS_KINDS] = {[SL_PASS_RENDER] = SL_WORK_RENDER,
                                                      [SL_PASS_DISPATCH] = SL_WORK_DISPATCH,
                                                      [SL_PASS_TRACE] = SL_WORK_TRACE};
    if (!walk->passes_ahead.count || !begins_here(walk, walk->passes_ahead.items[0])) {
        return;
    }
    const sl_pass *pass = walk->pass = *walk->passes_ahead.items++;
    walk->passes_ahead.count--;
    walk->suspends = false;
    walk->subpass = 0;
    walk->views = 1;
    SL_ADD_ROW(
        walk, passes,
        {.name = sl_string_copy(walk->footage->shared.arena, pass->name),
         .kind = kinds[pass->kind],
         .submission = walk->capture->submissions,
         .queue = walk->queue,
         .commands = walk->draft->command_buffers,
         .draws.first = (uint32_t)walk->capture->draws.count,
         .left_out = walk->wanted_pass && !sl_pass_name_matches(pass->name, walk->wanted_pass),
         .views = 1});
}

/* The app's queries, and what else surrounds a draw. */

static void count_query(sl_walk *walk, VkQueryPool handle, bool begins) {
    const sl_query_pool *pool = SL_RESOURCE(walk->gpu, QUERY_POOL, handle, SL_NOW);
    bool rules_out = !pool || pool->type == VK_QUERY_TYPE_PIPELINE_STATISTICS ||
                     pool->type == VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR;
    if (begins) {
        walk->app_queries++;
        walk->app_statistics += rules_out;
    } else {
        walk->app_queries -= walk->app_queries > 0;
        walk->app_statistics -= rules_out && walk->app_statistics;
    }
}

static bool follow_surroundings(sl_walk *walk) {
    switch (walk->command->type->id) {
    case SL_CmdBeginQuery:
        count_query(walk, SL_ARGUMENTS(walk, CmdBeginQuery)->queryPool, true);
        break;
    case SL_CmdBeginQueryIndexedEXT:
        count_query(walk, SL_ARGUMENTS(walk, CmdBeginQueryIndexedEXT)->queryPool, true);
        break;
    case SL_CmdEndQuery:
        count_query(walk, SL_ARGUMENTS(walk, CmdEndQuery)->queryPool, false);
        break;
    case SL_CmdEndQueryIndexedEXT:
        count_query(walk, SL_ARGUMENTS(walk, CmdEndQueryIndexedEXT)->queryPool, false);
        break;
    case SL_CmdBeginConditionalRenderingEXT:
        walk->draw_flags |= SL_DRAW_CONDITIONAL;
        break;
    case SL_CmdEndConditionalRenderingEXT:
        walk->draw_flags &= ~(uint32_t)SL_DRAW_CONDITIONAL;
        break;
    case SL_CmdInsertDebugUtilsLabelEXT:
    case SL_CmdDebugMarkerInsertEXT:
        return true;
    default:
        return false;
    }
    walk->draw_flags |= SL_DRAW_AFTER_BARRIER;
    return true;
}

/* Commands. */

static void follow_other(sl_walk *walk) {
    static const char *const signs_of_access[] = {"Generated", "Image",  "Kernel",
                                                  "Optical",   "Tensor", "Memory"};
    const sl_command_type *type = walk->command->type;
    if (sl_walk_state(walk) || sl_walk_sets(walk) || follow_surroundings(walk)) {
        return;
    }
    walk->draw_flags |= SL_DRAW_AFTER_BARRIER;
    if (sl_walk_attachments(walk) || sl_walk_images(walk) || sl_walk_buffers(walk)) {
        return;
    }
    for (size_t i = 0; i < SL_COUNT(signs_of_access); i++) {
        if (strstr(type->name, signs_of_access[i])) {
            walk->capture->has_gaps = true;
            sl_footage_note(walk->footage, "what %s does is left out", type->name);
        }
    }
}

static void push_label(sl_walk *walk, const char *name) {
    SL_PUSH(walk->arena, &walk->labels, sl_footage_text(walk->footage, name ? name : ""));
}

static void walk_commands(sl_walk *walk, const sl_recording *recording);

static void step(sl_walk *walk, const sl_recording *recording) {
    const sl_execution *execution = (const sl_execution *)walk->command->arguments;
    switch (walk->command->type->role) {
    case SL_COMMAND_BIND:
        sl_walk_bind(walk, recording, (const sl_binds *)walk->command->arguments);
        break;
    case SL_COMMAND_EXECUTE:
        sl_walk_forget(walk);
        for (uint32_t i = 0; i < execution->count; i++) {
            walk_commands(walk,
                          sl_recording_find(recording->secondaries.items[execution->first + i]));
        }
        break;
    case SL_COMMAND_DRAW:
    case SL_COMMAND_DISPATCH:
    case SL_COMMAND_TRACE:
        sl_walk_draw(walk);
        break;
    case SL_COMMAND_BEGIN_LABEL:
        push_label(walk, SL_ARGUMENTS(walk, CmdBeginDebugUtilsLabelEXT)->pLabelInfo->pLabelName);
        break;
    case SL_COMMAND_BEGIN_MARKER:
        push_label(walk, SL_ARGUMENTS(walk, CmdDebugMarkerBeginEXT)->pMarkerInfo->pMarkerName);
        break;
    case SL_COMMAND_END_LABEL:
        walk->labels.count -= walk->labels.count > 0;
        break;
    default:
        follow_other(walk);
    }
}

/* It numbers the commands as a replay does. */
static void walk_commands(sl_walk *walk, const sl_recording *recording) {
    for (const sl_command *command = recording->commands;
         command && !sl_footage_is_full(walk->footage); command = command->next) {
        walk->command = command;
        walk->position.moment = walk->next_moment;
        walk->next_moment += 2;
        walk->draft->commands++;
        begin_pass_if_due(walk);
        step(walk, recording);
    }
    sl_walk_forget(walk);
}

static void pass_over(sl_walk *walk, const sl_workload *workload) {
    sl_history *history = walk->draft->history;
    walk->capture->has_gaps = true;
    sl_footage_note(walk->footage,
                    "a command buffer is left out: its commands are not kept, because of %s",
                    workload->refusal);
    walk->rendering = walk->suspends = false;
    walk->labels.count = 0;
    sl_history_lose_track(history, walk->gpu->resources->moment);
}

void sl_walk_submission(sl_walk *walk, sl_workloads workloads) {
    walk->range_numbers.arena = walk->array_numbers.arena = walk->arena;
    sl_walk_host_writes(walk);
    SL_EACH (workload, workloads) {
        walk->position.workload = workload;
        walk->next_moment = 0;
        if (workload->refusal) {
            pass_over(walk, workload);
        } else {
            walk_commands(walk, workload->recording);
        }
        walk->draft->command_buffers++;
    }
    walk->capture->submissions++;
}

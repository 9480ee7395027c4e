/* One walk through the commands follows what is bound, which labels are open and which pass is.
 * Passes are named afterwards, when it is known how many lie under each label. */
#include "layer/commands/passes.h"

#include "layer/commands/labels.h"
#include "layer/names.h"

enum {
    SLOT_LIMIT = 32,
};

typedef struct label {
    struct label *outer;
    const char *name;
    const sl_pass *inside; /* the pass that it began in, or NULL */
    bool began_here;       /* in this submission */
    bool ended;
    uint32_t passes[SL_PASS_KINDS]; /* directly under it */
} label;

typedef struct found_pass {
    sl_pass pass;
    label *around;        /* the innermost, or NULL */
    const label *within;  /* the outermost inside it that holds all its draws, or NULL */
    const char *own_name; /* an object's */
    uint32_t number_in_frame;
    uint32_t number_in_label;
} found_pass;

typedef struct bound_slot {
    sl_slot slot;
    const sl_binding *binding;
    const sl_pass *used_in; /* NULL until it has been */
    size_t use;
} bound_slot;

/* What a command buffer has bound. None inherits any of it. */
typedef struct bound_slots {
    bound_slot items[SLOT_LIMIT];
    size_t count;
} bound_slots;

typedef struct walk {
    sl_arena *arena;
    sl_gpu *gpu;
    sl_position position; /* before the command at hand */
    sl_moment next_moment;
    label *labels;
    label *queue_labels; /* the innermost, which no command ends */
    found_pass *open;
    bool suspends; /* the open pass does, at its next end */
    SL_ARRAY(found_pass *) found;
} walk;

/* Labels. */

static void push_label(walk *state, const char *name) {
    label *opened = SL_NEW(state->arena, label);
    *opened = (label){.outer = state->labels,
                      .name = name ? name : "",
                      .inside = state->open ? &state->open->pass : NULL,
                      .began_here = state->position.workload};
    state->labels = opened;
}

static void pop_label(walk *state) {
    if (state->labels && state->labels != state->queue_labels) {
        state->labels->ended = true;
        state->labels = state->labels->outer;
    }
}

/* From the outermost that lies inside `outside`, or as many of the innermost as are kept. */
static sl_strings label_names(sl_arena *arena, const label *inner, const label *outside) {
    const char **names = SL_NEW_ARRAY(arena, const char *, SL_LABEL_DEPTH_LIMIT);
    size_t first = SL_LABEL_DEPTH_LIMIT;
    for (; inner != outside && first > 0; inner = inner->outer) {
        names[--first] = inner->name;
    }
    size_t count = SL_LABEL_DEPTH_LIMIT - first;
    return (sl_strings){names + first, count, count};
}

static void take_over_labels(walk *state, const sl_open_labels *open) {
    SL_EACH (name, open->of_queue) {
        push_label(state, *name);
    }
    state->queue_labels = state->labels;
    SL_EACH (name, open->of_commands) {
        push_label(state, *name);
    }
}

/* Passes. */

static sl_position after(sl_position position) {
    return (sl_position){position.workload, position.moment + 1};
}

static void begin_pass(walk *state, sl_pass_kind kind, const char *own_name) {
    found_pass *found = SL_NEW(state->arena, found_pass);
    *found = (found_pass){.pass = {.kind = kind, .begin = state->position},
                          .around = state->labels,
                          .own_name = own_name,
                          .number_in_frame = ++state->gpu->frame_passes[kind],
                          .number_in_label = state->labels ? ++state->labels->passes[kind] : 0};
    SL_PUSH(state->arena, &state->found, found);
    state->open = found;
    state->suspends = false;
}

static void begin_render_pass(walk *state, const VkRenderPassBeginInfo *info) {
    sl_gpu *gpu = state->gpu;
    const char *name =
        sl_name_of(state->arena, gpu, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)info->renderPass);
    begin_pass(state, SL_PASS_RENDER,
               name ? name
                    : sl_name_of(state->arena, gpu, VK_OBJECT_TYPE_FRAMEBUFFER,
                                 (uint64_t)info->framebuffer));
    state->open->pass.area = info->renderArea;
}

static const char *attachment_name(const walk *state, const VkRenderingInfo *info) {
    const VkRenderingAttachmentInfo *first =
        info->colorAttachmentCount ? info->pColorAttachments : info->pDepthAttachment;
    return first ? sl_name_of(state->arena, state->gpu, VK_OBJECT_TYPE_IMAGE_VIEW,
                              (uint64_t)first->imageView)
                 : NULL;
}

static void begin_rendering(walk *state, const VkRenderingInfo *info) {
    bool resumes = info->flags & VK_RENDERING_RESUMING_BIT;
    if (!resumes || !state->open) {
        begin_pass(state, SL_PASS_RENDER, attachment_name(state, info));
        state->open->pass.begin.workload = resumes ? NULL : state->position.workload;
    }
    state->open->pass.area = info->renderArea;
    state->suspends = info->flags & VK_RENDERING_SUSPENDING_BIT;
}

static void end_pass(walk *state) {
    if (state->open && !state->suspends) {
        sl_pass *pass = &state->open->pass;
        pass->end = pass->begin.workload ? after(state->position) : (sl_position){0};
        state->open = NULL;
    }
}

static void end_dispatches(walk *state) {
    if (state->open && state->open->pass.kind != SL_PASS_RENDER) {
        state->open = NULL;
    }
}

/* Pipelines. */

/* A pipeline and shader objects displace each other. */
static void bind(bound_slots *bound, const sl_recording *recording, sl_bind wanted) {
    size_t kept = 0;
    for (size_t i = 0; i < bound->count; i++) {
        sl_slot slot = bound->items[i].slot;
        if (slot.point != wanted.slot.point ||
            (slot.stage && wanted.slot.stage && slot.stage != wanted.slot.stage)) {
            bound->items[kept++] = bound->items[i];
        }
    }
    bound->count = kept;
    if (wanted.binding != SL_UNBOUND && kept < SLOT_LIMIT) {
        bound->items[bound->count++] = (bound_slot){
            .slot = wanted.slot, .binding = &recording->bindings.items[wanted.binding]};
    }
}

static void use_bound(walk *state, bound_slots *bound, VkPipelineBindPoint point, uint32_t draws) {
    sl_pass *pass = &state->open->pass;
    pass->draws += draws;
    for (bound_slot *slot = bound->items; slot < bound->items + bound->count; slot++) {
        if (slot->slot.point != point) {
            continue;
        }
        if (slot->used_in != pass) {
            slot->use = pass->uses.count;
            SL_PUSH(state->arena, &pass->uses,
                    {.binding = slot->binding,
                     .slot = slot->slot,
                     .position = state->position,
                     .inherited = slot->used_in != NULL});
            slot->used_in = pass;
        }
        sl_pass_use *use = &pass->uses.items[slot->use];
        use->draws += draws;
        use->feeds_back |= !draws;
        if (draws && sl_layer.narrowing) {
            SL_PUSH(state->arena, &use->moments, state->position.moment);
        }
    }
}

static void draw(walk *state, bound_slots *bound, uint32_t draws) {
    found_pass *open = state->open;
    if (!open) {
        return;
    }
    const label *outermost = NULL;
    for (const label *inner = state->labels; inner && inner->inside == &open->pass;
         inner = inner->outer) {
        outermost = inner;
    }
    open->within = !open->pass.draws || open->within == outermost ? outermost : NULL;
    use_bound(state, bound, VK_PIPELINE_BIND_POINT_GRAPHICS, draws);
}

static void dispatch(walk *state, bound_slots *bound, sl_pass_kind kind) {
    VkPipelineBindPoint point = kind == SL_PASS_TRACE ? VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR
                                                      : VK_PIPELINE_BIND_POINT_COMPUTE;
    const sl_binding *binding = NULL;
    for (size_t i = 0; i < bound->count; i++) {
        binding = bound->items[i].slot.point == point ? bound->items[i].binding : binding;
    }
    const sl_pass *open = state->open ? &state->open->pass : NULL;
    if (!binding || (open && open->kind == SL_PASS_RENDER)) {
        return; /* tile shading dispatches inside a render pass, which cannot be split */
    }
    if (!open || open->uses.items[0].binding->handle != binding->handle) {
        begin_pass(state, kind, binding->pipeline ? binding->pipeline->name : NULL);
    }
    use_bound(state, bound, point, 1);
    state->open->pass.end = after(state->position);
}

/* The walk. */

static void walk_commands(walk *state, const sl_recording *recording);

static void execute(walk *state, const sl_recording *primary, const sl_execution *execution) {
    for (uint32_t i = 0; i < execution->count; i++) {
        walk_commands(state, sl_recording_find(primary->secondaries.items[execution->first + i]));
    }
}

#define FIRST_ARGUMENT(type, command) (*(const type *const *)(command)->arguments)

static void step(walk *state, bound_slots *bound, const sl_recording *recording,
                 const sl_command *command) {
    const sl_binds *binds = (const sl_binds *)command->arguments;
    switch (command->type->role) {
    case SL_COMMAND_STATE:
        return;
    case SL_COMMAND_BIND:
        for (uint32_t i = 0; i < binds->count; i++) {
            bind(bound, recording, binds->items[i]);
        }
        return;
    case SL_COMMAND_DISPATCH:
    case SL_COMMAND_TRACE:
        dispatch(state, bound,
                 command->type->role == SL_COMMAND_TRACE ? SL_PASS_TRACE : SL_PASS_DISPATCH);
        return;
    default:
        end_dispatches(state);
    }
    switch (command->type->role) {
    case SL_COMMAND_EXECUTE:
        execute(state, recording, (const sl_execution *)command->arguments);
        break;
    case SL_COMMAND_DRAW:
    case SL_COMMAND_BEGIN_FEEDBACK:
        draw(state, bound, command->type->role == SL_COMMAND_DRAW);
        break;
    case SL_COMMAND_BEGIN_RENDER_PASS:
        begin_render_pass(state, FIRST_ARGUMENT(VkRenderPassBeginInfo, command));
        break;
    case SL_COMMAND_BEGIN_RENDERING:
        begin_rendering(state, FIRST_ARGUMENT(VkRenderingInfo, command));
        break;
    case SL_COMMAND_END_PASS:
        end_pass(state);
        break;
    case SL_COMMAND_BEGIN_LABEL:
        push_label(state, FIRST_ARGUMENT(VkDebugUtilsLabelEXT, command)->pLabelName);
        break;
    case SL_COMMAND_BEGIN_MARKER:
        push_label(state, FIRST_ARGUMENT(VkDebugMarkerMarkerInfoEXT, command)->pMarkerName);
        break;
    case SL_COMMAND_END_LABEL:
        pop_label(state);
        break;
    default:
        break;
    }
}

/* It numbers the commands as a replay does. */
static void walk_commands(walk *state, const sl_recording *recording) {
    bound_slots bound = {.count = 0};
    for (const sl_command *command = recording->commands; command; command = command->next) {
        state->position.moment = state->next_moment;
        state->next_moment += 2;
        step(state, &bound, recording, command);
    }
    end_dispatches(state);
}

static const char *name_pass(sl_arena *arena, const found_pass *found) {
    static const char *const kinds[] = {"render pass", "dispatch", "ray trace"};
    sl_pass_kind kind = found->pass.kind;
    const label *around = found->around;
    bool is_whole = around && around->began_here && around->ended;
    uint32_t siblings = 0;
    for (size_t i = 0; is_whole && i < SL_PASS_KINDS; i++) {
        siblings += around->passes[i];
    }
    sl_strings parts = label_names(arena, around, NULL);
    const char *own = found->within ? found->within->name : found->own_name;
    if (!own && siblings != 1) {
        own = sl_format(arena, "%s %u", kinds[kind],
                        is_whole ? found->number_in_label : found->number_in_frame);
    }
    if (own && !(around && sl_string_equal(around->name, own))) {
        SL_PUSH(arena, &parts, own);
    }
    return sl_strings_join(arena, parts, "/");
}

sl_passes sl_passes_find(sl_arena *arena, sl_gpu *gpu, VkQueue queue, sl_workloads workloads) {
    walk state = {.arena = arena, .gpu = gpu};
    sl_open_labels *open = sl_labels_on(gpu, queue);
    take_over_labels(&state, open);
    SL_EACH (workload, workloads) {
        state.position.workload = workload;
        state.next_moment = 0;
        if (workload->refusal) {
            /* It may have ended anything. */
            state.open = NULL;
            state.labels = state.queue_labels;
        } else {
            walk_commands(&state, workload->recording);
        }
    }
    sl_passes passes = {0};
    SL_EACH (found, state.found) {
        (*found)->pass.name = name_pass(arena, *found);
        SL_PUSH(arena, &passes, &(*found)->pass);
    }
    sl_labels_set(open, open->of_queue, label_names(arena, state.labels, state.queue_labels));
    return passes;
}

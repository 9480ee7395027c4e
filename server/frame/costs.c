/* Modelled cost, from the shaders' profiles down to draws, and measured time split by it.
 *
 * Counters give a shader's cost in the whole frame. Each draw gets the share of it that it has of
 * the shader's invocations, as the device's statistics count them. Draws without statistics share
 * the invocations that are left, by what they issued. So the parts add up to the profile. */
#include "server/frame/shaded.h"

#include <math.h>

typedef struct costing {
    sl_analysis *analysis;
    sl_variants variants;
} costing;

/* Below 0 where the device has not counted them. */
static double invocations_in(const sl_captured_draw *draw, sl_stage stage) {
    if (draw->measured != SL_MEASURED) {
        return -1;
    }
    switch (stage) {
    case SL_STAGE_VERTEX:
        return (double)draw->vertices_shaded;
    case SL_STAGE_TESSELLATION_CONTROL:
        return (double)draw->patches;
    case SL_STAGE_TESSELLATION_EVALUATION:
        return (double)draw->evaluations;
    case SL_STAGE_GEOMETRY:
        return (double)draw->geometry_invocations;
    case SL_STAGE_FRAGMENT:
        return (double)draw->fragments;
    case SL_STAGE_COMPUTE:
        return (double)draw->invocations;
    default:
        return -1;
    }
}

static double issued_by(const sl_captured_draw *draw) {
    return fmax((double)SL_MAX(draw->vertices, draw->groups), 1);
}

static void weigh(costing *state, const sl_captured_draw *draw) {
    SL_EACH (stage, state->variants.stages[draw->pipeline]) {
        sl_variant *shader = *stage;
        double invocations = invocations_in(draw, shader->row.stage);
        shader->measured += fmax(invocations, 0);
        shader->issued += invocations < 0 ? issued_by(draw) : 0;
        shader->groups += draw->groups;
        shader->has_indirect |= (draw->flags & SL_DRAW_INDIRECT) != 0;
        shader->row.draws++;
    }
}

static double cost_in(const sl_variant *shader, const sl_captured_draw *draw) {
    double left = shader->issued ? fmax((double)shader->row.invocations - shader->measured, 0) : 0;
    double all = shader->measured + left;
    double own = invocations_in(draw, shader->row.stage);
    if (all == 0) {
        return shader->row.cost / shader->row.draws;
    }
    return shader->row.cost * (own < 0 ? left * issued_by(draw) / shader->issued : own) / all;
}

static void add_work(sl_work_shares *work, sl_stage stage, double cost) {
    bool computes = stage == SL_STAGE_COMPUTE || stage == SL_STAGE_RAY_TRACING;
    *(stage == SL_STAGE_FRAGMENT ? &work->fragment
      : computes                 ? &work->compute
                                 : &work->vertex) += cost;
}

static double percent_of(double part, double whole) {
    return whole > 0 ? 100 * part / whole : 0;
}

static sl_work_shares in_percent(sl_work_shares work, double cost) {
    return (sl_work_shares){percent_of(work.vertex, cost), percent_of(work.fragment, cost),
                            percent_of(work.compute, cost)};
}

static void price_draws(costing *state, sl_rows draws, sl_frame_pass *pass) {
    sl_frame *frame = state->analysis->frame;
    for (uint32_t i = 0; i < draws.count; i++) {
        const sl_captured_draw *draw = &state->analysis->capture->draws.items[draws.first + i];
        sl_frame_draw *row = &pass->draws.items[i];
        SL_EACH (stage, state->variants.stages[draw->pipeline]) {
            const sl_variant *shader = *stage;
            double cost = cost_in(shader, draw);
            row->cost += cost;
            add_work(&row->work, shader->row.stage, cost);
            add_work(&pass->work, shader->row.stage, cost);
            add_work(&frame->work, shader->row.stage, cost);
        }
        row->work = in_percent(row->work, row->cost);
        pass->cost += row->cost;
    }
    pass->work = in_percent(pass->work, pass->cost);
    frame->cost += pass->cost;
}

static void split_time(costing *state, sl_rows draws, sl_frame_pass *pass) {
    double ms_per_cycle = pass->gpu_ms && pass->cost > 0 ? *pass->gpu_ms / pass->cost : 0;
    for (uint32_t i = 0; i < draws.count; i++) {
        const sl_captured_draw *draw = &state->analysis->capture->draws.items[draws.first + i];
        pass->draws.items[i].modelled_ms = ms_per_cycle * pass->draws.items[i].cost;
        SL_EACH (stage, state->variants.stages[draw->pipeline]) {
            sl_variant *shader = *stage;
            shader->row.modelled_ms += ms_per_cycle * cost_in(shader, draw);
        }
    }
}

static int compare_parts(const void *a, const void *b) {
    const sl_pass_pipeline *first = a;
    const sl_pass_pipeline *second = b;
    if (first->cost != second->cost) {
        return first->cost < second->cost ? 1 : -1;
    }
    return first->pipeline_index < second->pipeline_index ? -1 : 1;
}

/* `parts` has SL_NO_ROW for every pipeline, before and after. */
static void sum_pipelines(sl_analysis *analysis, sl_frame_pass *pass, uint32_t *parts) {
    SL_EACH (draw, pass->draws) {
        if (parts[draw->pipeline_index] == SL_NO_ROW) {
            parts[draw->pipeline_index] = (uint32_t)pass->pipelines.count;
            SL_PUSH(analysis->arena, &pass->pipelines,
                    (sl_pass_pipeline){draw->pipeline, .pipeline_index = draw->pipeline_index});
        }
        sl_pass_pipeline *part = &pass->pipelines.items[parts[draw->pipeline_index]];
        part->draws++;
        part->cost += draw->cost;
        part->modelled_ms += draw->modelled_ms;
    }
    SL_EACH (part, pass->pipelines) {
        sl_frame_pipeline *pipeline = &analysis->frame->pipelines.items[part->pipeline_index];
        pipeline->cost += part->cost;
        pipeline->modelled_ms += part->modelled_ms;
        part->percent = percent_of(part->cost, pass->cost);
        parts[part->pipeline_index] = SL_NO_ROW;
    }
    SL_SORT(pass->pipelines, compare_parts);
}

static int compare_variants(const void *a, const void *b) {
    const sl_variant *first = *(sl_variant *const *)a;
    const sl_variant *second = *(sl_variant *const *)b;
    if (first->row.cost != second->row.cost) {
        return first->row.cost < second->row.cost ? 1 : -1;
    }
    return first->place < second->place ? -1 : 1;
}

static void add_stage(sl_analysis *analysis, sl_frame_pipeline *pipeline, uint32_t place) {
    const sl_frame_shader *shader = &analysis->frame->shaders.items[place];
    const sl_operations *operations = shader->invocations ? &shader->per_invocation : NULL;
    SL_PUSH(analysis->arena, &pipeline->shaders, place);
    if (shader->stage == SL_STAGE_VERTEX) {
        pipeline->per_vertex = operations;
    } else if (shader->stage == SL_STAGE_FRAGMENT) {
        pipeline->per_fragment = operations;
    } else if (shader->stage == SL_STAGE_COMPUTE) {
        pipeline->per_invocation = operations;
    }
}

static void rank_shaders(costing *state) {
    sl_analysis *analysis = state->analysis;
    sl_frame *frame = analysis->frame;
    SL_SORT(state->variants.all, compare_variants);
    SL_EACH (shader, state->variants.all) {
        (*shader)->place = (uint32_t)frame->shaders.count;
        (*shader)->row.percent = percent_of((*shader)->row.cost, frame->cost);
        SL_PUSH(analysis->arena, &frame->shaders, (*shader)->row);
    }
    for (size_t i = 0; i < analysis->capture->pipelines.count; i++) {
        SL_EACH (stage, state->variants.stages[i]) {
            add_stage(analysis, &frame->pipelines.items[analysis->pipeline_places[i]],
                      (*stage)->place);
        }
    }
}

void sl_analysis_add_costs(sl_analysis *analysis) {
    const sl_capture *capture = analysis->capture;
    sl_frame *frame = analysis->frame;
    costing state = {analysis, sl_variants_find(analysis)};
    for (size_t i = 0; i < capture->draws.count; i++) {
        if (analysis->draw_places[i] != SL_NO_ROW) {
            weigh(&state, &capture->draws.items[i]);
        }
    }
    uint32_t *parts = sl_analysis_no_rows(analysis, frame->pipelines.count);
    for (size_t i = 0; i < capture->passes.count; i++) {
        if (analysis->pass_places[i] != SL_NO_ROW) {
            sl_frame_pass *pass = &frame->passes.items[analysis->pass_places[i]];
            price_draws(&state, capture->passes.items[i].draws, pass);
            split_time(&state, capture->passes.items[i].draws, pass);
            sum_pipelines(analysis, pass, parts);
        }
    }
    frame->work = in_percent(frame->work, frame->cost);
    sl_settle_shaded_counts(analysis, &state.variants);
    rank_shaders(&state);
}

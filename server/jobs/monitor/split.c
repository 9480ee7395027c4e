/* A shader is counted over a whole frame, so its cost is first spread over its passes by their
 * draws. Each pass's time then goes to its shaders by what they cost in it. The part of a pass that
 * is drawn with shaders of unknown cost goes to nobody. */
#include "server/jobs/monitor/split.h"

#include <stdlib.h>
#include <string.h>

static int compare_ids(const void *a, const void *b) {
    return strcmp(((const sl_shader_cost *)a)->id, ((const sl_shader_cost *)b)->id);
}

void sl_shader_costs_merge(sl_shader_costs *costs) {
    SL_SORT(*costs, compare_ids);
    size_t kept = 0;
    SL_EACH (next, *costs) {
        if (kept && compare_ids(&costs->items[kept - 1], next) == 0) {
            costs->items[kept - 1].cost += next->cost;
        } else {
            costs->items[kept++] = *next;
        }
    }
    costs->count = kept;
}

const sl_shader_cost *sl_shader_costs_find(sl_shader_costs costs, const char *id) {
    return costs.items ? bsearch(&(sl_shader_cost){.id = id}, costs.items, costs.count,
                                 sizeof *costs.items, compare_ids)
                       : NULL;
}

bool sl_shader_costs_cover(sl_shader_costs costs, const sl_metered_frame *frame) {
    SL_EACH (pass, frame->passes) {
        SL_EACH (shader, pass->shaders) {
            if (!sl_shader_costs_find(costs, shader->id)) {
                return false;
            }
        }
    }
    return true;
}

/* Both are by index of the costs. */
typedef struct split {
    sl_shader_costs costs;
    double *draws;
    double *milliseconds;
} split;

static double cost_in_pass(const split *state, const sl_shader_cost *known,
                           const sl_shader_draws *use) {
    return use->draws ? known->cost * use->draws / state->draws[known - state->costs.items] : 0;
}

static void split_pass(const split *state, const sl_metered_pass *pass) {
    double cost = 0;
    double draws = 0;
    double known_draws = 0;
    SL_EACH (use, pass->shaders) {
        const sl_shader_cost *known = sl_shader_costs_find(state->costs, use->id);
        cost += known ? cost_in_pass(state, known, use) : 0;
        known_draws += known ? use->draws : 0;
        draws += use->draws;
    }
    if (pass->untimed || !(cost > 0)) {
        return;
    }
    double time = (pass->end_ms - pass->begin_ms) * known_draws / draws;
    SL_EACH (use, pass->shaders) {
        const sl_shader_cost *known = sl_shader_costs_find(state->costs, use->id);
        if (known) {
            state->milliseconds[known - state->costs.items] +=
                time * cost_in_pass(state, known, use) / cost;
        }
    }
}

static int compare_estimates(const void *a, const void *b) {
    const sl_shader_estimate *first = a;
    const sl_shader_estimate *second = b;
    int order = sl_compare_doubles(&second->estimated_ms, &first->estimated_ms);
    return order ? order : strcmp(first->id, second->id);
}

sl_shader_estimates sl_split_passes(sl_arena *arena, sl_shader_costs costs,
                                    const sl_metered_frame *frame) {
    split state = {costs, SL_NEW_ARRAY(arena, double, costs.count),
                   SL_NEW_ARRAY(arena, double, costs.count)};
    SL_EACH (pass, frame->passes) {
        SL_EACH (use, pass->shaders) {
            const sl_shader_cost *known = sl_shader_costs_find(costs, use->id);
            if (known) {
                state.draws[known - costs.items] += use->draws;
            }
        }
    }
    SL_EACH (pass, frame->passes) {
        split_pass(&state, pass);
    }
    sl_shader_estimates estimates = {0};
    SL_EACH (shader, costs) {
        double time = state.milliseconds[shader - costs.items];
        if (time > 0) {
            SL_PUSH(arena, &estimates, {shader->id, shader->name, shader->stage, time});
        }
    }
    SL_SORT(estimates, compare_estimates);
    return estimates;
}

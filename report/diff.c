/* Pairs shaders by key and variant, and holds each to the budget. */
#include "report/diff.h"

#include "report/diff_lines.h"

#include <math.h>
#include <string.h>

typedef struct comparison {
    sl_arena *arena;
    const sl_profile *profiles[2];
    sl_diff *diff;
} comparison;

static double scale_of(const comparison *state, int side, const sl_shader_profile *shader) {
    double count = state->diff->metric == SL_METRIC_FRAME ? state->profiles[side]->frames
                                                          : (double)shader->invocations;
    return count > 0 ? 1 / count : 0;
}

/* Shaders. */

static void judge(const comparison *state, sl_shader_diff *shader) {
    bool differs = fabs(shader->after - shader->before) > SL_COST_ROUNDING * shader->before;
    shader->change = !differs                         ? SL_CHANGE_SAME
                     : shader->after > shader->before ? SL_CHANGE_DEARER
                                                      : SL_CHANGE_CHEAPER;
    if (shader->before > 0) {
        double percent = differs ? 100 * (shader->after / shader->before - 1) : 0;
        shader->percent = sl_arena_copy(state->arena, &percent, sizeof percent);
    }
    const double *budget = state->diff->fail_above;
    shader->over_budget = budget && shader->change == SL_CHANGE_DEARER &&
                          (!shader->percent || *shader->percent > *budget + 100 * SL_COST_ROUNDING);
    state->diff->over_budget = state->diff->over_budget || shader->over_budget;
}

/* A text that is equal for variants with the same members in any order. cJSON_Compare would take
 * twice as long for each level of nesting that a file has there. */
static const char *variant_key(sl_arena *arena, const cJSON *variant) {
    sl_strings members = {0};
    const cJSON *each;
    cJSON_ArrayForEach(each, variant) {
        SL_PUSH(arena, &members,
                sl_format(arena, "%s=%s", each->string, sl_json_print(arena, each, false)));
    }
    SL_SORT(members, sl_compare_strings);
    return sl_strings_join(arena, members, "\n");
}

/* Either may be NULL. */
static void add_shader(const comparison *state, const sl_shader_profile *old,
                       const sl_shader_profile *new, const sl_shader_profile *either) {
    sl_shader_diff shader = {.key = either->key,
                             .variant = either->variant,
                             .change = old ? SL_CHANGE_REMOVED : SL_CHANGE_ADDED,
                             .before = old ? old->cost * scale_of(state, 0, old) : 0,
                             .after = new ? new->cost *scale_of(state, 1, new) : 0};
    if (old && new) {
        bool is_same = sl_string_equal(variant_key(state->arena, old->variant),
                                       variant_key(state->arena, new->variant));
        shader.old_variant = is_same ? NULL : old->variant;
        shader.change = SL_CHANGE_NOT_RUN;
        if (scale_of(state, 0, old) > 0 && scale_of(state, 1, new) > 0) {
            judge(state, &shader);
            shader.lines = sl_diff_lines(state->arena, (sl_diff_side){old, scale_of(state, 0, old)},
                                         (sl_diff_side){new, scale_of(state, 1, new)});
        }
    }
    SL_PUSH(state->arena, &state->diff->shaders, shader);
}

typedef enum likeness {
    SAME_MODULE,
    SAME_VARIANT,
    ONLY_ONES_LEFT, /* a define was changed, which must not slip past a budget */
} likeness;

typedef struct candidate {
    const sl_shader_profile *shader;
    int side;
    const char *trait; /* what it shares, besides its key, with one that is alike */
} candidate;
typedef SL_ARRAY(candidate) candidates;

static int compare_kinds(const candidate *a, const candidate *b) {
    int by_key = strcmp(a->shader->key, b->shader->key);
    return by_key ? by_key : strcmp(a->trait, b->trait);
}

static int compare_candidates(const void *left, const void *right) {
    const candidate *a = left;
    const candidate *b = right;
    int by_kind = compare_kinds(a, b);
    return by_kind              ? by_kind
           : a->side != b->side ? a->side - b->side
                                : (a->shader > b->shader) - (a->shader < b->shader);
}

/* Of those that are alike, the old and the new are paired in their order. Gives the rest. */
static candidates pair_by(const comparison *state, candidates all, likeness wanted) {
    sl_arena *arena = state->arena;
    SL_EACH (each, all) {
        each->trait =
            sl_format(arena, "%s\n%s", wanted == SAME_MODULE ? each->shader->id : "",
                      wanted == ONLY_ONES_LEFT ? "" : variant_key(arena, each->shader->variant));
    }
    SL_SORT(all, compare_candidates);
    candidates rest = {0};
    for (size_t start = 0, end = 0; start < all.count; start = end) {
        const candidate *alike = &all.items[start];
        size_t olds = 0;
        for (; end < all.count && compare_kinds(alike, &all.items[end]) == 0; end++) {
            olds += all.items[end].side == 0;
        }
        size_t count = end - start;
        size_t pairs = wanted == ONLY_ONES_LEFT && count != 2 ? 0 : SL_MIN(olds, count - olds);
        for (size_t i = 0; i < count; i++) {
            if (i < pairs) {
                add_shader(state, alike[i].shader, alike[olds + i].shader, alike[olds + i].shader);
            } else if (i < olds || i >= olds + pairs) {
                SL_PUSH(arena, &rest, alike[i]);
            }
        }
    }
    return rest;
}

static void pair_shaders(const comparison *state) {
    candidates left = {0};
    for (int side = 0; side < 2; side++) {
        SL_EACH (shader, state->profiles[side]->shaders) {
            SL_PUSH(state->arena, &left, (candidate){.shader = shader, .side = side});
        }
    }
    for (likeness wanted = SAME_MODULE; wanted <= ONLY_ONES_LEFT; wanted++) {
        left = pair_by(state, left, wanted);
    }
    SL_EACH (each, left) {
        add_shader(state, each->side ? NULL : each->shader, each->side ? each->shader : NULL,
                   each->shader);
    }
}

static double size_of_change(const sl_shader_diff *shader) {
    return shader->percent ? fabs(*shader->percent) : INFINITY;
}

static int compare_changes(const void *left, const void *right) {
    const sl_shader_diff *a = left;
    const sl_shader_diff *b = right;
    if (a->change != b->change) {
        return a->change > b->change ? 1 : -1;
    }
    if (size_of_change(a) != size_of_change(b)) {
        return size_of_change(a) < size_of_change(b) ? 1 : -1;
    }
    int by_key = strcmp(a->key, b->key);
    return by_key ? by_key : (a->after < b->after) - (a->after > b->after);
}

/* The whole. */

static bool check_comparable(const sl_profile *old, const sl_profile *new, sl_metric metric,
                             sl_error *error) {
    if (!sl_string_equal(old->model, new->model)) {
        return SL_FAIL(error, SL_ERROR_MISMATCH,
                       "the profiles were priced with different models, %s and %s; take both with "
                       "the same --model",
                       old->model, new->model);
    }
    if (old->model_hash && new->model_hash && !sl_string_equal(old->model_hash, new->model_hash)) {
        return SL_FAIL(error, SL_ERROR_MISMATCH,
                       "the profiles were priced with different models that are both called %s "
                       "(hashes %s and %s); take the old one again",
                       old->model, old->model_hash, new->model_hash);
    }
    if ((old->origin == SL_ORIGIN_STATIC) != (new->origin == SL_ORIGIN_STATIC)) {
        return SL_FAIL(error, SL_ERROR_MISMATCH,
                       "one profile is of a run and the other of `analyze`, which counts every "
                       "block once; take both the same way");
    }
    return metric != SL_METRIC_FRAME || (old->frames && new->frames) ||
           SL_FAIL(error, SL_ERROR_MISMATCH,
                   "--metric frame needs profiles of a run; `analyze` has no frames");
}

static void add_notes(const comparison *state, const sl_profile *old, const sl_profile *new) {
    sl_strings *notes = &state->diff->notes;
    if (!old->model_hash != !new->model_hash) {
        SL_PUSH(state->arena, notes,
                "one profile has no hash of its model, so only the models' names were compared");
    }
    if (old->origin != new->origin) {
        SL_PUSH(state->arena, notes,
                "one profile is of an app and the other of the player, so the inputs differ");
    }
    if (old->subgroup_size != new->subgroup_size) {
        SL_PUSH(state->arena, notes,
                sl_format(state->arena,
                          "the devices have subgroups of %u and %u lanes, which by itself changes "
                          "what divergence costs",
                          old->subgroup_size, new->subgroup_size));
    }
    if (old->errors.count || new->errors.count) {
        SL_PUSH(state->arena, notes,
                "some files could not be analysed, so their shaders show as added or removed");
    }
}

bool sl_diff_profiles(sl_arena *arena, const sl_profile *old, const sl_profile *new,
                      sl_metric metric, const double *fail_above, sl_diff *diff, sl_error *error) {
    if (!check_comparable(old, new, metric, error)) {
        return false;
    }
    *diff = (sl_diff){.format = SL_DOCUMENT_FORMAT,
                      .model = new->model,
                      .metric = metric,
                      .fail_above = fail_above};
    comparison state = {arena, {old, new}, diff};
    add_notes(&state, old, new);
    pair_shaders(&state);
    SL_SORT(diff->shaders, compare_changes);
    if (metric == SL_METRIC_FRAME) {
        sl_shader_diff *total = SL_NEW(arena, sl_shader_diff);
        SL_EACH (shader, diff->shaders) {
            total->before += shader->before;
            total->after += shader->after;
        }
        judge(&state, total);
        diff->total = total;
    }
    return true;
}

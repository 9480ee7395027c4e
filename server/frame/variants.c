#include "server/frame/variants.h"

#include "report/naming.h"

#include <math.h>
#include <string.h>

typedef struct matching {
    const sl_analysis *analysis;
    sl_variants found;
    sl_numbering numbers;

    /* The profile's shaders of each ID, as chains. */
    sl_numbering ids;
    uint32_t *first_of_id, *next_of_id;
} matching;

static void index_profile(matching *state) {
    const sl_profile *profile =
        state->analysis->evidence->profile ? state->analysis->evidence->profile : &(sl_profile){0};
    state->first_of_id = sl_analysis_no_rows(state->analysis, profile->shaders.count);
    state->next_of_id = sl_analysis_no_rows(state->analysis, profile->shaders.count);
    for (uint32_t i = (uint32_t)profile->shaders.count; i-- > 0;) {
        uint32_t id = sl_number(&state->ids, sl_key_of_text(profile->shaders.items[i].id));
        state->next_of_id[i] = state->first_of_id[id];
        state->first_of_id[id] = i;
    }
}

static bool has_constant(sl_constants constants, const sl_constant *wanted) {
    SL_EACH (constant, constants) {
        if (constant->id == wanted->id && constant->value.size == wanted->value.size &&
            (!wanted->value.size ||
             memcmp(constant->value.data, wanted->value.data, wanted->value.size) == 0)) {
            return true;
        }
    }
    return false;
}

/* The variant that has most of the stage's constants and no others; SL_NO_ROW if there is none. */
static uint32_t find_profile(const matching *state, const char *id, sl_constants constants) {
    const sl_frame_evidence *evidence = state->analysis->evidence;
    uint32_t number = sl_number_find(&state->ids, sl_key_of_text(id));
    uint32_t best = SL_NO_ROW;
    size_t most = 0;
    for (uint32_t i = number == SL_NO_ROW ? SL_NO_ROW : state->first_of_id[number]; i != SL_NO_ROW;
         i = state->next_of_id[i]) {
        sl_constants own =
            i < evidence->variants.count ? evidence->variants.items[i] : (sl_constants){0};
        size_t shared = 0;
        SL_EACH (constant, own) {
            shared += has_constant(constants, constant);
        }
        if (shared == own.count && (best == SL_NO_ROW || shared > most)) {
            best = i;
            most = shared;
        }
    }
    return best;
}

static sl_frame_shader describe_shader(const sl_analysis *analysis,
                                       const sl_captured_shader *shader, uint32_t place) {
    const char *name = shader->name ? shader->name : shader->id;
    sl_frame_shader row = {.id = shader->id, .name = name, .stage = shader->stage};
    if (place == SL_NO_ROW) {
        return row;
    }
    const sl_profile *profile = analysis->evidence->profile;
    const sl_shader_profile *counted = &profile->shaders.items[place];
    uint32_t frames = SL_MAX(profile->frames, 1);
    double invocations = fmax((double)counted->invocations, 1);
    row.name = sl_main_file(counted) ? sl_main_file(counted) : name;
    row.profile = SL_KNOWN(analysis, uint32_t, place);
    row.invocations = counted->invocations / frames;
    row.cost = counted->cost / frames;
    row.per_invocation = (sl_operations){
        (double)counted->mix.alu / invocations, (double)counted->mix.efu / invocations,
        (double)counted->mix.texture / invocations, counted->cost / invocations};
    return row;
}

static sl_variant *variant_of(matching *state, const sl_captured_stage *stage) {
    const sl_analysis *analysis = state->analysis;
    const sl_captured_shader *shader = &analysis->capture->shaders.items[stage->shader];
    uint32_t place = find_profile(state, shader->id, stage->constants);
    uint32_t number = sl_number(&state->numbers, sl_key_of_pair(sl_key_of_text(shader->id), place));
    if (number < state->found.all.count) {
        return state->found.all.items[number];
    }
    sl_variant *added = SL_NEW(analysis->scratch, sl_variant);
    *added = (sl_variant){.row = describe_shader(analysis, shader, place), .place = number};
    SL_PUSH(analysis->scratch, &state->found.all, added);
    return added;
}

/* An app may call all its shaders "fragment", or build many from one file. */
static void tell_namesakes_apart(const sl_analysis *analysis, sl_variant_list all) {
    sl_numbering names = {.arena = analysis->scratch};
    const char **first_ids = SL_NEW_ARRAY(analysis->scratch, const char *, all.count);
    bool *is_shared = SL_NEW_ARRAY(analysis->scratch, bool, all.count);
    SL_EACH (shader, all) {
        const sl_frame_shader *row = &(*shader)->row;
        uint32_t name = sl_number(&names, sl_key_of_text(row->name));
        first_ids[name] = first_ids[name] ? first_ids[name] : row->id;
        is_shared[name] |= !sl_string_equal(first_ids[name], row->id);
    }
    SL_EACH (shader, all) {
        sl_frame_shader *row = &(*shader)->row;
        if (is_shared[sl_number_find(&names, sl_key_of_text(row->name))]) {
            row->name = sl_format(analysis->arena, "%s %.8s", row->name, row->id);
        }
    }
}

sl_variants sl_variants_find(const sl_analysis *analysis) {
    sl_arena *scratch = analysis->scratch;
    size_t pipelines = analysis->capture->pipelines.count;
    matching state = {.analysis = analysis,
                      .found.stages = SL_NEW_ARRAY(scratch, sl_variant_list, pipelines),
                      .numbers.arena = scratch,
                      .ids.arena = scratch};
    index_profile(&state);
    for (size_t i = 0; i < pipelines; i++) {
        if (analysis->pipeline_places[i] != SL_NO_ROW) {
            SL_EACH (stage, analysis->capture->pipelines.items[i].stages) {
                SL_PUSH(scratch, &state.found.stages[i], variant_of(&state, stage));
            }
        }
    }
    tell_namesakes_apart(analysis, state.found.all);
    return state.found;
}

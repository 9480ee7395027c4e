/* What the other steps need to know of each pipeline. */
#include "server/frame/analysis.h"

#include "report/naming.h"

/* The main files of the profile's shaders, by their IDs. */
typedef struct shader_files {
    sl_numbering ids;
    sl_strings files; /* NULL where it is not known */
} shader_files;

static shader_files find_files(const sl_analysis *analysis) {
    shader_files found = {.ids.arena = analysis->scratch};
    const sl_profile *profile = analysis->evidence->profile;
    for (size_t i = 0; profile && i < profile->shaders.count; i++) {
        const sl_shader_profile *shader = &profile->shaders.items[i];
        if (sl_number(&found.ids, sl_key_of_text(shader->id)) == found.files.count) {
            SL_PUSH(analysis->scratch, &found.files, sl_main_file(shader));
        }
    }
    return found;
}

/* "pipeline 3 (grass.vert, leaf.frag)", for one that the app has not named. */
static const char *make_up_name(const sl_analysis *analysis, const shader_files *known,
                                size_t index) {
    sl_strings files = {0};
    SL_EACH (stage, analysis->capture->pipelines.items[index].stages) {
        const char *id = analysis->capture->shaders.items[stage->shader].id;
        uint32_t number = sl_number_find(&known->ids, sl_key_of_text(id));
        if (number < known->files.count && known->files.items[number]) {
            sl_strings_add(analysis->scratch, &files, known->files.items[number]);
        }
    }
    return files.count ? sl_format(analysis->arena, "pipeline %zu (%s)", index,
                                   sl_strings_join(analysis->scratch, files, ", "))
                       : sl_format(analysis->arena, "pipeline %zu", index);
}

static sl_pipeline_facts facts_of(const sl_analysis *analysis, const shader_files *files,
                                  size_t index) {
    const sl_captured_pipeline *pipeline = &analysis->capture->pipelines.items[index];
    sl_pipeline_facts facts = {
        .name = pipeline->name ? pipeline->name : make_up_name(analysis, files, index),
        .sets = pipeline->known ? 0 : UINT64_MAX,
    };
    SL_EACH (stage, pipeline->stages) {
        const sl_captured_shader *shader = &analysis->capture->shaders.items[stage->shader];
        facts.fragment = shader->stage == SL_STAGE_FRAGMENT ? shader : facts.fragment;
        SL_EACH (binding, shader->bindings) {
            facts.sets |= UINT64_C(1) << (binding->set % 64);
        }
    }
    return facts;
}

void sl_analysis_learn_pipelines(sl_analysis *analysis) {
    size_t count = analysis->capture->pipelines.count;
    shader_files files = find_files(analysis);
    analysis->pipelines = SL_NEW_ARRAY(analysis->scratch, sl_pipeline_facts, count);
    for (size_t i = 0; i < count; i++) {
        analysis->pipelines[i] = facts_of(analysis, &files, i);
    }
}

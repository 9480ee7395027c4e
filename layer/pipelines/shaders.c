#include "layer/pipelines/shaders.h"

#include "layer/support/hash.h"

#include <inttypes.h>
#include <utlist.h>

static sl_known_shader *find(const char *id) {
    sl_known_shader *shader = NULL;
    HASH_FIND_STR(sl_layer.shaders, id, shader);
    return shader;
}

sl_known_shader *sl_shader_find(const char *id, sl_error *error) {
    sl_known_shader *shader = find(id);
    if (!shader) {
        sl_error_set(error, SL_ERROR_NOT_FOUND, "no pipeline of the app uses shader %s", id);
    }
    return shader;
}

sl_known_shader *sl_shader_learn(sl_code *code, const char *entry, sl_stage stage) {
    sl_shader_id id = sl_shader_id_make(code->hash, entry, stage);
    sl_known_shader *shader = sl_retain(find(id.text));
    if (!shader) {
        shader = SL_SHARED_NEW(sl_known_shader);
        shader->id = id;
        shader->code = sl_hold(shader->shared.arena, code);
        shader->entry = sl_string_copy(shader->shared.arena, entry);
        shader->stage = stage;
    }
    return shader;
}

static void list(sl_known_shader *shader) {
    if (!shader->listed) {
        shader->listed = true;
        sl_retain(shader);
        HASH_ADD_STR(sl_layer.shaders, id.text, shader);
    }
}

static void unlist_if_unused(sl_known_shader *shader) {
    if (shader->listed && !shader->users && !shader->edit) {
        shader->listed = false;
        HASH_DEL(sl_layer.shaders, shader);
        sl_release(shader);
    }
}

static const VkPipelineVertexInputStateCreateInfo *vertex_input_of(const sl_pipeline_stage *stage) {
    static const VkPipelineVertexInputStateCreateInfo none = {0};
    return stage->pipeline->vertex_input ? stage->pipeline->vertex_input : &none;
}

static sl_vertex_attribute attribute_of(const sl_pipeline_stage *stage, uint32_t index) {
    const VkVertexInputAttributeDescription *attribute =
        &vertex_input_of(stage)->pVertexAttributeDescriptions[index];
    return (sl_vertex_attribute){attribute->location, attribute->format};
}

static uint64_t hash_use(const sl_pipeline_stage *stage) {
    const sl_pipeline *pipeline = stage->pipeline;
    uint64_t hash = sl_hash(stage->layout ? stage->layout->hash : 0, &pipeline->gpu->description.id,
                            sizeof(uint32_t));
    for (uint32_t i = 0; i < vertex_input_of(stage)->vertexAttributeDescriptionCount; i++) {
        sl_vertex_attribute attribute = attribute_of(stage, i);
        hash = sl_hash(hash, &attribute, sizeof attribute);
    }
    /* A sum, since the order of the stages does not matter. */
    uint64_t stages = 0;
    SL_EACH (other, pipeline->stages) {
        stages += sl_hash(hash, other->shader->id.text, sizeof other->shader->id.text);
    }
    return stages;
}

void sl_shader_attach(sl_pipeline_stage *stage) {
    /* Another thread may have listed the same shader since this one learned it. */
    sl_known_shader *listed = find(stage->shader->id.text);
    if (listed && listed != stage->shader) {
        stage->shader = sl_hold(stage->pipeline->shared.arena, listed);
    }
    list(stage->shader);
    stage->use_key = stage->pipeline->unsupported ? 0 : hash_use(stage);
    DL_APPEND(stage->shader->users, stage);
    sl_inventory_touch();
}

void sl_shader_detach(sl_pipeline_stage *stage) {
    DL_DELETE(stage->shader->users, stage);
    unlist_if_unused(stage->shader);
    sl_inventory_touch();
}

void sl_shader_set_edit(sl_known_shader *shader, sl_edit *edit) {
    sl_release(shader->edit);
    shader->edit = sl_retain(edit);
    shader->undrawn = true;
    unlist_if_unused(shader);
    sl_inventory_touch();
}

bool sl_shader_is_drawn(const sl_known_shader *shader) {
    const sl_gpu *gpu = sl_layer.gpus;
    while (gpu && gpu->description.id != shader->drawn_on_gpu) {
        gpu = gpu->next;
    }
    return !shader->undrawn && (!gpu || (gpu->frames > shader->drawn_in_frame &&
                                         gpu->receipts_completed >= shader->drawn_receipt));
}

sl_app_module sl_shader_module(sl_arena *arena, sl_known_shader *shader) {
    sl_hold(arena, shader);
    sl_hold(arena, shader->edit);
    return (sl_app_module){.original = {shader->code->spirv, shader->entry, shader->stage},
                           .memo = shader->edit ? shader->edit->swap.memo : NULL};
}

static sl_use describe_use(sl_arena *arena, const sl_pipeline_stage *stage) {
    sl_use use = {.key = sl_format(arena, "%016" PRIx64, stage->use_key),
                  .device = stage->pipeline->gpu->description.id};
    if (stage->layout) {
        SL_EACH (binding, stage->layout->bindings) {
            SL_PUSH(arena, &use.bindings, *binding);
        }
        SL_EACH (range, stage->layout->push_ranges) {
            SL_PUSH(arena, &use.push_ranges, *range);
        }
    }
    for (uint32_t i = 0; i < vertex_input_of(stage)->vertexAttributeDescriptionCount; i++) {
        SL_PUSH(arena, &use.attributes, attribute_of(stage, i));
    }
    SL_EACH (other, stage->pipeline->stages) {
        if (other != stage) {
            SL_PUSH(arena, &use.partners, sl_string_copy(arena, other->shader->id.text));
        }
    }
    return use;
}

static int compare_use_keys(const void *a, const void *b) {
    uint64_t first = (*(const sl_pipeline_stage *const *)a)->use_key;
    uint64_t second = (*(const sl_pipeline_stage *const *)b)->use_key;
    return (first > second) - (first < second);
}

static uint32_t count_pipelines(const sl_known_shader *shader) {
    uint32_t count = 0;
    for (const sl_pipeline_stage *user = shader->users; user; user = user->next) {
        count += !user->is_sibling && !user->pipeline->is_library;
    }
    return count;
}

sl_uses sl_shader_uses(sl_arena *arena, const sl_known_shader *shader) {
    /* A library that is not linked yet is all there is to check an edit against. */
    bool linked = count_pipelines(shader) > 0;
    SL_ARRAY(const sl_pipeline_stage *) stages = {0};
    for (const sl_pipeline_stage *user = shader->users; user; user = user->next) {
        if (!user->pipeline->unsupported && !(linked && user->pipeline->is_library)) {
            SL_PUSH(arena, &stages, user);
        }
    }
    SL_SORT(stages, compare_use_keys);
    sl_uses uses = {0};
    for (size_t i = 0; i < stages.count; i++) {
        if (i == 0 || stages.items[i]->use_key != stages.items[i - 1]->use_key) {
            SL_PUSH(arena, &uses.uses, describe_use(arena, stages.items[i]));
        }
    }
    return uses;
}

static sl_app_shader describe_shader(sl_arena *arena, sl_known_shader *shader) {
    sl_hold(arena, shader);
    sl_app_shader described = {
        .id = shader->id.text,
        .stage = shader->stage,
        .entry = shader->entry,
        .pipelines = count_pipelines(shader),
        .edit = shader->edit ? sl_string_copy(arena, shader->edit->swap.label) : NULL,
    };
    const char *name = shader->code->name;
    const char *unsupported = shader->users->pipeline->unsupported;
    for (const sl_pipeline_stage *user = shader->users; user; user = user->next) {
        name = name ? name : user->pipeline->name;
        unsupported = user->pipeline->unsupported ? unsupported : NULL;
        sl_numbers_add(arena, &described.devices, user->pipeline->gpu->description.id);
    }
    described.name = sl_string_copy(arena, name);
    described.unsupported = sl_string_copy(arena, unsupported);
    return described;
}

sl_inventory sl_inventory_take(sl_arena *arena) {
    sl_inventory inventory = {0};
    for (const sl_gpu *gpu = sl_layer.gpus; gpu; gpu = gpu->next) {
        sl_json_clone(arena, &sl_device_type, &gpu->description,
                      SL_APPEND(arena, &inventory.devices));
    }
    for (sl_known_shader *shader = sl_layer.shaders; shader; shader = shader->hh.next) {
        if (shader->users) {
            SL_PUSH(arena, &inventory.shaders, describe_shader(arena, shader));
        }
    }
    sl_layer.inventory_changed = false;
    return inventory;
}

void sl_inventory_touch(void) {
    if (!sl_layer.inventory_changed) {
        sl_layer.inventory_changed = true;
        sl_wake_link();
    }
}

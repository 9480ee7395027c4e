/* The commands that set state, but for descriptor sets. */
#include "layer/capture/walk.h"

#include "layer/capture/tables.h"
#include "layer/support/hash.h"

#include <string.h>

bool sl_work_of(VkPipelineBindPoint point, sl_work_kind *work) {
    *work = point == VK_PIPELINE_BIND_POINT_GRAPHICS  ? SL_WORK_RENDER
            : point == VK_PIPELINE_BIND_POINT_COMPUTE ? SL_WORK_DISPATCH
                                                      : SL_WORK_TRACE;
    return *work != SL_WORK_TRACE || point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
}

/* Viewports and scissors. */

static void set_viewports(sl_walk *walk, uint32_t first, uint32_t count,
                          const VkViewport *viewports, sl_cause cause) {
    if (viewports && count) {
        uint64_t hash = sl_hash(first, viewports, count * sizeof *viewports);
        sl_captured_value value = sl_value_of(hash, hash);
        memcpy(value.box,
               (float[]){viewports->x, viewports->y, viewports->width, viewports->height},
               sizeof value.box);
        sl_walk_set(walk, (sl_captured_slot){.kind = SL_SLOT_VIEWPORT}, value, cause);
    }
}

static void set_scissors(sl_walk *walk, uint32_t first, uint32_t count, const VkRect2D *scissors,
                         sl_cause cause) {
    if (scissors && count) {
        uint64_t hash = sl_hash(first, scissors, count * sizeof *scissors);
        sl_captured_value value = sl_value_of(hash, hash);
        memcpy(value.box,
               (float[]){(float)scissors->offset.x, (float)scissors->offset.y,
                         (float)scissors->extent.width, (float)scissors->extent.height},
               sizeof value.box);
        sl_walk_set(walk, (sl_captured_slot){.kind = SL_SLOT_SCISSOR}, value, cause);
    }
}

/* Pipelines. */

/* What the last pipeline brought goes with it, and so does what this one has of its own. */
static void displace(sl_walk *walk, sl_slot_kind kind, bool is_fixed) {
    uint32_t bit = 1u << kind;
    if ((walk->bound.fixed_slots & bit) && !is_fixed) {
        sl_walk_unset(walk, (sl_captured_slot){.kind = kind});
    }
    walk->bound.fixed_slots = (walk->bound.fixed_slots & ~bit) | (is_fixed ? bit : 0);
}

static void bring_state(sl_walk *walk, const sl_program *program) {
    static const VkPipelineViewportStateCreateInfo none = {0};
    const VkPipelineViewportStateCreateInfo *own = program->viewports ? program->viewports : &none;
    displace(walk, SL_SLOT_VIEWPORT, own->pViewports);
    displace(walk, SL_SLOT_SCISSOR, own->pScissors);
    set_viewports(walk, 0, own->viewportCount, own->pViewports, SL_CAUSE_IMPLIED);
    set_scissors(walk, 0, own->scissorCount, own->pScissors, SL_CAUSE_IMPLIED);
    walk->bound.fixed_strides +=
        !sl_program_is_dynamic(program, VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE);
    size_t kept = 0;
    for (size_t i = 0; i < walk->bound.setting_count; i++) {
        sl_bound_setting setting = walk->bound.settings[i];
        if (sl_program_is_dynamic(program, setting.state)) {
            walk->bound.settings[kept++] = setting;
        } else {
            sl_walk_unset(walk, (sl_captured_slot){.kind = SL_SLOT_DYNAMIC, .index = setting.text});
        }
    }
    walk->bound.setting_count = kept;
}

static void set_program(sl_walk *walk, sl_work_kind work, const sl_program *program) {
    sl_bound_point *point = &walk->bound.points[work];
    sl_captured_value value = sl_value_of(program->row, sl_key_of_pair(program->row, 0));
    value.pipeline = program->row;
    sl_walk_set(walk, (sl_captured_slot){.kind = SL_SLOT_PIPELINE, .work = work}, value,
                SL_CAUSE_COMMAND);
    if (point->program != program && work == SL_WORK_RENDER) {
        bring_state(walk, program);
    }
    point->scanned_passes = point->program == program ? point->scanned_passes : 0;
    point->program = program;
    point->objects_changed = false;
}

/* Shader objects count as bound when a draw uses them, since it takes several to make a whole. */
void sl_walk_bind(sl_walk *walk, const sl_recording *recording, const sl_binds *binds) {
    for (const sl_bind *bind = binds->items; bind < binds->items + binds->count; bind++) {
        const sl_binding *binding =
            bind->binding == SL_UNBOUND ? NULL : &recording->bindings.items[bind->binding];
        sl_work_kind work;
        if (!sl_work_of(bind->slot.point, &work)) {
            continue;
        }
        sl_bound_point *point = &walk->bound.points[work];
        if (bind->slot.stage) {
            point->objects[__builtin_ctz(bind->slot.stage)] = binding;
            point->objects_changed = true;
        } else {
            memset(point->objects, 0, sizeof point->objects);
            set_program(walk, work, sl_walk_program(walk, &binding, 1));
        }
    }
}

const sl_program *sl_walk_bound_program(sl_walk *walk, sl_work_kind work) {
    const sl_bound_point *point = &walk->bound.points[work];
    if (point->objects_changed || !point->program) {
        set_program(walk, work, sl_walk_program(walk, point->objects, SL_STAGE_LIMIT));
    }
    return point->program;
}

/* Vertices and indices. */

static sl_bound_buffer set_buffer(sl_walk *walk, sl_captured_slot slot,
                                  VkDescriptorBufferInfo range, uint64_t how) {
    const sl_buffer *buffer = SL_RESOURCE(walk->gpu, BUFFER, range.buffer, SL_NOW);
    uint64_t contents = 0;
    sl_captured_binding row = sl_walk_range(walk, buffer, range.offset, range.range, &contents);
    row.binding = slot.index;
    uint64_t place[] = {buffer ? buffer->resource.birth : 0, row.offset, row.size, slot.index};
    sl_captured_value value = sl_value_of(sl_hash(how, place, sizeof place), contents);
    value.bindings.first = (uint32_t)walk->capture->bindings.count;
    SL_ADD_ROW(walk, bindings, row);
    sl_walk_set(walk, slot, value, SL_CAUSE_COMMAND);
    return (sl_bound_buffer){value.identity, buffer};
}

static void bind_vertices(sl_walk *walk, sl_CmdBindVertexBuffers2 bind) {
    for (uint32_t i = 0; i < bind.bindingCount && bind.firstBinding + i < SL_VERTEX_BINDING_LIMIT;
         i++) {
        sl_captured_slot slot = {.kind = SL_SLOT_VERTEX_BUFFER, .index = bind.firstBinding + i};
        VkDescriptorBufferInfo range = {bind.pBuffers[i], bind.pOffsets[i],
                                        bind.pSizes ? bind.pSizes[i] : VK_WHOLE_SIZE};
        uint64_t stride =
            bind.pStrides ? sl_key_of_pair(bind.pStrides[i], walk->bound.fixed_strides) : 0;
        walk->bound.vertices[slot.index] = set_buffer(walk, slot, range, stride);
    }
}

static void bind_indices(sl_walk *walk, VkDescriptorBufferInfo range, VkIndexType type) {
    walk->bound.indices =
        set_buffer(walk, (sl_captured_slot){.kind = SL_SLOT_INDEX_BUFFER}, range, type);
}

/* Push constants. */

static void push_constants(sl_walk *walk, VkPipelineLayout handle, uint32_t offset,
                           sl_bytes bytes) {
    const sl_layout *layout = SL_FIND(&walk->gpu->objects, SL_OBJECT_PIPELINE_LAYOUT, handle);
    sl_bound *bound = &walk->bound;
    uint64_t ranges = layout ? sl_layout_compatibility(layout, 0) : (uint64_t)handle;
    if (ranges != bound->push_ranges) {
        memset(bound->push_words, 0, bound->push_word_count * sizeof *bound->push_words);
        bound->push_word_count = 0;
        bound->push_ranges = ranges;
    }
    uint32_t index = offset / sizeof(uint32_t);
    for (size_t at = 0; at + sizeof(uint32_t) <= bytes.size && index < SL_PUSH_WORD_LIMIT;
         at += sizeof(uint32_t), index++) {
        uint32_t word;
        memcpy(&word, bytes.data + at, sizeof word);
        bound->push_words[index] = 1ull << 32 | word;
        bound->push_word_count = SL_MAX(bound->push_word_count, index + 1);
    }
    uint64_t hash = sl_hash(0, bound->push_words, bound->push_word_count * sizeof(uint64_t));
    sl_walk_set(walk, (sl_captured_slot){.kind = SL_SLOT_PUSH_CONSTANTS},
                sl_value_of(sl_key_of_pair(hash, ranges), hash), SL_CAUSE_COMMAND);
}

/* Other dynamic state. */

static void set_flag(sl_walk *walk, uint32_t flag, bool on) {
    walk->bound.flags = on ? walk->bound.flags | flag : walk->bound.flags & ~flag;
}

static void set_blending(sl_walk *walk, const sl_CmdSetColorBlendEnableEXT *set) {
    for (uint32_t i = 0; i < set->attachmentCount && set->firstAttachment + i < 32; i++) {
        uint32_t bit = 1u << (set->firstAttachment + i);
        walk->bound.blending =
            (walk->bound.blending & ~bit) | (set->pColorBlendEnables[i] ? bit : 0);
    }
    set_flag(walk, SL_DRAW_BLENDS, walk->bound.blending);
}

static void set_dynamic(sl_walk *walk, VkDynamicState state, uint64_t hash) {
    sl_bound *bound = &walk->bound;
    uint32_t text = sl_footage_text(walk->footage, walk->command->type->name);
    size_t index = 0;
    while (index < bound->setting_count && bound->settings[index].text != text) {
        index++;
    }
    if (index < SL_COUNT(bound->settings)) {
        bound->settings[index] = (sl_bound_setting){state, text};
        bound->setting_count = SL_MAX(bound->setting_count, index + 1);
        hash = sl_key_of_pair(hash, text);
        sl_walk_set(walk, (sl_captured_slot){.kind = SL_SLOT_DYNAMIC, .index = text},
                    sl_value_of(hash, hash), SL_CAUSE_COMMAND);
    }
}

static void set_vertex_input(sl_walk *walk, const sl_CmdSetVertexInputEXT *set) {
    uint64_t hash = 0;
    memset(walk->bound.binding_bits, 0, sizeof walk->bound.binding_bits);
    for (uint32_t i = 0; i < set->vertexAttributeDescriptionCount; i++) {
        const VkVertexInputAttributeDescription2EXT *from = &set->pVertexAttributeDescriptions[i];
        uint32_t facts[] = {from->location, from->binding, from->format, from->offset};
        hash = sl_hash(hash, facts, sizeof facts);
        if (from->location < SL_LOCATION_LIMIT && from->binding < SL_VERTEX_BINDING_LIMIT) {
            walk->bound.binding_bits[from->location] = 1u << from->binding;
        }
    }
    for (uint32_t i = 0; i < set->vertexBindingDescriptionCount; i++) {
        const VkVertexInputBindingDescription2EXT *from = &set->pVertexBindingDescriptions[i];
        uint32_t facts[] = {from->binding, from->stride, from->inputRate, from->divisor};
        hash = sl_hash(hash, facts, sizeof facts);
    }
    set_dynamic(walk, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, hash);
}

/* Each of these commands has one argument, of 32 bits. */
static void follow_flags(sl_walk *walk) {
    static const uint32_t flags[SL_COMMAND_IDS] = {
        [SL_CmdSetCullMode] = SL_DRAW_CULLS,
        [SL_CmdSetRasterizerDiscardEnable] = SL_DRAW_NO_RASTER,
        [SL_CmdSetDepthTestEnable] = SL_DRAW_TESTS_DEPTH,
        [SL_CmdSetDepthWriteEnable] = SL_DRAW_WRITES_DEPTH,
        [SL_CmdSetStencilTestEnable] = SL_DRAW_TESTS_STENCIL,
        [SL_CmdSetAlphaToCoverageEnableEXT] = SL_DRAW_COVERS_BY_ALPHA,
    };
    sl_command_id id = walk->command->type->id;
    if (flags[id]) {
        uint32_t value;
        memcpy(&value, walk->command->arguments, sizeof value);
        set_flag(walk, flags[id], value);
    } else if (id == SL_CmdSetPrimitiveTopology) {
        VkPrimitiveTopology topology =
            SL_ARGUMENTS(walk, CmdSetPrimitiveTopology)->primitiveTopology;
        set_flag(walk, SL_DRAW_TRIANGLES, sl_topology_has_triangles(topology));
    } else if (id == SL_CmdSetColorBlendEnableEXT) {
        set_blending(walk, SL_ARGUMENTS(walk, CmdSetColorBlendEnableEXT));
    }
}

static bool follow_dynamic(sl_walk *walk) {
    sl_setting setting = sl_settings[walk->command->type->id];
    if (setting.hash) {
        follow_flags(walk);
        set_dynamic(walk, setting.state, setting.hash(walk->command->arguments));
    }
    return setting.hash;
}

bool sl_walk_state(sl_walk *walk) {
    switch (walk->command->type->id) {
        SL_ON(CmdSetViewport, set_viewports(walk, it->firstViewport, it->viewportCount,
                                            it->pViewports, SL_CAUSE_COMMAND));
        SL_ON(CmdSetViewportWithCount,
              set_viewports(walk, 0, it->viewportCount, it->pViewports, SL_CAUSE_COMMAND));
        SL_ON(CmdSetScissor, set_scissors(walk, it->firstScissor, it->scissorCount, it->pScissors,
                                          SL_CAUSE_COMMAND));
        SL_ON(CmdSetScissorWithCount,
              set_scissors(walk, 0, it->scissorCount, it->pScissors, SL_CAUSE_COMMAND));
        SL_ON(CmdSetVertexInputEXT, set_vertex_input(walk, it));
        SL_ON(CmdBindVertexBuffers,
              bind_vertices(walk,
                            (sl_CmdBindVertexBuffers2){it->firstBinding, it->bindingCount,
                                                       it->pBuffers, it->pOffsets, NULL, NULL}));
        SL_ON(CmdBindVertexBuffers2, bind_vertices(walk, *it));
        SL_ON(CmdBindIndexBuffer,
              bind_indices(walk, (VkDescriptorBufferInfo){it->buffer, it->offset, VK_WHOLE_SIZE},
                           it->indexType));
        SL_ON(CmdPushConstants,
              push_constants(walk, it->layout, it->offset, (sl_bytes){it->pValues, it->size}));
#ifdef VK_KHR_maintenance5
        SL_ON(CmdBindIndexBuffer2KHR,
              bind_indices(walk, (VkDescriptorBufferInfo){it->buffer, it->offset, it->size},
                           it->indexType));
#endif
#ifdef VK_KHR_maintenance6
        SL_ON(CmdPushConstants2KHR,
              push_constants(
                  walk, it->pPushConstantsInfo->layout, it->pPushConstantsInfo->offset,
                  (sl_bytes){it->pPushConstantsInfo->pValues, it->pPushConstantsInfo->size}));
#endif
    default:
        return follow_dynamic(walk);
    }
}

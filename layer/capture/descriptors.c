/* A set's descriptors lie in one array, so an update that runs past the end of its binding goes on
 * in the next, as Vulkan has it. */
#include "layer/capture/descriptors.h"

#include "protocol/capture.h"

#include <string.h>

enum {
    INLINE_BYTES = 4, /* in a descriptor */
};

/* Layouts. */

static uint32_t in_descriptors(VkDescriptorType type, uint32_t count) {
    return type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK ? count / INLINE_BYTES : count;
}

void sl_layout_place_descriptors(sl_layout *layout, const VkDescriptorSetLayoutCreateInfo *info) {
    const VkDescriptorSetLayoutBindingFlagsCreateInfo *flags = sl_chain_find(
        info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
    for (uint32_t i = 0; flags && i < flags->bindingCount; i++) {
        layout->ends_variable |=
            info->pBindings[i].descriptorCount &&
            (flags->pBindingFlags[i] & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT);
    }
    uint64_t start = 0;
    SL_PUSH(layout->shared.arena, &layout->starts, 0);
    SL_EACH (binding, layout->bindings) {
        start += in_descriptors(binding->type, binding->count);
        SL_PUSH(layout->shared.arena, &layout->starts, (uint32_t)SL_MIN(start, UINT32_MAX));
    }
}

uint64_t sl_layout_count_descriptors(const sl_layout *layout, uint32_t variable_count) {
    size_t bindings = layout->bindings.count;
    if (!layout->ends_variable) {
        return layout->starts.items[bindings];
    }
    return (uint64_t)layout->starts.items[bindings - 1] +
           in_descriptors(layout->bindings.items[bindings - 1].type, variable_count);
}

size_t sl_layout_find_binding(const sl_layout *layout, uint32_t number) {
    size_t low = 0;
    size_t high = layout->bindings.count;
    if (number < high && layout->bindings.items[number].binding == number) {
        return number;
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (layout->bindings.items[middle].binding < number) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool is_inline(const sl_layout *layout, size_t binding) {
    return binding < layout->bindings.count &&
           layout->bindings.items[binding].type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
}

static uint64_t find_descriptor(const sl_descriptor_set *set, uint32_t number, uint32_t element) {
    size_t binding = sl_layout_find_binding(set->layout, number);
    return (uint64_t)set->layout->starts.items[binding] +
           (is_inline(set->layout, binding) ? element / INLINE_BYTES : element);
}

/* Descriptors. */

sl_descriptor sl_descriptor_at(const sl_descriptor_set *set, uint32_t index) {
    const _Atomic uint64_t *words = set->descriptors[index].words;
    return (sl_descriptor){
        .handle = atomic_load_explicit(&words[0], memory_order_relaxed),
        .offset = atomic_load_explicit(&words[1], memory_order_relaxed),
        .range = atomic_load_explicit(&words[2], memory_order_relaxed),
        .type = (VkDescriptorType)atomic_load_explicit(&words[3], memory_order_relaxed),
        .moment = atomic_load_explicit(&words[4], memory_order_relaxed),
    };
}

/* A handle that has been given to another object since is another descriptor. */
static bool is_current(const sl_gpu *gpu, sl_descriptor descriptor) {
    sl_resource_kind kind = sl_descriptor_is_image(descriptor.type)    ? SL_RESOURCE_IMAGE_VIEW
                            : sl_descriptor_is_buffer(descriptor.type) ? SL_RESOURCE_BUFFER
                                                                       : SL_RESOURCE_BUFFER_VIEW;
    return !descriptor.handle || sl_resource_find(gpu, kind, descriptor.handle, descriptor.moment);
}

static void store(sl_set_update *update, uint64_t index, sl_descriptor descriptor) {
    if (index >= update->set->count) {
        return;
    }
    if (update->same) {
        sl_descriptor old = sl_descriptor_at(update->set, (uint32_t)index);
        update->same = old.moment && old.handle == descriptor.handle &&
                       old.offset == descriptor.offset && old.range == descriptor.range &&
                       old.type == descriptor.type && is_current(update->gpu, old);
    }
    _Atomic uint64_t *words = update->set->descriptors[index].words;
    atomic_store_explicit(&words[0], descriptor.handle, memory_order_relaxed);
    atomic_store_explicit(&words[1], descriptor.offset, memory_order_relaxed);
    atomic_store_explicit(&words[2], descriptor.range, memory_order_relaxed);
    atomic_store_explicit(&words[3], descriptor.type, memory_order_relaxed);
    atomic_store_explicit(&words[4], descriptor.moment, memory_order_relaxed);
    update->count++;
}

/* From the app's struct for that type. A member that the type ignores may hold anything. */
static sl_descriptor read_descriptor(VkDescriptorType type, const void *data) {
    sl_descriptor descriptor = {.type = type};
    if (sl_descriptor_is_image(type)) {
        VkDescriptorImageInfo image;
        memcpy(&image, data, sizeof image);
        bool has_view = type != VK_DESCRIPTOR_TYPE_SAMPLER;
        bool has_sampler = type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        descriptor.handle = has_view ? (uint64_t)image.imageView : 0;
        descriptor.offset = has_sampler ? (uint64_t)image.sampler : 0;
        descriptor.range = has_view ? image.imageLayout : 0;
    } else if (sl_descriptor_is_buffer(type)) {
        VkDescriptorBufferInfo buffer;
        memcpy(&buffer, data, sizeof buffer);
        descriptor.handle = (uint64_t)buffer.buffer;
        descriptor.offset = buffer.offset;
        descriptor.range = buffer.range;
    } else if (type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
        memcpy(&descriptor.offset, data, INLINE_BYTES);
    } else {
        memcpy(&descriptor.handle, data, sizeof descriptor.handle);
    }
    return descriptor;
}

static void write_entry(sl_set_update *update, VkDescriptorUpdateTemplateEntry entry,
                        const char *data) {
    VkDescriptorType type = entry.descriptorType;
    size_t stride = type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK ? INLINE_BYTES : entry.stride;
    uint64_t first = find_descriptor(update->set, entry.dstBinding, entry.dstArrayElement);
    uint64_t moment = atomic_load_explicit(&update->gpu->resources->moment, memory_order_relaxed);
    uint32_t count = data ? in_descriptors(type, entry.descriptorCount) : 0;
    for (uint32_t i = 0; i < count; i++) {
        sl_descriptor descriptor = read_descriptor(type, data + entry.offset + i * stride);
        descriptor.moment = moment;
        store(update, first + i, descriptor);
    }
}

/* The array that the write's type selects, or NULL for a type that is not followed. */
static const void *data_of(const VkWriteDescriptorSet *write, size_t *stride) {
    VkDescriptorType type = write->descriptorType;
    *stride = sl_descriptor_size(type);
    if (sl_descriptor_is_image(type)) {
        return write->pImageInfo;
    }
    if (sl_descriptor_is_buffer(type)) {
        return write->pBufferInfo;
    }
    if (type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
        const VkWriteDescriptorSetInlineUniformBlock *block = sl_chain_find(
            write->pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK);
        return block ? block->pData : NULL;
    }
    if (type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR) {
        const VkWriteDescriptorSetAccelerationStructureKHR *structures = sl_chain_find(
            write->pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR);
        return structures ? structures->pAccelerationStructures : NULL;
    }
    return sl_descriptor_is_texels(type) ? write->pTexelBufferView : NULL;
}

void sl_set_write(sl_set_update *update, const VkWriteDescriptorSet *write) {
    VkDescriptorUpdateTemplateEntry entry = {.dstBinding = write->dstBinding,
                                             .dstArrayElement = write->dstArrayElement,
                                             .descriptorCount = write->descriptorCount,
                                             .descriptorType = write->descriptorType};
    const void *data = data_of(write, &entry.stride);
    update->same &= data != NULL;
    write_entry(update, entry, data);
}

void sl_set_write_template(sl_set_update *update, const sl_update_template *entries,
                           const void *data) {
    SL_EACH (entry, entries->entries) {
        write_entry(update, *entry, data);
    }
}

static void copy_descriptors(sl_set_update *update, const VkCopyDescriptorSet *copy) {
    const sl_descriptor_set *source = sl_descriptor_set_find(update->gpu, copy->srcSet);
    const sl_layout *layout = update->set->layout;
    uint64_t from = source ? find_descriptor(source, copy->srcBinding, copy->srcArrayElement) : 0;
    uint64_t to = find_descriptor(update->set, copy->dstBinding, copy->dstArrayElement);
    uint32_t count = is_inline(layout, sl_layout_find_binding(layout, copy->dstBinding))
                         ? copy->descriptorCount / INLINE_BYTES
                         : copy->descriptorCount;
    update->set->opaque = update->set->opaque || !source || source->opaque;
    for (uint32_t i = 0; source && i < count && from + i < source->count; i++) {
        store(update, to + i, sl_descriptor_at(source, (uint32_t)(from + i)));
    }
}

/* Updating. */

/* Ends the update of one set, and begins that of another or of none. */
static void turn_to(sl_set_update *update, bool logging, VkDescriptorSet handle) {
    if (update->set && update->set->handle == (uint64_t)handle) {
        return;
    }
    if (logging && update->set && update->count) {
        sl_resources_log(update->gpu->resources,
                         (sl_host_write){SL_WRITE_DESCRIPTORS, update->set->handle, 0,
                                         update->count, update->same});
    }
    *update = (sl_set_update){
        .gpu = update->gpu, .set = sl_descriptor_set_find(update->gpu, handle), .same = logging};
}

static bool lock_if_logging(const sl_gpu *gpu) {
    return gpu->resources->logging && sl_resources_lock(gpu);
}

static void finish_update(sl_set_update *update, bool logging) {
    if (logging) {
        turn_to(update, logging, VK_NULL_HANDLE);
        sl_resources_unlock(update->gpu);
    }
}

static VKAPI_ATTR void VKAPI_CALL update_sets(VkDevice device, uint32_t write_count,
                                              const VkWriteDescriptorSet *writes,
                                              uint32_t copy_count,
                                              const VkCopyDescriptorSet *copies) {
    sl_set_update update = {.gpu = sl_gpu_find(device)};
    bool logging = lock_if_logging(update.gpu);
    for (uint32_t i = 0; i < write_count; i++) {
        turn_to(&update, logging, writes[i].dstSet);
        if (update.set) {
            sl_set_write(&update, &writes[i]);
        }
    }
    for (uint32_t i = 0; i < copy_count; i++) {
        turn_to(&update, logging, copies[i].dstSet);
        if (update.set) {
            copy_descriptors(&update, &copies[i]);
        }
    }
    finish_update(&update, logging);
    update.gpu->calls.UpdateDescriptorSets(device, write_count, writes, copy_count, copies);
}

static void follow_template(sl_gpu *gpu, VkDescriptorSet set, VkDescriptorUpdateTemplate handle,
                            const void *data) {
    const sl_update_template *entries = SL_FIND(&gpu->objects, SL_OBJECT_UPDATE_TEMPLATE, handle);
    sl_set_update update = {.gpu = gpu};
    bool logging = lock_if_logging(gpu);
    turn_to(&update, logging, set);
    if (update.set && entries) {
        sl_set_write_template(&update, entries, data);
    }
    finish_update(&update, logging);
}

#define TEMPLATE_HOOK(call)                                                                        \
    static VKAPI_ATTR void VKAPI_CALL hook_##call(VkDevice device, VkDescriptorSet set,            \
                                                  VkDescriptorUpdateTemplate handle,               \
                                                  const void *data) {                              \
        sl_gpu *gpu = sl_gpu_find(device);                                                         \
        follow_template(gpu, set, handle, data);                                                   \
        gpu->calls.call(device, set, handle, data);                                                \
    }
TEMPLATE_HOOK(UpdateDescriptorSetWithTemplate)
TEMPLATE_HOOK(UpdateDescriptorSetWithTemplateKHR)

const sl_hook sl_descriptor_hooks[] = {
    SL_HOOK(UpdateDescriptorSets, update_sets),
    SL_HOOK(UpdateDescriptorSetWithTemplate, hook_UpdateDescriptorSetWithTemplate),
    SL_HOOK(UpdateDescriptorSetWithTemplateKHR, hook_UpdateDescriptorSetWithTemplateKHR),
    {0},
};

/* The walk through one submission's kept commands, which adds them to a frame's footage. It follows
 * the state as a driver would. Everything here is locked, and needs the resources' lock too. */
#ifndef SL_LAYER_CAPTURE_WALK_H
#define SL_LAYER_CAPTURE_WALK_H

#include "layer/capture/descriptors.h"
#include "layer/capture/footage.h"
#include "layer/capture/queries.h"

enum {
    SL_SET_LIMIT = 32,
    SL_VERTEX_BINDING_LIMIT = 32,
    SL_LOCATION_LIMIT = 64,
    SL_STAGE_LIMIT = 32, /* each is a different bit of a 32-bit mask */
    SL_SETTING_LIMIT = 128,
    SL_PUSH_WORD_LIMIT = 1024,
    SL_WORK_KINDS = SL_WORK_TRACE + 1,

    /* Beside sl_draw_flag, until a draw merges it with blending. */
    SL_DRAW_COVERS_BY_ALPHA = 1 << 30,
};

/* A row of the capture's pipelines, with what draws need of it. */
struct sl_program {
    uint32_t row;
    bool known;
    bool is_objects; /* all its state is dynamic */
    SL_ARRAY(sl_used_binding) bindings;
    uint64_t inputs;        /* a bit for each location that its vertex shader reads */
    uint32_t fixed_flags;   /* sl_draw_flag, */
    uint32_t dynamic_flags; /* and those that commands decide */
    bool has_vertex_input;  /* it is not dynamic, and so these are known: */
    uint32_t vertex_bindings;
    sl_numbers dynamic_states;
    const VkPipelineViewportStateCreateInfo *viewports;
    const sl_layout *layout; /* of one of its stages, or NULL */
};

typedef struct sl_bound_set {
    uint64_t compatibility;       /* of the layout that it was bound with; 0 if none is bound */
    const sl_descriptor_set *set; /* NULL if it is opaque */
    sl_descriptor_set *pushed;
} sl_bound_set;

typedef struct sl_bound_point {
    const sl_program *program;
    const sl_binding *objects[SL_STAGE_LIMIT];
    bool objects_changed; /* since the last draw */
    sl_bound_set sets[SL_SET_LIMIT];
    uint32_t
        scanned_passes; /* how many there were at the last draw, if nothing has changed since */
} sl_bound_point;

typedef struct sl_bound_buffer {
    uint64_t identity;
    const sl_buffer *buffer;
} sl_bound_buffer;

/* Dynamic state that has been set. */
typedef struct sl_bound_setting {
    VkDynamicState state;
    uint32_t text; /* the command */
} sl_bound_setting;

/* The state of one command buffer. */
typedef struct sl_bound {
    sl_bound_point points[SL_WORK_KINDS];
    sl_bound_buffer vertices[SL_VERTEX_BINDING_LIMIT];
    sl_bound_buffer indices;
    sl_bound_setting settings[SL_SETTING_LIMIT];
    size_t setting_count;
    uint32_t flags;                           /* sl_draw_flag, as commands have set them */
    uint32_t blending;                        /* a bit for each attachment */
    uint32_t binding_bits[SL_LOCATION_LIMIT]; /* by location, under dynamic vertex input */
    uint32_t fixed_strides;                   /* how often a pipeline has brought its own */
    uint32_t fixed_slots;                     /* a bit for each kind that one has set */
    uint64_t descriptor_buffers;              /* a hash */
    uint64_t push_ranges;                     /* a hash */
    uint32_t push_word_count;
    uint64_t push_words[SL_PUSH_WORD_LIMIT]; /* each with a high bit if it has been pushed */
} sl_bound;

typedef struct sl_walk {
    sl_arena *arena; /* ends with the walk */
    sl_gpu *gpu;
    sl_footage *footage;
    sl_capture *capture;
    sl_draft *draft;
    const char *wanted_pass;
    sl_queries *queries; /* NULL if the submission is only watched */
    uint32_t queue;

    sl_passes passes_ahead;
    sl_position position;
    sl_moment next_moment;
    const sl_command *command;
    sl_numbers labels;
    sl_bound bound;

    const sl_pass *pass; /* the last that has begun */
    bool rendering;
    bool suspends;
    const sl_render_pass *render_pass;
    uint32_t subpass;
    uint32_t views;
    uint32_t app_queries;    /* that are active */
    uint32_t app_statistics; /* those of them that rule out ours */
    uint32_t draw_flags;     /* that the next draw gets from the commands around it */

    sl_numbering range_numbers, array_numbers;
    SL_ARRAY(uint64_t) range_contents;
    SL_ARRAY(struct sl_array_summary *) arrays;
} sl_walk;

/* Adds a submission. Its queries, if any, get their places. */
void sl_walk_submission(sl_walk *walk, sl_workloads workloads);

#define SL_ARGUMENTS(walk, name) ((const sl_##name *)(walk)->command->arguments)

/* A case of a switch over the command's ID, which returns true. `it` points to the arguments. */
#define SL_ON(name, ...)                                                                           \
    case SL_##name: {                                                                              \
        const sl_##name *it = SL_ARGUMENTS(walk, name);                                            \
        __VA_ARGS__;                                                                               \
        return true;                                                                               \
    }

#define SL_ADD_ROW(walk, table, ...)                                                               \
    SL_PUSH((walk)->footage->shared.arena, &(walk)->capture->table, __VA_ARGS__)

/* Each of these takes the command at hand if it is of its kind, and says whether it was. */
bool sl_walk_state(sl_walk *walk);       /* state.c */
bool sl_walk_sets(sl_walk *walk);        /* sets.c */
bool sl_walk_attachments(sl_walk *walk); /* attachments.c */
bool sl_walk_images(sl_walk *walk);      /* images.c */
bool sl_walk_buffers(sl_walk *walk);     /* buffers.c */
void sl_walk_draw(sl_walk *walk);        /* draws.c */

/* slots.c */

/* Gives a blank value these hashes. */
sl_captured_value sl_value_of(uint64_t identity, uint64_t contents);

/* A value's bindings are the rows from its first to the last of all. They are dropped again if the
 * capture already has it. */
void sl_walk_set(sl_walk *walk, sl_captured_slot slot, sl_captured_value value, sl_cause cause);

void sl_walk_unset(sl_walk *walk, sl_captured_slot slot);

/* All state becomes undefined. */
void sl_walk_forget(sl_walk *walk);

/* programs.c */

/* Of one pipeline, or of shader objects; some may be NULL. */
const sl_program *sl_walk_program(sl_walk *walk, const sl_binding *const *parts, size_t count);

bool sl_program_is_dynamic(const sl_program *program, VkDynamicState state);

bool sl_topology_has_triangles(VkPrimitiveTopology topology);

/* state.c */

void sl_walk_bind(sl_walk *walk, const sl_recording *recording, const sl_binds *binds);

/* What a draw runs; a program that is not known if nothing is bound. */
const sl_program *sl_walk_bound_program(sl_walk *walk, sl_work_kind work);

/* False for a bind point that is newer than the layer. */
bool sl_work_of(VkPipelineBindPoint point, sl_work_kind *work);

/* descriptor_uses.c */

/* Adds the rows of a set's bindings, and returns a hash of what they hold. It takes the dynamic
 * offsets that it needs. */
uint64_t sl_walk_describe_set(sl_walk *walk, const sl_descriptor_set *set, sl_numbers *offsets);

/* Adds the accesses that the last draw makes through descriptors. */
void sl_walk_use_descriptors(sl_walk *walk, sl_bound_point *point, const sl_program *program);

/* images.c */

/* With no image if it is unknown. */
typedef struct sl_image_part {
    const sl_image *image;
    sl_subresource target;
} sl_image_part;

sl_image_part sl_walk_view(sl_walk *walk, VkImageView handle, uint64_t moment);

/* `flags` are sl_access_flag. */
void sl_walk_access_image(sl_walk *walk, sl_image_part part, sl_access_kind kind, uint32_t flags);

void sl_walk_present(sl_walk *walk, const VkPresentInfoKHR *info);

/* In the pass, for a kind that a draw makes or while rendering; otherwise between passes. */
void sl_walk_access(sl_walk *walk, sl_captured_access access);

/* buffers.c */

/* The row of a range that is bound, and a hash that stands for its bytes. */
sl_captured_binding sl_walk_range(sl_walk *walk, const sl_buffer *buffer, VkDeviceSize offset,
                                  VkDeviceSize size, uint64_t *hash);

void sl_walk_access_buffer(sl_walk *walk, const sl_buffer *buffer, sl_access_kind kind,
                           uint32_t flags);

/* The device writes bytes that the layer cannot know. */
void sl_walk_overwrite(sl_walk *walk, VkBuffer handle, VkDeviceSize offset, VkDeviceSize size);

/* What the host has written since the last submission. */
void sl_walk_host_writes(sl_walk *walk);

/* A range's bytes until the walk ends, or none if they are unknown or over the budget. */
sl_bytes sl_walk_read(sl_walk *walk, const sl_buffer *buffer, VkDeviceSize offset,
                      VkDeviceSize size);

#endif

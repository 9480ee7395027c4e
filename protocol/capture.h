/* One frame as the layer has seen it: facts, and no judgement.
 *
 * A capture is a set of tables. A member that is named after a table holds the index of one of its
 * rows, or SL_NO_ROW. Passes, draws, changes, writes and accesses are in the order of submission.
 * Vulkan's enumerations and flags are plain numbers, and a hash of 0 stands for "unknown". */
#ifndef SL_PROTOCOL_CAPTURE_H
#define SL_PROTOCOL_CAPTURE_H

#include "protocol/common.h"

#define SL_NO_ROW UINT32_MAX

/* Rows that follow each other in a table. */
typedef struct sl_rows {
    uint32_t first;
    uint32_t count;
} sl_rows;

typedef enum sl_answer {
    SL_ANSWER_UNKNOWN,
    SL_ANSWER_NO,
    SL_ANSWER_YES,
} sl_answer;

/* Resources: all that are alive, whether the frame uses them or not. */

typedef enum sl_memory_kind {
    SL_MEMORY_UNKNOWN, /* none is bound, or it is a swapchain's */
    SL_MEMORY_DEVICE,
    SL_MEMORY_HOST,
    SL_MEMORY_SHARED, /* device-local and host-visible */
    SL_MEMORY_LAZY,   /* lazily allocated, so perhaps never */
    SL_MEMORY_SPARSE,
} sl_memory_kind;

typedef struct sl_captured_buffer {
    const char *name; /* the app's, or NULL */
    uint32_t number;  /* among the device's buffers, from 1, in the order of creation */
    uint64_t size;
    uint32_t usage; /* VkBufferUsageFlags */
    sl_memory_kind memory;
    bool used; /* the frame binds, reads or writes it */
} sl_captured_buffer;

typedef struct sl_captured_image {
    const char *name; /* the app's, for the image or else a view of it; or NULL */
    uint32_t number;
    uint64_t size;       /* in bytes, as the driver requires; a swapchain's is that of its texels */
    const char *format;  /* as "R8G8B8A8_UNORM" */
    uint32_t texel_size; /* in bytes; 0 if it is compressed or unknown */
    uint32_t width, height, depth, levels, layers, samples;
    uint32_t usage; /* VkImageUsageFlags */
    sl_memory_kind memory;
    bool used;
    bool swapchain;

    /* It can be read or written where the layer does not see it: by the host, by another process or
     * API, or through a resource that shares its memory. */
    bool exposed;

    sl_answer filled; /* some of it held something when the frame began */
    bool carried;     /* one of the watched frames read what an earlier frame had left in it */
} sl_captured_image;

/* A part of an image. */
typedef struct sl_subresource {
    uint32_t image;
    uint32_t aspects; /* VkImageAspectFlags */
    uint32_t level, levels;
    uint32_t layer, layers;
} sl_subresource;

/* Shaders and pipelines: those that the frame binds. */

/* A binding that a shader's entry point reaches, even if only in code that never runs. */
typedef struct sl_used_binding {
    uint32_t set;
    uint32_t binding;
    bool reads;  /* it is not declared writeonly */
    bool writes; /* it is a storage buffer or image, and not declared readonly */
} sl_used_binding;

typedef struct sl_captured_shader {
    const char *id;
    sl_stage stage;
    const char *name; /* the app's, or NULL */
    SL_ARRAY(sl_used_binding) bindings;
    bool push_constants; /* it reaches them */
    bool discards;       /* it can */
    bool faces;          /* it reads which side of a triangle it is on */
    bool addresses;      /* it can reach buffers by their addresses */
} sl_captured_shader;

typedef struct sl_captured_stage {
    uint32_t shader;
    sl_constants constants; /* by rising id, as in the shader's tally */
} sl_captured_stage;

/* A pipeline, or shader objects that a draw has used together. */
typedef struct sl_captured_pipeline {
    const char *name; /* the app's, or NULL */
    bool known;       /* its stages are; if not, it may use anything that is bound */
    SL_ARRAY(sl_captured_stage) stages;
} sl_captured_pipeline;

/* Passes. */

typedef enum sl_work_kind {
    SL_WORK_RENDER,
    SL_WORK_DISPATCH,
    SL_WORK_TRACE,
} sl_work_kind;

typedef enum sl_attachment_role {
    SL_ATTACHMENT_COLOR,
    SL_ATTACHMENT_DEPTH,
    SL_ATTACHMENT_STENCIL,
    SL_ATTACHMENT_RESOLVE, /* it receives a multisampled one */
    SL_ATTACHMENT_INPUT,   /* and nothing else: it is only read */
} sl_attachment_role;

typedef enum sl_load {
    SL_LOAD_KEEP, /* VK_ATTACHMENT_LOAD_OP_LOAD */
    SL_LOAD_CLEAR,
    SL_LOAD_DONT_CARE,
    SL_LOAD_NONE,
} sl_load;

typedef enum sl_store {
    SL_STORE_KEEP, /* VK_ATTACHMENT_STORE_OP_STORE */
    SL_STORE_DONT_CARE,
    SL_STORE_NONE,
} sl_store;

/* An image with depth and stencil gives two, as each has its own load and store. */
typedef struct sl_captured_attachment {
    sl_subresource target; /* its image is SL_NO_ROW if unknown */
    sl_attachment_role role;
    sl_load load;
    sl_store store;
    bool from_undefined; /* the pass takes it from VK_IMAGE_LAYOUT_UNDEFINED */
    bool read_only;      /* by its layout */
    bool resolved;       /* into another attachment */
    bool input;          /* a subpass has it as an input attachment */
    bool whole;          /* the render area covers it */
} sl_captured_attachment;

typedef struct sl_captured_pass {
    const char *name; /* as everywhere else: see layer/commands/passes.h */
    sl_work_kind kind;
    uint32_t submission; /* numbered from 0 in the frame */
    uint32_t queue;      /* numbered from 0, as the frame comes to use them */
    uint32_t commands;   /* the primary command buffer that it begins in, numbered likewise */
    sl_rows draws;
    bool left_out; /* the order's `pass` does not name it */

    /* Of a render pass. */
    SL_ARRAY(sl_captured_attachment) attachments;
    uint32_t target; /* a hash of the attachments' subresources */
    uint32_t x, y, width, height;
    uint32_t subpasses;
    uint32_t views; /* under multiview; otherwise 1 */
} sl_captured_pass;

/* The tables from here on grow with the draws. Their rows hold numbers only and have no padding,
 * since they travel as they lie in memory. Members are only ever added at the end. */

typedef enum sl_draw_flag {
    SL_DRAW_INDEXED = 1 << 0,
    SL_DRAW_INDIRECT = 1 << 1, /* the device has the counts: `vertices` is as it assembled them */
    SL_DRAW_MESH = 1 << 2,
    SL_DRAW_DISPATCH = 1 << 3,
    SL_DRAW_TRACE = 1 << 4,

    /* Its state, whether of the pipeline or dynamic. */
    SL_DRAW_STATE_KNOWN = 1 << 5,
    SL_DRAW_TRIANGLES = 1 << 6,
    SL_DRAW_CULLS = 1 << 7,  /* front faces, back faces or both */
    SL_DRAW_BLENDS = 1 << 8, /* or has alpha-to-coverage */
    SL_DRAW_TESTS_DEPTH = 1 << 9,
    SL_DRAW_WRITES_DEPTH = 1 << 10,
    SL_DRAW_TESTS_STENCIL = 1 << 11,
    SL_DRAW_NO_RASTER = 1 << 12, /* rasterizer discard */

    SL_DRAW_CONDITIONAL = 1 << 13, /* under conditional rendering */
    SL_DRAW_IN_QUERY = 1 << 14,    /* inside a query of the app's, of any type */

    /* Something lies between it and the draw before that no one draw could span: a barrier, a
     * clear, a query's beginning or end, or a command buffer's. */
    SL_DRAW_AFTER_BARRIER = 1 << 15,
} sl_draw_flag;

/* Whether a draw has the device's pipeline statistics, or why not. */
typedef enum sl_measured {
    SL_MEASURED,
    SL_UNMEASURED_APP_QUERY,   /* the app's own statistics query is active */
    SL_UNMEASURED_UNSUPPORTED, /* by the device, by the queue or for this kind of draw */
    SL_UNMEASURED_LEFT_OUT,    /* its pass is */
    SL_UNMEASURED_FAILED,      /* the driver refused, or the work never finished */
} sl_measured;

/* One command that draws, dispatches or traces rays. */
typedef struct sl_captured_draw {
    uint32_t pass;
    uint32_t subpass;
    uint32_t pipeline;
    uint32_t command; /* in `texts` */
    uint32_t label;   /* in `texts`: the innermost that is open, or SL_NO_ROW */
    uint32_t flags;   /* sl_draw_flag */
    uint32_t parts;   /* how many draws a multi-draw or indirect command holds, at most; else 1 */
    uint32_t instances;
    uint32_t vertex_bindings; /* a bit for each from which the vertex shader reads an attribute */
    uint32_t measured;        /* sl_measured */

    /* As issued. */
    uint64_t vertices; /* or indices; of all parts and instances together */
    uint64_t groups;   /* of a dispatch or a mesh draw; rays, of a trace */

    /* A hash of the vertex and index buffers that it reads and of its range in them, without its
     * instances. 0 if indirect. */
    uint64_t geometry;

    /* As the device counted. */
    uint64_t primitives; /* that were assembled */
    uint64_t vertices_shaded;
    uint64_t patches;     /* for the tessellation control shader */
    uint64_t evaluations; /* invocations of the tessellation evaluation shader */
    uint64_t geometry_invocations;
    uint64_t fragments;
    uint64_t invocations; /* of a compute shader */
} sl_captured_draw;

typedef enum sl_slot_kind {
    SL_SLOT_PIPELINE,
    SL_SLOT_VIEWPORT,
    SL_SLOT_SCISSOR,
    SL_SLOT_DESCRIPTOR_SET,
    SL_SLOT_VERTEX_BUFFER,
    SL_SLOT_INDEX_BUFFER,
    SL_SLOT_PUSH_CONSTANTS, /* all of them, as one piece for every bind point */
    SL_SLOT_DYNAMIC,        /* other dynamic state, one piece for each command that sets some */
} sl_slot_kind;

/* A piece of a command buffer's state. Each appears once. */
typedef struct sl_captured_slot {
    uint32_t kind;  /* sl_slot_kind */
    uint32_t work;  /* sl_work_kind: the bind point of a pipeline or a set; otherwise render */
    uint32_t index; /* of a set or a vertex buffer; of dynamic state, its command in `texts` */
} sl_captured_slot;

/* One binding of a descriptor set; or a vertex or index buffer. Of an array, `buffer` to `size` are
 * those of the first element that has been written. */
typedef struct sl_captured_binding {
    uint32_t binding;
    uint32_t type;  /* VkDescriptorType */
    uint32_t count; /* of its elements that have been written */
    uint32_t buffer;
    uint32_t image;
    uint32_t changed; /* sl_answer: the bytes differ from when a frame last bound this range */
    uint64_t offset;  /* with the dynamic offset */
    uint64_t size;
    uint64_t contents; /* a hash of those bytes when they were submitted, if the host can tell */
} sl_captured_binding;

/* What a slot can hold. Binding the same thing again gives the same row. */
typedef struct sl_captured_value {
    uint64_t identity; /* a hash of what the command names: handles, offsets, layout or bytes */

    /* A hash of what a shader would see. Two sets with the same descriptors agree in it, as do
     * buffers with the same bytes. Where bytes cannot be read, their place stands for them. Never
     * 0. */
    uint64_t contents;

    uint32_t pipeline; /* that it is, or SL_NO_ROW */
    uint32_t name;     /* in `texts`: the app's for the set, or SL_NO_ROW */
    uint32_t set;      /* numbers the VkDescriptorSet, as writes do; SL_NO_ROW if it is none */
    uint32_t opaque;   /* 1 if its descriptors are unknown, as in a descriptor buffer */
    sl_rows bindings;
    float box[4]; /* x, y, width and height of the first viewport or scissor */
} sl_captured_value;

typedef enum sl_cause {
    SL_CAUSE_COMMAND,
    SL_CAUSE_PUSH, /* a command that pushes descriptors */

    /* No command asked for it: a command buffer has ended or run secondaries, another layout has
     * disturbed a set, or a pipeline has brought its own state. */
    SL_CAUSE_IMPLIED,
} sl_cause;

/* A slot is set, even if to what it holds. All start as SL_NO_ROW, and return to that when their
 * state becomes undefined, so a draw's state follows from the changes before it. */
typedef struct sl_captured_change {
    uint32_t draws_before; /* so also the index of the next draw */
    uint32_t slot;
    uint32_t value;
    uint32_t command; /* numbered in the frame; one may set several slots */
    uint32_t cause;   /* sl_cause */
} sl_captured_change;

typedef enum sl_write_kind {
    SL_WRITE_DESCRIPTORS, /* vkUpdateDescriptorSets or a template: one row for a set in a call */
    SL_WRITE_UPDATE,      /* vkCmdUpdateBuffer */
    SL_WRITE_FILL,
    SL_WRITE_COPY,  /* from a buffer, an image or queries */
    SL_WRITE_FLUSH, /* by the host, which says so with vkFlushMappedMemoryRanges */
    SL_WRITE_UNMAP, /* the host has mapped the range and unmapped it, so it may have written */
} sl_write_kind;

/* A write to a descriptor set or a buffer. The host's come before the draws of the next submission.
 * A write through a mapping that stays and is never flushed shows only in a binding's `changed`. */
typedef struct sl_captured_write {
    uint32_t draws_before;
    uint32_t kind;   /* sl_write_kind */
    uint32_t buffer; /* or else: */
    uint32_t set;    /* numbered as in values */
    uint32_t same;   /* sl_answer: all that it wrote was there already */
    uint32_t source; /* the buffer that it copies, or SL_NO_ROW */
    uint64_t offset;
    uint64_t size; /* in bytes; or in descriptors */
    uint64_t contents;
} sl_captured_write;

typedef enum sl_access_kind {
    SL_ACCESS_SAMPLE, /* these three: through a descriptor that a shader of the draw reaches */
    SL_ACCESS_STORAGE,
    SL_ACCESS_INPUT,
    SL_ACCESS_COPY,
    SL_ACCESS_BLIT,
    SL_ACCESS_RESOLVE,
    SL_ACCESS_CLEAR, /* inside a pass: vkCmdClearAttachments */
    SL_ACCESS_PRESENT,
    SL_ACCESS_DISCARD,  /* a barrier takes it from VK_IMAGE_LAYOUT_UNDEFINED */
    SL_ACCESS_RELEASE,  /* a barrier hands it to another process or API, which counts as a read */
    SL_ACCESS_GEOMETRY, /* as vertices, indices or the arguments of an indirect command */
    SL_ACCESS_UNIFORM,
} sl_access_kind;

typedef enum sl_access_flag {
    SL_ACCESS_READS = 1 << 0,
    SL_ACCESS_WRITES = 1 << 1,
    SL_ACCESS_WHOLE = 1 << 2, /* it replaces every texel of the subresource */
} sl_access_flag;

/* A use of an image other than as an attachment, or of a buffer. A pass lists each once. */
typedef struct sl_captured_access {
    uint32_t kind;          /* sl_access_kind */
    uint32_t flags;         /* sl_access_flag */
    uint32_t pass;          /* that it lies in, or SL_NO_ROW between passes */
    uint32_t passes_before; /* that have begun, its own included */
    uint32_t draw;          /* the first of the pass that makes it, or SL_NO_ROW */
    uint32_t buffer;        /* or else: */
    sl_subresource target;
} sl_captured_access;

typedef struct sl_capture {
    const char *device;
    uint32_t device_id;
    uint64_t frame;   /* how many had ended on the device before it */
    uint32_t watched; /* the frames that the layer has followed, this one included */
    bool presents;    /* it ends with a present, and not with its one submission */
    uint32_t submissions;

    /* Some commands of the frame were not seen, or some descriptors are unknown. That nothing in
     * the capture reads or writes an image then proves nothing. */
    bool has_gaps;

    sl_strings notes; /* for the user: what is missing, and why */

    SL_ARRAY(sl_captured_buffer) buffers;
    SL_ARRAY(sl_captured_image) images;
    SL_ARRAY(sl_captured_shader) shaders;
    SL_ARRAY(sl_captured_pipeline) pipelines;
    SL_ARRAY(sl_captured_pass) passes;
    sl_strings texts; /* labels, names and commands such as "vkCmdDraw", each once */

    SL_ARRAY(sl_captured_draw) draws;
    SL_ARRAY(sl_captured_slot) slots;
    SL_ARRAY(sl_captured_binding) bindings;
    SL_ARRAY(sl_captured_value) values;
    SL_ARRAY(sl_captured_change) changes;
    SL_ARRAY(sl_captured_write) writes;
    SL_ARRAY(sl_captured_access) accesses;
} sl_capture;

/* On the wire. */

typedef struct sl_packed_table {
    uint32_t row_size;
    sl_bytes rows;
} sl_packed_table;

typedef struct sl_packed_capture {
    sl_capture capture; /* up to its texts */
    sl_packed_table draws, slots, bindings, values, changes, writes, accesses;
} sl_packed_capture;

/* The result points into the capture. */
sl_packed_capture sl_capture_pack(const sl_capture *capture);

/* Fails unless every index and every enumeration is in range, and the draws of the passes follow
 * each other, so that a reader need not check. It shares the small tables with `packed`. */
bool sl_capture_unpack(sl_arena *arena, const sl_packed_capture *packed, sl_capture *capture,
                       sl_error *error);

typedef struct sl_app_captured {
    uint32_t job;
    sl_packed_capture frame;
} sl_app_captured;

/* From the app, a notification: sl_app_captured, for each frame of an app/count with `capture`. It
 * comes before the app/counters that has that frame's totals. */
extern const sl_method sl_method_app_captured;

/* Indexed by the enumerations, and ended by NULL. */
extern const char *const sl_memory_kind_names[],
    *const sl_attachment_role_names[], *const sl_load_names[], *const sl_store_names[];

extern const sl_type sl_packed_capture_type;

#endif

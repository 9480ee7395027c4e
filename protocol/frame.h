/* One frame, as `shadeline frame --json` writes it. Users store these: add, never change.
 *
 * Draws are numbered from 0 through the whole frame, in the order of submission, and dispatches
 * count among them. A pass, a pipeline or a resource is referred to by its place in its list.
 * A figure behind a pointer is NULL, and absent from the JSON, where it could not be had. */
#ifndef SL_PROTOCOL_FRAME_H
#define SL_PROTOCOL_FRAME_H

#include "protocol/profile.h"

/* What holds the frame rate where it is. */
typedef enum sl_frame_limit {
    SL_FRAME_LIMIT_UNKNOWN,
    SL_FRAME_LIMIT_CPU,
    SL_FRAME_LIMIT_GPU,
    SL_FRAME_LIMIT_DISPLAY,
} sl_frame_limit;

/* Modelled cost by kind of work, in percent. They add up to 100, or are all 0 without any. */
typedef struct sl_work_shares {
    double vertex; /* every stage before the rasteriser */
    double fragment;
    double compute; /* and ray tracing */
} sl_work_shares;

/* A shader's scalar operations in one invocation, as a mean over the frame. Modelled. */
typedef struct sl_operations {
    double alu;
    double efu;
    double texture;
    double cycles;
} sl_operations;

typedef struct sl_frame_shader {
    const char *id;
    const char *name; /* its main file or the app's name for it, made unique; or else its ID */
    sl_stage stage;

    /* Its line profile's place in the frame's `profile->shaders`. If this is NULL, the shader was
     * not counted, and its figures below are 0 for want of any. */
    const uint32_t *profile;
    uint64_t invocations;
    sl_operations per_invocation;
    double cost;        /* modelled cycles */
    double percent;     /* of the frame's modelled cost */
    double modelled_ms; /* its part of its passes' measured time, by modelled cost */
    uint32_t draws;
} sl_frame_shader;

typedef struct sl_frame_pipeline {
    const char *name;   /* the app's, or one such as "pipeline 3 (sky.frag)" */
    sl_numbers shaders; /* places in the frame's `shaders`, in the order of the stages */
    const sl_operations *per_vertex;
    const sl_operations *per_fragment;
    const sl_operations *per_invocation; /* of a compute shader */
    uint32_t draws;
    double cost;
    double modelled_ms;
} sl_frame_pipeline;

typedef struct sl_frame_draw {
    uint32_t index;
    const char *command;     /* such as "vkCmdDrawIndexed" */
    const char *label;       /* the innermost debug label, if that is not the pass's; else NULL */
    const char *pipeline;    /* the name */
    uint32_t pipeline_index; /* which has the shaders and their operations */

    const uint64_t *vertices; /* issued: vertices or indices, times instances; 0 for a dispatch */
    const uint64_t *instances;
    const uint64_t *vertices_shaded;
    const uint64_t *fragments;   /* shaded */
    const uint64_t *invocations; /* of a dispatch */
    bool fragments_exact;        /* from the shader's counters, and not the driver's statistics */

    double cost;        /* modelled cycles */
    double modelled_ms; /* its part of the pass's measured time, by modelled cost */
    sl_work_shares work;
} sl_frame_draw;

/* A pipeline's part in one pass. */
typedef struct sl_pass_pipeline {
    const char *pipeline;
    uint32_t pipeline_index;
    uint32_t draws;
    double cost;
    double percent; /* of the pass's modelled cost */
    double modelled_ms;
} sl_pass_pipeline;

typedef struct sl_frame_attachment {
    const char *name;         /* of the image */
    const uint32_t *resource; /* NULL if the image is not known */
    const char *role;         /* "colour", "depth", "stencil", "resolve" or "input" */
    const char *load;         /* "load", "clear", "dont-care" or "none" */
    const char *store;        /* "store", "dont-care" or "none" */
} sl_frame_attachment;

typedef enum sl_frame_pass_kind {
    SL_FRAME_PASS_RENDER,
    SL_FRAME_PASS_COMPUTE, /* dispatches, or rays */
} sl_frame_pass_kind;

typedef struct sl_frame_pass {
    const char *name;  /* from the app's labels and object names, or one such as "render pass 2" */
    const char *title; /* only for the latter: what reports call it, such as "to image 4" */
    sl_frame_pass_kind kind;
    const double *gpu_ms; /* measured */
    uint32_t width;       /* of the render area; 0 for compute */
    uint32_t height;
    double cost;
    sl_work_shares work;
    SL_ARRAY(sl_frame_attachment) attachments;
    SL_ARRAY(sl_pass_pipeline) pipelines; /* the costliest first */
    SL_ARRAY(sl_frame_draw) draws;
} sl_frame_pass;

/* A later pass uses an image or buffer that an earlier one has written. */
typedef struct sl_frame_dependency {
    uint32_t from;
    uint32_t to;
    uint32_t resource;
    const char *name; /* of the resource */
    const char *use;  /* "loaded", "sampled", "input", "storage", "uniform" or "geometry" */
} sl_frame_dependency;

typedef enum sl_frame_resource_kind {
    SL_FRAME_RESOURCE_BUFFER,
    SL_FRAME_RESOURCE_IMAGE,
} sl_frame_resource_kind;

typedef struct sl_frame_resource {
    const char *name; /* the app's, or one such as "image 4" */
    sl_frame_resource_kind kind;
    uint64_t bytes;
    const char *description; /* such as "1920x1080 R8G8B8A8_UNORM, 11 levels" or "vertex, index" */
    bool used;               /* the frame is seen to use it */
} sl_frame_resource;

/* A stretch of the timeline. All are measured. */
typedef struct sl_frame_span {
    const char *track; /* such as "GPU queue 0" or "CPU thread 1" */
    const char *name;
    const char *category; /* "frame", "submit", "wait", "present"; a GPU's "batch" and "pass" */
    double start_ms;      /* from the start of the frame */
    double duration_ms;
    const uint32_t *pass; /* of a "pass" */
} sl_frame_span;

/* What happened to a piece of state between the draw before and this one. */
typedef enum sl_state_mark {
    SL_STATE_REUSED,   /* nothing */
    SL_STATE_WRITTEN,  /* its value or contents were written, or the same object bound again */
    SL_STATE_SWITCHED, /* another object was bound */
} sl_state_mark;

/* A row of the state chart, as its changes. `draws`, `values` and `marks` have an item for each:
 * from draw `draws[i]` until the next change the row has value `values[i]`; that one draw is marked
 * `marks[i]`, and the rest are reused. Before the first change the value is 0.
 *
 * Value 0 is "nothing": the state is not set, or does not apply to that draw. Any other value v has
 * the hash `hashes[v - 1]` and the description `names[v - 1]`. Equal contents have one value, so a
 * mark without a change of value is work that changed nothing. */
typedef struct sl_state_row {
    const char *name; /* such as "pipeline", "set 1" or "vertex buffer 0" */
    sl_numbers draws; /* rising */
    sl_numbers values;
    sl_numbers marks; /* sl_state_mark */
    sl_numbers hashes;
    sl_strings names;
} sl_state_row;

typedef enum sl_insight_kind {
    SL_INSIGHT_REDUNDANT_BIND,
    SL_INSIGHT_UNUSED_BINDING,
    SL_INSIGHT_FLIP_FLOP,
    SL_INSIGHT_FLATLINER,
    SL_INSIGHT_REPEATER,
    SL_INSIGHT_SAME_VALUE_WRITE,
    SL_INSIGHT_NEEDLESS_LOAD_STORE,
    SL_INSIGHT_MERGEABLE_PASSES,
    SL_INSIGHT_NO_CULLING,
    SL_INSIGHT_CPU_WAITS,
} sl_insight_kind;

typedef struct sl_insight {
    const char *kind;    /* one of sl_insight_kind_names, or a later version's */
    const char *message; /* complete by itself: `finding`, then `remedy` */
    const char *finding; /* what is wasted, and in which draws or passes */
    const char *remedy;
    uint64_t count;    /* how often the waste occurs in the frame */
    sl_numbers draws;  /* all of them, rising; none if it is about passes or the frame */
    sl_numbers passes; /* likewise */
    const char *row;   /* the state chart's row that shows it, or NULL */
} sl_insight;

typedef struct sl_frame {
    uint32_t format;
    const char *app;
    const char *device;
    const char *model;

    /* Measured on frames that run without counters. */
    const double *frame_ms;
    const double *cpu_ms;  /* the frame, less the waits */
    const double *wait_ms; /* for the GPU or the display */
    const double *gpu_ms;
    uint32_t timed_frames; /* of which those are the medians */
    sl_frame_limit limit;
    const char *verdict; /* a sentence: the limit, a colon, and why */

    uint32_t draw_count; /* without the dispatches */
    uint32_t dispatch_count;
    double cost;
    sl_work_shares work;

    sl_strings measured; /* the names of the fields that are counts or times */
    sl_strings modelled; /* and of those that rest on the model */
    sl_strings notes;

    SL_ARRAY(sl_insight) insights;     /* the weightiest first */
    SL_ARRAY(sl_frame_pass) passes;    /* in the order of submission */
    SL_ARRAY(sl_frame_shader) shaders; /* the costliest first */
    SL_ARRAY(sl_frame_pipeline) pipelines;
    SL_ARRAY(sl_frame_resource) resources; /* the largest first */
    SL_ARRAY(sl_frame_dependency) dependencies;
    SL_ARRAY(sl_frame_span) timeline;
    SL_ARRAY(sl_state_row) state;
    const sl_profile *profile; /* the shaders' lines, or NULL */
} sl_frame;

/* sl_profile_request -> sl_frame. It takes `launch` or `app`, `skip_frames`, `timed_frames`,
 * `pass`, `model` and `timeout`, and is announced and stopped as a profile is. */
extern const sl_method sl_method_frame;

/* Indexed by the enumerations, and ended by NULL. */
extern const char *const sl_frame_limit_names[];
extern const char *const sl_insight_kind_names[];

extern const sl_type sl_frame_type;

#endif

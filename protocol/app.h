/* What the server and the layer inside an app say to each other. */
#ifndef SL_PROTOCOL_APP_H
#define SL_PROTOCOL_APP_H

#include "protocol/driver.h"
#include "protocol/times.h"

/* A VkDevice as it was created, with what the layer enabled for itself. */
typedef struct sl_device {
    uint32_t id; /* from 1, never reused in an app */
    const char *name;
    uint32_t vendor;
    uint32_t driver_version;
    uint32_t vulkan_version; /* as VK_MAKE_API_VERSION: the lower of instance and device */
    uint32_t spirv_version;  /* the newest that it accepts, as in a module's header */
    uint32_t subgroup_size;
    bool subgroup_size_control;
    uint32_t shared_memory_size;        /* of a workgroup, in bytes */
    SL_ARRAY(sl_stage) subgroup_stages; /* with basic, ballot and arithmetic operations */
    SL_ARRAY(sl_stage) store_stages;    /* that may write to memory */
    const char *missing;                /* what counters need and the device lacks, or NULL */
    bool int64_atomics;                 /* shaderInt64 and shaderBufferInt64Atomics */
    bool statistics;                    /* pipelineExecutableInfo */
    bool memory_model_device_scope;
    bool scalar_block_layout;
    bool workgroup_scalar_block_layout;
    bool uniform_buffer_standard_layout;
    bool maintenance4;
    sl_strings capabilities; /* the SPIR-V capabilities that it allows, by name */
    sl_strings extensions;   /* the SPIR-V extensions that it allows */
} sl_device;

typedef struct sl_app_shader {
    const char *id;
    sl_stage stage;
    const char *entry;
    const char *name;        /* the app's debug name for its module or a pipeline, or NULL */
    sl_numbers devices;      /* on which a pipeline uses it */
    uint32_t pipelines;      /* alive now */
    const char *edit;        /* the label of the edit in place, or NULL */
    const char *unsupported; /* why it passes through untouched, or NULL */
} sl_app_shader;

typedef struct sl_inventory {
    SL_ARRAY(sl_device) devices;
    SL_ARRAY(sl_app_shader) shaders;
} sl_inventory;

/* To the app: nothing -> sl_inventory, the shaders that live pipelines use. */
extern const sl_method sl_method_app_shaders;

/* From the app, a notification without parameters: the inventory, or the set of uses of a shader,
 * has changed since the server last asked for the inventory. Sent once until it asks again. */
extern const sl_method sl_method_app_changed;

typedef struct sl_shader_reference {
    const char *id;
} sl_shader_reference;

typedef struct sl_app_module {
    sl_shader original;
    const cJSON *memo; /* of the edit in place, or NULL */
} sl_app_module;

/* To the app: sl_shader_reference -> sl_app_module. */
extern const sl_method sl_method_app_module;

typedef struct sl_layout_binding {
    uint32_t set;
    uint32_t binding;
    uint32_t type;   /* VkDescriptorType */
    uint32_t count;  /* descriptors; bytes for an inline uniform block */
    uint32_t stages; /* VkShaderStageFlags */
} sl_layout_binding;

typedef struct sl_push_range {
    uint32_t offset;
    uint32_t size;
    uint32_t stages; /* VkShaderStageFlags */
} sl_push_range;

typedef struct sl_vertex_attribute {
    uint32_t location;
    uint32_t format; /* VkFormat */
} sl_vertex_attribute;

/* What an edit of a shader must fit. Pipelines that agree in all of this share one use. */
typedef struct sl_use {
    const char *key; /* a hash of the rest */
    uint32_t device;
    SL_ARRAY(sl_layout_binding) bindings;
    SL_ARRAY(sl_push_range) push_ranges;
    SL_ARRAY(sl_vertex_attribute) attributes; /* empty where vertex input is dynamic */
    sl_strings partners;                      /* the IDs of the pipeline's other shaders */
} sl_use;

typedef struct sl_uses {
    SL_ARRAY(sl_use) uses;
} sl_uses;

/* To the app: sl_shader_reference -> sl_uses. */
extern const sl_method sl_method_app_uses;

/* Memory that injected code writes. The layer gives its device address to the module as two 32-bit
 * specialisation constants, low half first, in place of any values that the app has for them. */
typedef struct sl_scratch {
    uint32_t constant_id; /* the first of the two */
    uint32_t size;        /* in bytes, zeroed at first; 0 if the module has no such memory */

    /* Of counters: how many bytes at the end hold 32-bit maxima and not sums. Those cannot be
     * taken back, so they may also cover frames that the job ran and then left out. */
    uint32_t maxima_size;
} sl_scratch;

/* A module that runs in place of an app's shader. */
typedef struct sl_replacement {
    sl_spirv spirv;
    const char *entry;

    /* Injected stores turn early depth tests off. This is the same module with EarlyFragmentTests,
     * for the pipelines where that changes nothing else; empty if there can be none. */
    sl_spirv early_spirv;
    bool needs_late_writes; /* it may discard, or read the depth attachment */
    bool hides_early_tests; /* the shader as written allows early tests, and `spirv` does not */

    /* It asks for its subgroups' size, and the shader as written cannot tell what that is. */
    bool wants_true_subgroups;

    sl_scratch counters; /* 64-bit totals, least significant byte first, one set per variant */
    sl_scratch guard;    /* one 32-bit word: 0, or the number of a loop that ran too long */
} sl_replacement;

typedef struct sl_app_swap {
    const char *id;
    sl_replacement replacement;
    const char *label;

    /* The edit holds for later pipelines too. Where it needs more than the original did, `uses`
     * lists the keys that it was checked against, and other pipelines keep the original. */
    sl_strings uses;

    const cJSON *memo; /* kept for the server, so that a new one finds the edit's source */
} sl_app_swap;

typedef struct sl_installed {
    uint32_t pipelines;
    double driver_seconds; /* spent creating them */
    sl_strings notes;      /* for the user, such as a command buffer that it cannot reach */
} sl_installed;

/* To the app: sl_app_swap -> sl_installed, once all the shader's pipelines are replaced. If one
 * fails, none is. */
extern const sl_method sl_method_app_swap;

/* To the app: sl_shader_reference -> sl_installed. Without an edit it does nothing. */
extern const sl_method sl_method_app_revert;

/* To the app: sl_shader_reference -> nothing, once a frame has completed that ran what the last
 * swap or revert of the shader installed, and after any app/guard of it. It can be cancelled. */
extern const sl_method sl_method_app_drawn;

typedef struct sl_guard_trip {
    const char *id;
    uint32_t loop;
} sl_guard_trip;

/* From the app, a notification: sl_guard_trip, once for each edit. */
extern const sl_method sl_method_app_guard;

/* For a count of one frame: that frame is recorded too, and sent as app/captured. */
typedef struct sl_capture_order {
    /* After each of these numbers of frames, another is counted and recorded in place of the last.
     * An app that ends sooner has then given the best that it had. */
    sl_numbers pauses;

    uint32_t watch_frames; /* before the last of all, which tell what is read across frames */
} sl_capture_order;

typedef struct sl_app_count {
    uint32_t job;
    sl_strings shaders;   /* IDs; empty for all. Counting starts with a frame that runs one */
    uint32_t skip_frames; /* before that */
    uint32_t frames;      /* 0 to count until app/stop or the app's end */
    const char *pass;     /* count only inside the passes with this label; NULL for all */
    sl_stage stage;       /* count only the shaders of this stage; unknown for all */

    /* Count only this one, from 1, of each frame's draws and dispatches that would be counted. */
    uint32_t draw;
    bool statistics; /* ask the driver about each shader too, where it answers */

    /* A job that `rests` keeps its counted pipelines when it is done, until the next job or an
     * app/release. If that next one `resumes` it, which needs the same shaders, it has them. */
    bool rests;
    uint32_t resumes;

    bool sizes;                      /* give the tallies their width and height */
    const sl_capture_order *capture; /* or NULL */
} sl_app_count;

/* To the app: sl_app_count -> nothing, at once. An app does one job at a time. It asks for modules
 * with app/instrument and reports with app/counters. Losing the server ends the job. */
extern const sl_method sl_method_app_count;

typedef struct sl_job_reference {
    uint32_t job;
} sl_job_reference;

/* To the app, a notification: sl_job_reference. The job ends now, with a last app/counters or
 * app/times. */
extern const sl_method sl_method_app_stop;

/* To the app, a notification: sl_job_reference. Nothing will resume that job. */
extern const sl_method sl_method_app_release;

typedef struct sl_app_instrument {
    uint32_t job;
    const char *id;
    sl_device device;
    sl_app_module module;
} sl_app_instrument;

/* From the app: sl_app_instrument -> sl_replacement. After an error the shader runs uncounted. */
extern const sl_method sl_method_app_instrument;

/* The totals of one shader on one device with one set of specialisation values. */
typedef struct sl_tally {
    const char *id;
    uint32_t device;
    sl_constants constants; /* by rising id */
    sl_bytes counters;
    bool hidden_counted;   /* a pipeline tests depth or stencil, and had to do so late */
    uint32_t tripped_loop; /* the module's guard word: 0, or a loop that it has cut short */
    const sl_driver_report *driver; /* from one of its pipelines, without counters; or NULL */

    /* On request: how far the render areas reach in which it was counted; 0 if unknown. */
    uint32_t width;
    uint32_t height;
} sl_tally;

/* What a job that is narrowed to one pass has met while it looked for that. */
typedef struct sl_pass_search {
    bool found;
    uint32_t frames;   /* that ran a shader of the job */
    sl_strings passes; /* the names of those that did */
} sl_pass_search;

typedef struct sl_app_counters {
    uint32_t job;
    uint32_t frames;         /* that the tallies cover; of the device with most */
    bool done;               /* nothing follows, and the app runs its own shaders again */
    uint32_t frames_skipped; /* so far, of skip_frames; reports come while skipping too */
    SL_ARRAY(sl_tally) tallies;
    sl_strings notes; /* for the user: whatever ran uncounted, and why */
    sl_pass_search search;
    uint32_t draws; /* under the order's `draw`: how many the last frame had to choose from */
} sl_app_counters;

/* From the app, a notification: sl_app_counters, the totals since the job began. Each replaces the
 * last, and they come several times a second, so that an app that is killed loses little. */
extern const sl_method sl_method_app_counters;

typedef struct sl_app_time {
    uint32_t job;
    sl_strings shaders; /* IDs; empty for all */
    uint32_t frames;    /* it ends when one shader has this many */
    const char *pass;   /* time only the passes with this label; NULL for all */

    /* Frames take turns to run the edits in place and the app's own shaders. In a `trial` they run
     * the modules of the job that rests, and whatever the app runs otherwise. */
    bool compare;
    bool trial;
} sl_app_time;

/* To the app: sl_app_time -> nothing, at once. It replaces any earlier such order. Only frames
 * without counters are timed, so it begins where an app/count that is under way ends. */
extern const sl_method sl_method_app_time;

typedef struct sl_timed_pass {
    const char *name;
    sl_milliseconds frames;
    uint32_t draws;
    uint32_t shader_draws;
} sl_timed_pass;

/* The time of the passes that use one shader on one device, in each frame that ran it. */
typedef struct sl_timed_shader {
    const char *id;
    const char *device;
    uint32_t edit; /* 0 for none; no two edits of an app have the same */
    bool guarded;
    sl_milliseconds frames;
    sl_milliseconds frames_before; /* under `compare`, those of the other side */
    SL_ARRAY(sl_timed_pass) passes;
    const char *obstacle; /* why the last frame that was left out could not be timed, or NULL */
} sl_timed_shader;

typedef struct sl_app_times {
    uint32_t job;
    uint32_t frames; /* of the shader with most; under `compare`, on each side */
    bool begun;      /* a frame with timestamps has been submitted */
    bool done;
    SL_ARRAY(sl_timed_shader) shaders;
    sl_pass_search search;
} sl_app_times;

/* From the app, a notification: sl_app_times, all since the order. Each replaces the last. */
extern const sl_method sl_method_app_times;

/* Two of these give the app's frame rate between them. */
typedef struct sl_pace {
    uint64_t frames; /* that have ended, on all its devices */
    double ended_at; /* the last of them, in seconds on a clock of the app's */
} sl_pace;

/* To the app: nothing -> sl_pace. */
extern const sl_method sl_method_app_pace;

extern const sl_type sl_device_type, sl_app_module_type, sl_use_type, sl_replacement_type,
    sl_tally_type, sl_capture_order_type;

#endif

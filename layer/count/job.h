/* The server's order to count, from its start to its last report. Everything here is locked.
 * job.c has its life and its reports; counted.c gets the counted versions of pipelines. */
#ifndef SL_LAYER_COUNT_JOB_H
#define SL_LAYER_COUNT_JOB_H

#include "layer/commands/pass_filter.h"
#include "layer/pipelines/shaders.h"

typedef enum sl_probe_state {
    SL_PROBE_WANTED,
    SL_PROBE_ASKED,
    SL_PROBE_READY,
    SL_PROBE_FAILED,
} sl_probe_state;

/* A shader with counters in it, as the server makes it for one device. */
typedef struct sl_probe {
    sl_shared shared;
    struct sl_probe_key {
        char shader[20];
        uint32_t gpu;
    } key;
    sl_probe_state state;
    uint32_t request;
    sl_app_instrument question;
    sl_edit *edit; /* that was in place */
    sl_replacement replacement;
    bool has_counters;
    const char *failure;          /* why the server cannot make it, or NULL */
    struct sl_probe *prev, *next; /* among those that are wanted, or those that are asked */
    UT_hash_handle hh;
} sl_probe;

struct sl_job {
    sl_arena *arena;
    sl_arena *order_arena; /* for what lasts only until the job is resumed */
    sl_app_count order;
    sl_pass_filter filter;
    bool launched; /* the app's threads wait for counted versions */

    sl_probe *probes; /* by key */
    sl_probe *wanted_probes;
    sl_probe *asked_probes;
    sl_pipeline *queue; /* for the builder */

    SL_ARRAY(sl_result *) results;
    sl_strings notes;
    uint32_t frames_of_past_gpus;
    uint32_t frames_skipped; /* by the device with most */
    uint32_t draws;          /* as in the report */
    bool has_news;
    bool has_reported_frames;
    double next_report;

    double filled_at; /* when a device first had all its frames; 0 before */
    bool stopping;
    double stopped_at;
    bool resting; /* it is done, and keeps its counted versions for the next */
};

bool sl_job_start(const sl_app_count *order, sl_error *error);

/* The job ends with the frames under way. */
void sl_job_stop(void);

/* The job, if any, ends now and without a report. */
void sl_job_end(void);

/* If that is the job, it ends as soon as it is done, or now if it rests. */
void sl_job_release(uint32_t job);

/* Moves the job on, and gives a report if one is due. After one that is `done` there is no job,
 * or one that rests. The caller sends it, and then calls sl_job_reported. */
bool sl_job_advance(sl_arena *arena, sl_app_counters *report);
void sl_job_reported(void);

/* If the job has been stopped, ends it without the frames that are under way, and gives its last
 * report. */
bool sl_job_cut_short(sl_arena *arena, sl_app_counters *report);

/* These two wait, for a short while, until the last counts have been sent. The device has already
 * left sl_layer.gpus. */
void sl_job_leave(sl_gpu *gpu);
void sl_job_finish_for_exit(void);

/* Much quicker than sl_json_clone, which matters under the lock. */
sl_tally sl_tally_copy(sl_arena *arena, sl_tally tally);

/* Tells the user, once, if there is a job. */
void sl_job_note(const char *format, ...) SL_PRINTF(1);

/* Under a launch these wait, for the server's order and for a pipeline that has been requested. The
 * job may be gone afterwards. Once a wait has timed out, none waits again. */
void sl_job_await_launch(void);
void sl_job_await(const sl_pipeline *pipeline);

/* Whether there is a job and the pipeline runs a shader of it. NULL is a pipeline of unknown
 * origin. */
bool sl_job_wants(const sl_pipeline *pipeline);

/* Sets about getting the counted version of an unasked pipeline that the job wants. */
void sl_job_request(sl_pipeline *pipeline);

/* For a new pipeline, on the thread that creates it. An app that uses new pipelines in every frame
 * would never let the builder catch up, so it gets their counted versions here. Lets go of the lock
 * meanwhile. */
void sl_job_welcome(sl_pipeline *pipeline);

/* Takes the pipeline back to unasked. */
void sl_job_forget(sl_pipeline *pipeline);

/* Before a swap or revert takes effect. */
void sl_job_shader_changed(const sl_known_shader *shader);

/* For a job that comes to rest: lets go of all but the counted versions that are complete. */
void sl_job_tidy(void);

/* Lets go of them all. */
void sl_job_drop_probes(void);

/* The device now has occlusion queries. */
void sl_job_reconsider(sl_gpu *gpu);

/* The next app/instrument to send, under this request id; it is held by the arena. NULL if none. */
const sl_app_instrument *sl_job_next_question(sl_arena *arena, uint32_t request);

/* Takes a response, if it is to one of those. */
void sl_job_take_answer(const sl_message *response);

bool sl_job_can_build(void);

/* For the builder. Lets go of the lock meanwhile. */
void sl_job_build_next(void);

#endif

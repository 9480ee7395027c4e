/* The app's shaders, across all its devices, and what the server is told about them. A shader is
 * known while a pipeline uses it or an edit is in place. Everything here is locked. */
#ifndef SL_LAYER_PIPELINES_SHADERS_H
#define SL_LAYER_PIPELINES_SHADERS_H

#include "layer/pipelines/pipelines.h"

#include <uthash.h>

typedef struct sl_edit {
    sl_shared shared;
    sl_app_swap swap;
    uint32_t number;             /* from 1, once it is in place */
    SL_ARRAY(uint64_t) use_keys; /* those of `swap.uses`, rising */
    bool guard_reported;
} sl_edit;

struct sl_known_shader {
    /* Fixed. */
    sl_shared shared;
    sl_shader_id id;
    sl_code *code;
    const char *entry;
    sl_stage stage;

    sl_pipeline_stage *users;
    bool listed; /* in sl_layer.shaders, which then has a reference */
    sl_edit *edit;

    /* From a swap or revert until a submission runs it; then that submission's frame. */
    bool undrawn;
    uint32_t drawn_on_gpu;
    uint64_t drawn_in_frame;
    uint64_t drawn_receipt; /* how many the device had issued by then */

    UT_hash_handle hh;
};

/* Returns a reference. */
sl_known_shader *sl_shader_learn(sl_code *code, const char *entry, sl_stage stage);

sl_known_shader *sl_shader_find(const char *id, sl_error *error);

/* The stage's `shader` may change to an equal one. */
void sl_shader_attach(sl_pipeline_stage *stage);
void sl_shader_detach(sl_pipeline_stage *stage);

/* Takes a reference to the edit, which may be NULL. */
void sl_shader_set_edit(sl_known_shader *shader, sl_edit *edit);

/* Whether the shader has run as it is now, and that frame has ended. */
bool sl_shader_is_drawn(const sl_known_shader *shader);

/* What these return is owned or held by the arena. */
sl_app_module sl_shader_module(sl_arena *arena, sl_known_shader *shader);
sl_uses sl_shader_uses(sl_arena *arena, const sl_known_shader *shader);
sl_inventory sl_inventory_take(sl_arena *arena);

/* Has the server told that the inventory has changed. */
void sl_inventory_touch(void);

#endif

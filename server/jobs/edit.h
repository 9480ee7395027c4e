/* Putting an edit into an app, and taking it out. */
#ifndef SL_SERVER_JOBS_EDIT_H
#define SL_SERVER_JOBS_EDIT_H

#include "server/jobs/context.h"

/* An edit as the layer keeps it for us, in its memo. */
typedef struct sl_edit {
    sl_recipe recipe;
    sl_shader shader; /* as compiled, without the guard */
    const char *fingerprint;
    const char *digest; /* of the files that it was built from */
    uint32_t loop_limit;
    bool force;
    uint32_t drafter; /* the pid of the editor whose unsaved text it holds, or 0 */
    sl_guarded_loops loops;
    sl_strings uses; /* the keys that it was checked against, sorted; empty if it fits any */

    /* A rewrite by `half --keep` has no file, and its recipe only names it. */
    bool half;
    const cJSON *beneath; /* the memo of the edit that it was made from, or NULL */
} sl_edit;

/* What the server remembers about one shader of one app. It lives as long as the app. */
typedef struct sl_edit_state {
    uint64_t settled_at;   /* saves up to this time on the library's clock have been dealt with */
    bool refused;          /* the last of them did not fit */
    bool restricted;       /* the edit in place must be checked against each new pipeline */
    uint64_t uses_checked; /* a hash of the pipelines at the last such check */
    bool doubtful;         /* a change went unanswered, so the app must be asked what it runs */
    uint32_t drafter;      /* the editor that last had a say in the shader, or 0 */
    bool abandoned;        /* that editor has gone */
    sl_lock drafting;
    sl_lock reporting; /* a trip */
    sl_arena *trip_arena;
    const sl_diagnostic *trip; /* the loop of the edit in place that ran into its limit, or NULL */
    UT_hash_handle hh;
} sl_edit_state;

/* NULL if there is none. */
sl_edit_state *sl_edit_state_find(const sl_app *app, const char *id);
sl_edit_state *sl_edit_state_get(sl_app *app, const char *id);

void sl_edit_forget_trip(sl_edit_state *state);

const cJSON *sl_edit_to_memo(sl_arena *arena, const sl_edit *edit);

/* False if the module has no edit in place. */
bool sl_edit_from_module(sl_arena *arena, const sl_app_module *module, sl_edit *edit);

/* Asks the app for the edit in place. False if there is none, or no answer. */
bool sl_edit_fetch(sl_context *context, sl_place place, sl_app_module *module, sl_edit *edit);

/* Takes up an edit that an earlier server put in. */
void sl_edit_adopt(sl_app *app, sl_known_shader *known, const sl_app_module *module);

/* The build has its module. */
sl_edit sl_edit_from_build(const sl_source *source, const sl_build *build,
                           const sl_edit_options *options);

uint32_t sl_edit_loop_limit(const sl_source *source, const sl_edit_options *options);

/* Whether the app runs that very edit of the source already. */
bool sl_edit_is_in_place(sl_context *context, sl_place place, const sl_source *source,
                         const sl_edit *wanted);

/* Checks that the edit fits the shader's pipelines, and guards its loops. The app is unchanged. */
bool sl_edit_prepare(sl_context *context, sl_place place, sl_edit edit, sl_app_swap *swap,
                     sl_error *error);

/* Installs a prepared edit, and adds to `outcome`. */
bool sl_edit_install(sl_context *context, sl_place place, const sl_app_swap *swap,
                     sl_swapped *outcome, sl_error *error);

/* Whether the edit has been checked against this use of its shader. */
bool sl_edit_covers(const sl_edit *edit, const sl_use *use);

/* Whether the edit in `place` stops fitting once `leaving` runs its original again. */
bool sl_edit_depends_on(sl_context *context, sl_place place, const char *leaving);

/* Puts the original back, and also the originals of edits that cannot do without this one. */
bool sl_edit_remove(sl_context *context, sl_place place, sl_swapped *outcome, sl_error *error);

#endif

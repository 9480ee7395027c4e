/* What the server asks of its workers. Whatever reads the user's files or calls a compiler is one
 * of these, so that the loop never blocks and a crash in a library costs one request. */
#ifndef SL_SERVER_WORKER_MESSAGES_H
#define SL_SERVER_WORKER_MESSAGES_H

#include "protocol/app.h"
#include "protocol/models.h"
#include "server/sources/recipe.h"
#include "server/worker/measure.h"

enum {
    SL_WORKER_SOCKET = 3,
};

typedef enum sl_find_mode {
    SL_FIND_NAMED,   /* a file that the user named, whatever it is called */
    SL_FIND_FOLDER,  /* the shader files at or under a path */
    SL_FIND_PROJECT, /* the files that the project file nearest to a folder lists */
} sl_find_mode;

typedef struct sl_find {
    sl_find_mode mode;
    const char *path;
    const char *directory; /* where relative paths start */
    sl_source_options options;
    sl_scope scope;
    bool unsaved; /* SL_FIND_NAMED: an editor holds the file, so it need not be on disk yet */
} sl_find;

typedef struct sl_found_recipe {
    sl_recipe recipe;
    sl_strings ids; /* that the project binds to it */
} sl_found_recipe;

typedef struct sl_found {
    const char *path; /* absolute and free of links */
    SL_ARRAY(sl_found_recipe) recipes;
    sl_strings folders;  /* that were looked through */
    const char *project; /* the folder of the project file nearest to the path, or NULL */
    const char *beside;  /* SL_FIND_NAMED: the module that a build left next to it, or NULL */
    sl_strings notes;
} sl_found;

/* sl_find -> sl_found */
extern const sl_method sl_work_find;

typedef struct sl_build_request {
    sl_recipe recipe;
    sl_scope scope;
    sl_numbers versions; /* of SPIR-V, to take fingerprints at */
    const char *digest;  /* of an earlier build that is still at hand, or NULL */
    sl_strings inputs;   /* of that build */
    bool with_module;    /* an index of many files needs only their fingerprints */
    sl_unsaved_files unsaved;

    /* Seconds since a build began that took its worker down, or 0. If set, nothing is compiled, and
     * the result has only the inputs that the text names. */
    double lost_since;
} sl_build_request;

/* A fault in the source is a result like any other, since its inputs must be watched all the same.
 */
typedef struct sl_build {
    bool unchanged; /* the earlier build holds, and nothing else is set */
    bool blank;     /* the file is empty or gone, as it is half-way through some editors' saves */
    bool drafted;   /* an unsaved text that differs from its file went into it */
    sl_strings inputs;   /* every path that was read or looked for */
    const char *digest;  /* of their contents */
    const char *failure; /* as sl_error_name; NULL if it compiled */
    const char *message;
    sl_diagnostics diagnostics;
    const sl_shader *shader;
    sl_stage stage;
    sl_language language;
    bool shadertoy;
    const char *id;
    sl_strings fingerprints;
    sl_numbers likeness;
    double seconds;
} sl_build;

/* sl_build_request -> sl_build */
extern const sl_method sl_work_build;

typedef struct sl_description {
    const char *fingerprint; /* NULL for a module that cannot be read */
    sl_numbers likeness;
    uint32_t version;
    sl_tool tool;
    const char *file; /* that its line information names first; NULL if it has none */
    bool has_text;    /* it holds that file's text */
} sl_description;

/* sl_shader -> sl_description */
extern const sl_method sl_work_describe;

typedef struct sl_lines_request {
    sl_shader shader;
    const char *name;       /* for its decompilation, should it have no lines */
    sl_strings directories; /* where the files that it names may be */
    sl_scope scope;
} sl_lines_request;

typedef struct sl_lines {
    sl_shader shader; /* the same, or the recompiled decompilation */
    bool decompiled;
    const char *fingerprint;         /* of the decompilation */
    SL_ARRAY(sl_profile_file) files; /* `file` is the module's name for it; empty without lines */
    sl_numbers constants;            /* the ids of its specialisation constants */
    sl_strings notes;
} sl_lines;

/* sl_lines_request -> sl_lines */
extern const sl_method sl_work_lines;

typedef struct sl_decompile_request {
    sl_shader shader;
    sl_language lang;
} sl_decompile_request;

/* sl_decompile_request -> a string */
extern const sl_method sl_work_decompile;

typedef struct sl_model_choice {
    const char *wanted; /* as sl_model_store_choose takes them */
    const sl_device_identity *device;
} sl_model_choice;

/* sl_model_choice -> sl_model_sheet */
extern const sl_method sl_work_model;

/* An empty sl_model_choice -> sl_models */
extern const sl_method sl_work_models;

typedef struct sl_measure_request {
    sl_shader shader;
    sl_device device;
    uint32_t loop_limit;
    const sl_tally *tally; /* to price */
    const sl_model_sheet *model;
} sl_measure_request;

/* sl_measure_request -> sl_replacement */
extern const sl_method sl_work_instrument;

/* sl_measure_request -> sl_shader_profile */
extern const sl_method sl_work_price;

typedef struct sl_analyze_work {
    sl_shader shader;
    const sl_model_sheet *model;
} sl_analyze_work;

/* sl_analyze_work -> sl_shader_profile */
extern const sl_method sl_work_analyze;

typedef struct sl_guarded {
    sl_replacement replacement;
    sl_guarded_loops loops;
} sl_guarded;

/* sl_measure_request -> sl_guarded */
extern const sl_method sl_work_guard;

typedef struct sl_partner {
    const char *id;
    sl_shader original;
    const sl_shader *edit;
} sl_partner;

typedef struct sl_fit_check {
    sl_shader original;
    sl_shader edit;
    bool force;
    SL_ARRAY(sl_device) devices;
    SL_ARRAY(sl_use) uses;         /* if empty, the edit must fit any pipeline of the original */
    SL_ARRAY(sl_partner) partners; /* by rising id */
} sl_fit_check;

/* sl_fit_check -> a bool: whether it fits future pipelines too. Fails with SL_ERROR_MISMATCH. */
extern const sl_method sl_work_fit;

typedef struct sl_save_request {
    sl_recipe recipe;
    const char *id;
    const char *directory; /* where a new project file goes, if the shader's file is under it */
} sl_save_request;

/* sl_save_request -> a string, the path of the project file */
extern const sl_method sl_work_save;

extern const sl_type sl_guarded_loop_type, sl_description_type, sl_measure_request_type;

#endif

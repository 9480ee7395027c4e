/* The module that is counted for a shader, and the text that its lines refer to. */
#ifndef SL_SERVER_JOBS_SUBJECT_H
#define SL_SERVER_JOBS_SUBJECT_H

#include "server/jobs/context.h"

typedef struct sl_subject {
    sl_known_shader *known;
    sl_lines lines;
    sl_provenance provenance;
    bool swapped;
    uint32_t loop_limit; /* a module that is not the app's own runs guarded */
    sl_strings defines;
    const char *file;       /* that it was built from, if no app runs it; else NULL */
    const sl_shader *built; /* from that file, before any decompiling */
} sl_subject;

typedef struct sl_subject_request {
    const sl_app *app;
    const char *id;
    const sl_app_module *module;
    const sl_device *device; /* that a file which differs from the shader must fit; may be NULL */
    const char *file;        /* that the user asked about, or NULL */
    const struct sl_edit *stand_in; /* to be counted whatever the app runs, or NULL */
} sl_subject_request;

/* In order of preference: the edit in place; the module's own lines; a file that compiles to it; a
 * file that is bound to it, if it fits; its decompilation. */
bool sl_subject_choose(sl_context *context, const sl_subject_request *request, sl_subject *subject,
                       sl_error *error);

/* A source or a module by itself, with its own lines or its decompilation's. */
bool sl_subject_of_file(sl_context *context, sl_source *source, sl_subject *subject,
                        sl_error *error);

/* What one of the module's files is called among the `files` of a profile that is labelled. */
const char *sl_subject_file_name(const sl_subject *subject, const sl_profile_file *files,
                                 const char *file);

/* Completes a priced profile: who it is, and its files under the names that users see. */
void sl_subject_label(const sl_context *context, sl_arena *arena, const sl_subject *subject,
                      sl_shader_profile *profile);

#endif

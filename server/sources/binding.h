/* Which sources a shader comes from. */
#ifndef SL_SERVER_SOURCES_BINDING_H
#define SL_SERVER_SOURCES_BINDING_H

#include "server/sources/library.h"

/* What is known of a shader ID, whichever apps have it. Lasts as long as the server. */
typedef struct sl_known_shader {
    const char *id;
    uint32_t failed_descriptions;
    bool described; /* the next four are set */
    sl_stage stage;
    const char *entry;
    sl_description description;
    const char *decompiled; /* the fingerprint of the text that `source` gave for it, or NULL */
    uint64_t seen_at;       /* on the library's clock */
    sl_source *named;       /* by `bind` or the project */
    sl_source *swapped;     /* in, most recently */
    bool shadertoy;         /* `compile` made it of one, so the player shows it upside down */
    UT_hash_handle hh;
} sl_known_shader;

sl_known_shader *sl_known_shader_get(sl_library *library, const char *id);

/* Has the module described, unless it is already. Fails if it is not the one with that ID. */
bool sl_known_shader_describe(sl_library *library, sl_known_shader *known, const sl_shader *shader,
                              sl_error *error);

/* Lets a watched file with the text of the shader's decompilation bind to it. */
void sl_known_shader_decompiled(sl_library *library, sl_known_shader *known,
                                const char *fingerprint);

/* Makes the source the one that the user chose for the shader, by `bind` or by `swap`. */
void sl_known_shader_choose(sl_library *library, sl_known_shader *known, sl_source *source,
                            bool named);

/* After a revert the shader's file goes by its own options again, if it had any. */
void sl_known_shader_reverted(sl_library *library, sl_known_shader *known);

/* Why a source counts as a shader's. */
typedef enum sl_bond {
    SL_BOND_NAMED,
    SL_BOND_COMPILED,   /* it compiles to the shader, or did */
    SL_BOND_DECOMPILED, /* it is, or was, the shader's decompilation */
    SL_BOND_BESIDE,     /* the shader's module lies next to it */
    SL_BOND_SWAPPED,
} sl_bond;

typedef struct sl_binding {
    sl_source *source;
    sl_bond bond;
    bool shadowed; /* the same file is bound with other options, and its saves go by those */
} sl_binding;
typedef SL_ARRAY(sl_binding) sl_bindings;

/* The strongest first. A named source puts the automatic ones out of the running. */
sl_bindings sl_bindings_of(sl_arena *arena, sl_library *library, const sl_known_shader *known);

/* Whether the build is the shader's own program. `build` may be NULL. */
bool sl_build_matches(const sl_build *build, const sl_known_shader *known);

bool sl_source_is_module(const sl_source *source);

/* Enters what a search found, with the project's bindings, and builds nothing yet. If the library
 * has no room for some, it fails, and `sources` has the rest. */
bool sl_sources_from(sl_arena *arena, sl_library *library, const sl_found *found,
                     const sl_scope *scope, sl_sources *sources, sl_error *error);

/* Builds a source to stand in for a shader. Where the file alone does not tell its stage or entry
 * point, the shader's are used, and DXC is if it built the shader and is installed; `*source` then
 * becomes the source with those options. A fault in the file is an error. */
bool sl_source_compile_for(sl_library *library, sl_arena *arena, sl_source **source,
                           const sl_known_shader *known, const sl_build **build, sl_error *error);

/* The same, as sl_library_draft builds it. */
bool sl_source_draft_for(sl_library *library, sl_arena *arena, sl_source **source,
                         sl_unsaved_files unsaved, const sl_known_shader *known,
                         const sl_build **build, sl_error *error);

/* The variant of `source` that sl_source_compile_for would build, judging by `build`. */
sl_source *sl_source_adapt(sl_library *library, sl_source *source, const sl_build *build,
                           const sl_known_shader *known);

#endif

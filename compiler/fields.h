/* A block as a flat list of what lies in it, so that two layouts can be compared. */
#ifndef SL_COMPILER_FIELDS_H
#define SL_COMPILER_FIELDS_H

#include "compiler/reflect.h"

typedef struct sl_dimension {
    uint32_t length; /* 0 for a runtime array */
    uint32_t stride;
} sl_dimension;

/* A scalar or vector in a block, with the arrays around it. A matrix is an array of vectors. */
typedef struct sl_block_field {
    const char *name; /* as "lights.colour"; "" if the module has no names */
    uint32_t offset;  /* of the first element */
    uint64_t end;     /* of the last one */
    const sl_data_type *type;
    uint32_t width;                    /* the scalars that lie side by side */
    SL_ARRAY(sl_dimension) dimensions; /* outermost first */
} sl_block_field;
typedef SL_ARRAY(sl_block_field) sl_flat_block;

/* The fields of a block, which may be NULL. Fails with SL_ERROR_LIMIT if they are countless. */
bool sl_block_flatten(sl_arena *arena, const sl_data_type *block, sl_flat_block *fields,
                      sl_error *error);

/* As "vec4[6] at offset 64 with stride 32". */
const char *sl_block_field_describe(sl_arena *arena, const sl_block_field *field);

#endif

/* What one entry point takes and gives: its descriptors, blocks, inputs, outputs and constants.
 * Everything belongs to the arena. A name is never NULL, and is "" where the module has none. */
#ifndef SL_COMPILER_REFLECT_H
#define SL_COMPILER_REFLECT_H

#include "base/error.h"
#include "base/shader.h"

#include <spirv/unified1/spirv.h>

typedef enum sl_data_kind {
    SL_DATA_FLOAT, /* these four are scalars, vectors and matrices */
    SL_DATA_INT,
    SL_DATA_UINT,
    SL_DATA_BOOL,
    SL_DATA_ADDRESS, /* a buffer reference */
    SL_DATA_ARRAY,
    SL_DATA_STRUCT,
} sl_data_kind;

typedef struct sl_data_type sl_data_type;

/* How an input or output is interpolated, or what it belongs to. */
typedef enum sl_qualifier {
    SL_QUALIFIER_FLAT = 1 << 0,
    SL_QUALIFIER_NO_PERSPECTIVE = 1 << 1,
    SL_QUALIFIER_CENTROID = 1 << 2,
    SL_QUALIFIER_SAMPLE = 1 << 3,
    SL_QUALIFIER_PATCH = 1 << 4,
    SL_QUALIFIER_PER_PRIMITIVE = 1 << 5,
    SL_QUALIFIER_PER_VERTEX = 1 << 6,
} sl_qualifier;

typedef struct sl_data_member {
    const char *name;
    const sl_data_type *type;
    uint32_t offset; /* in a buffer, from the start of its struct */
    bool located;    /* in an input or output block, it has a location of its own */
    uint32_t location;
    uint32_t component;
    uint32_t qualifiers;
} sl_data_member;

/* Strides and sizes are in bytes, and mean something only in a buffer or in push constants. */
struct sl_data_type {
    sl_data_kind kind;
    uint32_t size; /* up to the end of the last byte; a runtime array has 0 */

    uint32_t bits;    /* of one scalar */
    uint32_t rows;    /* 1 for a scalar; a vector's size */
    uint32_t columns; /* 1 unless a matrix */
    bool row_major;

    uint32_t stride; /* between an array's elements, or a matrix's columns (rows, if row_major) */
    uint32_t length; /* of an array; 0 for a runtime array */

    /* An array's element, or what an address points to: NULL if that is a struct around it. */
    const sl_data_type *element;

    const char *name; /* of a struct */
    bool block;
    SL_ARRAY(sl_data_member) members;
};

/* The first eight equal their VkDescriptorType. */
typedef enum sl_descriptor_kind {
    SL_DESCRIPTOR_SAMPLER,
    SL_DESCRIPTOR_COMBINED_IMAGE_SAMPLER,
    SL_DESCRIPTOR_SAMPLED_IMAGE,
    SL_DESCRIPTOR_STORAGE_IMAGE,
    SL_DESCRIPTOR_UNIFORM_TEXEL_BUFFER,
    SL_DESCRIPTOR_STORAGE_TEXEL_BUFFER,
    SL_DESCRIPTOR_UNIFORM_BUFFER,
    SL_DESCRIPTOR_STORAGE_BUFFER,
    SL_DESCRIPTOR_INPUT_ATTACHMENT,
    SL_DESCRIPTOR_ACCELERATION_STRUCTURE,
} sl_descriptor_kind;

typedef struct sl_image_type {
    SpvDim dimension;
    bool arrayed;
    bool multisampled;
    bool depth;           /* as declared, which Vulkan ignores: see sl_descriptor's `compared` */
    sl_data_kind sampled; /* float, int or uint */
    uint32_t bits;
    SpvImageFormat format;
} sl_image_type;

typedef struct sl_descriptor {
    const char *name; /* of the variable; a block's own name is block->name */
    uint32_t set;
    uint32_t binding;
    sl_descriptor_kind kind;
    bool array;
    uint32_t count;            /* over all dimensions: 1 if no array, 0 for a runtime array */
    bool used;                 /* statically, by this entry point */
    bool written;              /* by a store or an atomic, in any function of the module */
    bool compared;             /* an image or sampler that takes part in a depth comparison */
    bool measured;             /* a buffer whose runtime array is asked for its length */
    bool samples_integers;     /* a separate sampler that is paired with an integer image */
    sl_image_type image;       /* of images, texel buffers and input attachments */
    uint32_t attachment;       /* the index of an input attachment */
    const sl_data_type *block; /* of a uniform or storage buffer; otherwise NULL */
} sl_descriptor;

typedef struct sl_push_constants {
    const char *name;
    const sl_data_type *block; /* NULL if there are none */
    bool used;
    uint32_t used_start; /* the bytes of the top-level members that the entry point reads */
    uint32_t used_end;
} sl_push_constants;

/* A scalar or vector within an input or output. A 64-bit vec3 or vec4 runs on into the next
 * location. */
typedef struct sl_varying_slot {
    const char *name; /* as "light.direction[1]" */
    uint32_t location;
    uint32_t component;
    sl_data_kind kind;
    uint32_t bits;
    uint32_t count; /* of scalars */
    uint32_t qualifiers;
} sl_varying_slot;

/* An input or output that is not built in. */
typedef struct sl_varying {
    const char *name;
    uint32_t location; /* of its first slot */
    uint32_t component;
    uint32_t index; /* 1 for the second source of dual-source blending */
    uint32_t qualifiers;
    bool used;
    const sl_data_type *type;        /* without the outer array over vertices or primitives */
    SL_ARRAY(sl_varying_slot) slots; /* in the order of the type; a matrix has one per column */
} sl_varying;
typedef SL_ARRAY(sl_varying) sl_varyings;

typedef struct sl_specialisation {
    uint32_t id;
    const char *name;
    const sl_data_type *type; /* a scalar; a bool has 32 bits, as VkBool32 */
    uint64_t value;           /* the bits of its default */
} sl_specialisation;

typedef struct sl_reflection {
    SL_ARRAY(sl_descriptor) descriptors; /* by set and binding; several may share one */
    sl_push_constants push_constants;
    sl_varyings inputs; /* by location and component */
    sl_varyings outputs;
    sl_numbers builtin_inputs; /* the SpvBuiltIn values that it uses */
    sl_numbers builtin_outputs;
    SL_ARRAY(sl_specialisation) specialisations;
    uint32_t workgroup_size[3]; /* zeros in a stage that has none */
    uint32_t shared_size;       /* the least that its workgroup variables take, in bytes */
    sl_numbers capabilities;    /* SpvCapability values */
    sl_strings extensions;
} sl_reflection;

/* Describes a shader whose module has passed validation. `constants`, which may be empty, replace
 * the defaults in array lengths and the workgroup size. Fails with SL_ERROR_SPIRV if the module
 * is invalid or lacks the entry point, with SL_ERROR_UNSUPPORTED if SPIRV-Cross cannot read a valid
 * one, and with SL_ERROR_LIMIT for absurdly large types. */
bool sl_reflect(sl_arena *arena, sl_shader shader, sl_constants constants,
                sl_reflection *reflection, sl_error *error);

/* As GLSL spells it: "vec3", "mat4x3", "Light[6]", "float[]". */
const char *sl_data_type_name(sl_arena *arena, const sl_data_type *type);

/* As GLSL spells it: "sampler2DArray", "uimage3D[4]", "subpassInput", "uniform Camera". */
const char *sl_descriptor_type_name(sl_arena *arena, const sl_descriptor *descriptor);

/* The variable's name, or else its block's, or else one made up as "set0binding1". */
const char *sl_descriptor_name(sl_arena *arena, const sl_descriptor *descriptor);

#endif

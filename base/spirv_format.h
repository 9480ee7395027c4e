/* The facts of SPIR-V's binary form that every reader of it needs, and the largest that is read. */
#ifndef SL_BASE_SPIRV_FORMAT_H
#define SL_BASE_SPIRV_FORMAT_H

#include <stdint.h>

/* The words of a module's header. */
enum {
    SL_HEADER_VERSION = 1,
    SL_HEADER_GENERATOR = 2,
    SL_HEADER_BOUND = 3,
    SL_HEADER_WORDS = 5,
};

enum {
    SL_MODULE_SIZE_LIMIT = 64 << 20, /* bytes, as for a file */
    SL_ID_LIMIT = 4194303,           /* SPIR-V's own, which bounds every table that is by id */
};

#define SL_SPIRV_VERSION(major, minor) ((uint32_t)((major) << 16 | (minor) << 8))

/* Newer than the oldest supported headers. Only debug information uses it. */
#define SL_OP_EXT_INST_WITH_FORWARD_REFS 4433

#endif

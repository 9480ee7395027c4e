/* A file that is a SPIR-V module already, in either byte order. */
#ifndef SL_COMPILER_PREBUILT_H
#define SL_COMPILER_PREBUILT_H

#include "compiler/compile.h"

bool sl_is_module(sl_bytes contents);

/* Validates it, and picks the one entry point that fits the request. Fails as sl_compile does. */
bool sl_prebuilt_load(sl_arena *arena, const sl_compile_request *request, sl_bytes contents,
                      sl_compilation *result, sl_error *error);

#endif

/* The C interface of SPIRV-Tools. In older releases its header defines a constant with external
 * linkage, so two C files that include it directly cannot be linked together. */
#ifndef SL_COMPILER_SPIRV_TOOLS_H
#define SL_COMPILER_SPIRV_TOOLS_H

#ifdef SL_SPIRV_TOOLS_EXPORTS_BOUND
#pragma weak kDefaultMaxIdBound
#endif
#include <spirv-tools/libspirv.h>

#endif

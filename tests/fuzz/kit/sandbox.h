/* No input makes a fuzzer start a process, connect, or read or write a file: the linker sends the
 * calls that would to stand-ins, which refuse, or keep one file in memory. */
#ifndef SL_TESTS_FUZZ_KIT_SANDBOX_H
#define SL_TESTS_FUZZ_KIT_SANDBOX_H

#include "base/file.h"

/* Declares a function as the stand-in for another, or as the way to the real one. CMakeLists.txt
 * lists those that are replaced. */
#define STANDS_IN_FOR(function) __asm__("__wrap_" #function)
#define REALLY_IS(function) __asm__("__real_" #function)

/* Makes this the only file that there is. Writing to it replaces it. */
void sandbox_hold_file(const char *path, sl_bytes contents);

/* A file of the checkout, which is kept for good. */
sl_bytes sandbox_fixture(const char *path);

#endif

/* AddressSanitizer's interface. Its macros for poisoning memory do nothing in other builds. */
#ifndef SL_BASE_SANITIZER_H
#define SL_BASE_SANITIZER_H

/* GCC says so by a macro, and clang by a feature. */
#if defined(__SANITIZE_ADDRESS__)
#define SL_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#define SL_ADDRESS_SANITIZER __has_feature(address_sanitizer)
#else
#define SL_ADDRESS_SANITIZER 0
#endif

#if SL_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

#endif

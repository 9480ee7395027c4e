#include "base/fiber.h"

#include "base/arena.h"
#include "base/log.h"
#include "base/sanitizer.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

/* The sanitizers must be told when the stack changes under them. */
#if SL_ADDRESS_SANITIZER
#define LEAVING(saved, bottom, size) __sanitizer_start_switch_fiber((saved), (bottom), (size))
#define ARRIVED(saved, bottom, size) __sanitizer_finish_switch_fiber((saved), (bottom), (size))
#else
#define LEAVING(saved, bottom, size) ((void)(saved))
#define ARRIVED(saved, bottom, size) ((void)(saved))
#endif

#if defined(__SANITIZE_THREAD__)
#define THREAD_SANITIZER 1
#elif defined(__has_feature)
#define THREAD_SANITIZER __has_feature(thread_sanitizer)
#else
#define THREAD_SANITIZER 0
#endif

#if THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#define THREAD_CREATE() __tsan_create_fiber(0)
#define THREAD_CURRENT() __tsan_get_current_fiber()
#define THREAD_SWITCH(thread) __tsan_switch_to_fiber((thread), 0)
#define THREAD_DESTROY(thread) __tsan_destroy_fiber(thread)
#else
#define THREAD_CREATE() NULL
#define THREAD_CURRENT() NULL
#define THREAD_SWITCH(thread) ((void)0)
#define THREAD_DESTROY(thread) ((void)0)
#endif

enum {
    STACK_SIZE = 1 << 20, /* address space: only the pages that are touched take memory */
    GUARD_SIZE = 64 << 10,
};

struct sl_fiber {
    void (*run)(void *data);
    void *data;
    bool ended;
    void *stack;
    ucontext_t context;
    ucontext_t resumer;

    /* For the sanitizers. */
    const void *resumer_stack;
    size_t resumer_stack_size;
    void *thread;
    void *resumer_thread;
};

/* makecontext cannot pass a pointer. */
static sl_fiber *resumed;

static void enter(void) {
    sl_fiber *fiber = resumed;
    ARRIVED(NULL, &fiber->resumer_stack, &fiber->resumer_stack_size);
    fiber->run(fiber->data);
    fiber->ended = true;
    LEAVING(NULL, fiber->resumer_stack, fiber->resumer_stack_size);
    THREAD_SWITCH(fiber->resumer_thread);
    setcontext(&fiber->resumer);
}

static void prepare_context(sl_fiber *fiber) {
    getcontext(&fiber->context);
    fiber->context.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = STACK_SIZE};
    makecontext(&fiber->context, enter, 0);
}

sl_fiber *sl_fiber_create(void (*run)(void *data), void *data) {
    sl_fiber *fiber = sl_allocate(1, sizeof *fiber);
    fiber->run = run;
    fiber->data = data;
    fiber->thread = THREAD_CREATE();
    fiber->stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (fiber->stack == MAP_FAILED || mprotect(fiber->stack, GUARD_SIZE, PROT_NONE) != 0) {
        sl_log_warning("out of memory");
        abort();
    }
    prepare_context(fiber);
    return fiber;
}

bool sl_fiber_resume(sl_fiber *fiber) {
    void *saved = NULL;
    resumed = fiber;
    fiber->resumer_thread = THREAD_CURRENT();
    LEAVING(&saved, fiber->stack, STACK_SIZE);
    THREAD_SWITCH(fiber->thread);
    swapcontext(&fiber->resumer, &fiber->context);
    ARRIVED(saved, NULL, NULL);
    if (!fiber->ended) {
        return false;
    }
    THREAD_DESTROY(fiber->thread);
    ASAN_UNPOISON_MEMORY_REGION(fiber->stack, STACK_SIZE);
    munmap(fiber->stack, STACK_SIZE);
    free(fiber);
    return true;
}

void sl_fiber_suspend(sl_fiber *fiber) {
    void *saved = NULL;
    LEAVING(&saved, fiber->resumer_stack, fiber->resumer_stack_size);
    THREAD_SWITCH(fiber->resumer_thread);
    swapcontext(&fiber->context, &fiber->resumer);
    ARRIVED(saved, &fiber->resumer_stack, &fiber->resumer_stack_size);
}

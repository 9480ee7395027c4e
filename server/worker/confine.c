#include "server/worker/confine.h"

#include "base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    CHECK_MICROSECONDS = 10000, /* of processor time, in which little memory can be touched */
    IDLE_MEMORY = 256 << 20,    /* past which what a request has freed goes back to the system */
    STACK_MARGIN = 2 << 20,     /* for the kernel's gap below the stack, and one large frame */
};

/* Written before any handler is installed. */
static struct {
    int socket;
    int sizes; /* /proc/self/statm */
    size_t page_size;
    size_t memory_limit;
    uintptr_t stack_top;
    uint64_t stack_size;
    struct sigaction usual_fault;
} worker;

static volatile sig_atomic_t working;

/* The second number in the file is the resident pages. Safe in a signal handler. */
static size_t resident_memory(void) {
    char text[64] = {0};
    size_t pages = 0;
    int field = 0;
    if (pread(worker.sizes, text, sizeof text - 1, 0) < 0) {
        return 0;
    }
    for (const char *next = text; *next && field < 2; next++) {
        if (*next == ' ') {
            field++;
        } else if (field == 1) {
            pages = 10 * pages + (size_t)(*next - '0');
        }
    }
    return pages * worker.page_size;
}

static void check(int number) {
    (void)number;
    int saved = errno;
    struct pollfd hangup = {.fd = worker.socket, .events = POLLRDHUP};
    if (working && poll(&hangup, 1, 0) > 0) {
        kill(-getpid(), SIGKILL); /* the server makes each worker the leader of a group */
    }
    if (working && resident_memory() > worker.memory_limit) {
        _exit(SL_WORKER_OUT_OF_MEMORY);
    }
    errno = saved;
}

static void on_fault(int number, siginfo_t *fault, void *context) {
    (void)context;
    bool sent = fault->si_code <= 0;
    uintptr_t depth = worker.stack_top - (uintptr_t)fault->si_addr;
    if (!sent && depth < worker.stack_size + STACK_MARGIN) {
        _exit(SL_WORKER_OUT_OF_STACK);
    }
    sigaction(number, &worker.usual_fault, NULL); /* a real fault now happens again */
    if (sent) {
        raise(number);
    }
}

static void notice_stack_overflow(void) {
    static char spare[64 << 10];
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) != 0 || stack.rlim_cur == RLIM_INFINITY) {
        return; /* the limit on memory holds for it too */
    }
    worker.stack_top = (uintptr_t)__builtin_frame_address(0);
    worker.stack_size = stack.rlim_cur;
    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &worker.usual_fault);
}

/* When the whole machine runs out of memory, the kernel is to take a worker and not the user's app.
 */
static void go_first(void) {
    static const char highest[] = "1000";
    int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (score >= 0) {
        (void)!write(score, highest, sizeof highest - 1);
        close(score);
    }
}

void sl_confine_prepare(int socket, size_t memory_limit) {
    worker.socket = socket;
    worker.sizes = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    worker.page_size = (size_t)sysconf(_SC_PAGESIZE);
    worker.memory_limit = memory_limit;
    go_first();
    notice_stack_overflow();

    struct sigaction action = {.sa_handler = check, .sa_flags = SA_RESTART | SA_ONSTACK};
    sigaction(SIGPROF, &action, NULL);
    /* This signal also reaches a worker that is stopped, or waits for an outside compiler. */
    sigaction(SIGCONT, &action, NULL);
    prctl(PR_SET_PDEATHSIG, SIGCONT);
}

void sl_confine_begin(void) {
    struct timeval interval = {.tv_usec = CHECK_MICROSECONDS};
    working = true;
    setitimer(ITIMER_PROF, &(struct itimerval){interval, interval}, NULL);
    check(0); /* the server may have gone since it asked */
}

void sl_confine_end(void) {
    working = false;
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
}

void sl_confine_tidy(void) {
    if (resident_memory() > SL_MIN((size_t)IDLE_MEMORY, worker.memory_limit / 2)) {
        malloc_trim(0);
    }
}

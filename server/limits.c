#include "server/limits.h"

#include <stdlib.h>
#include <sys/resource.h>

enum {
    CONNECTIONS = 256,
    OWN_FILES = 64, /* the loop's, the listeners' and the workers' */
    WORKER_SECONDS = 60,
    WORKER_MEBIBYTES = 4096,
};

/* What the limits on memory are shares of. */
static const uint64_t usual_memory = 8ULL << 30;

static uint64_t within(int resource, uint64_t wanted) {
    struct rlimit allowed;
    return getrlimit(resource, &allowed) == 0 ? SL_MIN(wanted, (uint64_t)allowed.rlim_cur) : wanted;
}

static bool read_setting(const char *name, const char *unit, uint32_t *value, sl_error *error) {
    const char *text = getenv(name);
    if (!text || !*text) {
        return true;
    }
    char *end = NULL;
    long long number = strtoll(text, &end, 10);
    if (*end || number < 1 || number > INT32_MAX) {
        return SL_FAIL(error, SL_ERROR_USAGE, "%s is \"%s\"; it must be a whole number of %s", name,
                       text, unit);
    }
    *value = (uint32_t)number;
    return true;
}

bool sl_limits_find(sl_limits *limits, sl_error *error) {
    uint32_t seconds = WORKER_SECONDS;
    uint32_t mebibytes = WORKER_MEBIBYTES;
    if (!read_setting("SHADELINE_WORKER_SECONDS", "seconds", &seconds, error) ||
        !read_setting("SHADELINE_WORKER_MEMORY", "MiB", &mebibytes, error)) {
        return false;
    }
    uint64_t memory = within(RLIMIT_AS, within(RLIMIT_DATA, usual_memory));
    uint64_t files = within(RLIMIT_NOFILE, OWN_FILES + 2 * CONNECTIONS);
    *limits = (sl_limits){
        .connections = files > OWN_FILES + 4 ? (files - OWN_FILES) / 2 : 2,
        .requests = memory >> 23, /* each has a stack, and may have helpers with theirs */
        .message = memory / 32,
        .queue = memory / 16,
        .traffic = memory / 4,
        .library = memory / 16,
        .modules = memory / 32,
        .worker_memory = (size_t)mebibytes << 20,
        .worker_seconds = seconds,
    };
    return true;
}

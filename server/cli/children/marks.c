#include "server/cli/children/marks.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *sl_mark_descendants(sl_arena *arena, const char *name) {
    const char *value = sl_format(arena, "%d-%08x%08x", (int)getpid(), arc4random(), arc4random());
    setenv(name, value, true);
    return sl_format(arena, "%s=%s", name, value);
}

static bool carries(const char *pid, const char *mark) {
    char path[300];
    snprintf(path, sizeof path, "/proc/%s/environ", pid);
    FILE *environment = fopen(path, "re");
    if (!environment) {
        return false;
    }
    char *entry = NULL;
    size_t capacity = 0;
    bool found = false;
    while (!found && getdelim(&entry, &capacity, '\0', environment) > 0) {
        found = sl_string_equal(entry, mark);
    }
    free(entry);
    fclose(environment);
    return found;
}

size_t sl_signal_marked(const char *mark, int signal) {
    DIR *processes = opendir("/proc");
    size_t count = 0;
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && pid != getpid() && carries(entry->d_name, mark)) {
            count += kill(pid, signal) == 0;
        }
    }
    if (processes) {
        closedir(processes);
    }
    return count;
}

/* A process shows no environment while it is being replaced by another, so one look is not enough.
 */
bool sl_marked_are_gone(const char *mark) {
    if (sl_signal_marked(mark, 0)) {
        return false;
    }
    usleep(30000);
    return !sl_signal_marked(mark, 0);
}

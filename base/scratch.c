/* A folder is locked for as long as it is in use, and the kernel drops the lock with its process.
 * So whoever can lock one may remove it. */
#include "base/scratch.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "shadeline-scratch-"

typedef struct scratch {
    const char *path;
    DIR *folder;
} scratch;

/* NULL unless it is this user's, and not a link. */
static DIR *open_own(const char *path) {
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    bool own = descriptor >= 0 && fstat(descriptor, &status) == 0 && status.st_uid == geteuid();
    DIR *folder = own ? fdopendir(descriptor) : NULL;
    if (!folder && descriptor >= 0) {
        close(descriptor);
    }
    return folder;
}

static void remove_scratch(void *data) {
    const scratch *old = data;
    for (const struct dirent *entry; (entry = readdir(old->folder));) {
        unlinkat(dirfd(old->folder), entry->d_name, 0);
    }
    rmdir(old->path);
    closedir(old->folder);
}

static void remove_if_abandoned(const char *path) {
    scratch found = {path, open_own(path)};
    if (found.folder && flock(dirfd(found.folder), LOCK_EX | LOCK_NB) == 0) {
        remove_scratch(&found);
    } else if (found.folder) {
        closedir(found.folder);
    }
}

static void sweep(sl_arena *arena, const char *place) {
    DIR *all = opendir(place);
    if (!all) {
        return;
    }
    for (const struct dirent *entry; (entry = readdir(all));) {
        if (fnmatch(PREFIX "??????", entry->d_name, 0) == 0) {
            remove_if_abandoned(sl_format(arena, "%s/%s", place, entry->d_name));
        }
    }
    closedir(all);
}

/* NULL, with ENOENT, if another process's sweep has taken the new folder before it was locked. */
static DIR *claim(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) {
        return NULL;
    }
    /* On a file system without locks this fails, but so does every sweep. */
    while (flock(dirfd(folder), LOCK_EX) != 0 && errno == EINTR) {
    }
    if (access(path, F_OK) == 0) {
        return folder;
    }
    closedir(folder);
    errno = ENOENT;
    return NULL;
}

const char *sl_scratch_create(sl_arena *arena, sl_error *error) {
    const char *place = getenv("TMPDIR");
    place = place && *place == '/' ? place : "/tmp";
    sweep(arena, place);
    scratch *made = SL_NEW(arena, scratch);
    while (!made->folder) {
        made->path = mkdtemp(sl_format(arena, "%s/" PREFIX "XXXXXX", place));
        made->folder = made->path ? claim(made->path) : NULL;
        if (!made->path || (!made->folder && errno != ENOENT)) {
            sl_error_set(error, SL_ERROR_FILE, "cannot create a folder in %s: %s", place,
                         strerror(errno));
            return NULL;
        }
    }
    sl_arena_defer(arena, remove_scratch, made);
    return made->path;
}

/* This process becomes the app, so its output, signals, terminal and exit status are the app's own
 * with nothing in between. A companion process holds the watch and reports on saves. */
#include "server/cli/cli.h"

#include "base/clock.h"
#include "server/cli/children/launch.h"
#include "server/cli/children/marks.h"
#include "server/cli/output.h"
#include "server/cli/subscription.h"
#include "server/sources/recipe.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

static const double search_interval = 0.5;

/* The terminal's Ctrl-C is for the app, or for the debugger that runs it. */
static void stand_aside(void) {
    static const int ignored[] = {SIGINT, SIGQUIT, SIGTSTP, SIGTTOU, SIGPIPE};
    for (size_t i = 0; i < SL_COUNT(ignored); i++) {
        signal(ignored[i], SIG_IGN);
    }
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing >= 0) {
        dup2(nothing, STDIN_FILENO);
        dup2(nothing, STDOUT_FILENO);
        close(nothing);
    }
}

static bool has_exited(pid_t app, int handle) {
    return handle >= 0 ? poll(&(struct pollfd){.fd = handle, .events = POLLIN}, 1, 0) > 0
                       : kill(app, 0) != 0;
}

/* Stays for as long as the app does, or anything that it started: it may be only a launcher. */
_Noreturn static void accompany(sl_subscription *subscription, pid_t app, int handle,
                                const char *mark) {
    stand_aside();
    unsetenv("SHADELINE_RUN"); /* a server that is restarted from here is not the app's */
    while (!has_exited(app, handle)) {
        sl_subscription_wait(subscription, handle, sl_clock_now() + search_interval);
    }
    while (subscription->directories.count && !sl_marked_are_gone(mark)) {
        sl_subscription_wait(subscription, -1, sl_clock_now() + search_interval);
    }
    _exit(0);
}

/* The second fork leaves the companion to init, so that the app has no child that it did not start.
 */
static void start_companion(sl_cli *cli, sl_subscription *subscription) {
    const char *mark = sl_mark_descendants(cli->arena, "SHADELINE_RUN");
    pid_t app = getpid();
    int handle = pidfd_open(app, 0); /* -1 on an old kernel */
    pid_t child = fork();
    if (child == 0) {
        if (fork() == 0) {
            accompany(subscription, app, handle, mark);
        }
        _exit(0);
    }
    if (child > 0) {
        waitpid(child, NULL, 0);
    }
}

static bool run(sl_cli *cli, sl_error *error) {
    sl_strings command = cli->arguments.command;
    if (!command.count) {
        return SL_FAIL(error, SL_ERROR_USAGE,
                       "run takes an app to start: shadeline run -- APP ARGS");
    }
    const sl_shader_request *given = &cli->arguments.shader;
    if (!cli->arguments.watch.count &&
        (!sl_options_are_empty(&given->options) || given->edit.loop_limit ||
         given->edit.unguarded || given->edit.force)) {
        return SL_FAIL(error, SL_ERROR_USAGE, "options for compiling and editing need --watch DIR");
    }
    if (!sl_layer_enable(cli, error)) {
        return false;
    }
    sl_subscription subscription = {.cli = cli, .directories = cli->arguments.watch};
    if (!sl_subscription_open(&subscription, error)) {
        if (subscription.directories.count) {
            return false;
        }
        sl_show_note(cli->arena, sl_format(cli->arena, "%s; the app runs, and connects when it can",
                                           error->message));
    }
    start_companion(cli, &subscription);
    SL_PUSH(cli->arena, &command, NULL);
    execvp(command.items[0], (char *const *)command.items);
    sl_error_set(error, SL_ERROR_FILE, "cannot run %s: %s", command.items[0], strerror(errno));
    sl_subscription_close(&subscription);
    return false;
}

const sl_command sl_command_run = {
    .name = "run",
    .usage = "-- APP [ARG...]",
    .summary = "Run an app with the layer, to profile and edit its shaders",
    .details = "The app's output, signals and exit status are its own. APP may be a launcher "
               "script or a debugger. A watch edits every connected app that has the shader.\n\n"
               "Examples:\n"
               "  shadeline run -- vkcube\n"
               "  shadeline run --hud -- vkcube\n"
               "  shadeline run --watch shaders -- gdb ./game",
    .options = SL_FOR_RUN | SL_TAKES_SOURCE | SL_TAKES_EDIT | SL_TAKES_COMMAND,
    .run = run,
};

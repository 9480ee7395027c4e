#include "server/cli/cli.h"

#include "server/server.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void on_listening(const sl_address *address, bool until_idle) {
    if (!until_idle) {
        fprintf(stderr, "shadeline: listening at %s\n", address->text);
        return;
    }
    /* The command that started this server waits for its standard error to close. The server may
     * outlive that command by hours, and must not keep its folder from being unmounted. */
    int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nothing >= 0 && chdir("/") == 0) {
        dup2(nothing, STDERR_FILENO);
    }
    if (nothing >= 0) {
        close(nothing);
    }
}

static bool run(sl_cli *cli, sl_error *error) {
    sl_address address;
    sl_serve_options options = {cli->arguments.until_idle, on_listening};
    return sl_address_from_environment(cli->arena, &address, error) &&
           sl_server_run(&address, &options, error);
}

const sl_command sl_command_serve = {
    .name = "serve",
    .summary = "Run the server in the foreground",
    .details =
        "Other commands start a server when they need one. SHADELINE_SERVER is its address: a "
        "socket path, or HOST:PORT together with a secret in SHADELINE_TOKEN.\n\n"
        "Example:\n"
        "  SHADELINE_SERVER=127.0.0.1:7300 SHADELINE_TOKEN=secret shadeline serve",
    .options = SL_FOR_SERVE,
    .run = run,
};

#include "server/cli/cli.h"

#include "editor-plugin/lsp/lsp.h"
#include "server/cli/children/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void do_nothing(int number) {
    (void)number;
}

/* Nothing that we start may read or write the editor's messages. */
static bool take_standard_streams(sl_lsp_options *options, sl_error *error) {
    options->input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, SL_EXTRA_DESCRIPTOR + 1);
    options->output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, SL_EXTRA_DESCRIPTOR + 1);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    bool taken = options->input >= 0 && options->output >= 0 && nothing >= 0 &&
                 dup2(nothing, STDIN_FILENO) >= 0 && dup2(nothing, STDOUT_FILENO) >= 0;
    if (!taken) {
        sl_error_set(error, SL_ERROR_SYSTEM, "cannot use standard input and output: %s",
                     strerror(errno));
    }
    if (nothing >= 0) {
        close(nothing);
    }
    return taken;
}

static bool run(sl_cli *cli, sl_error *error) {
    sl_lsp_options options = {.program = cli->layout.program, .player = cli->layout.player};
    /* A handler, since an app that we start would inherit a signal's being ignored. */
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    return sl_address_from_environment(cli->arena, &options.address, error) &&
           sl_layer_variables(cli, &options.address, &options.layer, error) &&
           take_standard_streams(&options, error) &&
           (sl_lsp_serve(&options) ||
            SL_FAIL(error, SL_ERROR_CONNECTION, "the editor has gone without a shutdown"));
}

const sl_command sl_command_lsp = {
    .name = "lsp",
    .summary = "Serve an editor: costs beside the code, and live edit as you type",
    .details = "Speaks the Language Server Protocol on standard input and output. The editor "
               "starts it; docs/language-server.md has its settings.\n\n"
               "Example:\n"
               "  shadeline lsp",
    .options = SL_FOR_LSP,
    .run = run,
};

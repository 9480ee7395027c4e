#include "server/cli/cli.h"

#include "base/clock.h"
#include "base/path.h"
#include "server/cli/output.h"
#include "server/sources/project.h"
#include "server/sources/trust.h"

/* A server that is watching can now build what it could not. None is started for this. */
static void tell_server(sl_cli *cli) {
    sl_error ignored;
    if (sl_address_from_environment(cli->arena, &cli->address, &ignored) &&
        sl_client_connect(cli->arena, &cli->address, NULL, &cli->client, &ignored)) {
        sl_client_call(&cli->client, cli->arena, &sl_method_watch_rescan, NULL, NULL,
                       sl_clock_now() + SL_DEFAULT_TIMEOUT, &ignored);
    }
}

static bool run(sl_cli *cli, sl_error *error) {
    sl_arena *arena = cli->arena;
    const char *start = cli->arguments.words.count ? cli->arguments.words.items[0] : ".";
    const char *folder = sl_project_find(arena, sl_path_resolve(arena, start));
    sl_project project;
    if (!folder) {
        return SL_FAIL(error, SL_ERROR_NOT_FOUND, "there is no " SL_PROJECT_FILE " in or above %s",
                       start);
    }
    if (!sl_project_load(arena, folder, &project, error)) {
        return false;
    }
    sl_strings commands = {0};
    SL_EACH (entry, project.entries) {
        if (entry->command.count) {
            sl_strings_add(arena, &commands, sl_trust_line(arena, entry->command));
        }
    }
    if (!sl_trust_replace(arena, folder, commands, error)) {
        return false;
    }
    tell_server(cli);
    sl_page page = sl_page_for(arena, stdout);
    sl_page_print(&page, SL_INK_PLAIN, "%s/" SL_PROJECT_FILE " %s\n", folder,
                  commands.count ? "may now run:" : "has no commands");
    SL_EACH (command, commands) {
        sl_page_print(&page, SL_INK_PLAIN, "  %s\n", *command);
    }
    sl_show_page(&page, stdout);
    return true;
}

const sl_command sl_command_allow = {
    .name = "allow",
    .usage = "[DIR]",
    .summary = "Let the compile commands of a shadeline.json run",
    .details =
        "This allows the commands as they stand, in the project file nearest to DIR. One that "
        "changes must be allowed again. Read them first: they run as you.\n\n"
        "Example:\n"
        "  shadeline allow",
    .most_words = 1,
    .run = run,
};

#include "server/cli/cli.h"

#include "base/path.h"
#include "server/cli/output.h"
#include "server/cli/usage/complete.h"
#include "server/cli/usage/manual.h"
#include "server/worker/work.h"

#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

static const sl_command *const commands[] = {
    &sl_command_frame,     &sl_command_profile, &sl_command_analyze, &sl_command_half,
    &sl_command_inspect,   &sl_command_report,  &sl_command_diff,    &sl_command_play,
    &sl_command_run,       &sl_command_shaders, &sl_command_source,  &sl_command_swap,
    &sl_command_revert,    &sl_command_bind,    &sl_command_watch,   &sl_command_allow,
    &sl_command_lsp,       &sl_command_env,     &sl_command_serve,   &sl_command_models,
    &sl_command_calibrate, &sl_command_doctor,
};

static void print_help(FILE *stream) {
    fputs("Usage: shadeline COMMAND [OPTION...]\n"
          "Profile the shaders of a Vulkan app line by line, and edit them while it runs.\n\n",
          stream);
    for (size_t i = 0; i < SL_COUNT(commands); i++) {
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\nExamples:\n"
          "  shadeline profile water.frag\n"
          "  shadeline profile -- vkcube --c 30\n"
          "  shadeline run --watch shaders -- ./game\n"
          "\n`shadeline COMMAND --help` tells more.\n",
          stream);
}

static const sl_command *find_command(const char *name) {
    for (size_t i = 0; i < SL_COUNT(commands); i++) {
        if (sl_string_equal(commands[i]->name, name)) {
            return commands[i];
        }
    }
    return NULL;
}

static int refuse_usage(sl_arena *arena, const sl_command *command, const sl_error *error) {
    sl_page page = sl_page_for(arena, stderr);
    if (*error->message) {
        sl_page_print(&page, SL_INK_PLAIN, "shadeline %s: %s\n", command->name, error->message);
    }
    sl_page_print(&page, SL_INK_PLAIN, "Try `shadeline %s --help`.\n", command->name);
    sl_show_page(&page, stderr);
    return SL_EXIT_USAGE;
}

static int run(sl_cli *cli, const sl_command *command, int argc, char **argv) {
    sl_error error;
    if (!sl_arguments_parse(cli->arena, command, argc, argv, &cli->arguments, &error)) {
        return refuse_usage(cli->arena, command, &error);
    }
    if (cli->arguments.help || command->run(cli, &error)) {
        return cli->status;
    }
    sl_show_error(cli->arena, cli->directory, &error);
    return error.code == SL_ERROR_USAGE ? SL_EXIT_USAGE : SL_EXIT_FAILED;
}

static int refuse_command(sl_arena *arena, const char *name) {
    sl_page page = sl_page_for(arena, stderr);
    if (name) {
        sl_page_print(&page, SL_INK_PLAIN, "shadeline: there is no command \"%s\"\n\n", name);
    }
    sl_show_page(&page, stderr);
    print_help(stderr);
    return SL_EXIT_USAGE;
}

static int help(sl_cli *cli, char *topic) {
    if (!topic) {
        print_help(stdout);
        return 0;
    }
    const sl_command *command = find_command(topic);
    return command ? run(cli, command, 2, (char *[]){topic, "--help", NULL})
                   : refuse_command(cli->arena, topic);
}

/* `manual` and `complete` are for the build and for bash, so no help names them. */
static int dispatch(sl_cli *cli, int argc, char **argv) {
    const sl_commands all = {commands, SL_COUNT(commands)};
    const char *first = argc > 1 ? argv[1] : NULL;
    const sl_command *command = find_command(first);
    if (command) {
        return run(cli, command, argc - 1, argv + 1);
    }
    if (sl_string_equal(first, "help") || sl_string_equal(first, "--help") ||
        sl_string_equal(first, "-h")) {
        return help(cli, argv[2]);
    }
    if (sl_string_equal(first, "--version")) {
        puts("shadeline " SL_VERSION);
    } else if (sl_string_equal(first, "manual")) {
        fputs(sl_manual_commands(cli->arena, all), stdout);
    } else if (sl_string_equal(first, "complete") && argc == 4) {
        sl_complete(cli, all, argv[2], argv[3]);
    } else {
        return refuse_command(cli->arena, first);
    }
    return 0;
}

/* The first socket that we open would take the number of a closed stream, and get what is printed.
 * Opened the wrong way round, the stand-in fails as the closed one does. */
static void fill_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

int main(int argc, char **argv) {
    fill_closed_streams();
    setlocale(LC_CTYPE, ""); /* not numbers, which are read and written one way everywhere */
    if (argc > 1 && sl_string_equal(argv[1], "worker")) {
        return sl_worker_main();
    }
    /* Static, so that it is no leak when a command exits or becomes another program. */
    static sl_cli cli;
    cli.arena = sl_arena_create();
    cli.layout = sl_layout_find(cli.arena);
    cli.directory = sl_path_resolve(cli.arena, ".");
    int status = dispatch(&cli, argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        sl_show_error(cli.arena, cli.directory,
                      &(sl_error){SL_ERROR_FILE, "cannot write to standard output"});
        status = SL_EXIT_FAILED;
    }
    sl_arena_destroy(cli.arena);
    return status;
}

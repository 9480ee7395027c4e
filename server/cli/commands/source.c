#include "server/cli/cli.h"

#include "base/file.h"
#include "base/utf8.h"
#include "server/cli/output.h"

#include <string.h>
#include <unistd.h>

static bool run(sl_cli *cli, sl_error *error) {
    sl_shader_request request;
    sl_shader_source source;
    if (!sl_cli_shader_request(cli, &request, error)) {
        return false;
    }
    if (sl_file_exists(request.id) || strpbrk(request.id, "./")) {
        request.file = request.id;
        request.id = NULL;
    }
    if (!sl_cli_call(cli, &sl_method_source, &request, &source, error)) {
        return false;
    }
    if (cli->arguments.json) {
        sl_show_json(cli->arena, sl_method_source.result, &source);
        return true;
    }
    if (source.source == SL_PROVENANCE_UNVERIFIED) {
        SL_PUSH(cli->arena, &source.notes,
                sl_format(cli->arena, "%s is bound to this shader, and may differ from it",
                          source.file));
    }
    sl_show_notes(cli->arena, source.notes);
    /* A file gets the text exactly, so that it can be edited and swapped in. */
    sl_page page = {.text.arena = cli->arena};
    sl_text_append(&page.text, isatty(STDOUT_FILENO) ? sl_utf8_printable(cli->arena, source.text)
                                                     : source.text);
    sl_show_page(&page, stdout);
    return true;
}

const sl_command sl_command_source = {
    .name = "source",
    .usage = "ID\nFILE",
    .summary = "Print a shader's source, or its decompilation",
    .details = "Without --lang this is the text that a profile's lines refer to. A FILE, "
               "such as a module that `half --emit` wrote, is always decompiled.\n\n"
               "Examples:\n"
               "  shadeline source 9f3c > cube.frag\n"
               "  shadeline source 9f3c --lang msl\n"
               "  shadeline source half.spv --lang msl",
    .options = SL_FOR_SOURCE | SL_TAKES_JSON | SL_TAKES_APP,
    .fewest_words = 1,
    .most_words = 1,
    .run = run,
};

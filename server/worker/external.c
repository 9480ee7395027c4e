#include "server/worker/external.h"

#include "base/file.h"
#include "base/path.h"
#include "base/scratch.h"
#include "compiler/compile.h"
#include "server/sources/trust.h"
#include "server/worker/external_log.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static sl_tool tool_of(const sl_recipe *recipe) {
    sl_language language =
        recipe->options.lang ? recipe->options.lang : sl_language_from_path(recipe->file);
    if (language == SL_LANGUAGE_SPIRV) {
        return SL_TOOL_GLSLANG;
    }
    return recipe->options.compiler        ? recipe->options.compiler
           : language == SL_LANGUAGE_SLANG ? SL_TOOL_SLANGC
                                           : SL_TOOL_GLSLANG;
}

bool sl_external_is_needed(const sl_recipe *recipe) {
    return recipe->command.count || tool_of(recipe) != SL_TOOL_GLSLANG;
}

static const char *working_folder(sl_arena *arena, const sl_recipe *recipe) {
    return recipe->command.count ? recipe->project : sl_path_directory(arena, recipe->file);
}

sl_strings sl_external_folders(sl_arena *arena, const sl_recipe *recipe) {
    sl_strings folders = sl_strings_copy(arena, recipe->options.include);
    for (size_t i = 0; i < recipe->command.count; i++) {
        const char *word = recipe->command.items[i];
        if (sl_starts_with(word, "-I") && (word[2] || i + 1 < recipe->command.count)) {
            const char *folder = word[2] ? word + 2 : recipe->command.items[i + 1];
            SL_PUSH(arena, &folders, sl_path_join(arena, working_folder(arena, recipe), folder));
        }
    }
    return folders;
}

/* The command line. */

static const struct {
    const char *dxc;
    const char *slang;
} stage_words[SL_STAGE_RAY_TRACING + 1] = {
    [SL_STAGE_VERTEX] = {"vs_6_1", "vertex"},
    [SL_STAGE_TESSELLATION_CONTROL] = {"hs_6_1", "hull"},
    [SL_STAGE_TESSELLATION_EVALUATION] = {"ds_6_1", "domain"},
    [SL_STAGE_GEOMETRY] = {"gs_6_1", "geometry"},
    [SL_STAGE_TASK] = {"as_6_5", "amplification"},
    [SL_STAGE_MESH] = {"ms_6_5", "mesh"},
    [SL_STAGE_FRAGMENT] = {"ps_6_1", "fragment"},
    [SL_STAGE_COMPUTE] = {"cs_6_1", "compute"},
};

static bool usual_command(sl_arena *arena, const sl_recipe *recipe, sl_stage stage,
                          sl_strings *command, sl_error *error) {
    const char *line =
        "slangc {file} -target spirv -g -fvk-use-entrypoint-name -o {output} {options}";
    if (tool_of(recipe) == SL_TOOL_DXC) {
        if (!stage_words[stage].dxc) {
            return SL_FAIL(error, SL_ERROR_USAGE, "dxc needs the stage of %s; give it with --stage",
                           recipe->file);
        }
        line = sl_format(arena, "dxc -spirv -Zi -T %s -E {entry} -Fo {output} {options} {file}",
                         stage_words[stage].dxc);
    } else if (recipe->options.entry && stage_words[stage].slang) {
        line = sl_format(arena, "%s -entry {entry} -stage %s", line, stage_words[stage].slang);
    }
    *command = sl_string_split(arena, line, ' ');
    return true;
}

/* In one pass, so that braces in a file's name stay as they are. */
static const char *fill_in(sl_arena *arena, const char *word, const char *const (*values)[2],
                           size_t count) {
    sl_text filled = {.arena = arena};
    while (*word) {
        size_t i = 0;
        while (i < count && !sl_starts_with(word, values[i][0])) {
            i++;
        }
        if (i < count) {
            sl_text_append(&filled, values[i][1]);
            word += strlen(values[i][0]);
        } else {
            sl_text_append_bytes(&filled, word++, 1);
        }
    }
    return sl_text_string(&filled);
}

static void add_options(sl_arena *arena, const sl_source_options *options, sl_strings *arguments) {
    SL_EACH (folder, options->include) {
        SL_PUSH(arena, arguments, sl_format(arena, "-I%s", *folder));
    }
    SL_EACH (define, options->define) {
        SL_PUSH(arena, arguments, sl_format(arena, "-D%s", *define));
    }
}

static bool make_arguments(sl_arena *arena, const sl_recipe *recipe, const char *output,
                           sl_strings *arguments, sl_error *error) {
    const sl_source_options *options = &recipe->options;
    sl_stage stage = options->stage ? options->stage : sl_stage_from_path(recipe->file);
    sl_strings command = recipe->command;
    if (command.count ? !sl_trust_check(arena, recipe->project, command, error)
                      : !usual_command(arena, recipe, stage, &command, error)) {
        return false;
    }
    const char *const values[][2] = {
        {"{file}", recipe->file},
        {"{output}", output},
        {"{entry}", options->entry ? options->entry : "main"},
        {"{stage}", sl_stage_names[stage]},
    };
    SL_EACH (word, command) {
        if (sl_string_equal(*word, "{options}")) {
            add_options(arena, options, arguments);
        } else {
            SL_PUSH(arena, arguments, fill_in(arena, *word, values, SL_COUNT(values)));
        }
    }
    SL_PUSH(arena, arguments, NULL);
    return true;
}

/* Running it. */

static bool run(sl_strings arguments, const char *folder, const char *log, bool *succeeded,
                sl_error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child;
    int cause = posix_spawnp(&child, arguments.items[0], &actions, NULL,
                             (char *const *)arguments.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED, "cannot run the compiler %s: %s",
                       arguments.items[0],
                       cause == ENOENT ? "it is not on the server's PATH" : strerror(cause));
    }
    int status = 0;
    *succeeded = waitpid(child, &status, 0) == child && status == 0;
    return true;
}

static bool compile_in(sl_arena *arena, const sl_recipe *recipe, const char *output,
                       const char *log, sl_bytes *module, sl_diagnostics *diagnostics,
                       sl_error *error) {
    const char *folder = working_folder(arena, recipe);
    sl_strings arguments = {0};
    bool succeeded = false;
    sl_bytes said;
    if (!make_arguments(arena, recipe, output, &arguments, error) ||
        !run(arguments, folder, log, &succeeded, error) ||
        !sl_file_read(arena, log, &said, error)) {
        return false;
    }
    sl_external_log_parse(arena, (const char *)said.data, folder, diagnostics);
    return (succeeded && sl_file_read(arena, output, module, error)) ||
           sl_external_log_fail(arena, recipe->file, arguments.items[0], (const char *)said.data,
                                diagnostics, error);
}

bool sl_external_compile(sl_arena *arena, const sl_recipe *recipe, sl_bytes *module,
                         sl_diagnostics *diagnostics, sl_error *error) {
    sl_arena *brief = sl_arena_create();
    const char *scratch = sl_scratch_create(brief, error);
    bool done =
        scratch && compile_in(arena, recipe, sl_path_join(arena, scratch, "module.spv"),
                              sl_path_join(arena, scratch, "log"), module, diagnostics, error);
    sl_arena_destroy(brief);
    return done;
}

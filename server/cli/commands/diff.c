#include "server/cli/cli.h"

#include "report/diff.h"
#include "server/cli/output.h"
#include "server/cli/saved.h"

static bool has_pair(const sl_diff *diff) {
    SL_EACH (shader, diff->shaders) {
        if (shader->change <= SL_CHANGE_CHEAPER || shader->change == SL_CHANGE_SAME) {
            return true;
        }
    }
    return false;
}

static bool run(sl_cli *cli, sl_error *error) {
    const sl_arguments *arguments = &cli->arguments;
    sl_profile old;
    sl_profile new;
    sl_diff diff;
    if (!sl_cli_read_profile(cli, arguments->words.items[0], &old, error) ||
        !sl_cli_read_profile(cli, arguments->words.items[1], &new, error) ||
        !sl_diff_profiles(cli->arena, &old, &new, arguments->metric, arguments->fail_above, &diff,
                          error)) {
        return false;
    }
    /* A guard that compares nothing must not look like one that passed. */
    bool is_blind = diff.fail_above && !diff.total && !has_pair(&diff);
    diff.fail_above = is_blind ? NULL : diff.fail_above;
    if (arguments->json) {
        sl_show_json(cli->arena, &sl_diff_type, &diff);
    } else {
        sl_page page = sl_page_for(cli->arena, stdout);
        sl_report_diff(&page, &diff, arguments->all);
        sl_show_page(&page, stdout);
    }
    cli->status = diff.over_budget ? SL_EXIT_OVER_BUDGET : 0;
    return !is_blind || SL_FAIL(error, SL_ERROR_MISMATCH,
                                "no shader is in both profiles, so the budget cannot be checked; a "
                                "key is a path from the project's folder, or else the current one");
}

const sl_command sl_command_diff = {
    .name = "diff",
    .usage = "OLD.json NEW.json",
    .summary = "Compare two saved profiles",
    .details = "Shaders are paired by their key, and lines by their text. The exit status is 3 if "
               "a shader got dearer by more than --fail-above.\n\n"
               "Example:\n"
               "  shadeline diff main.json branch.json --fail-above 5",
    .options = SL_FOR_DIFF | SL_TAKES_JSON,
    .fewest_words = 2,
    .most_words = 2,
    .run = run,
};

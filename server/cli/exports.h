/* Profiles and frames on their way to standard output and to the user's files. */
#ifndef SL_SERVER_CLI_EXPORTS_H
#define SL_SERVER_CLI_EXPORTS_H

#include "protocol/frame.h"
#include "server/cli/cli.h"

/* Fails where writing a file that an option names would, for before the work is done. */
bool sl_cli_check_exports(const sl_cli *cli, sl_error *error);

/* Whether one of them goes to standard output, in place of the report. */
bool sl_cli_exports_to_output(const sl_cli *cli);

/* Writes them. `half` may be NULL. */
bool sl_cli_export(const sl_cli *cli, const sl_profile *profile, const sl_half *half,
                   sl_error *error);

/* Prints the report or the JSON, and writes the exports. */
bool sl_cli_present(const sl_cli *cli, const sl_profile *profile, sl_error *error);

/* The same two for a frame, whose exports are --html and --trace. */
bool sl_cli_export_frame(const sl_cli *cli, const sl_frame *frame, sl_error *error);
bool sl_cli_present_frame(const sl_cli *cli, const sl_frame *frame, sl_error *error);

#endif

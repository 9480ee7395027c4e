/* Reading what --json has written. */
#ifndef SL_SERVER_CLI_SAVED_H
#define SL_SERVER_CLI_SAVED_H

#include "protocol/frame.h"
#include "protocol/half.h"
#include "server/cli/cli.h"

typedef struct sl_saved {
    const cJSON *json;         /* as it was saved */
    const sl_frame *frame;     /* NULL if it is a profile */
    const sl_profile *profile; /* that, or the frame's; NULL if the frame has none */
} sl_saved;

/* "-" is standard input. */
bool sl_cli_read_saved(sl_cli *cli, const char *path, sl_saved *saved, sl_error *error);

/* Fails if it is a frame without one. */
bool sl_cli_saved_profile(const char *path, const sl_saved *saved, sl_profile *profile,
                          sl_error *error);

/* Both of the above. */
bool sl_cli_read_profile(sl_cli *cli, const char *path, sl_profile *profile, sl_error *error);

bool sl_cli_read_half(sl_cli *cli, const char *path, sl_half *half, sl_error *error);

#endif

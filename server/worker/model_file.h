/* GPU models as JSON files; docs/models.md describes the format. */
#ifndef SL_SERVER_WORKER_MODEL_FILE_H
#define SL_SERVER_WORKER_MODEL_FILE_H

#include "instrument/cost/model.h"
#include "protocol/models.h"

enum {
    SL_MODEL_FORMAT = 1,
    SL_MODEL_CYCLE_LIMIT = 1000000,
};

/* The sheet has a price for every class, in their order. A model that the file extends is looked
 * for in `folders`, first to last. Fails with SL_ERROR_FILE if the file cannot be read, and with
 * SL_ERROR_PROJECT, naming the fault, if it is not a model. */
bool sl_model_read(sl_arena *arena, const char *path, sl_strings folders, sl_model_sheet *sheet,
                   sl_error *error);

/* The text of a calibration's file. */
const char *sl_model_print(sl_arena *arena, const sl_model_sheet *sheet);

/* Whether the spreads of its prices show that something disturbed their measurement. */
bool sl_model_is_noisy(const sl_model_sheet *sheet);

/* For pricing. It points into the sheet, which is one that sl_model_read made. */
sl_model sl_model_of_sheet(const sl_model_sheet *sheet);

#endif

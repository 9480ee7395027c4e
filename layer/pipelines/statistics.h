/* What the driver says about a pipeline's shaders as the app runs them, without counters. */
#ifndef SL_LAYER_PIPELINES_STATISTICS_H
#define SL_LAYER_PIPELINES_STATISTICS_H

#include "layer/pipelines/versions.h"

/* Locked, but lets go of the lock meanwhile; the pipeline is borrowed. If the job asks for them,
 * gives a driver's report to each tally of the counted version that has had no chance of one. */
void sl_statistics_gather(const sl_pipeline *pipeline, const sl_version *counted);

#endif

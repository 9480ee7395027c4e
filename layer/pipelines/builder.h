/* The thread that creates pipelines, so that neither the app nor the link waits for a compiler. */
#ifndef SL_LAYER_PIPELINES_BUILDER_H
#define SL_LAYER_PIPELINES_BUILDER_H

void *sl_builder_run(void *unused);

#endif

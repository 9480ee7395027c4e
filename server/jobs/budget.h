/* How long a live profile rests, so that its samples take no more than their share of an app's
 * time. What a sample costs is not estimated but observed, as the frames that the app has lost. */
#ifndef SL_SERVER_JOBS_BUDGET_H
#define SL_SERVER_JOBS_BUDGET_H

#include "protocol/app.h"

enum {
    SL_BUDGET_SAMPLES = 3,
};

/* Zeroed at first. Times are in seconds. */
typedef struct sl_budget {
    double share;      /* of the app's time; 0 for that of a live profile */
    double frame_time; /* while the app is left alone; 0 until that is known */
    double costs[SL_BUDGET_SAMPLES];
    uint32_t samples;
} sl_budget;

/* Takes in a stretch without a sample. False if it has too few frames to tell anything. */
bool sl_budget_observe_rest(sl_budget *budget, sl_pace from, sl_pace to);

/* Takes in a stretch with a sample of that many counted frames. */
void sl_budget_observe_sample(sl_budget *budget, sl_pace from, sl_pace to, uint32_t frames);

/* Of one sample; 0 until one has been observed. */
double sl_budget_cost(const sl_budget *budget);

/* After a sample that took this long. */
double sl_budget_rest(const sl_budget *budget, double sample_time);

#endif

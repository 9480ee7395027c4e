#include "server/jobs/budget.h"

#include <math.h>

enum {
    FEWEST_FRAMES = 2,
    DEAREST_COUNTING = 50, /* times a plain frame; far beyond any that has been seen */
};

/* Of the 5% that are promised, a fifth is left for the error in observing it. */
static const double usual_share = 0.04;
static const double shortest_rest = 0.5;
static const double dearest_setting_up = 2;

bool sl_budget_observe_rest(sl_budget *budget, sl_pace from, sl_pace to) {
    if (to.frames < from.frames + FEWEST_FRAMES) {
        return false;
    }
    budget->frame_time = (to.ended_at - from.ended_at) / (double)(to.frames - from.frames);
    return true;
}

/* An app that pauses during a sample has not lost that time to us, hence the upper bound. */
void sl_budget_observe_sample(sl_budget *budget, sl_pace from, sl_pace to, uint32_t frames) {
    if (budget->frame_time <= 0 || to.frames < from.frames) {
        return;
    }
    double usual = budget->frame_time * (double)(to.frames - from.frames);
    double most = dearest_setting_up + DEAREST_COUNTING * budget->frame_time * frames;
    budget->costs[budget->samples++ % SL_BUDGET_SAMPLES] =
        fmin(fmax(to.ended_at - from.ended_at - usual, 0), most);
}

/* The mean, so that over time the rests make up for every sample. */
double sl_budget_cost(const sl_budget *budget) {
    uint32_t count = SL_MIN(budget->samples, SL_BUDGET_SAMPLES);
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += budget->costs[i];
    }
    return count ? total / count : 0;
}

double sl_budget_rest(const sl_budget *budget, double sample_time) {
    double share = budget->share > 0 ? budget->share : usual_share;
    return fmax(sl_budget_cost(budget) / share - sample_time, shortest_rest);
}

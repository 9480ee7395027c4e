#include "layer/meter/clock.h"

#include "base/clock.h"

enum {
    DOMAIN_LIMIT = 16,
    READINGS = 3, /* of which the closest counts: the thread may be interrupted in one */
};

/* In seconds. Two crystals drift apart by some tens of microseconds in that time. */
static const double tie_lifetime = 1;

bool sl_clock_can_calibrate(const sl_instance_calls *calls, VkPhysicalDevice physical) {
    VkTimeDomainEXT domains[DOMAIN_LIMIT];
    uint32_t count = DOMAIN_LIMIT;
    if (!calls->GetPhysicalDeviceCalibrateableTimeDomainsEXT ||
        calls->GetPhysicalDeviceCalibrateableTimeDomainsEXT(physical, &count, domains) < 0) {
        return false;
    }
    bool has_device = false;
    bool has_host = false;
    for (uint32_t i = 0; i < count; i++) {
        has_device |= domains[i] == VK_TIME_DOMAIN_DEVICE_EXT;
        has_host |= domains[i] == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
    }
    return has_device && has_host;
}

bool sl_clock_calibrate(sl_clock_tie *tie, const sl_gpu *gpu) {
    if (!gpu->calibrates) {
        return false;
    }
    if (tie->time > 0 && sl_clock_now() < tie->time + tie_lifetime) {
        return true;
    }
    const VkStructureType type = VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT;
    const VkCalibratedTimestampInfoEXT clocks[] = {
        {type, NULL, VK_TIME_DOMAIN_DEVICE_EXT}, {type, NULL, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT}};
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < READINGS; i++) {
        uint64_t times[SL_COUNT(clocks)];
        uint64_t deviation = 0;
        VkResult result = gpu->calls.GetCalibratedTimestampsEXT(gpu->handle, SL_COUNT(clocks),
                                                                clocks, times, &deviation);
        if (result == VK_SUCCESS && deviation < least) {
            least = deviation;
            *tie = (sl_clock_tie){times[0], (double)times[1] / 1e9};
        }
    }
    return least < UINT64_MAX;
}

void sl_clock_bound(sl_clock_tie *tie, const sl_stamps *stamps, uint64_t began, double submitted) {
    double time = tie->time > 0 ? sl_clock_time_of(tie, stamps, began) : submitted;
    *tie = (sl_clock_tie){began, SL_MAX(time, submitted)};
}

double sl_clock_time_of(const sl_clock_tie *tie, const sl_stamps *stamps, uint64_t ticks) {
    return tie->time + sl_stamps_between(stamps, tie->ticks, ticks) / 1000;
}

#include "world/activity.h"

#include <stdlib.h>

Activity *activity_create(uint32_t slots) {
    uint32_t words = slots / 64 + 1;
    Activity *activity = calloc(1, sizeof *activity + 2 * (size_t)words * sizeof(uint64_t));
    if (activity) activity->words = words;
    return activity;
}

bool activity_tick(Activity *activity) {
    activity->ticks = (activity->ticks + 1) % ACTIVE_TICKS_MIN;
    if (activity->ticks > 0) return false;
    uint64_t *recent = activity->bits + activity->words, changes = activity->changes;
    for (uint32_t word = 0; word < activity->words; word++) {
        activity->changes += activity->bits[word] != recent[word];
        activity->bits[word] = recent[word];
        recent[word] = 0;
    }
    return activity->changes != changes;
}

void activity_stir(Activity *activity, uint32_t index) {
    uint64_t bit = UINT64_C(1) << index % 64;
    activity->changes += !activity_has(activity, index);
    activity->bits[index / 64] |= bit;
    activity->bits[activity->words + index / 64] |= bit;
}

uint32_t activity_count(const Activity *activity) {
    uint32_t count = 0;
    for (uint32_t word = 0; word < activity->words; word++)
        for (uint64_t left = activity->bits[word]; left; left &= left - 1)
            count++;
    return count;
}

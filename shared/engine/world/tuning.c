#include "world/tuning.h"

#include <string.h>

#include "world/ruleset.h"

const char *const TUNING_SWITCH[] = {"false", "true", NULL};

Tuning tuning_default(const Ruleset *ruleset) {
    Tuning tuning = {.ruleset = ruleset};
    for (uint32_t i = 0; i < ruleset->key_count; i++)
        tuning.values[i] = ruleset->keys[i].initial;
    return tuning;
}

void tuning_copy(Tuning *to, const Tuning *from) {
    to->ruleset = from->ruleset;
    memcpy(to->values, from->values, from->ruleset->key_count * sizeof(double));
}

static bool allows(const TuningKey *key, double value) {
    return value >= key->min && value <= key->max && (!key->whole || value == floor(value));
}

bool tuning_set(Tuning *tuning, const TuningKey *key, double value) {
    if (allows(key, value)) tuning->values[key->index] = value;
    return allows(key, value);
}

// In the order of the keys, since a mode's tables have none and the order is hashed.
bool player_tuning_add(PlayerTuning *tuning, const TuningKey *key, double value) {
    uint32_t place = 0;
    while (place < tuning->count && tuning->keys[place] < key->index)
        place++;
    bool is_new = place == tuning->count || tuning->keys[place] != key->index;
    if ((is_new && tuning->count == PLAYER_TUNING_KEYS_MAX) || !allows(key, value)) return false;
    for (uint32_t i = tuning->count; is_new && i > place; i--) {
        tuning->keys[i] = tuning->keys[i - 1];
        tuning->values[i] = tuning->values[i - 1];
    }
    tuning->count += is_new;
    tuning->keys[place] = (uint16_t)key->index;
    tuning->values[place] = value;
    return true;
}

void tuning_apply(Tuning *tuning, const PlayerTuning *changes) {
    for (uint32_t i = 0; i < changes->count; i++)
        tuning->values[changes->keys[i]] = changes->values[i];
}

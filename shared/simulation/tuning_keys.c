#include "simulation/tuning_keys.h"

#include <assert.h>
#include <string.h>

#include "simulation/mechanics.h"

const TuningKey *tuning_key(size_t index) {
    for (const Mechanic *const *mechanic = MECHANICS; *mechanic; mechanic++)
        for (const TuningKey *key = (*mechanic)->tuning; key && key->name; key++)
            if (index-- == 0) return key;
    return NULL;
}

const TuningKey *tuning_find(const char *name) {
    for (size_t i = 0;; i++) {
        const TuningKey *key = tuning_key(i);
        if (!key || strcmp(key->name, name) == 0) return key;
    }
}

Tuning tuning_default(void) {
    Tuning tuning = {0};
    for (size_t i = 0; tuning_key(i); i++) {
        bool allowed = tuning_set(&tuning, tuning_key(i), tuning_key(i)->initial);
        assert(allowed);
        (void)allowed;
    }
    return tuning;
}

double tuning_get(const Tuning *tuning, const TuningKey *key) {
    const void *value = (const uint8_t *)tuning + key->offset;
    return key->type == TUNING_NUMBER ? *(const double *)value : *(const int32_t *)value;
}

bool tuning_set(Tuning *tuning, const TuningKey *key, double value) {
    if (!(value >= key->min && value <= key->max)) return false;
    void *target = (uint8_t *)tuning + key->offset;
    if (key->type == TUNING_NUMBER)
        *(double *)target = value;
    else if (value == floor(value))
        *(int32_t *)target = (int32_t)value;
    else
        return false;
    return true;
}

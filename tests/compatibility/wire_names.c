// Prints what clients and replays match by name or by number, for surface.py.
#include <stdio.h>

#include "close_reason.h"
#include "simulation/mechanics.h"
#include "simulation/tuning_keys.h"
#include "world/event.h"

int main(void) {
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
        Layout layout;
        mechanics_layout(kind, &layout);
        for (const Field *field = layout.fields; field < layout.fields + layout.count; field++)
            printf("wire kind %u field %s: type %u, %u bytes\n", kind, field->name, field->type, field->size);
    }
    for (uint32_t i = 0; i < EVENT_TYPES; i++)
        printf("wire event %s = %u\n", event_name(i), i);
    for (uint32_t i = 0; i < REASON_COUNT; i++)
        printf("wire event reason %s = %u\n", reason_name(i), i);
    for (uint32_t i = 0; i < CLOSE_REASONS; i++)
        printf("wire close reason %s = %u\n", close_reason_name(i), i);
    const TuningKey *key;
    for (size_t i = 0; (key = tuning_key(i)); i++) {
        printf("tuning %s\n", key->name);
        for (int choice = 0; key->choices && key->choices[choice]; choice++)
            printf("tuning %s: %s = %d\n", key->name, key->choices[choice], choice);
    }
    return 0;
}

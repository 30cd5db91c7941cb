#include "simulation/mechanics.h"

extern const Mechanic HEALTH_MECHANIC, GRAB_MECHANIC, ROPE_MECHANIC, WALK_MECHANIC, CRATE_MECHANIC;

const Mechanic *const MECHANICS[] = {
    &PLAYER_MECHANIC, //
    &HEALTH_MECHANIC, //
    &GRAB_MECHANIC,   //
    &ROPE_MECHANIC,   //
    &WALK_MECHANIC,   //
    &CRATE_MECHANIC,  //
    NULL,
};

const EntityKind *mechanics_layout(uint32_t kind, Layout *layout) {
    const EntityKind *found = NULL;
    layout->count = 0;
    for (const Mechanic *const *mechanic = MECHANICS; *mechanic; mechanic++)
        if ((*mechanic)->entity_kind && (*mechanic)->entity_kind->kind == kind)
            found = (*mechanic)->entity_kind;
    if (found) layout_append(layout, found->fields);
    for (const Mechanic *const *mechanic = MECHANICS; *mechanic && kind == KIND_PLAYER; mechanic++)
        layout_append(layout, (*mechanic)->player_fields);
    return found;
}

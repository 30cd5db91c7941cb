#include "simulation/mechanics.h"

extern const Mechanic HEALTH_MECHANIC, GRAB_MECHANIC, ROPE_MECHANIC, WALK_MECHANIC, CRATE_MECHANIC,
    AIRCRAFT_MECHANIC, PILOT_MECHANIC, GUN_MECHANIC, BULLET_MECHANIC, THROW_MECHANIC, BOOMERANG_MECHANIC,
    BOMB_MECHANIC, CROSSING_MECHANIC;

const Mechanic *const MECHANICS[] = {
    &AIRCRAFT_MECHANIC,  //
    &PLAYER_MECHANIC,    //
    &HEALTH_MECHANIC,    //
    &PILOT_MECHANIC,     //
    &GRAB_MECHANIC,      //
    &ROPE_MECHANIC,      //
    &WALK_MECHANIC,      //
    &CROSSING_MECHANIC,  //
    &CRATE_MECHANIC,     //
    &GUN_MECHANIC,       //
    &BULLET_MECHANIC,    //
    &THROW_MECHANIC,     //
    &BOOMERANG_MECHANIC, //
    &BOMB_MECHANIC,      //
    NULL,
};

const EntityKind *mechanics_layout(uint32_t kind, Layout *layout) {
    const EntityKind *found = NULL;
    layout->count = layout->piece_count = 0;
    for (const Mechanic *const *mechanic = MECHANICS; *mechanic; mechanic++)
        if ((*mechanic)->entity_kind && (*mechanic)->entity_kind->kind == kind)
            found = (*mechanic)->entity_kind;
    if (found) layout_append(layout, found->fields);
    for (const Mechanic *const *mechanic = MECHANICS; *mechanic && kind == KIND_PLAYER; mechanic++)
        layout_append(layout, (*mechanic)->player_fields);
    return found;
}

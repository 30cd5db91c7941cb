// The list of mechanics, in the order in which they act.
#pragma once

#include "world/mechanic.h"

// Ends with NULL.
extern const Mechanic *const MECHANICS[];

// The mechanic that steps the players. Entities listed before it move before them, and the rest after.
extern const Mechanic PLAYER_MECHANIC;

// Every field of a kind, whichever mechanic brings it. Returns NULL for a kind without entities.
const EntityKind *mechanics_layout(uint32_t kind, Layout *layout);

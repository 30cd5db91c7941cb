// The inputs of one step, as the step took them: guesses, late claims and clamped lags included.
#pragma once

#include "stream.h"
#include "world/world.h"

enum { STEP_INPUT_BYTES_MAX = 160 };

// One for each living player, in order. Both arrays go by player index. `before` holds what each was last
// time, starts as zeros, and is brought up to date.
void step_inputs_serialize(Stream *stream, const World *world, Input *inputs, Input *before);

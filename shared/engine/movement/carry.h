// What platforms do to a body before it moves by itself.
#pragma once

#include "movement/motion.h"

// Carries the body with its own platform through the tick, and lets every platform push it.
void carry_and_push(Motion *motion);

// What platforms do to a body before it moves by itself.
#pragma once

#include "movement/motion.h"

void carry_with_platform(Motion *motion);
void push_by_platforms(Motion *motion);

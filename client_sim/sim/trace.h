// The state after a tick, as one line of JSON.
#pragma once

#include <stdio.h>

#include "sim/playback.h"

void trace_write(const Playback *playback, FILE *out);

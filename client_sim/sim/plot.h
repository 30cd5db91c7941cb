// A run as an SVG: paths from above and from the side, and speed over time.
#pragma once

#include <stdio.h>

#include "sim/recording.h"

void plot_write(const Recording *recording, const Playback *playback, const char *title, FILE *out);

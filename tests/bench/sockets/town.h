// A level for any number of players at one density.
#pragma once

#include <stdint.h>

// A block for each player, with a spawn and a tower to swing from, so 100 players have the area of `city`.
// Returns the path of a scratch file.
const char *town_write(uint32_t players);

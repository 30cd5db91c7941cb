// What bots make of a level: the places that they cannot get to, and a picture.
#pragma once

#include <stdio.h>

#include "import/level_builder.h"
#include "navigation/navigation.h"

// Of spawns that are cut off from the others, and of checkpoints and things that no spawn leads to.
void ways_check(const Navigation *navigation, const Level *level, const Tuning *tuning, bool checks_spawns,
                Warnings *warnings);
void ways_draw(const Navigation *navigation, const Level *level, const Tuning *tuning, FILE *out);

extern const char *const LINK_NAMES[LINK_TYPES]; // plural
uint32_t ways_count(const Navigation *navigation, LinkType type);

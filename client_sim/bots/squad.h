// One thread's share of a swarm: its bots, their copy of the level, and when each is due.
#pragma once

#include "swarm.h"

typedef struct Squad Squad;

// Takes every `step`th bot from `first` on. NULL when out of memory.
Squad *squad_create(const SwarmOptions *options, uint32_t first, uint32_t step, double start);
void squad_destroy(Squad *squad);

// Starts and runs some bots that are due. Returns when to call it again, at most 20 ms from now.
double squad_run(Squad *squad);

void squad_add_to(const Squad *squad, SwarmTotals *totals);

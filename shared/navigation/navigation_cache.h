// Navigation on order. A level's is built once, on a thread of its own, and kept by the level's hash: in
// memory for the last few levels, and on disk if there is a folder.
#pragma once

#include "navigation/navigation.h"

typedef struct NavigationOrder NavigationOrder;

// It starts no work yet. The level must outlive it. NULL when out of memory.
NavigationOrder *navigation_order(const Level *level, uint64_t level_hash, const Tuning *tuning,
                                  uint32_t tick_rate);
// Any work under way stops within a few milliseconds. Takes NULL.
void navigation_order_end(NavigationOrder *order);

// The first call starts the work, and it is NULL until that is done. Any thread may ask. `folder` may be
// NULL.
const Navigation *navigation_poll(NavigationOrder *order, const char *folder);
// For an order that only this thread uses. NULL when out of memory.
const Navigation *navigation_await(NavigationOrder *order);

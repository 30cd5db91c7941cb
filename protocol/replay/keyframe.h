// A world's exact state, and the history behind it that lag compensation reads.
#pragma once

#include "schema.h"
#include "world/history.h"

// The most that a replay's history may hold, in ticks and in entities over all of them.
enum { REPLAY_HISTORY_TICKS_MAX = 256, REPLAY_HISTORY_CELLS_MAX = 1 << 21 };

// Every slot that was ever used: an empty one's generation decides the next id. A reader's world must have
// the schema's capacities and fields. Reading fails on state that is not safe to simulate.
void keyframe_serialize(Stream *stream, const Schema *schema, World *world);
size_t keyframe_bytes_max(const World *world);

// Reading makes a history for a world that has just read the keyframe of the same tick. history_free is safe
// whether or not it fails, if the history was zeroed.
void history_serialize(Stream *stream, const Schema *schema, World *world, History *history);
size_t history_bytes_max(const History *history);

// Simulates a replay again from its first keyframe, commands and inputs, and compares every tick.
#pragma once

#include "base/error.h"
#include "replay/setup.h"

typedef enum {
    VERDICT_SAME,
    VERDICT_DIFFERS,
    VERDICT_OTHER_SIMULATION, // this release cannot tell
    VERDICT_UNREADABLE,
} Verdict;

typedef struct {
    Verdict verdict;
    uint64_t tick;  // the first that differs, or else the last that was reached
    char field[96]; // the first that differs, such as "player.velocity"
    Error account;  // of any verdict, for people
} Verification;

void replay_verify(const Replay *replay, const Schema *schema, Verification *result);

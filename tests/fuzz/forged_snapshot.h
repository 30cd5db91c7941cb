// Snapshots that are well formed and hold absurd state. Flipping bits in a real one seldom makes such a
// thing.
#pragma once

#include "client_state.h"
#include "fuzz/script.h"
#include "math/hash.h"

// Takes from the script an entity of the client's and some changes to it, and gives the next snapshot with
// that entity in its exact state or its records.
Message forged_snapshot_take(Stream *script, const Match *match);
void forged_snapshot_put_random(Stream *script, Random *random);

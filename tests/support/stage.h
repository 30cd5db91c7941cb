// Short scripted scenes on the fake network.
#pragma once

#include "support/arena.h"
#include "support/check.h"
#include "support/fake_match.h"

// Adds a spawn, where the next player to join stands.
void stage_spawn(LevelSource *source, Vec3 feet);

// A match on that level, with `players` settled guests on `link`. `options` may be NULL.
FakeMatch *stage_open(LevelSource *source, const RoomOptions *options, LinkConditions link, uint32_t players);

// Holds just these buttons, and moves so, for a while.
void stage_hold(Guest *guest, uint32_t buttons, double forward, double seconds);

Vec3 stage_server_position(const Guest *guest);

#define assert_uncorrected(guest) check_uncorrected(guest, __FILE__, __LINE__)
void check_uncorrected(const Guest *guest, const char *file, int line);

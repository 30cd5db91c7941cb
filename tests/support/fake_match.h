// What tests add to a fake match.
#pragma once

#include "fake/match.h"
#include "support/stock.h"

// 64 seats at 60 Hz, with the default tuning.
RoomOptions fake_room_options(void);

// The match takes the level. `options` may be NULL.
FakeMatch *fake_match_create(Level *level, const RoomOptions *options, uint64_t seed);
// On a built-in level or a file, with its tuning.
FakeMatch *fake_match_open(const char *name, const RoomOptions *options, uint64_t seed);
void fake_match_destroy(FakeMatch *match);
// The match takes the level, and frees the old one at once. `options` may be NULL, to keep them.
void fake_match_change_level(FakeMatch *match, Level *level, const RoomOptions *options);
// A built-in level or a file, which may change the tuning.
Level *fake_level_open(const char *name, Tuning *tuning);

// Until every guest plays, and their clocks have settled.
void fake_match_settle(FakeMatch *match);

// The counts of all who have not left.
gn_stats fake_match_totals(const FakeMatch *match);
Vec3 server_position(const FakeMatch *match, const Entity *entity);
// As that client draws it.
Vec3 guest_sees(const Guest *guest, gn_id id);
void guest_aim_at(Guest *guest, Vec3 point);
// Takes all of its events, and counts those of one type and, if not NULL, reason.
uint32_t guest_take_events(Guest *guest, const char *type, const char *reason);

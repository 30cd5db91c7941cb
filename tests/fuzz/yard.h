// What the targets share: a level with everything within reach of its spawns, and ways to play in it.
#pragma once

#include "support/fake_match.h"
#include "support/stock.h"

enum { YARD_SEATS = 3 };

Level *yard_build(void);
// Made on first use, and kept.
const Level *yard_level(void);
const CompiledLevel *yard_compiled(void);

// All but the host.
RoomOptions yard_room_options(void);

// Gives every guest new controls at random.
void yard_stir(FakeMatch *match);

// Each aborts on a number in the state that is not finite.
void require_finite_world(const World *world);
// Steps a player who tries every button.
void play_briefly(const Level *level, const Tuning *tuning);

void require_plain_text(const char *text, size_t length_max);

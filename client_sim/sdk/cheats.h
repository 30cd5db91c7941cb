// What a modified client might try, for testing servers. Each does nothing for another cheat, or for none.
#pragma once

#include "grapnel.h"
#include "input_packet.h"
#include "world/mechanic.h"

void cheat_alter_input(gn_cheat cheat, Input *input);

// Returns whether it replaced the honest claim.
bool cheat_forge_claim(gn_cheat cheat, const World *world, const Player *player, Input *input, uint32_t hand);

// After the honest packet has gone: turns it into the `index`-th further one, or returns false.
// `held_before` is the buttons of the packet before it.
bool cheat_forge_packet(gn_cheat cheat, InputPacket *packet, uint16_t held_before, uint32_t index);

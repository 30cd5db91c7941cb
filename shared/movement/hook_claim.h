// Making and judging hook claims. An honest client runs the server's check before it sends one.
#pragma once

#include "world/mechanic.h"

// Whether it will be empty and out of its cooldown, that many ticks from now.
static inline bool hand_is_ready(const World *world, const Rope *rope, uint32_t ticks_ahead) {
    return !rope->attached && rope->ticks + ticks_ahead >= world_ticks(world, world->tuning.rope.cooldown);
}

// REASON_NONE, or why the input's claim for that hand is refused. Changes nothing.
Reason hook_claim_check(const World *world, const Player *player, uint32_t hand, const Input *input);

// Aim assist: the hookable point in range that is nearest to the centre of the view. `made` is false if
// there is none. `point`, if not NULL, gets it in the world as the player sees it.
HookClaim hook_claim_assisted(const World *world, const Player *player, Aim aim, uint16_t view_lag,
                              Vec3 *point);

// A claim on a point in the world, whether or not anything is there. It names the body whose surface is
// nearest, and the true distance.
HookClaim hook_claim_at(const World *world, const Player *player, Vec3 point, uint16_t view_lag);

// Fighting: close in on a player, circle them, shoot with lead and throw the boomerang.
#include "mind.h"

#include <stdio.h>

#define GUN_RANGE 70.0
#define BOOMERANG_RANGE 22.0
#define STANDING_SPEED 0.5

// Whoever stands still may have just come, and be reading the controls.
static bool is_spared(const Bot *bot, const gn_body *other) {
    gn_player player = {sizeof player};
    return other->id == bot->self.id ||
           (bot->behavior == BEHAVIOR_MIXED && length(other->velocity) < STANDING_SPEED) ||
           (bot->player.team && gn_client_get_player(bot->client, other->id, &player) &&
            player.team == bot->player.team);
}

static double cost(const Bot *bot, const gn_body *other) {
    if (is_spared(bot, other) || (other->flags & GN_BODY_HIDDEN)) return INFINITY;
    return 1 + length(minus(other->position, bot->self.position));
}

// Of the weapon in hand. NaN without one.
static double weapon_key(const Bot *bot, const char *key) {
    gn_player self = {sizeof self};
    char name[64];
    if (!gn_client_get_player(bot->client, bot->self.id, &self)) return NAN;
    snprintf(name, sizeof name, "%s.%s", self.weapon, key);
    return gn_client_tuning(bot->client, name);
}

bool behave_fight(Bot *bot) {
    gn_body enemy;
    if (!bot_target(bot, GN_KIND_PLAYER, cost, &enemy) || isinf(cost(bot, &enemy))) return false;
    gn_vec3 offset = minus(enemy.position, bot->self.position);
    double distance = length(offset);
    Task *task = &bot->task;
    // Looking and choosing a side a few times a second is enough.
    if (bot->now >= task->step_until) {
        bot->bullet_speed = weapon_key(bot, "instant") == 0 ? fmax(weapon_key(bot, "speed"), 1) : INFINITY;
        bot->weapon_range = weapon_key(bot, "range") > 0 ? weapon_key(bot, "range") : GUN_RANGE;
        bool visible = distance < GUN_RANGE &&
                       bot_clearance(bot, bot->self.position, direction(yaw_of(offset), pitch_of(offset)),
                                     distance) >= distance;
        task->step = !visible                                    ? 0
                     : task->step && bot_random(bot, 0, 1) < 0.8 ? task->step
                     : bot_random(bot, 0, 1) < 0.5               ? -1
                                                                 : 1;
        task->step_until = bot->now + 0.25;
    }
    if (!task->step) {
        bot_go_to(bot, enemy.position);
        return true;
    }
    gn_vec3 lead = plus_scaled(offset, enemy.velocity, distance / bot->bullet_speed);
    bool aimed = bot_look(bot, yaw_of(lead), pitch_of(lead)) < 3;
    bot_move(bot, yaw_of(offset) + task->step * (distance > fmin(15, bot->weapon_range) ? 40 : 90), 1);
    if (aimed && distance < 1.5 * bot->weapon_range) bot->controls.buttons |= GN_BUTTON_FIRE;
    if (aimed && distance < BOOMERANG_RANGE && bot_random(bot, 0, 2) < bot->dt)
        bot->controls.buttons |= GN_BUTTON_THROW;
    return true;
}

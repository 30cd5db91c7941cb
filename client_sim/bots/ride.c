// Riding: get onto a platform, then stand, stroll and jump on it.
#include "mind.h"

enum { STANDING, STROLLING, JUMPING, STEPS };

static double top_above_feet(const Bot *bot, const gn_body *platform) {
    return platform->position.y + platform->half_size.y - (bot->self.position.y - bot->self.half_size.y);
}

static double cost(const Bot *bot, const gn_body *platform) {
    if (fmin(platform->half_size.x, platform->half_size.z) < 1.2) return INFINITY;
    return 1 + flat_length(minus(platform->position, bot->self.position)) +
           20 * fmax(top_above_feet(bot, platform) - 1, 0);
}

static void pass_time_on(Bot *bot, const gn_body *platform) {
    Task *task = &bot->task;
    if (bot->now >= task->step_until) {
        task->step = (int)bot_random(bot, 0, STEPS);
        task->step_until = bot->now + bot_random(bot, 0.5, 3);
        bot->heading = bot_random(bot, -180, 180);
    }
    gn_vec3 to_centre = minus(platform->position, bot->self.position);
    bool near_edge = flat_length(to_centre) > fmin(platform->half_size.x, platform->half_size.z) - 0.9;
    if (near_edge) bot->heading = yaw_of(to_centre) + bot_random(bot, -30, 30);
    bot_look(bot, bot->heading, 0);
    if (near_edge || task->step == STROLLING)
        bot_move(bot, bot->heading, 0.5);
    else if (task->step == JUMPING && bot->player.grounded)
        bot->controls.buttons |= GN_BUTTON_JUMP;
}

bool behave_ride(Bot *bot) {
    gn_body platform = {sizeof platform};
    if (gn_client_get_body(bot->client, bot->self.platform, &platform)) {
        pass_time_on(bot, &platform);
        return true;
    }
    if (!bot_target(bot, GN_KIND_PLATFORM, cost, &platform)) return false;
    gn_vec3 goal = platform.position;
    goal.y = bot->self.position.y;
    bot_go_to(bot, goal);
    bool beside = flat_length(minus(goal, bot->self.position)) < flat_length(platform.half_size) + 1.5;
    if (beside && top_above_feet(bot, &platform) > 0.3 && bot->player.grounded)
        bot->controls.buttons |= GN_BUTTON_JUMP;
    return true;
}

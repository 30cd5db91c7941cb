// Playing a game that it knows nothing of: head for the point that the mode shows as "goal" and fight those
// of other teams, or else try every button.
#include "mind.h"

// Of a goal that all share.
#define DEFENDED_RADIUS 4.0
// On average, a mashed button is up and down for this long.
#define SECONDS_UP 0.8
#define SECONDS_DOWN 0.3

static bool find_goal(const Bot *bot, gn_id owner, gn_vec3 *goal) {
    gn_value value = {sizeof value};
    bool found = gn_client_get_value(bot->client, owner, "goal", &value) && value.type == GN_VALUE_POINT;
    *goal = value.point;
    return found;
}

bool behave_by_mode(Bot *bot) {
    gn_vec3 goal;
    if (find_goal(bot, bot->self.id, &goal)) {
        bot_go_to(bot, goal);
    } else if (find_goal(bot, 0, &goal)) {
        if (flat_length(minus(goal, bot->self.position)) > DEFENDED_RADIUS || !behave_fight(bot))
            bot_go_to(bot, goal);
    } else if (bot->player.team) {
        if (!behave_fight(bot)) bot_swing(bot, NULL);
    } else {
        return false;
    }
    return true;
}

void behave_mash(Bot *bot) {
    bot_walk(bot, NULL);
    gn_button button = {sizeof button};
    for (uint32_t i = 0; gn_client_get_button(bot->client, i, &button); i++) {
        if (button.bit != GN_BUTTON_JUMP && button.bit < GN_BUTTON_SPARE) continue;
        if (bot_random(bot, 0, bot->mashed & button.bit ? SECONDS_DOWN : SECONDS_UP) < bot->dt)
            bot->mashed ^= button.bit;
    }
    bot->controls.buttons |= bot->mashed;
}

// Playing to the mode: head for the point that it shows as "goal", and fight those of other teams.
#include "mind.h"

// Of a goal that all share.
#define DEFENDED_RADIUS 4.0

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

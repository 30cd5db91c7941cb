// Finding a way through any level by feel, with rays and no map.
#include "mind.h"

#define LOOK_AHEAD 40.0
// A roaming bot turns back before it leaves the part of a level that has something in it.
#define ROAM_RADIUS 250.0
#define STUCK_SECONDS 1.5

enum { HEADINGS_TRIED = 10 };

static bool has_floor(const Bot *bot, gn_vec3 point) {
    return bot_clearance(bot, point, (gn_vec3){0, -1, 0}, 400) < 400;
}

static double heading_score(Bot *bot, double yaw, const gn_vec3 *goal) {
    gn_vec3 position = bot->self.position, way = direction(yaw, 0);
    double range = goal ? fmin(LOOK_AHEAD, flat_length(minus(*goal, position))) : LOOK_AHEAD;
    double clear = bot_clearance(bot, position, way, range);
    double score =
        clear / fmax(range, 0.1) + 0.35 * cos(turn_between(bot->heading, yaw) / DEGREES_PER_RADIAN);
    if (clear < fmin(2, range / 2)) score -= 1;
    if (!has_floor(bot,
                   plus_scaled(position, way, fmin(0.9 * clear, 3 + flat_length(bot->self.velocity) * 1.5))))
        score -= 2;
    gn_vec3 toward = minus(goal ? *goal : bot->home, position);
    double pull = goal ? 0.9 : fmin(flat_length(toward) / ROAM_RADIUS, 1.5) * 0.3;
    return score + pull * cos(turn_between(yaw_of(toward), yaw) / DEGREES_PER_RADIAN) +
           bot_random(bot, 0, 0.1);
}

static bool is_stuck(Bot *bot) {
    if (bot->now < bot->progress_at) return false;
    bool stuck =
        length(minus(bot->self.position, bot->progress_from)) < 1.5 && bot->now < bot->progress_at + 1;
    bot->progress_from = bot->self.position;
    bot->progress_at = bot->now + STUCK_SECONDS;
    return stuck;
}

void bot_steer(Bot *bot, const gn_vec3 *goal) {
    if (is_stuck(bot)) {
        bot->heading = bot_random(bot, -180, 180);
        bot->detour_until = bot->now + bot_random(bot, 0.5, 1.5);
        bot->controls.buttons |= GN_BUTTON_JUMP;
    }
    if (bot->now < bot->heading_at || bot->now < bot->detour_until) return;
    bot->heading_at = bot->now + bot_random(bot, 0.4, 0.8);
    double best = bot->heading, best_score = heading_score(bot, best, goal) + 0.1;
    double first = goal ? yaw_of(minus(*goal, bot->self.position)) : bot_random(bot, -180, 180);
    for (int i = 0; i < HEADINGS_TRIED && best_score < (goal ? 2.3 : 1.3); i++) {
        double yaw = first + 360.0 * i / HEADINGS_TRIED, score = heading_score(bot, yaw, goal);
        if (score <= best_score) continue;
        best_score = score;
        best = remainder(yaw, 360);
    }
    bot->heading = best;
}

void bot_walk(Bot *bot, const gn_vec3 *goal) {
    bot_steer(bot, goal);
    gn_vec3 toward = goal ? minus(*goal, bot->self.position) : (gn_vec3){0};
    if (goal && flat_length(toward) < 6 && bot->now >= bot->detour_until) bot->heading = yaw_of(toward);
    bot_look(bot, bot->heading, 0);
    bot_move(bot, bot->heading, 1);
    bot->swing = SWING_SEEKING;
    if (!goal && bot_random(bot, 0, 4) < bot->dt) bot->controls.buttons |= GN_BUTTON_JUMP;
}

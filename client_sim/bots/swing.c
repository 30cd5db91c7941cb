// Swinging: pick an anchor ahead and above, pump through the bottom, and let go on the way up.
#include "mind.h"

#define SEEK_SECONDS 0.15

#define HANG_SECONDS_MAX 5.0
#define GROUND_CLEARANCE 2.5
// Of the velocity above the horizontal.
#define RELEASE_DEGREES 25.0

enum { ANCHORS_TRIED = 8 };

static void enter(Bot *bot, SwingPhase phase) {
    bot->swing = phase;
    bot->swing_since = bot->now;
}

// High, well ahead, and not far to one side.
static bool pick_anchor(Bot *bot) {
    gn_vec3 position = bot->self.position, ahead = direction(bot->heading, 0);
    double best = 0;
    for (int i = 0; i < ANCHORS_TRIED; i++) {
        gn_vec3 way = direction(bot->heading + bot_random(bot, -55, 55), bot_random(bot, 20, 70));
        gn_hit hit = {sizeof hit};
        if (!gn_client_cast_ray(bot->client, position, plus_scaled(position, way, 0.9 * bot->reach), &hit) ||
            !hit.hookable)
            continue;
        gn_vec3 offset = minus(hit.point, position);
        double forward = dot(offset, ahead), sideways = flat_length(plus_scaled(offset, ahead, -forward));
        double score = fmin(forward, offset.y) + 0.3 * offset.y - 0.4 * sideways;
        if (offset.y < 2 || forward < 1.5 || score <= best) continue;
        best = score;
        bot->anchor = hit.point;
    }
    return best > 0;
}

static void seek(Bot *bot) {
    bot_look(bot, bot->heading, 20);
    // The rest of a flight is free distance.
    if (bot->now < bot->seek_at || bot->self.velocity.y > 3) return;
    bot->seek_at = bot->now + SEEK_SECONDS;
    if (pick_anchor(bot)) enter(bot, SWING_AIMING);
}

static void aim(Bot *bot) {
    gn_vec3 offset = minus(bot->anchor, bot->self.position);
    if (bot_look(bot, yaw_of(offset), pitch_of(offset)) > 2) {
        if (bot->now - bot->swing_since > 0.5) enter(bot, SWING_SEEKING);
        return;
    }
    gn_hit hit = {sizeof hit};
    bool in_reach = gn_client_find_hook(bot->client, bot->controls.yaw, bot->controls.pitch, &hit);
    enter(bot, in_reach ? SWING_HANGING : SWING_SEEKING);
    if (!in_reach) return;
    bot->controls.buttons |= GN_BUTTON_HOOK | GN_BUTTON_JUMP;
    gn_vec3 midway = plus_scaled(bot->self.position, offset, 0.5);
    bot->ground_below_anchor = midway.y - bot_clearance(bot, midway, (gn_vec3){0, -1, 0}, 2 * bot->reach);
}

static bool should_let_go(const Bot *bot, const gn_rope *rope) {
    gn_vec3 velocity = bot->self.velocity,
            from_pivot = minus(bot->self.position, rope->points[rope->point_count - 2]);
    double held = bot->now - bot->swing_since;
    bool past = dot(from_pivot, direction(bot->heading, 0)) > 0;
    if (past && (pitch_of(velocity) > RELEASE_DEGREES || bot->player.grounded)) return true;
    return held > HANG_SECONDS_MAX || (held > 1 && length(velocity) < 2) || from_pivot.y > 0;
}

static void hang(Bot *bot) {
    bot_look(bot, bot->heading, 20);
    gn_rope rope = {sizeof rope};
    bool attached = gn_client_get_rope(bot->client, bot->self.id, 0, &rope);
    // The press may not have reached a tick yet.
    if (attached ? should_let_go(bot, &rope) : bot->now - bot->swing_since > 0.1) {
        enter(bot, SWING_SEEKING);
        bot->seek_at = bot->now + bot->cooldown;
        return;
    }
    bot->controls.buttons |= GN_BUTTON_HOOK;
    bool would_scrape = rope.points[0].y - rope.length < bot->ground_below_anchor + GROUND_CLEARANCE;
    if (attached && (would_scrape || bot->player.grounded)) bot->controls.buttons |= GN_BUTTON_REEL_IN;
}

void bot_swing(Bot *bot, const gn_vec3 *goal) {
    if (bot->swing != SWING_HANGING) bot_steer(bot, goal);
    if (bot->swing == SWING_SEEKING)
        seek(bot);
    else if (bot->swing == SWING_AIMING)
        aim(bot);
    else
        hang(bot);
    bot_move(bot, bot->heading, 1); // on a rope, this is the pump
}

void bot_go_to(Bot *bot, gn_vec3 goal) {
    gn_vec3 toward = minus(goal, bot->self.position);
    if (flat_length(toward) > 60 || toward.y > 4)
        bot_swing(bot, &goal);
    else
        bot_walk(bot, &goal);
}

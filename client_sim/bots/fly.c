// Flying: board an aircraft, tour the sky above the level, fire now and then, and bail out.
#include "mind.h"

#define CRUISE_HEIGHT 80.0 // above the level's highest point
#define BANK_MAX 60.0

static double cost(const Bot *bot, const gn_body *aircraft) {
    gn_vec3 offset = minus(aircraft->position, bot->self.position);
    return aircraft->flags & GN_BODY_RESTING ? 1 + flat_length(offset) + 5 * fabs(offset.y) : INFINITY;
}

static gn_vec3 rotated(gn_quat q, gn_vec3 v) {
    gn_vec3 twice = {2 * (q.y * v.z - q.z * v.y), 2 * (q.z * v.x - q.x * v.z), 2 * (q.x * v.y - q.y * v.x)};
    gn_vec3 across = {q.y * twice.z - q.z * twice.y, q.z * twice.x - q.x * twice.z,
                      q.x * twice.y - q.y * twice.x};
    return plus_scaled(plus_scaled(v, twice, q.w), across, 1);
}

static void pick_waypoint(Bot *bot) {
    gn_vec3 min, max;
    if (!gn_client_get_bounds(bot->client, &min, &max)) min = max = bot->home;
    bot->task.spot = (gn_vec3){bot_random(bot, min.x, max.x), max.y + CRUISE_HEIGHT * bot_random(bot, 1, 2),
                               bot_random(bot, min.z, max.z)};
    bot->task.step_until = bot->now + bot_random(bot, 4, 10);
    bot->task.step = (int)bot_random(bot, 1, 5);
}

// Banks into the turn, and puts the nose toward the waypoint with pitch and rudder.
static void pilot(Bot *bot, const gn_body *aircraft) {
    if (bot->now >= bot->task.step_until || bot->task.target != aircraft->id || !bot->task.step)
        pick_waypoint(bot);
    bot->task.target = aircraft->id;
    gn_vec3 nose = rotated(aircraft->rotation, (gn_vec3){0, 0, -1}),
            wing = rotated(aircraft->rotation, (gn_vec3){1, 0, 0});
    gn_vec3 up = rotated(aircraft->rotation, (gn_vec3){0, 1, 0}),
            offset = minus(bot->task.spot, aircraft->position);
    bool climbing_out = offset.y > 2 * CRUISE_HEIGHT;
    double turn = climbing_out ? 0 : within(turn_between(yaw_of(nose), yaw_of(offset)), 40);
    gn_vec3 wanted = direction(yaw_of(nose) + turn, within(offset.y / 2, climbing_out ? 50 : 25));
    double bank = atan2(-wing.y, up.y) * DEGREES_PER_RADIAN;

    gn_controls *controls = &bot->controls;
    controls->stick_pitch = 3 * dot(wanted, up);
    controls->stick_yaw = -3 * dot(wanted, wing);
    controls->stick_roll = (within(-2 * turn, BANK_MAX) - bank) / 60;
    controls->throttle = bot->task.step % 2;
    if (bot->task.step == 4) controls->buttons |= GN_BUTTON_FIRE;
    bot_look(bot, yaw_of(nose), pitch_of(nose));
    // One that has moved on to another behaviour jumps out while it is over the level.
    if (bot->current != BEHAVIOR_FLY &&
        bot_clearance(bot, raised(aircraft->position, -10), (gn_vec3){0, -1, 0}, 1000) < 1000)
        controls->buttons |= GN_BUTTON_USE;
}

bool behave_fly(Bot *bot) {
    gn_body aircraft = {sizeof aircraft};
    if (gn_client_get_body(bot->client, bot->player.aircraft, &aircraft)) {
        pilot(bot, &aircraft);
        return true;
    }
    bot->task.step = 0;
    if (!bot_target(bot, GN_KIND_AIRCRAFT, cost, &aircraft)) return false;
    bot_go_to(bot, aircraft.position);
    bool beside = length(minus(aircraft.position, bot->self.position)) < length(aircraft.half_size) + 1;
    if (beside && bot_random(bot, 0, 0.2) < bot->dt) bot->controls.buttons |= GN_BUTTON_USE;
    return true;
}

// A bot's eyes and hands.
#include "mind.h"

#define TURN_DEGREES_PER_SECOND 600.0

enum { BODIES_CONSIDERED_MAX = 256 };

double bot_random(Bot *bot, double low, double high) {
    uint64_t mixed = bot->random += UINT64_C(0x9e3779b97f4a7c15);
    for (int i = 0; i < 2; i++)
        mixed = (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return low + (high - low) * (double)(mixed >> 11) * 0x1p-53;
}

double bot_clearance(const Bot *bot, gn_vec3 from, gn_vec3 way, double range) {
    gn_hit hit = {sizeof hit};
    return gn_client_cast_ray(bot->client, from, plus_scaled(from, way, range), &hit)
               ? length(minus(hit.point, from))
               : range;
}

double bot_look(Bot *bot, double yaw, double pitch) {
    gn_controls *controls = &bot->controls;
    double step = TURN_DEGREES_PER_SECOND * bot->dt;
    controls->yaw = remainder(controls->yaw + within(turn_between(controls->yaw, yaw), step), 360);
    controls->pitch += within(pitch - controls->pitch, step);
    return hypot(turn_between(controls->yaw, yaw), pitch - controls->pitch);
}

void bot_move(Bot *bot, double yaw, double effort) {
    gn_vec3 local = direction(yaw - bot->controls.yaw, 0);
    bot->controls.move_right = local.x * effort;
    bot->controls.move_forward = -local.z * effort;
}

bool bot_target(Bot *bot, gn_kind kind, double (*cost)(const Bot *bot, const gn_body *body),
                gn_body *target) {
    *target = (gn_body){sizeof *target};
    if (bot->now >= bot->task.retarget_at) {
        gn_id ids[BODIES_CONSIDERED_MAX], best = 0;
        size_t count = gn_client_list(bot->client, kind, ids, BODIES_CONSIDERED_MAX);
        double least = INFINITY;
        for (size_t i = 0; i < count && i < BODIES_CONSIDERED_MAX; i++) {
            if (!gn_client_get_body(bot->client, ids[i], target)) continue;
            // A little chance spreads a crowd over its choices, and a little loyalty stops dithering.
            double price = cost(bot, target) * (ids[i] == bot->task.target ? 0.8 : bot_random(bot, 1, 1.5));
            if (price >= least) continue;
            least = price;
            best = ids[i];
        }
        bot->task.target = best;
        bot->task.retarget_at = bot->now + bot_random(bot, 1.5, 3);
    }
    return gn_client_get_body(bot->client, bot->task.target, target);
}

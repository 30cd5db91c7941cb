#include <stdlib.h>

#include "mind.h"

// Thinking more often than the fastest tick would change nothing.
#define THINK_SECONDS_MIN (1 / 140.0)

const char *const BEHAVIOR_NAMES[] = {"mixed", "idle", "walk", "swing", "ride", "crate",
                                      "fight", "fly",  "mash", "play",  NULL};

static Bot knowing_nothing(gn_client *client, Behavior behavior, Playbook *playbook, uint64_t seed) {
    return (Bot){.client = client,
                 .behavior = behavior,
                 .current = behavior,
                 .random = seed,
                 .self.size = sizeof(gn_body),
                 .player.size = sizeof(gn_player),
                 .now = -INFINITY,
                 .pilot = {playbook, client, seed}};
}

Bot *bot_create(gn_client *client, Behavior behavior, Playbook *playbook, uint64_t seed) {
    Bot *bot = malloc(sizeof *bot);
    if (bot) *bot = knowing_nothing(client, behavior, playbook, seed);
    return bot;
}

void bot_destroy(Bot *bot) {
    if (bot) autopilot_rest(&bot->pilot);
    free(bot);
}

static void wake_up(Bot *bot) {
    bot->home = bot->self.position;
    bot->heading = bot_random(bot, -180, 180);
    bot->controls.yaw = bot->player.yaw;
    bot->reach = gn_client_tuning(bot->client, "rope.max_length");
    bot->cooldown = gn_client_tuning(bot->client, "rope.cooldown") + 0.05;
}

static void vary(Bot *bot) {
    static const Behavior CHOICES[] = {BEHAVIOR_SWING, BEHAVIOR_SWING, BEHAVIOR_SWING, BEHAVIOR_WALK,
                                       BEHAVIOR_RIDE,  BEHAVIOR_CRATE, BEHAVIOR_FIGHT, BEHAVIOR_FLY};
    if (bot->now < bot->switch_at) return;
    size_t count = sizeof CHOICES / sizeof *CHOICES;
    bot->current = CHOICES[(size_t)bot_random(bot, 0, (double)count)];
    bot->switch_at = bot->now + bot_random(bot, 10, 25);
    bot->task = (Task){0};
}

static void behave(Bot *bot) {
    if (bot->player.frozen) return;
    bool busy = true;
    switch (bot->player.aircraft ? BEHAVIOR_FLY : bot->current) {
    case BEHAVIOR_IDLE: break;
    case BEHAVIOR_WALK: bot_walk(bot, NULL); break;
    case BEHAVIOR_RIDE: busy = behave_ride(bot); break;
    case BEHAVIOR_CRATE: busy = behave_crate(bot); break;
    case BEHAVIOR_FIGHT: busy = behave_fight(bot); break;
    case BEHAVIOR_FLY: busy = behave_fly(bot); break;
    case BEHAVIOR_MASH: behave_mash(bot); break;
    default: busy = false;
    }
    if (!busy) bot_swing(bot, NULL);
}

void bot_think(Bot *bot, double now) {
    if (gn_client_state(bot->client) == GN_STATE_LOADING) {
        autopilot_rest(&bot->pilot);
        *bot = knowing_nothing(bot->client, bot->behavior, bot->pilot.playbook, bot->random);
        gn_client_set_controls(bot->client, &bot->controls);
        return;
    }
    gn_id id = gn_client_player_id(bot->client);
    if (now - bot->now < THINK_SECONDS_MIN || !gn_client_get_body(bot->client, id, &bot->self) ||
        !gn_client_get_player(bot->client, id, &bot->player))
        return;
    if (bot->reach == 0) wake_up(bot);
    bot->dt = fmin(now - bot->now, 0.1);
    bot->now = now;
    bot->controls =
        (gn_controls){sizeof bot->controls, .yaw = bot->controls.yaw, .pitch = bot->controls.pitch};
    if (bot->behavior == BEHAVIOR_MIXED) vary(bot);
    bool plays = bot->behavior == BEHAVIOR_PLAY ||
                 (bot->behavior == BEHAVIOR_MIXED && autopilot_has_game(&bot->pilot));
    if (plays && !bot->player.aircraft)
        bot->controls = autopilot_steer(&bot->pilot);
    else if (bot->player.health > 0)
        behave(bot);
    gn_client_set_controls(bot->client, &bot->controls);
}

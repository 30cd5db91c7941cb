// A match with no server. Its World is a whole one, so there is nothing to correct.
#include <stdio.h>
#include <stdlib.h>

#include "client_state.h"
#include "level_file.h"
#include "movement/hook_claim.h"
#include "simulation/simulation.h"
#include "world/frame.h"
#include "world/history.h"

// Nobody else is waiting, so after a stall the game resumes where it stopped.
#define UPDATE_SECONDS_MAX 0.25

// A shot looks one tick back, and a blend needs the tick before that.
enum { HISTORY_TICKS = 3 };

typedef struct {
    StandIn stand_in;
    Level *level;
    History history;
} Offline;

static void destroy(StandIn *stand_in) {
    Offline *offline = (Offline *)stand_in;
    history_free(&offline->history);
    level_destroy(offline->level);
    free(offline);
}

static void report(Match *match) {
    const World *world = match->prediction.world;
    EntityId player = world->predicting_for;
    for (const Event *event = world->events; event < world->events + world->event_count; event++) {
        if (event->actor == player || event->subject == player ||
            event_audience(event->type) == AUDIENCE_EVERYONE)
            event_queue_add_predicted(match->prediction.events, event, world);
        match->stats->hooks_accepted += event->type == EVENT_HOOK_ATTACHED;
        match->stats->hooks_refused += event->type == EVENT_HOOK_REFUSED;
    }
    const Entity *own = &prediction_player(&match->prediction)->entity;
    match_note_position(match, own, world->tick);
    match->stats->ticks++;
}

// Between steps `predicting_for` names the player, as the getters expect. During one it is clear, so that
// everything moves.
static void step(Match *match, History *history, Input input) {
    World *world = match->prediction.world;
    const Player *player = prediction_player(&match->prediction);
    world->predicting_for = 0;
    world_step_begin(world, &input);
    for (uint32_t hand = 0; hand < HANDS; hand++)
        if (input.pressed & hook_button(hand))
            input.claims[hand] = hook_claim_assisted(world, player, input.aim, 0, NULL);
    world_step_finish(world);
    history_record(history);
    world->predicting_for = player->entity.id;
    report(match);
}

static void advance(gn_client *client, double seconds) {
    Match *match = client->match;
    const World *world = match->prediction.world;
    Timeline *timeline = &match->timeline;
    timeline->view = timeline->present += min_of(seconds, UPDATE_SECONDS_MAX) * world->tick_rate;
    for (; (double)world->tick < timeline->present; client->controls.pressed = 0)
        step(match, &((Offline *)client->stand_in)->history, client->controls);
}

// False when out of memory. The client takes the level either way.
static bool start(gn_client *client, Match *match, const LevelFile *file, Level *level) {
    Offline *offline = malloc(sizeof *offline);
    if (!offline) {
        level_destroy(level);
        return false;
    }
    *offline = (Offline){{advance, destroy}, level};
    client->stand_in = &offline->stand_in;
    World *world = world_create(
        &(WorldOptions){.level = level, .tuning = &file->tuning, .tick_rate = file->tick_rate, .players = 1});
    match->prediction.world = world;
    match->roster = calloc(1, sizeof(RosterEntry));
    if (!world || !match->roster) return false;
    match->roster->player = world->predicting_for = world_add_player(world)->entity.id;
    plain_text_copy(match->roster->name, PLAYER_NAME_MAX,
                    client->hello.name[0] ? client->hello.name : "player");
    match->prediction.events = &client->events;
    match->stats = &client->stats;
    match->stats->tick_rate = match->welcome.tick_rate = file->tick_rate;
    match->welcome.level_digest = level_digest(file->level, file->level_size);
    match->started = match->offline = true;
    return history_init(&offline->history, world, HISTORY_TICKS);
}

static void open_level(gn_client *client, const uint8_t *bytes, size_t size) {
    LevelFile file;
    const char *problem = level_file_read(&file, bytes, size);
    Level *level = problem ? NULL : level_decode(file.level, file.level_size, &problem);
    if (!level) {
        char why[sizeof client->message];
        snprintf(why, sizeof why, "the level cannot be used: %s", problem);
        client_close(client, GN_CLOSE_CANNOT_OPEN, why);
        return;
    }
    Match *match = calloc(1, sizeof *match);
    if (!match) level_destroy(level);
    if (match && start(client, match, &file, level)) {
        client->match = match;
        client->phase = PHASE_PLAYING;
        event_queue_add_level_change(&client->events);
        return;
    }
    match_destroy(match);
    client_close(client, GN_CLOSE_NO_MEMORY, "out of memory");
}

gn_client *gn_client_create_offline(const uint8_t *level, size_t size, const gn_client_options *options) {
    gn_client *client = client_allocate(options);
    if (client && client->hello.spectator)
        client_close(client, GN_CLOSE_CANNOT_OPEN, "offline, a spectator would have nobody to watch");
    if (client && client->phase != PHASE_CLOSED) open_level(client, level, size);
    return client;
}

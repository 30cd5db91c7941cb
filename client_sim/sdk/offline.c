#include "offline.h"

#include <stdio.h>
#include <stdlib.h>

#include "client.h"
#include "level_file.h"
#include "movement/hook_claim.h"
#include "simulation/simulation.h"
#include "world/frame.h"
#include "world/history.h"

// Nobody else is waiting, so after a stall the game resumes where it stopped.
#define UPDATE_SECONDS_MAX 0.25

// A shot looks one tick back, and a blend needs the tick before that.
enum { HISTORY_TICKS = 3 };

struct Offline {
    Level *level;
    History history;
    bool has_clock;
};

void offline_destroy(Offline *offline) {
    if (!offline) return;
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
static void step(Match *match, Input input) {
    World *world = match->prediction.world;
    const Player *player = prediction_player(&match->prediction);
    world->predicting_for = 0;
    world_step_begin(world, &input);
    for (uint32_t hand = 0; hand < HANDS; hand++)
        if (input.pressed & hook_button(hand))
            input.claims[hand] = hook_claim_assisted(world, player, input.aim, 0, NULL);
    world_step_finish(world);
    history_record(&match->offline->history);
    world->predicting_for = player->entity.id;
    report(match);
}

void offline_advance(Match *match, Input *controls, double now) {
    const World *world = match->prediction.world;
    Timeline *timeline = &match->timeline;
    double local = now * world->tick_rate;
    if (match->offline->has_clock)
        timeline->present += clamp(local - timeline->local, 0, UPDATE_SECONDS_MAX * world->tick_rate);
    match->offline->has_clock = true;
    timeline->local = local;
    timeline->view = timeline->present;
    for (; (double)world->tick < timeline->present; controls->pressed = 0)
        step(match, *controls);
}

bool offline_show(const Match *match, gn_id id, Entity *shown, size_t size) {
    const World *world = match->prediction.world;
    const Entity *entity = id <= UINT32_MAX ? world_find(world, (EntityId)id) : NULL;
    if (!entity) return false;
    const EntityKind *kind = world_kind_of(world, entity);
    memcpy(shown, entity, size < kind->size ? size : kind->size);
    double behind = (double)world->tick - match->timeline.present;
    Entity seen;
    if (kind->at)
        *shown = kind->at(world, entity, match_present(match));
    else if (entity_as_seen(world, entity, 0, behind, &seen))
        *shown = seen;
    else
        entity_coast(shown, -behind * world->dt);
    return true;
}

size_t offline_list(const Match *match, uint32_t kind, gn_id *ids, size_t capacity) {
    const World *world = match->prediction.world;
    size_t count = 0;
    if (kind >= KIND_COUNT) return 0;
    FOR_EACH_ENTITY (entity, world, kind) {
        if (count < capacity) ids[count] = entity->id;
        count++;
    }
    return count;
}

// False when out of memory. The match takes the level either way.
static bool start(gn_client *client, Match *match, const LevelFile *file, Level *level) {
    match->offline = calloc(1, sizeof(Offline));
    if (!match->offline) {
        level_destroy(level);
        return false;
    }
    match->offline->level = level;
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
    match->started = true;
    return history_init(&match->offline->history, world, HISTORY_TICKS);
}

static void open_level(gn_client *client, const uint8_t *bytes, size_t size) {
    LevelFile file;
    const char *problem = level_file_read(&file, bytes, size);
    Level *level = problem ? NULL : level_decode(file.level, file.level_size, &problem);
    if (!level) {
        char why[sizeof client->message];
        snprintf(why, sizeof why, "the level cannot be used: %s", problem);
        connection_close(client, GN_CLOSE_CANNOT_OPEN, why);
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
    connection_close(client, GN_CLOSE_NO_MEMORY, "out of memory");
}

static const char *open_nothing(void *context) {
    (void)context;
    return NULL;
}

static gn_transport_status poll_nothing(void *context, gn_transport_event *event) {
    (void)context, (void)event;
    return GN_TRANSPORT_IDLE;
}

static void send_nothing(void *context, bool reliable, const uint8_t *bytes, size_t size) {
    (void)context, (void)reliable, (void)bytes, (void)size;
}

gn_client *gn_client_create_offline(const uint8_t *level, size_t size, const gn_client_options *options) {
    gn_transport nowhere = {sizeof nowhere, NULL, open_nothing, poll_nothing, send_nothing};
    gn_client *client = gn_client_create(&nowhere, options);
    if (client && client->hello.spectator)
        connection_close(client, GN_CLOSE_CANNOT_OPEN, "offline, a spectator would have nobody to watch");
    if (client && client->phase != PHASE_CLOSED) open_level(client, level, size);
    return client;
}

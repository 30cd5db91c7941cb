#include "playbook.h"

#include <stdlib.h>

#include "client_state.h"

struct LevelCrew {
    LevelCrew *next;
    Cached *level; // it is one of its users
    uint32_t pilots;
    Crew crew;
};

// ---- Senses

static size_t list(void *client, uint32_t kind, EntityId *ids, size_t capacity) {
    enum { LISTED_MAX = 4096 };

    gn_id public_ids[LISTED_MAX];
    size_t kept = capacity < LISTED_MAX ? capacity : LISTED_MAX,
           count = gn_client_list(client, kind, public_ids, kept);
    for (size_t i = 0; i < count && i < kept; i++)
        ids[i] = (EntityId)public_ids[i];
    return count < kept ? count : kept;
}

static bool show(void *client, EntityId id, Entity *entity, size_t size) {
    return view_show(((const gn_client *)client)->match, id, entity, size, &(bool){0});
}

static const Value *value(void *client, EntityId owner, const char *name) {
    const Value *values = ((const gn_client *)client)->match->values;
    for (uint32_t i = value_first_slot(owner); values && i < value_first_slot(owner) + value_places(owner);
         i++)
        if (value_belongs_to(&values[i], owner) && strcmp(values[i].name, name) == 0) return &values[i];
    return NULL;
}

static bool send(void *client, EntityId sender, ModeMessage *message) {
    (void)sender;
    return gn_client_send(client, message->name, message->text);
}

// ---- Crews

static LevelCrew *join_crew(Playbook *playbook, const gn_client *client) {
    LevelCrew *found = playbook->crews;
    while (found && found->level != client->match_level)
        found = found->next;
    if (!found) {
        const World *world = client->match->prediction.world;
        NavigationOrder *order =
            navigation_order(world->level, gn_client_level_hash(client), &world->tuning, world->tick_rate);
        found = order ? malloc(sizeof *found) : NULL;
        if (!found) {
            navigation_order_end(order);
            return NULL;
        }
        *found = (LevelCrew){playbook->crews, client->match_level,
                             .crew.options = {order, NULL, playbook->waits, playbook->script, playbook->log}};
        found->level->users++;
        playbook->crews = found;
    }
    found->pilots++;
    return found;
}

void autopilot_rest(Autopilot *pilot) {
    LevelCrew *crew = pilot->crew;
    if (!crew) return;
    crew_dismiss(&crew->crew, &pilot->brain);
    pilot->crew = NULL;
    if (--crew->pilots) return;
    LevelCrew **place = &pilot->playbook->crews;
    while (*place != crew)
        place = &(*place)->next;
    *place = crew->next;
    crew_free(&crew->crew);
    navigation_order_end(crew->crew.options.order);
    level_cache_release(crew->level, crew);
    free(crew);
}

// ---- Playing

bool autopilot_has_game(const Autopilot *pilot) {
    const Player *player = prediction_player(&pilot->client->match->prediction);
    return pilot->playbook->script || player->team || value(pilot->client, player->entity.id, "goal") ||
           value(pilot->client, 0, "goal");
}

gn_controls autopilot_steer(Autopilot *pilot) {
    gn_client *client = pilot->client;
    const World *world = client->match->prediction.world;
    const Player *player = prediction_player(&client->match->prediction);
    if (pilot->crew && (pilot->crew->level != client->match_level || pilot->brain.id != player->entity.id))
        autopilot_rest(pilot);
    if (!pilot->crew && client->match_level && (pilot->crew = join_crew(pilot->playbook, client))) {
        brain_start(&pilot->brain, player, pilot->playbook->skill, pilot->seed++);
        pilot->tick = 0;
    }
    if (!pilot->crew) return (gn_controls){sizeof(gn_controls)};
    if (world->tick == pilot->tick) return pilot->controls;
    double seconds = clamp((double)world->tick - (double)pilot->tick, 1, 6) * world->dt;
    Input input = crew_drive(&pilot->crew->crew, &pilot->brain, &(Senses){client, list, show, value, send},
                             world, player, seconds);
    pilot->tick = world->tick;
    return pilot->controls = (gn_controls){sizeof(gn_controls),
                                           .buttons = input.held,
                                           .yaw = input.aim.yaw / (double)AIM_STEPS,
                                           .pitch = input.aim.pitch / (double)AIM_STEPS,
                                           .move_right = axis_to_real(input.move[0]),
                                           .move_forward = axis_to_real(input.move[1])};
}

#include "bots/room_crew.h"

#include <stdlib.h>
#include <string.h>

struct RoomCrew {
    Room *room;
    BotDriver driver;
    Senses senses;
    Crew crew;
    Random random;
    uint32_t capacity;
    Brain *brains[]; // by player index; each is made when a bot first has that place
};

static size_t list(void *context, uint32_t kind, EntityId *ids, size_t capacity) {
    size_t count = 0;
    FOR_EACH_ENTITY (entity, room_world(((const RoomCrew *)context)->room), kind)
        if (count++ < capacity) ids[count - 1] = entity->id;
    return count;
}

static bool show(void *context, EntityId id, Entity *shown, size_t size) {
    const Entity *entity = world_find(room_world(((const RoomCrew *)context)->room), id);
    if (entity) memcpy(shown, entity, size);
    return entity != NULL;
}

static const Value *value(void *context, EntityId owner, const char *name) {
    return room_value(((const RoomCrew *)context)->room, owner, name);
}

static bool send(void *context, EntityId sender, ModeMessage *message) {
    return room_hear_bot(((const RoomCrew *)context)->room, sender, message);
}

static Input drive(void *context, const Player *player, double skill) {
    RoomCrew *crew = context;
    const World *world = room_world(crew->room);
    Brain **place = &crew->brains[id_index(player->entity.id)];
    if (!*place && !(*place = calloc(1, sizeof(Brain)))) return (Input){0};
    if ((*place)->id != player->entity.id) brain_start(*place, player, skill, random_next(&crew->random));
    return crew_drive(&crew->crew, *place, &crew->senses, world, player, world->dt);
}

static void dismiss(void *context, const Player *player) {
    RoomCrew *crew = context;
    Brain *brain = crew->brains[id_index(player->entity.id)];
    if (brain) crew_dismiss(&crew->crew, brain);
}

RoomCrew *room_crew_start(Room *room, const CrewOptions *options, uint64_t seed) {
    uint32_t capacity = room_world(room)->pools[KIND_PLAYER].capacity;
    RoomCrew *crew = calloc(1, sizeof *crew + capacity * sizeof(Brain *));
    if (!crew) return NULL;
    *crew = (RoomCrew){room,    {crew, drive, dismiss}, {crew, list, show, value, send}, {*options}, {seed},
                       capacity};
    room_set_driver(room, &crew->driver);
    return crew;
}

void room_crew_stop(RoomCrew *crew) {
    if (!crew) return;
    room_set_driver(crew->room, NULL);
    for (uint32_t i = 0; i < crew->capacity; i++)
        free(crew->brains[i]);
    crew_free(&crew->crew);
    free(crew);
}

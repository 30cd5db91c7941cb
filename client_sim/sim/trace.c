#include "sim/trace.h"

#include "base/json_writer.h"
#include "entities/aircraft.h"
#include "entities/boomerang.h"
#include "entities/bullet.h"
#include "movement/rope.h"
#include "world/frame.h"

static void write_motion(JsonWriter *writer, const World *world, const Entity *entity) {
    json_put_vec3(writer, "position", entity_position(world->level, entity, world_moment(world, 0)));
    json_put_vec3(writer, "velocity", entity_velocity(world->level, entity, world_moment(world, 0)));
}

static void write_yaw(JsonWriter *writer, const char *key, const World *world, const Entity *entity) {
    json_put_number(writer, key, wrap_degrees(entity_yaw(world->level, entity, world_moment(world, 0))));
}

static void write_ropes(JsonWriter *writer, const World *world, const Player *player) {
    json_open_list(writer, "ropes");
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        const Rope *rope = &player->ropes[hand];
        RopePath path;
        if (!rope_trace(world, player, hand, &path)) continue;
        json_open_object(writer, NULL);
        json_put_vec3(writer, "anchor", path.nodes[0].contact);
        json_put_number(writer, "length", rope->length);
        json_put_integer(writer, "hand", hand);
        json_open_list(writer, "wraps");
        for (uint32_t i = 1; i + 1 < path.count; i++)
            json_put_vec3(writer, NULL, path.nodes[i].contact);
        json_close_list(writer);
        json_close_object(writer);
    }
    json_close_list(writer);
}

static void write_player(JsonWriter *writer, const World *world, const Entity *entity) {
    const Player *player = (const Player *)entity;
    write_motion(writer, world, entity);
    write_yaw(writer, "facing", world, entity);
    json_open_list(writer, "aim");
    json_put_number(writer, NULL, player->aim_yaw);
    json_put_number(writer, NULL, player->aim_pitch);
    json_close_list(writer);
    json_put_bool(writer, "grounded", player->grounded);
    json_put_bool(writer, "flying", player->vehicle != 0);
    json_put_integer(writer, "health", player->health);
    write_ropes(writer, world, player);
}

static void write_crate(JsonWriter *writer, const World *world, const Entity *entity) {
    write_motion(writer, world, entity);
    write_yaw(writer, "yaw", world, entity);
}

// A slot's first occupant has the slot's index, and each later one a number of its own.
static int64_t bullet_number(const World *world, EntityId id) {
    int64_t earlier_occupants = (id_generation(id) - 1) % (1u << ID_GENERATION_BITS);
    return id_index(id) + earlier_occupants * world->pools[KIND_BULLET].capacity;
}

static void write_bullet(JsonWriter *writer, const World *world, const Entity *entity) {
    Entity now = bullet_at(world, entity, world_moment(world, 0));
    json_put_integer(writer, "id", bullet_number(world, entity->id));
    write_motion(writer, world, &now);
}

static void write_boomerang(JsonWriter *writer, const World *world, const Entity *entity) {
    Entity now = boomerang_at(world, entity, world_moment(world, 0));
    write_motion(writer, world, &now);
    json_put_number(writer, "spin", now.spin.y);
    json_put_integer(writer, "player", id_index(entity->owner));
}

static void write_aircraft(JsonWriter *writer, const World *world, const Entity *entity) {
    const Aircraft *aircraft = (const Aircraft *)entity;
    write_motion(writer, world, entity);
    json_put_vec3(writer, "forward", aircraft_forward(aircraft));
    json_put_vec3(writer, "up", quat_rotate(quat_normalize(entity->tilt), VEC3_UP));
    json_put_integer(writer, "health", aircraft->health);
    if (aircraft->pilot) json_put_integer(writer, "player", id_index(aircraft->pilot));
}

static const struct {
    const char *key;
    Kind kind;
    void (*write)(JsonWriter *writer, const World *world, const Entity *entity);
} LISTS[] = {
    {"players", KIND_PLAYER, write_player},      {"crates", KIND_CRATE, write_crate},
    {"bullets", KIND_BULLET, write_bullet},      {"boomerangs", KIND_BOOMERANG, write_boomerang},
    {"aircraft", KIND_AIRCRAFT, write_aircraft},
};

static void write_impact(JsonWriter *writer, const World *world, const Event *event) {
    uint32_t kind = id_kind(event->subject);
    json_put_vec3(writer, "point", event->point);
    json_put_text(writer, "body",
                  kind == KIND_LEVEL      ? "level"
                  : kind == KIND_PLATFORM ? "platform"
                                          : world->pools[kind].kind->name);
    json_put_integer(writer, "body_index", id_index(event->subject));
}

static void write_event(JsonWriter *writer, const World *world, const Event *event) {
    json_put_text(writer, "type", event_name(event->type));
    if (event->actor) json_put_integer(writer, "player", id_index(event->actor));
    if (event->reason) json_put_text(writer, "reason", reason_name(event->reason));
    switch (event->type) {
    case EVENT_HOOK_ATTACHED:
        json_put_integer(writer, "hand", event->value);
        write_impact(writer, world, event);
        break;
    case EVENT_HOOK_REFUSED:
    case EVENT_HOOK_RELEASED:
    case EVENT_HOOK_MISSED: json_put_integer(writer, "hand", event->value); break;
    case EVENT_HURT: json_put_integer(writer, "damage", event->value); break;
    case EVENT_BULLET_FIRED:
        json_put_integer(writer, "bullet", bullet_number(world, (EntityId)event->value));
        break;
    case EVENT_BULLET_HIT:
        json_put_integer(writer, "bullet", bullet_number(world, (EntityId)event->value));
        write_impact(writer, world, event);
        break;
    case EVENT_BOOMERANG_HIT:
    case EVENT_BOOMERANG_BOUNCED: write_impact(writer, world, event); break;
    case EVENT_VOLUME_ENTERED:
    case EVENT_VOLUME_LEFT:
        json_put_integer(writer, "volume", event->value);
        json_put_text(writer, "kind", VOLUME_KIND_NAMES[world->level->source.volumes[event->value].kind]);
        json_put_text(writer, "name", world->level->source.volumes[event->value].name);
        break;
    case EVENT_AIRCRAFT_DESTROYED:
    case EVENT_BOMB_EXPLODED: json_put_vec3(writer, "point", event->point); break;
    default: break;
    }
}

void trace_write(const Playback *playback, FILE *out) {
    const World *world = playback->world;
    JsonWriter writer = {.out = out};
    json_open_object(&writer, NULL);
    json_put_integer(&writer, "tick", (int64_t)playback->ticks_done - 1);
    for (size_t i = 0; i < COUNT_OF(LISTS); i++) {
        json_open_list(&writer, LISTS[i].key);
        FOR_EACH_ENTITY (entity, world, LISTS[i].kind) {
            json_open_object(&writer, NULL);
            LISTS[i].write(&writer, world, entity);
            json_close_object(&writer);
        }
        json_close_list(&writer);
    }
    json_open_list(&writer, "events");
    for (uint32_t i = 0; i < world->event_count; i++) {
        json_open_object(&writer, NULL);
        write_event(&writer, world, &world->events[i]);
        json_close_object(&writer);
    }
    json_close_list(&writer);
    json_close_object(&writer);
}

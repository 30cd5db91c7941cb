// The stock mechanics have keys that are made for people, with positions in the world. Any other is written
// from its tables.
#include "sim/trace.h"

#include <string.h>

#include "base/json_writer.h"
#include "base/text.h"
#include "mechanics/aircraft.h"
#include "mechanics/boomerang.h"
#include "mechanics/crate.h"
#include "mechanics/gun.h"
#include "mechanics/rope.h"
#include "mechanics/thing.h"
#include "mechanics/walk.h"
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
        const Rope *rope = &player_ropes(world, player)[hand];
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

static void write_field(JsonWriter *writer, const char *key, const Field *field, const void *state) {
    if (field_value_count(field) > 1) json_open_list(writer, key);
    for (uint32_t i = 0; i < field_value_count(field); i++) {
        const char *name = field_value_count(field) > 1 ? NULL : key;
        if (field_is_flag(field))
            json_put_bool(writer, name, field_value(field, state, i) != 0);
        else
            json_put_number(writer, name, field_value(field, state, i));
    }
    if (field_value_count(field) > 1) json_close_list(writer);
}

static void write_part(JsonWriter *writer, const char *key, const World *world, const Installed *part,
                       const void *state) {
    const Field *fields = &world->pools[part->part_kind].layout->fields[part->first_field];
    json_open_object(writer, key);
    for (uint32_t i = 0; i < part->field_count; i++)
        write_field(writer, strchr(fields[i].name, '.') + 1, &fields[i], state);
    json_close_object(writer);
}

static void write_rounds(JsonWriter *writer, const char *key, uint32_t rounds) {
    if (rounds == AMMO_ENDLESS)
        json_put_raw(writer, key, "null");
    else
        json_put_integer(writer, key, rounds);
}

static void write_weapon(JsonWriter *writer, const World *world, const Player *player) {
    const Arsenal *arsenal = player_arsenal(world, player);
    const char *name = weapon_name(world->ruleset, arsenal->equipped);
    json_put_text(writer, "weapon", name ? name : "");
    write_rounds(writer, "ammo", arsenal->clip);
    write_rounds(writer, "reserve", arsenal->reserve);
}

static void write_abilities(JsonWriter *writer, const World *world, const Player *player) {
    static const char *const STOCK[] = {"aircraft", "crate", "rope",      "walk", "volumes",
                                        "arsenal",  "gun",   "boomerang", NULL};
    json_open_object(writer, "abilities");
    for (const Installed *each = world->ruleset->mechanics; each->mechanic; each++) {
        const char *name = each->mechanic->name;
        if (each->mechanic->part_fields && each->part_kind == KIND_PLAYER && names_find(STOCK, name) < 0)
            write_part(writer, name, world, each, player);
    }
    json_close_object(writer);
}

static void write_player(JsonWriter *writer, const World *world, const Entity *entity) {
    const Player *player = (const Player *)entity;
    write_motion(writer, world, entity);
    write_yaw(writer, "facing", world, entity);
    json_open_list(writer, "aim");
    json_put_number(writer, NULL, player->aim_yaw);
    json_put_number(writer, NULL, player->aim_pitch);
    json_close_list(writer);
    json_put_bool(writer, "grounded", player_walker(world, player)->grounded);
    json_put_bool(writer, "flying", player->vehicle != 0);
    json_put_integer(writer, "health", player->health);
    json_put_number(writer, "height", player_height(player));
    write_weapon(writer, world, player);
    write_ropes(writer, world, player);
    write_abilities(writer, world, player);
}

static void write_crate(JsonWriter *writer, const World *world, const Entity *entity) {
    write_motion(writer, world, entity);
    write_yaw(writer, "yaw", world, entity);
}

static void write_thing(JsonWriter *writer, const World *world, const Entity *entity) {
    const Thing *thing = (const Thing *)entity;
    const Placement *placement = thing_placement(world->level, thing);
    Entity unpacked = world_unpack(world, entity);
    json_put_text(writer, "kind", thing_sort(world, thing)->mechanic->name);
    json_put_text(writer, "name", placement ? placement->name : "");
    write_crate(writer, world, &unpacked);
    json_put_bool(writer, "present", !entity->hidden);
    json_put_number(writer, "health", thing->health);
    if (id_kind(entity->frame) == KIND_PLAYER) json_put_integer(writer, "player", id_index(entity->frame));
    write_part(writer, "state", world, thing_sort(world, thing), thing);
}

static void write_platforms(JsonWriter *writer, const World *world) {
    const Level *level = world->level;
    json_open_list(writer, "platforms");
    for (const Platform *each = level->platforms; each < level->platforms + level->source.platform_count;
         each++) {
        Pose pose = platform_pose(each, world_moment(world, 0));
        json_open_object(writer, NULL);
        json_put_text(writer, "name", each->source->name);
        json_put_vec3(writer, "position", pose.position);
        json_put_vec3(writer, "up", quat_rotate(pose.rotation, VEC3_UP));
        json_put_number(writer, "yaw", wrap_degrees(platform_yaw(each, world_moment(world, 0))));
        json_close_object(writer);
    }
    json_close_list(writer);
}

// A slot's first occupant has the slot's index, and each later one a number of its own.
static int64_t entity_number(const World *world, EntityId id) {
    int64_t earlier_occupants = (id_generation(id) - 1) % (1u << ID_GENERATION_BITS);
    return id_index(id) + earlier_occupants * world->pools[id_kind(id)].capacity;
}

static void write_bullet(JsonWriter *writer, const World *world, const Entity *entity) {
    Entity now = bullet_at(world, entity, world_moment(world, 0));
    json_put_integer(writer, "id", entity_number(world, entity->id));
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
    json_put_vec3(writer, "forward", entity_forward(entity));
    json_put_vec3(writer, "up", quat_rotate(quat_normalize(entity->tilt), VEC3_UP));
    json_put_integer(writer, "health", aircraft->health);
    if (aircraft->pilot) json_put_integer(writer, "player", id_index(aircraft->pilot));
}

static void write_any(JsonWriter *writer, const World *world, const Entity *entity) {
    static const char *const WRITTEN[] = {"position", "velocity", "frame", "owner", NULL};
    const EntityKind *kind = world_kind_of(world, entity);
    Entity now = kind->at ? kind->at(world, entity, world_moment(world, 0)) : *entity;
    json_put_integer(writer, "id", entity_number(world, entity->id));
    write_motion(writer, world, &now);
    if (entity->owner) json_put_integer(writer, "player", id_index(entity->owner));
    for (const Field *field = kind->fields; field->name; field++) {
        if (field->offset == offsetof(Entity, yaw))
            write_yaw(writer, "yaw", world, &now);
        else if (names_find(WRITTEN, field->name) < 0)
            write_field(writer, field->name, field, field->offset < sizeof now ? &now : entity);
    }
}

static void write_entities(JsonWriter *writer, const World *world, uint32_t kind) {
    static void (*const WRITERS[KINDS_MAX])(JsonWriter *, const World *, const Entity *) = {
        [KIND_PLAYER] = write_player,       [KIND_CRATE] = write_crate,       [KIND_BULLET] = write_bullet,
        [KIND_BOOMERANG] = write_boomerang, [KIND_AIRCRAFT] = write_aircraft, [KIND_THING] = write_thing,
    };
    json_open_list(writer, world->pools[kind].kind->plural);
    FOR_EACH_ENTITY (entity, world, kind) {
        json_open_object(writer, NULL);
        (WRITERS[kind] ? WRITERS[kind] : write_any)(writer, world, entity);
        json_close_object(writer);
    }
    json_close_list(writer);
}

static void write_subject(JsonWriter *writer, const World *world, const Event *event) {
    uint32_t kind = id_kind(event->subject);
    json_put_text(writer, "body",
                  kind == KIND_LEVEL      ? "level"
                  : kind == KIND_PLATFORM ? "platform"
                                          : world->pools[kind].kind->name);
    json_put_integer(writer, "body_index", id_index(event->subject));
}

static void write_value(JsonWriter *writer, const World *world, const Event *event) {
    const EventType *type = event->type;
    bool is_entity = type->value_type == EVENT_VALUE_ENTITY;
    if (is_entity && !event->value) return;
    json_put_integer(writer, type->value,
                     is_entity ? entity_number(world, (EntityId)event->value) : event->value);
    if (type->value_type != EVENT_VALUE_VOLUME) return;
    json_put_text(writer, "kind", VOLUME_KIND_NAMES[world->level->source.volumes[event->value].kind]);
    json_put_text(writer, "name", world->level->source.volumes[event->value].name);
}

static void write_event(JsonWriter *writer, const World *world, const Event *event) {
    json_put_text(writer, "type", event->type->name);
    if (event->actor) json_put_integer(writer, "player", id_index(event->actor));
    if (event->name[0]) json_put_text(writer, event->type->is_blow ? "weapon" : "name", event->name);
    if (event->reason)
        json_put_text(writer, event->type->is_blow ? "part" : "reason", event_reason_name(event));
    if (event->type->value) write_value(writer, world, event);
    if (event->type->point) json_put_vec3(writer, "point", event->point);
    if (event->type->subject) write_subject(writer, world, event);
}

void trace_write(const Playback *playback, FILE *out) {
    const World *world = playback->world;
    JsonWriter writer = {.out = out};
    json_open_object(&writer, NULL);
    json_put_integer(&writer, "tick", (int64_t)playback->ticks_done - 1);
    for (const Installed *each = world->ruleset->mechanics; each->mechanic; each++)
        if (each->kind && !each->mechanic->kind->is_everywhere) write_entities(&writer, world, each->kind);
    write_platforms(&writer, world);
    json_open_list(&writer, "events");
    for (const Event *event = playback->events; event < playback->events + playback->event_count; event++) {
        if (event->type->is_cue && event->type != &EVENT_CUE) continue; // the trace has what caused it
        json_open_object(&writer, NULL);
        write_event(&writer, world, event);
        json_close_object(&writer);
    }
    json_close_list(&writer);
    json_close_object(&writer);
}

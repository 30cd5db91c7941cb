// All that a game reads from the client. Structs become dictionaries, which are empty if there is no such
// thing.
#include <stdlib.h>
#include <string.h>

#include "client_node.h"

typedef enum { AS_FLAG, AS_U32, AS_I32, AS_U64, AS_NUMBER, AS_ANGLE, AS_VECTOR, AS_NAME, AS_TEXT } MemberType;

typedef struct {
    const char *key;
    size_t offset;
    MemberType type;
} Member;

#define MEMBER(type, name, as)                                                                               \
    { #name, offsetof(type, name), AS_##as }

static const Variant *of_member(const void *at, MemberType type) {
    switch (type) {
    case AS_FLAG: return of_bool(*(const uint32_t *)at != 0);
    case AS_U32: return of_int(*(const uint32_t *)at);
    case AS_I32: return of_int(*(const int32_t *)at);
    case AS_U64: return of_int(*(const int64_t *)at);
    case AS_NUMBER: return of_float(*(const double *)at);
    case AS_ANGLE: return of_float(*(const double *)at / DEGREES_PER_RADIAN);
    case AS_VECTOR: return of_vector(*(const gn_vec3 *)at);
    case AS_NAME: return of_name(*(const char *const *)at);
    default: return of_text(*(const char *const *)at);
    }
}

static Variant *of_struct(const void *record, const Member *members) {
    Variant *dictionary = of_empty(TYPE(DICTIONARY));
    for (const Member *member = members; member->key; member++)
        put(dictionary, member->key, of_member((const char *)record + member->offset, member->type));
    return dictionary;
}

static gn_id as_id(const Variant *variant) {
    return (gn_id)as_int(variant);
}

// Each getter has the same two parameters, and not all need both.
#define GETTER(name) static const Variant *name(ClientNode *node, const Variant *const *arguments)
#define PLAIN_GETTER(name, value)                                                                            \
    GETTER(name) {                                                                                           \
        (void)arguments;                                                                                     \
        return value;                                                                                        \
    }

PLAIN_GETTER(get_player_id, of_int((int64_t)gn_client_player_id(node->client)))
PLAIN_GETTER(get_level_name, of_text(gn_client_level_name(node->client)))
PLAIN_GETTER(get_art, of_text(gn_client_art(node->client)))
PLAIN_GETTER(get_tuning, of_float(gn_client_tuning(node->client, as_text(arguments[0]))))

// ---- Bodies

// With no kind, it is every player in the room.
static void append_ids(const gn_client *client, gn_kind kind, Variant *list) {
    size_t count = kind ? gn_client_list(client, kind, NULL, 0) : gn_client_list_everyone(client, NULL, 0);
    gn_id *ids = calloc(count + 1, sizeof *ids);
    if (!ids) return;
    if (kind)
        gn_client_list(client, kind, ids, count);
    else
        gn_client_list_everyone(client, ids, count);
    for (size_t i = 0; i < count; i++)
        CALL(list, "append", of_int((int64_t)ids[i]));
    free(ids);
}

GETTER(get_bodies) {
    const char *name = as_text(arguments[0]);
    Variant *ids = of_empty(TYPE(PACKED_INT64_ARRAY));
    for (gn_kind kind = 1; kind <= GN_KIND_MAX; kind++)
        if (!*name || kind == gn_client_kind(node->client, name)) append_ids(node->client, kind, ids);
    return ids;
}

GETTER(get_body) {
    static const Member MEMBERS[] = {
        MEMBER(gn_body, id, U64),          MEMBER(gn_body, sort, NAME),        MEMBER(gn_body, name, TEXT),
        MEMBER(gn_body, velocity, VECTOR), MEMBER(gn_body, half_size, VECTOR), MEMBER(gn_body, owner, U64),
        MEMBER(gn_body, platform, U64),    MEMBER(gn_body, teleports, U32),    {0}};
    gn_body body = {sizeof body};
    if (!gn_client_get_body(node->client, as_id(arguments[0]), &body)) return NULL;
    Variant *result = of_struct(&body, MEMBERS);
    put(result, "kind", of_name(gn_client_kind_name(node->client, body.kind)));
    put(result, "transform", of_transform(body.position, body.rotation));
    put(result, "hidden", of_bool(body.flags & GN_BODY_HIDDEN));
    put(result, "carried", of_bool(body.flags & GN_BODY_CARRIED));
    put(result, "predicted", of_bool(body.flags & GN_BODY_PREDICTED));
    return result;
}

GETTER(get_player) {
    static const Member MEMBERS[] = {MEMBER(gn_player, grounded, FLAG),
                                     MEMBER(gn_player, frozen, FLAG),
                                     MEMBER(gn_player, facing, ANGLE),
                                     MEMBER(gn_player, yaw, ANGLE),
                                     MEMBER(gn_player, pitch, ANGLE),
                                     MEMBER(gn_player, health, I32),
                                     MEMBER(gn_player, score, I32),
                                     MEMBER(gn_player, team, U32),
                                     MEMBER(gn_player, crate, U64),
                                     MEMBER(gn_player, aircraft, U64),
                                     MEMBER(gn_player, weapon, NAME),
                                     MEMBER(gn_player, ammo, I32),
                                     MEMBER(gn_player, reserve, I32),
                                     MEMBER(gn_player, reloading, NUMBER),
                                     {0}};
    gn_player player = {sizeof player};
    if (!gn_client_get_player(node->client, as_id(arguments[0]), &player)) return NULL;
    Variant *result = of_struct(&player, MEMBERS);
    put(result, "name", of_text(gn_client_player_name(node->client, as_id(arguments[0]))));
    return result;
}

GETTER(get_standings) {
    static const Member MEMBERS[] = {
        MEMBER(gn_standing, team, U32), MEMBER(gn_standing, score, I32), MEMBER(gn_standing, bot, FLAG), {0}};
    (void)arguments;
    Variant *ids = of_empty(TYPE(ARRAY)), *standings = of_empty(TYPE(ARRAY));
    append_ids(node->client, GN_KIND_NONE, ids);
    for (gn_id id; (id = as_id(CALL(ids, "pop_back")));) {
        gn_standing standing = {sizeof standing};
        gn_client_get_standing(node->client, id, &standing);
        Variant *line = of_struct(&standing, MEMBERS);
        put(line, "id", of_int((int64_t)id));
        put(line, "name", of_text(gn_client_player_name(node->client, id)));
        CALL(standings, "push_front", line);
    }
    return standings;
}

GETTER(get_rope) {
    static const Member MEMBERS[] = {
        MEMBER(gn_rope, length, NUMBER), MEMBER(gn_rope, slack, NUMBER), MEMBER(gn_rope, body, U64), {0}};
    gn_rope rope = {sizeof rope};
    if (!gn_client_get_rope(node->client, as_id(arguments[0]), (uint32_t)as_int(arguments[1]), &rope))
        return NULL;
    Variant *result = of_struct(&rope, MEMBERS), *points = of_empty(TYPE(PACKED_VECTOR3_ARRAY));
    for (uint32_t i = 0; i < rope.point_count; i++)
        CALL(points, "append", of_vector(rope.points[i]));
    put(result, "points", points);
    return result;
}

GETTER(get_weapons) {
    static const Member MEMBERS[] = {MEMBER(gn_weapon, name, NAME),
                                     MEMBER(gn_weapon, owned, FLAG),
                                     MEMBER(gn_weapon, ammo, I32),
                                     MEMBER(gn_weapon, reserve, I32),
                                     {0}};
    (void)arguments;
    Variant *all = of_empty(TYPE(ARRAY));
    gn_weapon weapon = {sizeof weapon};
    for (uint32_t i = 0; gn_client_get_weapon(node->client, i, &weapon); i++)
        CALL(all, "append", of_struct(&weapon, MEMBERS));
    return all;
}

// ---- By name

GETTER(get_buttons) {
    static const Member MEMBERS[] = {MEMBER(gn_button, name, NAME),
                                     MEMBER(gn_button, label, TEXT),
                                     MEMBER(gn_button, key, TEXT),
                                     MEMBER(gn_button, pad, TEXT),
                                     {0}};
    (void)arguments;
    Variant *all = of_empty(TYPE(ARRAY));
    gn_button button = {sizeof button};
    for (uint32_t i = 0; gn_client_get_button(node->client, i, &button); i++)
        CALL(all, "append", of_struct(&button, MEMBERS));
    return all;
}

GETTER(get_field) {
    double values[3];
    size_t count = gn_client_get_field(node->client, as_id(arguments[0]), as_text(arguments[1]), values, 3);
    return count == 3 ? of_vector((gn_vec3){values[0], values[1], values[2]})
           : count    ? of_float(values[0])
                      : NULL;
}

static const Variant *of_value(const gn_value *value) {
    if (value->type == GN_VALUE_TEXT) return of_text(value->text);
    return value->type == GN_VALUE_POINT ? of_vector(value->point) : of_float(value->number);
}

GETTER(get_value) {
    gn_value value = {sizeof value};
    return gn_client_get_value(node->client, as_id(arguments[1]), as_text(arguments[0]), &value)
               ? of_value(&value)
               : NULL;
}

GETTER(get_values) {
    Variant *all = of_empty(TYPE(DICTIONARY));
    gn_value value = {sizeof value};
    for (size_t i = 0; gn_client_get_value_at(node->client, as_id(arguments[0]), i, &value); i++)
        put(all, value.name, of_value(&value));
    return all;
}

// ---- The level

GETTER(get_faces) {
    gn_id body = as_id(arguments[0]);
    size_t count = gn_client_get_triangles(node->client, body, 0, NULL, NULL, 0), kept = 0;
    bool skips_art = as_bool(arguments[1]);
    uint32_t *surfaces = count ? calloc(count, sizeof *surfaces) : NULL;
    if (!surfaces) return NULL;
    Variant *faces = of_empty(TYPE(PACKED_VECTOR3_ARRAY));
    CALL(faces, "resize", of_int(3 * (int64_t)count));
    float *corners = godot.packed_vector3_array_operator_index(raw_of(faces), 0);
    gn_client_get_triangles(node->client, body, 0, corners, surfaces, count);
    for (size_t i = 0; i < count; i++) {
        if (skips_art && (surfaces[i] & GN_SURFACE_HAS_ART)) continue;
        const float *c = corners + 9 * i,
                    clockwise[] = {c[0], c[1], c[2], c[6], c[7], c[8], c[3], c[4], c[5]};
        memcpy(corners + 9 * kept++, clockwise, sizeof clockwise);
    }
    free(surfaces);
    CALL(faces, "resize", of_int(3 * (int64_t)kept));
    return faces;
}

GETTER(get_volumes) {
    static const char *const KINDS[] = {"trigger", "checkpoint", "kill_zone", "jump_pad"};
    static const Member MEMBERS[] = {MEMBER(gn_volume, name, TEXT),
                                     MEMBER(gn_volume, checkpoint, U32),
                                     MEMBER(gn_volume, half_size, VECTOR),
                                     MEMBER(gn_volume, velocity, VECTOR),
                                     {0}};
    (void)arguments;
    Variant *all = of_empty(TYPE(ARRAY));
    gn_volume volume = {sizeof volume};
    for (uint32_t i = 0; gn_client_get_volume(node->client, i, &volume); i++) {
        Variant *one = of_struct(&volume, MEMBERS);
        put(one, "kind", of_name(volume.kind <= GN_VOLUME_JUMP_PAD ? KINDS[volume.kind] : ""));
        put(one, "transform", of_transform(volume.position, volume.rotation));
        CALL(all, "append", one);
    }
    return all;
}

static const Member HIT[] = {MEMBER(gn_hit, point, VECTOR),
                             MEMBER(gn_hit, normal, VECTOR),
                             MEMBER(gn_hit, body, U64),
                             MEMBER(gn_hit, hookable, FLAG),
                             {0}};

GETTER(find_hook) {
    gn_hit hit = {sizeof hit};
    double yaw = as_float(arguments[0]) * DEGREES_PER_RADIAN,
           pitch = as_float(arguments[1]) * DEGREES_PER_RADIAN;
    return gn_client_find_hook(node->client, yaw, pitch, &hit) ? of_struct(&hit, HIT) : NULL;
}

GETTER(cast_ray) {
    gn_hit hit = {sizeof hit};
    return gn_client_cast_ray(node->client, as_vector(arguments[0]), as_vector(arguments[1]), &hit)
               ? of_struct(&hit, HIT)
               : NULL;
}

GETTER(get_stats) {
    static const Member MEMBERS[] = {MEMBER(gn_stats, round_trip, NUMBER),
                                     MEMBER(gn_stats, jitter, NUMBER),
                                     MEMBER(gn_stats, loss, NUMBER),
                                     MEMBER(gn_stats, view_delay, NUMBER),
                                     MEMBER(gn_stats, ticks, U64),
                                     MEMBER(gn_stats, corrections, U64),
                                     MEMBER(gn_stats, corrections_mismatch, U64),
                                     MEMBER(gn_stats, mismatched_field, TEXT),
                                     MEMBER(gn_stats, script_error, TEXT),
                                     MEMBER(gn_stats, hooks_accepted, U64),
                                     MEMBER(gn_stats, hooks_refused, U64),
                                     MEMBER(gn_stats, bytes_down, U64),
                                     MEMBER(gn_stats, bytes_up, U64),
                                     {0}};
    (void)arguments;
    gn_stats stats = {sizeof stats};
    gn_client_get_stats(node->client, &stats);
    return of_struct(&stats, MEMBERS);
}

const Method VIEW_METHODS[] = {
    {"get_player_id", get_player_id, TYPE(INT), {{0}}, "The id of this client's player, or 0."},
    {"get_bodies",
     get_bodies,
     TYPE(PACKED_INT64_ARRAY),
     {{"kind", TYPE(STRING_NAME), true}},
     "The ids of all bodies in view, or those of a kind: player, platform, thing, bullet, crate, boomerang "
     "or aircraft."},
    {"get_body",
     get_body,
     TYPE(DICTIONARY),
     {{"id", TYPE(INT)}},
     "Has id, kind, sort, name, transform, velocity, half_size, owner, platform, teleports, hidden, carried "
     "and predicted. The sort is a thing's declared kind, or a bullet's weapon."},
    {"get_player",
     get_player,
     TYPE(DICTIONARY),
     {{"id", TYPE(INT)}},
     "Has name, grounded, frozen, facing, yaw, pitch, health, score, team, crate, aircraft, weapon, ammo, "
     "reserve and reloading. Ammo of -1 never runs out."},
    {"get_standings",
     get_standings,
     TYPE(ARRAY),
     {{0}},
     "For a scoreboard: id, name, team, score and bot, of every player in the room."},
    {"get_rope",
     get_rope,
     TYPE(DICTIONARY),
     {{"player", TYPE(INT)}, {"hand", TYPE(INT), true}},
     "Has length, slack, body, and points from the anchor to the player. The hand is 0 or 1."},
    {"get_weapons",
     get_weapons,
     TYPE(ARRAY),
     {{0}},
     "The game's weapons, with name, and this player's owned, ammo and reserve."},
    {"get_buttons",
     get_buttons,
     TYPE(ARRAY),
     {{0}},
     "Every button's name. The game's own also have a label, and may suggest a key and a pad button."},
    {"get_field",
     get_field,
     TYPE(VARIANT_MAX),
     {{"id", TYPE(INT)}, {"name", TYPE(STRING_NAME)}},
     "Part of a body's state, such as [code]dash.wait[/code]: a float, a Vector3, or null if it is not known "
     "here."},
    {"get_value",
     get_value,
     TYPE(VARIANT_MAX),
     {{"name", TYPE(STRING_NAME)}, {"player", TYPE(INT), true}},
     "What the mode shows of the room or of a player: a float, a String, a Vector3 or null. A timer is in "
     "seconds."},
    {"get_values", get_values, TYPE(DICTIONARY), {{"player", TYPE(INT), true}}, "All of those, by name."},
    {"get_tuning",
     get_tuning,
     TYPE(FLOAT),
     {{"key", TYPE(STRING_NAME)}},
     "This player's value for a key such as [code]rope.max_length[/code], or NAN."},
    {"get_level_name", get_level_name, TYPE(STRING), {{0}}, "The name of the level on view."},
    {"get_faces",
     get_faces,
     TYPE(PACKED_VECTOR3_ARRAY),
     {{"body", TYPE(INT), true}, {"skip_art", TYPE(BOOL), true}},
     "The triangles of all that never moves, or of a platform in its own frame. It can skip those that the "
     "level's art stands for."},
    {"get_volumes",
     get_volumes,
     TYPE(ARRAY),
     {{0}},
     "Triggers, checkpoints, kill zones and jump pads: kind, name, checkpoint, transform, half_size and "
     "velocity."},
    {"get_art",
     get_art,
     TYPE(STRING),
     {{0}},
     "The digest of the server's art, which [GrapnelArt] fetches. It is empty if there is none."},
    {"find_hook",
     find_hook,
     TYPE(DICTIONARY),
     {{"yaw", TYPE(FLOAT)}, {"pitch", TYPE(FLOAT)}},
     "Where a hook pressed now would land: point, normal, body and hookable."},
    {"cast_ray",
     cast_ray,
     TYPE(DICTIONARY),
     {{"from", TYPE(VECTOR3)}, {"to", TYPE(VECTOR3)}},
     "The same for a ray, which meets all but players and projectiles."},
    {"get_stats",
     get_stats,
     TYPE(DICTIONARY),
     {{0}},
     "Has round_trip, jitter, loss, view_delay, ticks, corrections, corrections_mismatch, mismatched_field, "
     "script_error, hooks_accepted, hooks_refused, bytes_down and bytes_up."},
    {0},
};

// The public calls that read what is drawn, aim within it, and give an engine the level.
#include "client_state.h"
#include "mechanics/aim_assist.h"
#include "mechanics/aircraft.h"
#include "mechanics/boomerang.h"
#include "mechanics/crate.h"
#include "mechanics/gun.h"
#include "mechanics/rope.h"
#include "mechanics/thing.h"
#include "mechanics/walk.h"
#include "sized_struct.h"
#include "world/frame.h"
#include "world/scenery.h"

_Static_assert(GN_KIND_PLATFORM == (int)KIND_PLATFORM && GN_KIND_PLAYER == (int)KIND_PLAYER &&
                   GN_KIND_AIRCRAFT == (int)KIND_AIRCRAFT && GN_KIND_BOOMERANG == (int)KIND_BOOMERANG &&
                   GN_KIND_CRATE == (int)KIND_CRATE && GN_KIND_BULLET == (int)KIND_BULLET &&
                   GN_KIND_THING == (int)KIND_THING && GN_KIND_MAX + 1 == (int)KINDS_MAX,
               "kinds pass through unchanged");
_Static_assert(GN_BUTTON_JUMP == (int)BUTTON_JUMP && GN_BUTTON_HOOK == (int)BUTTON_HOOK &&
                   GN_BUTTON_REEL_OUT == (int)BUTTON_REEL_OUT && GN_BUTTON_GRAB == (int)BUTTON_GRAB &&
                   GN_BUTTON_FIRE == (int)BUTTON_FIRE && GN_BUTTON_THROW == (int)BUTTON_THROW &&
                   GN_BUTTON_USE == (int)BUTTON_USE,
               "and so do buttons");
_Static_assert(GN_HANDS == (int)HANDS && GN_ROPE_POINTS_MAX == ROPE_WRAPS_MAX + 2, "a rope must fit");

static const World *world_of(const gn_client *client) {
    return client->match->prediction.world;
}

gn_id gn_client_player_id(const gn_client *client) {
    return client->match ? world_of(client)->predicting_for : 0;
}

const char *gn_client_player_name(const gn_client *client, gn_id player) {
    const RosterEntry *entry = client->match ? match_roster_place(client->match, (EntityId)player) : NULL;
    return entry && entry->player == player ? entry->name : "";
}

size_t gn_client_list(const gn_client *client, gn_kind kind, gn_id *ids, size_t capacity) {
    if (!client->match) return 0;
    if (kind != GN_KIND_PLATFORM) return view_list(client->match, kind, ids, capacity);
    uint32_t count = world_of(client)->level->source.platform_count;
    for (uint32_t i = 0; i < count && i < capacity; i++)
        ids[i] = platform_id(i);
    return count;
}

static void describe_platform(const Platform *platform, Moment moment, gn_body *body, Pose *pose) {
    *pose = platform_pose(platform, moment);
    body->flags = GN_BODY_PREDICTED;
    body->name = platform->source->name;
    body->velocity = vec3_public(platform_velocity_at(platform, moment, pose->position));
    body->half_size =
        vec3_public(vec3_max(vec3_abs(platform->mesh.bounds.min), vec3_abs(platform->mesh.bounds.max)));
}

// By the server's names, which a replay has too.
static void name_entity(const Match *match, const Entity *entity, gn_body *body) {
    if (body->kind == GN_KIND_BULLET)
        body->sort = schema_sort(&match->schema, ARSENAL_MECHANIC.name, ((const Bullet *)entity)->weapon);
    if (body->kind != GN_KIND_THING) return;
    const Thing *thing = (const Thing *)entity;
    const Placement *placement = thing_placement(match->prediction.world->level, thing);
    body->sort = schema_sort(&match->schema, THING_MECHANIC.name, thing->sort);
    if (placement) body->name = placement->name;
}

static bool describe_entity(const Match *match, gn_body *body, Pose *pose) {
    const Level *level = match->prediction.world->level;
    AnyEntity any;
    bool predicted, has_sort = body->kind == GN_KIND_BULLET || body->kind == GN_KIND_THING;
    if (!view_show(match, body->id, &any.entity, has_sort ? sizeof any : sizeof any.entity, &predicted))
        return false;
    Entity entity = any.entity;
    if (!view_unpack(match, &entity)) return false;
    name_entity(match, &any.entity, body);
    *pose = entity_pose(level, &entity, match_present(match));
    body->flags =
        (predicted ? GN_BODY_PREDICTED : 0) | (entity.asleep ? GN_BODY_RESTING : 0) |
        (entity.hidden ? GN_BODY_HIDDEN : 0) |
        (id_kind(any.entity.frame) == KIND_PLAYER ? GN_BODY_CARRIED : 0) |
        (entity_traits(match->prediction.world, &entity) & (TRAIT_SOLID | TRAIT_BLOCKS) ? GN_BODY_SOLID : 0);
    body->teleports = entity.teleports;
    body->owner = entity.owner;
    body->platform = entity.frame;
    body->velocity = vec3_public(entity_velocity(level, &entity, match_present(match)));
    body->half_size =
        vec3_public(body->kind == GN_KIND_PLAYER ? player_half_size(&entity) : entity.half_size);
    return true;
}

static bool describe(const gn_client *client, gn_id id, gn_body *body, Pose *pose) {
    if (!client->match) return false;
    *body = (gn_body){.kind = id_kind((EntityId)id), .id = id, .name = "", .sort = ""};
    const Platform *platform =
        id <= UINT32_MAX ? level_platform(world_of(client)->level, (EntityId)id) : NULL;
    if (platform)
        describe_platform(platform, match_present(client->match), body, pose);
    else if (!describe_entity(client->match, body, pose))
        return false;
    body->position = vec3_public(pose->position);
    body->rotation = (gn_quat){pose->rotation.x, pose->rotation.y, pose->rotation.z, pose->rotation.w};
    return true;
}

bool gn_client_get_body(const gn_client *client, gn_id id, gn_body *out) {
    gn_body body;
    Pose pose;
    if (!describe(client, id, &body, &pose)) return false;
    struct_give(out, &body, sizeof body);
    return true;
}

// NULL if there is none.
static const Player *show_player(const gn_client *client, gn_id id, AnyEntity *any) {
    bool predicted;
    bool shown = client->match && id_kind((EntityId)id) == KIND_PLAYER &&
                 view_show(client->match, id, &any->entity, sizeof *any, &predicted);
    return shown ? (const Player *)any : NULL;
}

static int32_t rounds_public(uint32_t rounds) {
    return rounds == AMMO_ENDLESS ? -1 : (int32_t)rounds;
}

bool gn_client_get_player(const gn_client *client, gn_id id, gn_player *out) {
    AnyEntity any;
    const Player *player = show_player(client, id, &any);
    if (!player) return false;
    const Arsenal *arsenal = player_arsenal(world_of(client), player);
    gn_player result = {
        .grounded = player_walker(world_of(client), player)->grounded,
        .facing = entity_yaw(world_of(client)->level, &player->entity, match_present(client->match)),
        .yaw = player->aim_yaw,
        .pitch = player->aim_pitch,
        .health = player->health,
        .score = player->score,
        .crate = player_grip(world_of(client), player)->held_crate,
        .aircraft = player->vehicle,
        .team = player->team,
        .frozen = player->frozen,
        .weapon = schema_sort(&client->match->schema, ARSENAL_MECHANIC.name, arsenal->equipped),
        .ammo = rounds_public(arsenal->clip),
        .reserve = rounds_public(arsenal->reserve),
        .reloading = arsenal->reloading * world_of(client)->dt,
    };
    struct_give(out, &result, sizeof result);
    return true;
}

bool gn_client_get_weapon(const gn_client *client, uint32_t index, gn_weapon *out) {
    if (!gn_client_player_id(client)) return false;
    World *world = client->match->prediction.world;
    Player *player = prediction_player(&client->match->prediction);
    if (index >= WEAPONS_MAX || !weapon_name(world->ruleset, index)) return false;
    Tuning scratch;
    Bearer bearer = {world, player, player_tuning(world, player, &scratch)};
    gn_weapon result = {0, arsenal_has(&bearer, index), rounds_public(arsenal_clip(&bearer, index)),
                        rounds_public(arsenal_reserve(&bearer, index)), weapon_name(world->ruleset, index)};
    struct_give(out, &result, sizeof result);
    return true;
}

// NULL unless the room is crowded and that player is in it.
static const ScoreLine *far_standing(const Match *match, uint32_t index) {
    bool is_known = match->replica.in_crowd && index < match->schema.kinds[KIND_PLAYER].capacity;
    return is_known && match->standings[index].is_present ? &match->standings[index] : NULL;
}

size_t gn_client_list_everyone(const gn_client *client, gn_id *ids, size_t capacity) {
    const Match *match = client->match;
    size_t count = gn_client_list(client, GN_KIND_PLAYER, ids, capacity);
    for (uint32_t index = 0; match && index < match->schema.kinds[KIND_PLAYER].capacity; index++) {
        const ScoreLine *standing = far_standing(match, index);
        Vec3 position;
        if (!standing || view_locate(match, standing->player, &position)) continue;
        if (count < capacity) ids[count] = standing->player;
        count++;
    }
    return count;
}

bool gn_client_get_standing(const gn_client *client, gn_id id, gn_standing *out) {
    AnyEntity any;
    const Player *player = show_player(client, id, &any);
    const ScoreLine *distant = client->match ? far_standing(client->match, id_index((EntityId)id)) : NULL;
    if (!player && !(distant && distant->player == id)) return false;
    gn_standing standing = {.team = player ? player->team : distant->team,
                            .score = player ? player->score : distant->score,
                            .bot = player ? player->is_bot : distant->is_bot};
    struct_give(out, &standing, sizeof standing);
    return true;
}

bool gn_client_get_rope(const gn_client *client, gn_id id, uint32_t hand, gn_rope *out) {
    AnyEntity any;
    const Player *player = hand < HANDS ? show_player(client, id, &any) : NULL;
    const Rope *rope = player ? &player_ropes(world_of(client), player)[hand] : NULL;
    if (!rope || !rope->attached) return false;
    Pose pose = POSE_IDENTITY;
    if (rope->body && !describe(client, rope->body, &(gn_body){0}, &pose)) return false;
    RopeLine line;
    rope_line_from(rope, &pose, &line);
    Vec3 end = entity_position(world_of(client)->level, &player->entity, match_present(client->match));
    gn_rope result = {.point_count = line.count + 1, .length = rope->length, .body = rope->body};
    for (uint32_t i = 0; i < line.count; i++)
        result.points[i] = vec3_public(line.points[i]);
    result.points[line.count] = vec3_public(end);
    result.slack =
        max_of(rope->length - line.wrapped_length - vec3_distance(line.points[line.count - 1], end), 0);
    struct_give(out, &result, sizeof result);
    return true;
}

bool gn_client_get_bounds(const gn_client *client, gn_vec3 *min, gn_vec3 *max) {
    if (!client->match || aabb_is_empty(world_of(client)->level->bounds)) return false;
    *min = vec3_public(world_of(client)->level->bounds.min);
    *max = vec3_public(world_of(client)->level->bounds.max);
    return true;
}

static const Tuning *own_tuning(const gn_client *client, Tuning *scratch) {
    const Player *player = prediction_player(&client->match->prediction);
    return player ? player_tuning(world_of(client), player, scratch) : &world_of(client)->tuning;
}

double gn_client_tuning(const gn_client *client, const char *key) {
    const TuningKey *found = client->match && key ? ruleset_key(world_of(client)->ruleset, key) : NULL;
    Tuning scratch;
    return found ? own_tuning(client, &scratch)->values[found->index] : NAN;
}

// ---- Anything, by name

static const KindSchema *kind_schema(const gn_client *client, uint32_t kind) {
    return client->match && kind < client->match->schema.kind_count ? &client->match->schema.kinds[kind]
                                                                    : NULL;
}

const char *gn_client_kind_name(const gn_client *client, gn_kind kind) {
    return kind == GN_KIND_PLATFORM    ? "platform"
           : kind_schema(client, kind) ? kind_schema(client, kind)->name
                                       : "";
}

gn_kind gn_client_kind(const gn_client *client, const char *name) {
    for (uint32_t kind = 1; name && name[0] && kind < KINDS_MAX; kind++)
        if (strcmp(gn_client_kind_name(client, kind), name) == 0) return kind;
    return GN_KIND_NONE;
}

const char *gn_client_field_name(const gn_client *client, gn_kind kind, size_t index) {
    const KindSchema *schema = kind_schema(client, kind);
    return schema && index < schema->field_count ? schema->fields[index].name : "";
}

size_t gn_client_get_field(const gn_client *client, gn_id id, const char *name, double *values,
                           size_t capacity) {
    const Field *field =
        client->match && name ? schema_field(&client->match->schema, id_kind((EntityId)id), name) : NULL;
    AnyEntity any;
    bool predicted;
    if (!field || field->offset == FIELD_UNKNOWN ||
        !view_show(client->match, id, &any.entity, sizeof any, &predicted) ||
        (field->streaming == STREAM_NEVER && (!predicted || any.entity.ghost)))
        return 0;
    for (uint32_t i = 0; i < field_value_count(field) && i < capacity; i++)
        values[i] = isfinite(field_value(field, &any, i)) ? field_value(field, &any, i) : 0;
    return field_value_count(field);
}

uint32_t gn_client_button(const gn_client *client, const char *name) {
    const Schema *schema = client->match && name ? &client->match->schema : NULL;
    for (uint32_t i = 0; schema && i < schema->button_count; i++)
        if (strcmp(schema->buttons[i].name, name) == 0) return schema->buttons[i].bit;
    return 0;
}

bool gn_client_get_button(const gn_client *client, uint32_t index, gn_button *out) {
    if (!client->match || index >= client->match->schema.button_count) return false;
    const Button *button = &client->match->schema.buttons[index];
    gn_button result = {.bit = button->bit, .name = button->name, .label = "", .key = "", .pad = ""};
    const Ruleset *ruleset = world_of(client)->ruleset;
    for (const Button *own = ruleset->buttons; own < ruleset->buttons + ruleset->button_count; own++)
        if (own->bit == button->bit && own->label)
            result = (gn_button){0, own->bit, button->name, own->label, own->key, own->pad};
    struct_give(out, &result, sizeof result);
    return true;
}

// ---- Aiming

static bool cast_ray(const gn_client *client, gn_vec3 from, gn_vec3 to, uint32_t traits, gn_hit *out) {
    Ray ray = {vec3(from.x, from.y, from.z), vec3(to.x, to.y, to.z), 0};
    if (!client->match || !vec3_within(ray.from, 8 * WORLD_LIMIT) || !vec3_within(ray.to, 8 * WORLD_LIMIT))
        return false;
    const World *world = world_of(client);
    Scenery scenery = {.world = world,
                       .platforms = true,
                       .traits = TRAIT_HOOKABLE | TRAIT_SOLID | traits,
                       .ignore = world->predicting_for,
                       .viewer = world->predicting_for,
                       .lag_ticks = match_view_lag(client->match) / (double)LAG_STEPS};
    Contact contact;
    if (!scenery_cast_ray(&scenery, ray, &contact)) return false;
    gn_hit hit = {
        .hookable = surface_is_hookable(world, contact.body, contact.surface),
        .body = contact.body,
        .point = vec3_public(contact.point),
        .normal = vec3_public(contact.normal),
    };
    struct_give(out, &hit, sizeof hit);
    return true;
}

bool gn_client_cast_ray(const gn_client *client, gn_vec3 from, gn_vec3 to, gn_hit *out) {
    return cast_ray(client, from, to, 0, out);
}

bool gn_client_find_hook(const gn_client *client, double yaw, double pitch, gn_hit *out) {
    if (!gn_client_player_id(client) || !isfinite(yaw) || !isfinite(pitch)) return false;
    const World *world = world_of(client);
    const Player *player = prediction_player(&client->match->prediction);
    Vec3 eye = entity_position(world->level, &player->entity, world_moment(world, 0)), point;
    Tuning scratch;
    Claim claim = hook_claim_assisted(world, rope_tuning(own_tuning(client, &scratch)), player,
                                      aim_from_degrees(yaw, pitch), match_view_lag(client->match), &point);
    return claim.made &&
           cast_ray(client, vec3_public(eye), vec3_public(vec3_lerp(eye, point, 1.001)), TRAIT_TOWABLE, out);
}

// ---- The level

_Static_assert(GN_SURFACE_UNHOOKABLE == (int)SURFACE_UNHOOKABLE && GN_SURFACE_HAS_ART == (int)SURFACE_HAS_ART,
               "surfaces pass through unchanged");

_Static_assert(GN_VOLUME_JUMP_PAD == (int)VOLUME_JUMP_PAD, "and so do the kinds of volume");

const char *gn_client_level_name(const gn_client *client) {
    return client->match ? world_of(client)->level->source.name : "";
}

uint64_t gn_client_level_hash(const gn_client *client) {
    return client->match ? digest_hash(&client->match->welcome.level_digest) : 0;
}

static const Mesh *mesh_of(const gn_client *client, gn_id body) {
    if (!client->match || body > UINT32_MAX) return NULL;
    const Level *level = world_of(client)->level;
    if (!body) return &level->mesh;
    const Platform *platform = level_platform(level, (EntityId)body);
    return platform ? &platform->mesh : NULL;
}

size_t gn_client_get_triangles(const gn_client *client, gn_id body, size_t first, float *corners,
                               uint32_t *surfaces, size_t capacity) {
    const Mesh *mesh = mesh_of(client, body);
    if (!mesh) return 0;
    size_t left = first < mesh->triangle_count ? mesh->triangle_count - first : 0;
    for (size_t i = 0; i < left && i < capacity; i++) {
        const MeshTriangle *triangle = &mesh->triangles[first + i];
        if (corners) memcpy(corners + 9 * i, triangle->corners, sizeof triangle->corners);
        if (surfaces) surfaces[i] = triangle->surface;
    }
    return mesh->triangle_count;
}

bool gn_client_get_volume(const gn_client *client, uint32_t index, gn_volume *out) {
    const LevelSource *source = client->match ? &world_of(client)->level->source : NULL;
    if (!source || index >= source->volume_count) return false;
    const Volume *volume = &source->volumes[index];
    Quat rotation = volume->pose.rotation;
    gn_volume result = {
        .kind = volume->kind,
        .checkpoint = volume->checkpoint,
        .name = volume->name,
        .position = vec3_public(volume->position),
        .half_size = vec3_public(vec3_scale(volume->size, 0.5)),
        .rotation = {rotation.x, rotation.y, rotation.z, rotation.w},
        .velocity = vec3_public(volume->velocity),
    };
    struct_give(out, &result, sizeof result);
    return true;
}

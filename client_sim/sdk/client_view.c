// The public calls that read what is drawn, and aim within it.
#include "client_state.h"
#include "movement/hook_claim.h"
#include "movement/rope.h"
#include "simulation/tuning_keys.h"
#include "sized_struct.h"
#include "world/scenery.h"

_Static_assert(GN_KIND_PLATFORM == (int)KIND_PLATFORM && GN_KIND_BULLET == (int)KIND_BULLET,
               "kinds pass through unchanged");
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
    if (kind != GN_KIND_PLATFORM) return match_list(client->match, kind, ids, capacity);
    uint32_t count = world_of(client)->level->source.platform_count;
    for (uint32_t i = 0; i < count && i < capacity; i++)
        ids[i] = platform_id(i);
    return count;
}

static void describe_platform(const Platform *platform, Moment moment, gn_body *body, Pose *pose) {
    *pose = platform_pose(platform, moment);
    body->flags = GN_BODY_PREDICTED;
    body->velocity = vec3_public(platform_velocity_at(platform, moment, pose->position));
    body->half_size =
        vec3_public(vec3_max(vec3_abs(platform->mesh.bounds.min), vec3_abs(platform->mesh.bounds.max)));
}

static bool describe_entity(const Match *match, gn_body *body, Pose *pose) {
    const Level *level = match->prediction.world->level;
    Entity entity;
    bool predicted;
    if (!match_show(match, body->id, &entity, sizeof entity, &predicted)) return false;
    *pose = entity_pose(level, &entity, match_present(match));
    body->flags = (predicted ? GN_BODY_PREDICTED : 0) | (entity.asleep ? GN_BODY_RESTING : 0) |
                  (entity.hidden ? GN_BODY_HIDDEN : 0);
    body->teleports = entity.teleports;
    body->owner = entity.owner;
    body->platform = entity.frame;
    body->velocity = vec3_public(entity_velocity(level, &entity, match_present(match)));
    body->half_size = vec3_public(body->kind == GN_KIND_PLAYER ? player_shape().extent : entity.half_size);
    return true;
}

static bool describe(const gn_client *client, gn_id id, gn_body *body, Pose *pose) {
    if (!client->match) return false;
    *body = (gn_body){.kind = id_kind((EntityId)id), .id = id};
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

static bool show_player(const gn_client *client, gn_id id, Player *player) {
    bool predicted;
    return client->match && id_kind((EntityId)id) == KIND_PLAYER &&
           match_show(client->match, id, &player->entity, sizeof *player, &predicted);
}

bool gn_client_get_player(const gn_client *client, gn_id id, gn_player *out) {
    Player player;
    if (!show_player(client, id, &player)) return false;
    gn_player result = {
        .grounded = player.grounded,
        .facing = entity_yaw(world_of(client)->level, &player.entity, match_present(client->match)),
        .yaw = player.aim_yaw,
        .pitch = player.aim_pitch,
        .health = player.health,
        .score = player.score,
        .crate = player.held_crate,
        .aircraft = player.vehicle,
        .team = player.team,
        .frozen = player.frozen,
    };
    struct_give(out, &result, sizeof result);
    return true;
}

bool gn_client_get_rope(const gn_client *client, gn_id id, uint32_t hand, gn_rope *out) {
    Player player;
    if (hand >= HANDS || !show_player(client, id, &player) || !player.ropes[hand].attached) return false;
    const Rope *rope = &player.ropes[hand];
    Pose pose = POSE_IDENTITY;
    if (rope->body && !describe(client, rope->body, &(gn_body){0}, &pose)) return false;
    RopeLine line;
    rope_line_from(rope, &pose, &line);
    Vec3 end = entity_position(world_of(client)->level, &player.entity, match_present(client->match));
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

static void swap_own_tuning(const gn_client *client) {
    const Prediction *prediction = &client->match->prediction;
    if (gn_client_player_id(client)) player_swap_tuning(prediction->world, prediction_player(prediction));
}

double gn_client_tuning(const gn_client *client, const char *key) {
    const TuningKey *found = client->match ? tuning_find(key) : NULL;
    if (!found) return NAN;
    swap_own_tuning(client);
    double value = tuning_get(&world_of(client)->tuning, found);
    swap_own_tuning(client);
    return value;
}

bool gn_client_cast_ray(const gn_client *client, gn_vec3 from, gn_vec3 to, gn_hit *out) {
    Ray ray = {vec3(from.x, from.y, from.z), vec3(to.x, to.y, to.z), 0};
    if (!client->match || !vec3_within(ray.from, 8 * WORLD_LIMIT) || !vec3_within(ray.to, 8 * WORLD_LIMIT))
        return false;
    const World *world = world_of(client);
    Scenery scenery = {.world = world,
                       .platforms = true,
                       .traits = TRAIT_HOOKABLE | TRAIT_SOLID,
                       .viewer = world->predicting_for,
                       .lag_ticks = match_view_lag(client->match) / (double)LAG_STEPS};
    Contact contact;
    if (!scenery_cast_ray(&scenery, ray, &contact)) return false;
    gn_hit hit = {
        .hookable = !(contact.surface & SURFACE_UNHOOKABLE),
        .body = contact.body,
        .point = vec3_public(contact.point),
        .normal = vec3_public(contact.normal),
    };
    struct_give(out, &hit, sizeof hit);
    return true;
}

bool gn_client_find_hook(const gn_client *client, double yaw, double pitch, gn_hit *out) {
    if (!gn_client_player_id(client) || !isfinite(yaw) || !isfinite(pitch)) return false;
    const World *world = world_of(client);
    const Player *player = prediction_player(&client->match->prediction);
    Vec3 eye = entity_position(world->level, &player->entity, world_moment(world, 0)), point;
    swap_own_tuning(client);
    HookClaim claim = hook_claim_assisted(world, player, aim_from_degrees(yaw, pitch),
                                          match_view_lag(client->match), &point);
    swap_own_tuning(client);
    return claim.made &&
           gn_client_cast_ray(client, vec3_public(eye), vec3_public(vec3_lerp(eye, point, 1.001)), out);
}

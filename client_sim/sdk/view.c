// What is drawn: the player's own things in the present, and everyone else's a little in the past.
#include "match.h"
#include "mechanics/rope.h"
#include "world/frame.h"

#define SMOOTHING_SECONDS 0.1
// In touch with another player, small corrections come with every snapshot, and would pile up.
#define SMOOTHING_SECONDS_IN_TOUCH 0.03
// A correction this large is better shown as the jump that it is.
#define SMOOTHING_DISTANCE_MAX 30.0
// After a stall, the sounds of all that was missed would come at once.
#define CUE_LATENESS_MAX 0.5

// The client's own shots are in slots of its own choosing, so their ids need telling from the server's.
#define LOCAL_ID (UINT64_C(1) << 32)

static bool is_shot(const World *world, uint32_t kind) {
    return world_prediction(world, kind) == PREDICT_SHOT;
}

// Another player is always drawn where a shot would be judged.
static bool is_hooked(const Match *match, EntityId id) {
    if (id_kind(id) == KIND_PLAYER) return false;
    const Rope *ropes = player_ropes(match->prediction.world, prediction_player(&match->prediction));
    for (uint32_t hand = 0; hand < HANDS; hand++)
        if (ropes[hand].attached && ropes[hand].body == id) return true;
    return false;
}

// Until the view has caught up with where the player left a body, the prediction's copy is the one to draw.
static bool is_in_present(const Match *match, const Entity *entity) {
    if (match->spectating) return false;
    return prediction_owns(&match->prediction, entity) || is_hooked(match, entity->id) ||
           (entity->asleep && entity->owner == match->prediction.world->predicting_for);
}

// The server's copy of a projectile that is predicted, or of a body that the prediction has removed.
static bool is_echo(const Match *match, const Entity *entity) {
    const World *world = match->prediction.world;
    if (prediction_status(&match->prediction, entity->id)->removed == entity->id) return true;
    return world_prediction(world, id_kind(entity->id)) > PREDICT_BODY && entity->owner &&
           entity->owner == world->predicting_for;
}

static void show_present(const Match *match, const Entity *entity, Entity *shown, size_t size) {
    const World *world = match->prediction.world;
    memcpy(shown, entity, size);
    double behind = (double)world->tick - match->timeline.present;
    const ExactState *earlier = &prediction_at(&match->prediction, world->tick - 1)->state;
    const AnyEntity *before =
        world->tick > match->prediction.corrected_tick ? exact_state_find(earlier, entity->id) : NULL;
    if (before && before->entity.teleports == entity->teleports)
        *shown = entity_blend(world->level, &before->entity, match_moment(match, (double)world->tick - 1),
                              entity, clamp(1 - behind, 0, 1));
    else
        entity_coast(shown, -clamp(behind, -1, 1) * world->dt);
}

static bool show_past(const Match *match, EntityId id, Entity *shown, size_t size) {
    Later later;
    if (!replica_at(&match->replica, id_kind(id), id_index(id), match->timeline.view, shown, size, &later) ||
        shown->id != id)
        return false;
    if (id_kind(id) != KIND_PLAYER || size < sizeof(Player) || !later.sample) return true;
    Player *player = (Player *)shown, next;
    replica_unpack(&match->replica, later.sample, &next.entity, sizeof next);
    player->aim_yaw =
        wrap_degrees(player->aim_yaw + wrap_degrees(next.aim_yaw - player->aim_yaw) * later.share);
    player->aim_pitch = lerp(player->aim_pitch, next.aim_pitch, later.share);
    return true;
}

static void apply_smoothing(const Match *match, Entity *shown) {
    const Level *level = match->prediction.world->level;
    for (const Smoothing *smoothing = match->smoothings; smoothing < match->smoothings + SMOOTHINGS_MAX;
         smoothing++) {
        if (smoothing->id != shown->id) continue;
        const Platform *platform = level_platform(level, shown->frame);
        Quat turn = platform ? platform_pose(platform, match_present(match)).rotation : QUAT_IDENTITY;
        shown->position = vec3_add(shown->position, quat_unrotate(turn, smoothing->offset));
    }
}

bool view_show(const Match *match, gn_id public_id, Entity *entity, size_t size, bool *predicted) {
    const World *world = match->prediction.world;
    EntityId id = (EntityId)public_id;
    uint32_t kind = id_kind(id);
    if (!match->started || !world->pools[kind].kind) return false;
    const EntityKind *type = world->pools[kind].kind;
    AnyEntity whole;
    size_t needed = type->at || size > world->pools[kind].size ? world->pools[kind].size : size;

    const Entity *own = is_shot(world, kind) == (public_id >= LOCAL_ID) ? world_find(world, id) : NULL;
    *predicted = own && is_in_present(match, own);
    if (*predicted && type->at) {
        memcpy(&whole, own, needed);
    } else if (*predicted) {
        show_present(match, own, &whole.entity, needed);
    } else {
        if (public_id >= LOCAL_ID || !show_past(match, id, &whole.entity, needed)) return false;
        if (is_echo(match, &whole.entity)) return false;
    }
    const ScoreLine *told = id == world->predicting_for ? &match->standings[id_index(id)] : NULL;
    if (told && told->player == id && needed >= sizeof(Player)) ((Player *)&whole)->score = told->score;
    if (type->at)
        whole.entity =
            type->at(world, &whole.entity,
                     match_moment(match, *predicted ? match->timeline.present : match->timeline.view));
    if (public_id < LOCAL_ID) apply_smoothing(match, &whole.entity);
    memcpy(entity, &whole, size < needed ? size : needed);
    return true;
}

static void append(gn_id id, gn_id *ids, size_t capacity, size_t *count) {
    if (*count < capacity) ids[*count] = id;
    ++*count;
}

size_t view_list(const Match *match, uint32_t kind, gn_id *ids, size_t capacity) {
    const World *world = match->prediction.world;
    size_t count = 0;
    if (!match->started || kind >= KINDS_MAX || !world->pools[kind].kind ||
        world->pools[kind].kind->is_everywhere)
        return 0;
    bool projectile = world_prediction(world, kind) != PREDICT_BODY;
    FOR_EACH_ENTITY (own, world, kind) {
        if (is_in_present(match, own))
            append(own->id | (is_shot(world, kind) ? LOCAL_ID : 0), ids, capacity, &count);
    }
    for (uint32_t index = 0; index < match->replica.kinds[kind].used; index++) {
        Entity entity;
        const Entity *own = world_slot(world, kind, index);
        if (!projectile && own->alive && is_in_present(match, own)) continue;
        if (!replica_at(&match->replica, kind, index, match->timeline.view, &entity, sizeof entity, NULL))
            continue;
        if (!is_echo(match, &entity)) append(entity.id, ids, capacity, &count);
    }
    return count;
}

bool view_unpack(const Match *match, Entity *entity) {
    if (id_kind(entity->frame) != KIND_PLAYER) return true;
    const Level *level = match->prediction.world->level;
    Entity carrier;
    bool predicted;
    if (!view_show(match, entity->frame, &carrier, sizeof carrier, &predicted)) return false;
    Moment now = match_present(match);
    entity_unpack(entity, entity_position(level, &carrier, now), entity_yaw(level, &carrier, now));
    entity->velocity = entity_velocity(level, &carrier, now);
    return true;
}

bool view_locate(const Match *match, gn_id id, Vec3 *position) {
    Entity entity;
    bool predicted;
    if (!view_show(match, id, &entity, sizeof entity, &predicted) || !view_unpack(match, &entity))
        return false;
    *position = entity_position(match->prediction.world->level, &entity, match_present(match));
    return true;
}

bool view_locate_in_past(const Match *match, EntityId id, Vec3 *position) {
    Entity entity;
    if (!show_past(match, id, &entity, sizeof entity) || entity.asleep) return false;
    apply_smoothing(match, &entity);
    *position = entity_position(match->prediction.world->level, &entity, match_present(match));
    return true;
}

static void release_cue(const Match *match, const WaitingCue *waiting) {
    const World *world = match->prediction.world;
    Event event = waiting->cue.event;
    Entity actor;
    if (event.actor) {
        bool is_shown = replica_at(&match->replica, KIND_PLAYER, id_index(event.actor), match->timeline.view,
                                   &actor, sizeof actor, NULL);
        event.actor = is_shown ? actor.id : 0;
    }
    if (!waiting->cue.has_point && !view_locate(match, event.actor, &event.point)) return;
    if (event.actor && event.actor == world->predicting_for)
        event_queue_add_own_cue(match->prediction.events, &event, world, CUE_REPORTED, waiting->tick);
    else
        event_queue_add_reported(match->prediction.events, &event, &match->schema, 0, waiting->tick);
}

void view_release_cues(Match *match) {
    uint32_t count = cue_queue_count_due(&match->cues, match->timeline.view);
    if (count == 0) return;
    double oldest = match->timeline.view - CUE_LATENESS_MAX * match->welcome.tick_rate;
    for (const WaitingCue *cue = match->cues.waiting; cue < match->cues.waiting + count; cue++)
        if ((double)cue->tick >= oldest) release_cue(match, cue);
    cue_queue_drop(&match->cues, count);
}

void view_smooth(Match *match, EntityId id, Vec3 before) {
    Vec3 after;
    if (!view_locate(match, id, &after) || vec3_distance(before, after) < 1e-6) return;
    Smoothing *chosen = match->smoothings;
    for (Smoothing *other = chosen; other < match->smoothings + SMOOTHINGS_MAX && chosen->id != id; other++)
        if (other->id == id || vec3_length_squared(other->offset) < vec3_length_squared(chosen->offset))
            chosen = other;
    Vec3 offset = vec3_add(chosen->id == id ? chosen->offset : VEC3_ZERO, vec3_sub(before, after));
    *chosen = vec3_length(offset) <= SMOOTHING_DISTANCE_MAX ? (Smoothing){id, offset} : (Smoothing){0};
}

void view_fade_smoothing(Match *match, double seconds) {
    double kept =
        1 / (1 + max_of(seconds, 0) / (match->prediction.world->companions[0] ? SMOOTHING_SECONDS_IN_TOUCH
                                                                              : SMOOTHING_SECONDS));
    for (Smoothing *smoothing = match->smoothings; smoothing < match->smoothings + SMOOTHINGS_MAX;
         smoothing++) {
        smoothing->offset = vec3_scale(smoothing->offset, kept);
        if (vec3_length_squared(smoothing->offset) < 1e-8) *smoothing = (Smoothing){0};
    }
}

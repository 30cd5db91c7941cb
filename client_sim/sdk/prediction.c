#include "prediction.h"

#include "math/prefetch.h"
#include "simulation/simulation.h"
#include "world/frame.h"

#define GHOST_SECONDS_MAX 0.5

static SlotStatus *status_of(const Prediction *prediction, EntityId id) {
    return &prediction->slots[prediction->replica->schema->kinds[id_kind(id)].first_slot + id_index(id)];
}

// Bodies are in the replica and in the prediction alike. Projectiles are in one or the other.
static bool is_body(const World *world, uint32_t kind) {
    return world_traits(world, kind) & (TRAIT_TARGET | TRAIT_HOOKABLE | TRAIT_SOLID);
}

bool prediction_owns(const Prediction *prediction, const Entity *entity) {
    return entity->id == prediction->world->predicting_for ||
           !is_body(prediction->world, id_kind(entity->id)) ||
           status_of(prediction, entity->id)->ours_until > prediction->replica->newest_tick;
}

// A resting body is exact. A moving one is a ghost, carried forward to the tick about to be stepped. Returns
// whether it can stay as it is until there is news of it.
static bool place_body(const Prediction *prediction, uint32_t kind, uint32_t index) {
    World *world = prediction->world;
    const Sample *sample = replica_newest(prediction->replica, kind, index);
    if (!sample) return true;
    Entity *entity = world_slot(world, kind, index);
    if (status_of(prediction, entity_id(kind, index, 0))->ours_until > prediction->replica->newest_tick ||
        entity->id == world->predicting_for)
        return false;
    entity->alive = false;
    if (!sample->id) return true;
    if (index >= world->pools[kind].used) world->pools[kind].used = index + 1;
    // Of other players, the step reads only where they are.
    replica_unpack(prediction->replica, sample, entity,
                   kind == KIND_PLAYER ? sizeof(Entity) : world->pools[kind].kind->size);
    entity->ghost = !entity->asleep;
    if (entity->asleep) return true;
    double ahead = clamp((double)(int64_t)(world->tick + 1 - sample->tick) * world->dt, 0, GHOST_SECONDS_MAX);
    entity_coast(entity, ahead);
    return false;
}

static void prefetch_body(const Prediction *prediction, uint32_t kind, uint32_t index) {
    const Sample *sample = replica_newest(prediction->replica, kind, index);
    if (!sample || !sample->id) return;
    prefetch(replica_rare(prediction->replica, sample), 1);
    prefetch(world_slot(prediction->world, kind, index), sizeof(Entity));
}

static void place_again(const Prediction *prediction, uint32_t kind, uint32_t index) {
    prediction->replica->kinds[kind].news[index / SLOTS_PER_PAGE] |= UINT64_C(1) << index % SLOTS_PER_PAGE;
}

// Players pass through each other, so moving about never needs the others placed. That is most ticks.
static bool may_meet_players(const World *world, const Input *input) {
    enum {
        MOVEMENT = BUTTON_JUMP | BUTTON_HOOK | BUTTON_HOOK2 | BUTTON_REEL_IN | BUTTON_REEL_OUT | BUTTON_GRAB
    };

    for (uint32_t kind = 0; kind < KIND_COUNT; kind++)
        if (!is_body(world, kind) && world_next(world, kind, 0)) return true;
    return (input->held | input->pressed) & ~MOVEMENT;
}

static void place_bodies(const Prediction *prediction, bool players_too) {
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
        if (!is_body(prediction->world, kind) || (kind == KIND_PLAYER && !players_too)) continue;
        ReplicaKind *store = &prediction->replica->kinds[kind];
        for (uint32_t first = 0; first < store->used; first += SLOTS_PER_PAGE) {
            uint64_t *news = &store->news[first / SLOTS_PER_PAGE];
            for (uint64_t left = *news; left; left &= left - 1)
                prefetch_body(prediction, kind, first + lowest_bit(left));
            for (uint64_t left = *news; left; left &= left - 1)
                if (place_body(prediction, kind, first + lowest_bit(left))) *news ^= left & (0 - left);
        }
    }
}

static void tune_for(const Prediction *prediction, uint64_t tick) {
    if (!prediction->change.tick) return;
    prediction->world->tuning =
        tick < prediction->change.tick ? prediction->tuning_before : prediction->change.tuning;
}

void prediction_follow(Prediction *prediction, double time) {
    World *world = prediction->world;
    world->tick = (uint64_t)(time + 0.5);
    tune_for(prediction, world->tick);
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
        if (!(world_traits(world, kind) & (TRAIT_HOOKABLE | TRAIT_SOLID))) continue;
        Pool *pool = &world->pools[kind];
        pool->used = prediction->replica->kinds[kind].used;
        for (uint32_t index = 0; index < pool->used; index++) {
            Entity *body = world_slot(world, kind, index);
            body->alive = replica_at(prediction->replica, kind, index, time, body, pool->kind->size, NULL);
        }
    }
}

Input *prediction_begin_tick(Prediction *prediction, const Input *input) {
    tune_for(prediction, prediction->world->tick + 1);
    Input *kept = &prediction_at(prediction, prediction->world->tick + 1)->input;
    *kept = *input;
    place_bodies(prediction, may_meet_players(prediction->world, input));
    world_step_begin(prediction->world, kept);
    return kept;
}

static void remember(Prediction *prediction) {
    World *world = prediction->world;
    // One tick more, to cover the one on which a body comes to rest or vanishes.
    for (uint32_t i = 0; i < world->checked_count; i++) {
        EntityId id = world->checked[i]->id;
        if (world->checked[i]->owner != world->predicting_for) continue;
        status_of(prediction, id)->ours_until = world->tick + 1;
        place_again(prediction, id_kind(id), id_index(id));
    }
    PredictedSet set = predicted_set(world, &prediction_player(prediction)->entity);
    PredictedTick *predicted = prediction_at(prediction, world->tick);
    predicted->checksum = predicted_set_checksum(world, &set);
    exact_state_copy(&predicted->state, world, &set);
}

void prediction_finish_tick(Prediction *prediction) {
    World *world = prediction->world;
    world_step_finish(world);
    remember(prediction);
    for (uint32_t i = 0; i < world->event_count; i++)
        if (world->events[i].actor == world->predicting_for)
            event_queue_add_predicted(prediction->events, &world->events[i], world);
}

bool prediction_accepts(const Prediction *prediction, const ExactState *exact) {
    const World *world = prediction->world;
    EntityId player = exact->count ? exact->entities[0].entity.id : 0;
    if (id_kind(player) != KIND_PLAYER || (world->predicting_for && player != world->predicting_for))
        return false;
    for (uint32_t i = 0; i < exact->count; i++) {
        uint32_t kind = id_kind(exact->entities[i].entity.id);
        if (i > 0 && kind == KIND_PLAYER) return false;
        if (kind < KIND_COUNT && !layout_accepts(world->pools[kind].layout, &exact->entities[i]))
            return false;
    }
    return true;
}

// Names its kind. Bodies do not count: being handed one to predict is no correction.
static const char *missing_projectile(const World *world, const ExactState *of, const ExactState *in) {
    for (const AnyEntity *any = of->entities; any < of->entities + of->count; any++) {
        uint32_t kind = id_kind(any->entity.id);
        if (world_traits(world, kind) && !is_body(world, kind) && !exact_state_find(in, any->entity.id))
            return world->pools[kind].kind->name;
    }
    return NULL;
}

static const char *first_difference(const World *world, const ExactState *ours, const ExactState *theirs) {
    for (const AnyEntity *a = ours->entities; a < ours->entities + ours->count; a++) {
        const AnyEntity *b = exact_state_find(theirs, a->entity.id);
        const Field *field =
            b ? layout_first_difference(world->pools[id_kind(a->entity.id)].layout, a, b) : NULL;
        if (field) return field->name;
    }
    const char *missing = missing_projectile(world, ours, theirs);
    return missing ? missing : missing_projectile(world, theirs, ours);
}

static bool same_entities(const ExactState *a, const ExactState *b) {
    for (uint32_t i = 0; i < a->count && a->count == b->count; i++)
        if (a->entities[i].entity.id != b->entities[i].entity.id) return false;
    return a->count == b->count;
}

// Shots from before the tick fly on as they were: they depend only on their launch. If ticks are skipped,
// they go, or they would pass whatever they should have hit meanwhile.
static void restore(Prediction *prediction, uint64_t tick, const ExactState *exact) {
    World *world = prediction->world;
    bool skips_ticks = tick > world->tick;
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
        FOR_EACH_ENTITY (entity, world, kind) {
            if (world_traits(world, kind) || entity->born > tick || skips_ticks) world_remove(entity);
        }
        for (uint32_t index = 0; index < prediction->replica->kinds[kind].used; index++)
            place_again(prediction, kind, index);
    }
    memset(prediction->slots, 0, prediction->replica->schema->slot_count * sizeof(SlotStatus));
    world->tick = prediction->corrected_tick = tick;
    world->predicting_for = exact->entities[0].entity.id;
    for (const AnyEntity *any = exact->entities; any < exact->entities + exact->count; any++) {
        Entity *entity = world_spawn_as(world, any->entity.id); // NULL for a kind that this client lacks
        if (entity) memcpy(entity, any, world_kind_of(world, entity)->size);
    }
    const Player *player = prediction_player(prediction);
    if (player->tuning_hash) *player_tuning_place(world, player) = exact->tuning;
    predicted_sets_update(world);
    remember(prediction);
    place_bodies(prediction, false);
}

const char *prediction_correct(Prediction *prediction, const ExactState *exact) {
    World *world = prediction->world;
    uint64_t tick = prediction->replica->newest_tick, newest = world->tick;
    if (!world->predicting_for || tick > newest || tick < prediction->first_tick) {
        restore(prediction, tick, exact);
        prediction->first_tick = tick + 1;
        return NULL;
    }
    const ExactState *predicted = &prediction_at(prediction, tick)->state;
    const char *field = first_difference(world, predicted, exact);
    prediction->corrected_tick = tick;
    if (!field && same_entities(predicted, exact)) return NULL;

    ExactState newest_before = prediction_at(prediction, newest)->state;
    restore(prediction, tick, exact);
    while (world->tick < newest) {
        Input input = prediction_at(prediction, world->tick + 1)->input;
        prediction_begin_tick(prediction, &input);
        prediction_finish_tick(prediction);
    }
    return field ? field : first_difference(world, &newest_before, &prediction_at(prediction, newest)->state);
}

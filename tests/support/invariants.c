#include "support/invariants.h"

#include "mechanics/rope.h"
#include "world/scenery.h"

static bool is_clear(const World *world, const Entity *entity, Shape shape, Error *error) {
    Vec3 position = entity_position(world->level, entity, world_moment(world, 0));
    Scenery geometry = {.world = world, .platforms = true};
    Mover mover;
    scenery_mover(&geometry, shape, &mover);
    Contact contact;
    bool overlaps = mover_nearest(&mover, position, 0, &contact) && contact.gap < -0.001;
    if (!overlaps && !scenery_contains(&geometry, position)) return true;
    return FAIL(error, "%s %u is %.3f m inside body %x at (%.3f, %.3f, %.3f)",
                world_kind_of(world, entity)->name, id_index(entity->id), overlaps ? -contact.gap : 0,
                contact.body, position.x, position.y, position.z);
}

// A crate may be squeezed out to a free spot after the rope's step, which then has its say a tick later.
static bool has_just_teleported(const World *world, EntityId body) {
    const Entity *now = world_find(world, body);
    Entity before;
    return now && world->past.recall(world->past.context, body, world_moment(world, -1), &before) &&
           before.teleports != now->teleports;
}

static bool ropes_are_sound(const World *world, const Player *player, Error *error) {
    for (const Rope *rope = ropes_of(player); rope < ropes_of(player) + HANDS; rope++) {
        RopePath path;
        if (!rope_trace(world, player, (uint32_t)(rope - ropes_of(player)), &path) ||
            has_just_teleported(world, rope->body))
            continue;
        Vec3 position = entity_position(world->level, &player->entity, world_moment(world, 0));
        double stretch = rope_path_wrapped_length(&path) +
                         vec3_distance(rope_path_pivot(&path)->contact, position) - rope->length;
        // A crate takes its step after the rope has had its say, and a jet's first pull is capped.
        double anchor_step =
            vec3_length(body_velocity_at(world, rope->body, path.nodes[0].contact)) * world->dt;
        // At a low tick rate, a player at full speed outruns the cap on one tick's correction.
        double outrun =
            max_of(world->tuning.max_speed * world->dt - rope_tuning(&world->tuning)->max_correction, 0);
        if (stretch > rope_tuning(&world->tuning)->elastic_stretch +
                          rope_tuning(&world->tuning)->break_stretch + 2 * anchor_step + outrun)
            return FAIL(error, "player %u's rope on body %x, with %u wraps, is %.3f m overlong",
                        id_index(player->entity.id), rope->body, rope->wrap_count, stretch);
    }
    return true;
}

bool bodies_are_sound(const World *world, Error *error) {
    for (uint32_t kind = 0; kind < KINDS_MAX; kind++) {
        FOR_EACH_ENTITY (entity, world, kind) {
            if (!layout_accepts(world->pools[kind].layout, entity))
                return FAIL(error, "%s %u is not finite", world->pools[kind].kind->name,
                            id_index(entity->id));
        }
    }
    FOR_EACH_ENTITY (entity, world, KIND_PLAYER) {
        if (!((const Player *)entity)->vehicle && !is_clear(world, entity, player_shape(entity), error))
            return false;
    }
    return true;
}

bool world_is_sound(const World *world, Error *error) {
    if (!bodies_are_sound(world, error)) return false;
    FOR_EACH_ENTITY (entity, world, KIND_PLAYER) {
        const Player *player = (const Player *)entity;
        if (!player->vehicle && !ropes_are_sound(world, player, error)) return false;
    }
    return true;
}

static bool is_same_view(const Replica *replica, const Sample *sample, const ViewSlot *slot) {
    size_t frequent_values = slot->kind->frequent_count, rare_values = rare_count(slot->kind);
    const int32_t *frequent = view_frequent(slot, sample->tick), *rare = view_rare(slot, frequent);
    return memcmp(sample->frequent, frequent, frequent_values * sizeof *frequent) == 0 &&
           memcmp(replica_rare(replica, sample), rare, rare_values * sizeof *rare) == 0;
}

bool view_matches_server(const Guest *guest, bool complete, uint64_t *compared, Error *error) {
    const FeedSource *source = &guest->match->room->source;
    const ViewStore *store = source->store;
    const Replica *replica = &guest->client->match->replica;
    for (uint32_t i = 0; i < store->used_count; i++) {
        uint32_t number = store->used_slots[i], kind = schema_kind_of(store->schema, number);
        const ViewSlot *slot = &store->slots[number];
        uint32_t index = number - slot->kind->first_slot;
        uint64_t tick = replica_newest_tick(replica, kind, index);
        bool settled = slot->changed_tick + guest->match->world->tick_rate / 2 < store->tick;
        if (!complete && tick + 2 < replica->newest_tick) continue; // compared when it was new
        const Sample *sample = replica_newest(replica, kind, index);
        if (complete && settled && (sample ? sample->id : 0) != slot->id)
            return FAIL(error, "a client has the wrong entity in slot %u", number);
        if (complete && settled && slot->id && tick < slot->changed_tick)
            return FAIL(error, "a client missed the last change to slot %u", number);
        // A guess may be out for the moment, but must not stay so.
        if (sample && sample->is_guess && !(complete && settled))
            sample = replica_place(replica, kind, index,
                                   tick = replica->kinds[kind]
                                              .pages[index / SLOTS_PER_PAGE]
                                              ->slots[index % SLOTS_PER_PAGE]
                                              .told_ticks[0]);
        if (!sample || tick < slot->comparable_tick || tick + BASELINE_AGE_MAX < store->tick) continue;
        ++*compared;
        if (!sample->id && tick < source->interest->crowded_until_tick) continue; // out of view
        if (sample->id != slot->id || (slot->id && !is_same_view(replica, sample, slot)))
            return FAIL(error, "a client's view of slot %u at tick %llu is not the server's", number,
                        (unsigned long long)tick);
    }
    return true;
}

bool events_come_once(Guest *guest, EventLog *log, Error *error) {
    // Events that wait ahead of a level change are still the old player's.
    EntityId player = (EntityId)gn_client_player_id(guest->client);
    if (log->player != player && !event_queue_holds(&guest->client->events, &EVENT_LEVEL_CHANGED))
        *log = (EventLog){.player = player};
    // A prediction that never came true lends its serial to a later event. So the player's own are compared
    // only while the prediction has been true for longer than a shot flies.
    const double flight_seconds_max = 6;
    const Prediction *prediction = &guest->client->match->prediction;
    uint64_t upsets = guest->client->stats.corrections + prediction->first_tick;
    // Beside another player it is also revised by their news, which is no correction.
    if (upsets != log->upsets || prediction_at(prediction, log->tick)->checksum != log->checksum)
        log->trusted_from = guest->match->now + flight_seconds_max;
    log->upsets = upsets;
    log->tick = prediction->world->tick;
    log->checksum = prediction_at(prediction, log->tick)->checksum;
    for (Event event; event_queue_take(&guest->client->events, &event);) {
        if (event.type->is_cue) continue; // it has no identity; cue_test.c counts them
        if (event.type == &EVENT_LEVEL_CHANGED) {
            log->count = 0;
            log->player = player;
        }
        for (uint64_t back = 1; back <= EVENT_LOG_SIZE && back <= log->count; back++) {
            size_t at = (log->count - back) % EVENT_LOG_SIZE;
            const Event *earlier = &log->events[at];
            bool excused = event.actor == log->player && log->times[at] < log->trusted_from;
            if (!excused && earlier->type == event.type && earlier->actor == event.actor &&
                earlier->subject == event.subject && earlier->serial == event.serial)
                return FAIL(error, "a client got %s, serial %u, twice", event.type->name, event.serial);
        }
        log->times[log->count % EVENT_LOG_SIZE] = guest->match->now;
        log->events[log->count++ % EVENT_LOG_SIZE] = event;
    }
    return true;
}

// Where the replica's entities were at any recent time.
#include "replica.h"
#include "world/frame.h"

#define EXTRAPOLATION_SECONDS_MAX 0.1
// Beyond the longest wait for something far away in a crowd.
#define SPARSE_SECONDS_MAX 0.4

typedef struct {
    const Replica *replica;
    uint32_t kind, index;
} Track;

static const Sample *sample_at(Track track, uint64_t tick) {
    return replica_place(track.replica, track.kind, track.index, tick);
}

// NULL if none is kept.
static const Sample *last_by(Track track, uint64_t tick) {
    const Sample *last = NULL;
    for (uint64_t back = 0; back < SAMPLES_KEPT && back < tick; back++) {
        const Sample *sample = sample_at(track, tick - back);
        if (sample->tick == tick - back) return sample;
        if (sample->tick && sample->tick <= tick && (!last || sample->tick > last->tick)) last = sample;
    }
    return last;
}

// There must be one.
static const Sample *first_after(Track track, uint64_t tick) {
    const Sample *first = NULL;
    for (uint64_t ahead = 1; ahead <= SAMPLES_KEPT; ahead++) {
        const Sample *sample = sample_at(track, tick + ahead);
        if (sample->tick == tick + ahead) return sample;
        if (sample->tick > tick && (!first || sample->tick < first->tick)) first = sample;
    }
    return first;
}

static bool continues(const Replica *replica, const Sample *sample, const Entity *entity, Entity *other) {
    if (!sample || sample->id != entity->id) return false;
    replica_unpack(replica, sample, other, sizeof *other);
    return other->teleports == entity->teleports;
}

// Something sparse is drawn coasting, since its next sample has not come in time to aim for. How far off the
// coasting was when that sample came then fades out, so it never jumps.
static Vec3 fading_error(Track track, const Sample *sample, const Entity *entity, double time) {
    const Sample *earlier = sample->sparse ? last_by(track, sample->tick - 1) : NULL;
    Entity coasted;
    if (!continues(track.replica, earlier, entity, &coasted) || coasted.frame != entity->frame ||
        vec3_is_zero(coasted.velocity))
        return VEC3_ZERO;
    double dt = track.replica->world->dt,
           gap = min_of((double)(sample->tick - earlier->tick) * dt, SPARSE_SECONDS_MAX);
    entity_coast(&coasted, gap);
    return vec3_scale(vec3_sub(coasted.position, entity->position),
                      max_of(1 - (time - (double)sample->tick) * dt / gap, 0));
}

static void move_on(Track track, const Sample *before, const Sample *after, double time, Entity *entity,
                    Later *later) {
    const Replica *replica = track.replica;
    const World *world = replica->world;
    Vec3 error = fading_error(track, before, entity, time);
    double start = (double)before->tick;
    Entity next;
    bool was_skipped = after ? after->sparse : replica->in_crowd && before->tick < replica->newest_tick;
    bool coasts = was_skipped && !vec3_is_zero(entity->velocity);
    if (coasts || after == before || !continues(replica, after, entity, &next)) {
        entity_coast(entity, clamp((time - start) * world->dt, 0,
                                   coasts ? SPARSE_SECONDS_MAX : EXTRAPOLATION_SECONDS_MAX));
        entity->position = vec3_add(entity->position, error);
        return;
    }
    // Nothing is sent of a body at rest, so a long gap was mostly rest and the move came at its end.
    double end = (double)after->tick, interval = (double)world->tick_rate / replica->snapshot_rate;
    if (vec3_is_zero(entity->velocity)) start = max_of(start, end - REST_END_SNAPSHOTS * interval);
    double share = clamp((time - start) / (end - start), 0, 1);
    entity->position = vec3_add(entity->position, error);
    *entity = entity_blend(world->level, entity, (Moment){before->tick, 0, world->tick_rate}, &next, share);
    if (later) *later = (Later){after, share};
}

bool replica_at(const Replica *replica, uint32_t kind, uint32_t index, double time, Entity *entity,
                size_t size, Later *later) {
    if (later) *later = (Later){0};
    if (kind >= KIND_COUNT || !replica->world->pools[kind].kind || time < 1) return false;
    uint64_t newest = replica_newest_tick(replica, kind, index), tick = (uint64_t)time;
    if (!newest) return false;
    Track track = {replica, kind, index};
    const Sample *before = last_by(track, tick < newest ? tick : newest);
    const Sample *after = tick < newest ? first_after(track, tick) : NULL;
    // A long rest's one sample may just have been overwritten by its end.
    if (!before &&
        replica->kinds[kind].pages[index / SLOTS_PER_PAGE]->first_ticks[index % SLOTS_PER_PAGE] <= tick)
        before = after;
    if (!before || !before->id) return false;
    replica_unpack(replica, before, entity, size);
    if (!replica->world->pools[kind].kind->at) move_on(track, before, after, time, entity, later);
    return true;
}

static bool recall(const void *context, EntityId id, Moment when, Entity *then) {
    return replica_at(context, id_kind(id), id_index(id), (double)when.tick + when.fraction, then,
                      sizeof *then, NULL) &&
           then->id == id;
}

Past replica_past(const Replica *replica) {
    return (Past){recall, replica};
}

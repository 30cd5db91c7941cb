#include "replica.h"

#include <stdlib.h>

#include "view_delta.h"
#include "world/frame.h"

#define EXTRAPOLATION_SECONDS_MAX 0.1
// A server cannot make a client hold more.
#define REPLICA_BYTES_MAX ((size_t)256 << 20)

bool replica_init(Replica *replica, const Schema *schema, const World *world, uint32_t snapshot_rate) {
    *replica = (Replica){.schema = schema, .world = world, .snapshot_rate = snapshot_rate};
    replica->slots = calloc(schema->slot_count + 1, sizeof(ReplicaSlot));
    return replica->slots != NULL;
}

void replica_free(Replica *replica) {
    for (uint32_t i = 0; replica->slots && i < replica->schema->slot_count; i++)
        free(replica->slots[i].samples);
    free(replica->slots);
    *replica = (Replica){0};
}

static size_t sample_size(const KindSchema *kind) {
    return (sizeof(Sample) + kind->value_count * sizeof(int32_t) + 7) / 8 * 8;
}

static Sample *place_for(const KindSchema *kind, const ReplicaSlot *slot, uint64_t tick) {
    return (Sample *)(slot->samples + tick % SAMPLES_KEPT * sample_size(kind));
}

static bool open_slot(Replica *replica, const KindSchema *kind, ReplicaSlot *slot) {
    if (slot->samples) return true;
    if (replica->bytes_held > REPLICA_BYTES_MAX) return false;
    replica->bytes_held += SAMPLES_KEPT * sample_size(kind);
    slot->samples = calloc(SAMPLES_KEPT, sample_size(kind));
    return slot->samples != NULL;
}

static void read_record(Replica *replica, Stream *stream, uint64_t tick, RecordHeader header) {
    uint32_t kind_index = schema_kind_of(replica->schema, header.slot);
    const KindSchema *kind = &replica->schema->kinds[kind_index];
    uint32_t index = header.slot - kind->first_slot;
    ReplicaSlot *slot = &replica->slots[header.slot];
    if (!stream_require(stream, open_slot(replica, kind, slot))) return;

    Sample *sample = place_for(kind, slot, tick);
    const int32_t *base = NULL;
    EntityId id = 0;
    if (header.age == RECORD_WHOLE) {
        id = entity_id(kind_index, index, stream_bits(stream, 0, ID_GENERATION_BITS));
    } else if (header.age != RECORD_GONE) {
        const Sample *baseline = place_for(kind, slot, tick - header.age);
        if (!stream_require(stream, tick > header.age && baseline->tick == tick - header.age && baseline->id))
            return;
        base = baseline->view;
        id = baseline->id;
    }
    if (header.age != RECORD_GONE) view_delta_serialize(stream, kind, base, header.age, sample->view);
    sample->tick = tick;
    sample->id = stream->failed ? 0 : id;
    if (!slot->first_tick) slot->first_tick = tick;
    if (tick > slot->newest_tick) slot->newest_tick = tick;
    if (index >= replica->used[kind_index]) replica->used[kind_index] = index + 1;
}

uint32_t replica_read(Replica *replica, Stream *stream, uint64_t tick) {
    uint32_t count = 0;
    for (RecordHeader header = RECORD_START; stream_bool(stream, false); count++) {
        record_header_serialize(stream, replica->schema, &header, header);
        if (stream->failed) break;
        read_record(replica, stream, tick, header);
    }
    if (tick > replica->newest_tick) replica->newest_tick = tick;
    return count;
}

const Sample *replica_newest(const Replica *replica, uint32_t kind, uint32_t index) {
    const KindSchema *schema = &replica->schema->kinds[kind];
    const ReplicaSlot *slot = replica_slot(replica, kind, index);
    return slot->newest_tick ? place_for(schema, slot, slot->newest_tick) : NULL;
}

void replica_unpack(const Replica *replica, const Sample *sample, Entity *entity, size_t size) {
    memset(entity, 0, size);
    entity->id = sample->id;
    entity->alive = true;
    view_to_entity(&replica->schema->kinds[id_kind(sample->id)], sample->view, entity, size);
}

// The last sample at or before a tick, and the first after it.
static void bracket(const KindSchema *kind, const ReplicaSlot *slot, uint64_t tick, const Sample **before,
                    const Sample **after) {
    *after = NULL;
    *before = place_for(kind, slot, tick < slot->newest_tick ? tick : slot->newest_tick);
    if (tick >= slot->newest_tick) return;
    *after = place_for(kind, slot, tick + 1);
    if ((*before)->tick == tick && (*after)->tick == tick + 1 && tick) return;
    *before = *after = NULL;
    for (uint32_t i = 0; i < SAMPLES_KEPT; i++) {
        const Sample *sample = place_for(kind, slot, i);
        if (sample->tick > tick && (!*after || sample->tick < (*after)->tick)) *after = sample;
        if (sample->tick && sample->tick <= tick && (!*before || sample->tick > (*before)->tick))
            *before = sample;
    }
    // A long rest's one sample may just have been overwritten by its end.
    if (!*before && *after && slot->first_tick <= tick) *before = *after;
}

bool replica_at(const Replica *replica, uint32_t kind, uint32_t index, double time, Entity *entity,
                size_t size, Later *later) {
    const World *world = replica->world;
    if (later) *later = (Later){0};
    if (kind >= KIND_COUNT || !world->pools[kind].kind || index >= replica->used[kind] || time < 1)
        return false;
    const KindSchema *schema = &replica->schema->kinds[kind];
    const ReplicaSlot *slot = replica_slot(replica, kind, index);
    if (!slot->newest_tick) return false;
    const Sample *before, *after;
    bracket(schema, slot, (uint64_t)time, &before, &after);
    if (!before || !before->id) return false;
    replica_unpack(replica, before, entity, size);
    if (world->pools[kind].kind->at) return true;

    double start = (double)before->tick;
    Entity next;
    if (after && after != before && after->id == before->id)
        replica_unpack(replica, after, &next, sizeof next);
    else
        next = (Entity){0};
    if (!next.id || next.teleports != entity->teleports) {
        double ahead = clamp((time - start) * world->dt, 0, EXTRAPOLATION_SECONDS_MAX);
        entity_coast(entity, ahead);
        return true;
    }
    // Nothing is sent of a body at rest, so a long gap was mostly rest and the move came at its end.
    double end = (double)after->tick, interval = (double)world->tick_rate / replica->snapshot_rate;
    if (vec3_is_zero(entity->velocity)) start = max_of(start, end - REST_END_SNAPSHOTS * interval);
    double share = clamp((time - start) / (end - start), 0, 1);
    *entity = entity_blend(world->level, entity, (Moment){before->tick, 0, world->tick_rate}, &next, share);
    if (later) *later = (Later){after, share};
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

#include "replica.h"

#include <stdlib.h>

#include "math/prefetch.h"
#include "view_delta.h"
#include "view_guess.h"
#include "world/frame.h"

// A server cannot make a client hold more.
#define REPLICA_BYTES_MAX ((size_t)256 << 20)

static uint32_t page_count(const KindSchema *kind) {
    return kind->capacity / SLOTS_PER_PAGE + 1;
}

bool replica_init(Replica *replica, const Schema *schema, World *world, uint32_t snapshot_rate) {
    *replica = (Replica){.schema = schema, .world = world, .snapshot_rate = snapshot_rate};
    for (uint32_t kind = 0; kind < schema->kind_count; kind++) {
        const KindSchema *layout = &schema->kinds[kind];
        replica->kinds[kind] = (ReplicaKind){
            .sample_size = (uint32_t)(sizeof(Sample) + layout->frequent_count * sizeof(int32_t) + 7) / 8 * 8,
            .pages = calloc(page_count(layout), sizeof(ReplicaPage *)),
            .news = calloc(page_count(layout), sizeof(uint64_t)),
        };
        if (!replica->kinds[kind].pages || !replica->kinds[kind].news) return false;
    }
    replica->reckonings = calloc(schema->kinds[KIND_PLAYER].capacity + 1, sizeof(Reckoning *));
    return replica->reckonings;
}

void replica_free(Replica *replica) {
    for (uint32_t i = 0; replica->reckonings && i < replica->kinds[KIND_PLAYER].used; i++)
        free(replica->reckonings[i]);
    free((void *)replica->reckonings);
    for (ReplicaKind *kind = replica->kinds; kind < replica->kinds + KINDS_MAX; kind++) {
        for (uint32_t first = 0; first < kind->used; first += SLOTS_PER_PAGE) {
            ReplicaPage *page = kind->pages[first / SLOTS_PER_PAGE];
            for (uint32_t i = 0; page && i < SLOTS_PER_PAGE; i++)
                free(page->slots[i].rare_sets);
            free(page);
        }
        free(kind->pages);
        free(kind->news);
    }
    *replica = (Replica){0};
}

static bool afford(Replica *replica, size_t size) {
    replica->bytes_held += size;
    return replica->bytes_held <= REPLICA_BYTES_MAX;
}

// Every sample starts out with the first set of rare values, which is all zero.
static bool open_slot(Replica *replica, uint32_t kind, uint32_t index, uint64_t tick) {
    ReplicaKind *store = &replica->kinds[kind];
    ReplicaPage **page = &store->pages[index / SLOTS_PER_PAGE];
    size_t page_size = sizeof(ReplicaPage) + (size_t)SAMPLES_KEPT * SLOTS_PER_PAGE * store->sample_size;
    size_t set_size = rare_count(&replica->schema->kinds[kind]) * sizeof(int32_t),
           sets_size = (SAMPLES_KEPT + 1) * set_size + 1;
    if (index >= store->used) store->used = index + 1;
    if (!*page && afford(replica, page_size)) *page = calloc(1, page_size);
    int32_t *sets = *page && afford(replica, sets_size) ? malloc(sets_size) : NULL;
    if (!sets) return false;
    (*page)->slots[index % SLOTS_PER_PAGE] = (ReplicaSlot){tick, {0}, memset(sets, 0, set_size), 1};
    (*page)->first_ticks[index % SLOTS_PER_PAGE] = tick;
    return true;
}

// The last sample by then. The server names a tick for which that is recent.
static const Sample *find_baseline(const Replica *replica, uint32_t kind, uint32_t index, uint64_t tick,
                                   uint32_t age) {
    for (; age <= BASELINE_AGE_MAX && age < tick; age++) {
        const Sample *sample = replica_place(replica, kind, index, tick - age);
        if (sample->tick == tick - age && !sample->is_guess) return sample->id ? sample : NULL;
    }
    return NULL;
}

static ReplicaSlot *slot_of(const Replica *replica, uint32_t kind, uint32_t index) {
    return &replica->kinds[kind].pages[index / SLOTS_PER_PAGE]->slots[index % SLOTS_PER_PAGE];
}

// It keeps to the first few sets if it can, and looks at the samples only when those seem to have run out.
static uint8_t take_set(const Replica *replica, uint32_t kind, uint32_t index) {
    enum { FIRST_FEW = 0xfff };

    ReplicaSlot *slot = slot_of(replica, kind, index);
    if ((slot->sets_taken & FIRST_FEW) == FIRST_FEW) {
        slot->sets_taken = 0;
        for (uint32_t place = 0; place < SAMPLES_KEPT; place++)
            slot->sets_taken |= UINT64_C(1) << replica_place(replica, kind, index, place)->rare;
    }
    uint32_t spare = lowest_bit(~slot->sets_taken);
    slot->sets_taken |= UINT64_C(1) << spare;
    return (uint8_t)spare;
}

// A change comes again in each snapshot until it is acknowledged, so the last record often had it already.
static uint8_t keep_rare(const Replica *replica, uint32_t kind, uint32_t index, const int32_t *values) {
    size_t count = rare_count(&replica->schema->kinds[kind]);
    int32_t *sets = slot_of(replica, kind, index)->rare_sets;
    uint8_t set = slot_of(replica, kind, index)->latest_set;
    if (memcmp(values, sets + set * count, count * sizeof *values) == 0) return set;
    set = take_set(replica, kind, index);
    memcpy(sets + set * count, values, count * sizeof *values);
    return set;
}

// Returns the entity's id, or 0 if the record is bad.
static EntityId read_view(const Replica *replica, Stream *stream, uint64_t tick, uint32_t kind,
                          uint32_t index, uint32_t age) {
    const KindSchema *layout = &replica->schema->kinds[kind];
    Sample *sample = replica_place(replica, kind, index, tick);
    const Sample *base = age == RECORD_WHOLE ? NULL : find_baseline(replica, kind, index, tick, age);
    if (!stream_require(stream, base || age == RECORD_WHOLE)) return 0;
    EntityId id = base ? base->id : entity_id(kind, index, stream_bits(stream, 0, ID_GENERATION_BITS));
    if (view_delta_frequent(stream, layout, base ? base->frequent : VIEW_OF_NOTHING, age, sample->frequent,
                            false)) {
        int32_t values[VIEW_VALUES_MAX];
        view_delta_rare(stream, layout, base ? replica_rare(replica, base) : VIEW_OF_NOTHING, values);
        sample->rare = keep_rare(replica, kind, index, values);
    } else {
        sample->rare = base ? base->rare : keep_rare(replica, kind, index, VIEW_OF_NOTHING);
    }
    return stream->failed ? 0 : id;
}

static void note_traits(Replica *replica, const Sample *sample) {
    Entity start;
    replica_unpack(replica, sample, &start, offsetof(Entity, alive) + 1);
    replica->player_traits |= start.traits;
}

static void read_record(Replica *replica, Stream *stream, uint64_t tick, uint32_t kind, uint32_t index,
                        uint32_t age) {
    if (!replica_newest_tick(replica, kind, index) &&
        !stream_require(stream, open_slot(replica, kind, index, tick)))
        return;
    ReplicaSlot *slot = slot_of(replica, kind, index);
    Sample *sample = replica_place(replica, kind, index, tick);
    sample->id = age == RECORD_GONE ? 0 : read_view(replica, stream, tick, kind, index, age);
    if (kind == KIND_PLAYER && sample->id && sample->rare != slot->latest_set) note_traits(replica, sample);
    slot->latest_set = sample->rare;
    sample->tick = tick;
    sample->is_guess = false;
    sample->sparse = replica->in_crowd && slot->newest_tick < replica->newest_tick;
    if (tick > slot->told_ticks[0]) {
        // Guesses that overtook it were made without it.
        for (; slot->newest_tick > tick; slot->newest_tick--) {
            Sample *guess = replica_place(replica, kind, index, slot->newest_tick);
            if (guess->tick == slot->newest_tick) guess->tick = 0;
        }
        slot->newest_tick = tick;
        slot->told_ticks[1] = slot->told_ticks[0];
        slot->told_ticks[0] = tick;
    }
    replica->kinds[kind].news[index / SLOTS_PER_PAGE] |= UINT64_C(1) << index % SLOTS_PER_PAGE;
}

// Players are the one kind that fills its pages with moving things.
void replica_prefetch(const Replica *replica, uint64_t tick) {
    const ReplicaKind *store = &replica->kinds[KIND_PLAYER];
    if (!store->used || !store->pages[0] || replica->in_crowd) return;
    size_t count = store->used < SLOTS_PER_PAGE ? store->used : SLOTS_PER_PAGE;
    prefetch(store->pages[0]->slots, count * sizeof(ReplicaSlot));
    if (!replica->has_guesses || tick % full_snapshot_ticks(replica->world->tick_rate) == 0)
        prefetch(replica_place(replica, KIND_PLAYER, 0, tick - replica->usual_age),
                 count * store->sample_size);
    prefetch(replica_place(replica, KIND_PLAYER, 0, tick), count * store->sample_size);
}

uint32_t replica_read(Replica *replica, Stream *stream, uint64_t tick) {
    const Schema *schema = replica->schema;
    uint32_t count = 0, kind = 0, first_slot = 0, end_slot = 0;
    for (RecordHeader header = RECORD_START; record_header_serialize(stream, schema, &header, header);
         count++) {
        if (header.slot >= end_slot) {
            kind = schema_kind_of(schema, header.slot);
            first_slot = schema->kinds[kind].first_slot;
            end_slot = first_slot + schema->kinds[kind].capacity;
            if (kind == KIND_PLAYER) replica->usual_age = header.age;
        }
        read_record(replica, stream, tick, kind, header.slot - first_slot, header.age);
    }
    if (tick > replica->newest_tick) replica->newest_tick = tick;
    return count;
}

// Returns whether the guess differs from the last record.
static bool guess_player(Replica *replica, uint32_t index, bool is_thin) {
    const KindSchema *kind = &replica->schema->kinds[KIND_PLAYER];
    ReplicaSlot *slot = slot_of(replica, KIND_PLAYER, index);
    uint64_t tick = replica->newest_tick, told = slot->told_ticks[0], apart = told - slot->told_ticks[1];
    uint32_t full = full_snapshot_ticks(replica->world->tick_rate);
    bool goes_on = is_thin && tick - told < full;
    if (told == tick || tick - told >= SAMPLES_KEPT || (!goes_on && slot->newest_tick == told)) return false;
    const Sample *newer = replica_place(replica, KIND_PLAYER, index, told),
                 *older = replica_place(replica, KIND_PLAYER, index, told - apart);
    bool is_at_rest = view_is_at_rest(kind, newer->frequent);
    // A full snapshot that leaves out one at rest says that they are as they were last told.
    if (!newer->id || (!goes_on && (is_thin || !is_at_rest))) return false;
    if (!goes_on || apart > full || older->id != newer->id || older->rare != newer->rare) older = newer;
    size_t size = kind->frequent_count * sizeof(int32_t);
    if (goes_on && is_at_rest && memcmp(newer->frequent, older->frequent, size) == 0) return false;
    Sample *sample = replica_place(replica, KIND_PLAYER, index, tick);
    *sample = (Sample){tick, newer->id, newer->rare, .is_guess = true};
    view_guess(kind, (Trend){newer->frequent, older->frequent, older == newer ? 1 : (uint32_t)apart},
               (uint32_t)(tick - told), sample->frequent);
    slot->newest_tick = tick;
    replica->kinds[KIND_PLAYER].news[index / SLOTS_PER_PAGE] |= UINT64_C(1) << index % SLOTS_PER_PAGE;
    return goes_on;
}

void replica_guess(Replica *replica, bool is_thin) {
    if (!is_thin && !replica->has_guesses) return;
    replica->has_guesses &= is_thin;
    for (uint32_t index = 0; is_thin && index < replica->kinds[KIND_PLAYER].used; index++)
        for (int i = 0; i < 2 && replica_newest_tick(replica, KIND_PLAYER, index); i++)
            prefetch(replica_place(replica, KIND_PLAYER, index,
                                   slot_of(replica, KIND_PLAYER, index)->told_ticks[i]),
                     replica->kinds[KIND_PLAYER].sample_size);
    for (uint32_t index = 0; index < replica->kinds[KIND_PLAYER].used; index++)
        if (replica_newest_tick(replica, KIND_PLAYER, index))
            replica->has_guesses |= guess_player(replica, index, is_thin);
}

const Sample *replica_newest(const Replica *replica, uint32_t kind, uint32_t index) {
    uint64_t tick = replica_newest_tick(replica, kind, index);
    return tick ? replica_place(replica, kind, index, tick) : NULL;
}

const int32_t *replica_rare(const Replica *replica, const Sample *sample) {
    uint32_t kind = id_kind(sample->id);
    return slot_of(replica, kind, id_index(sample->id))->rare_sets +
           sample->rare * rare_count(&replica->schema->kinds[kind]);
}

void replica_unpack(const Replica *replica, const Sample *sample, Entity *entity, size_t size) {
    memset(entity, 0, size);
    entity->id = sample->id;
    entity->alive = true;
    view_to_entity(&replica->schema->kinds[id_kind(sample->id)], sample->frequent,
                   replica_rare(replica, sample), entity, size);
}

// ---- Where its entities were at any recent time

#define EXTRAPOLATION_SECONDS_MAX 0.1
#define CARRIED_SECONDS_MAX 1.0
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

// False when out of memory.
static bool reckon_player(const Replica *replica, const Sample *sample, uint64_t start, double time,
                          Entity *entity) {
    Reckoning **place = &replica->reckonings[id_index(sample->id)];
    if (!*place) *place = calloc(1, sizeof **place);
    if (!*place) return false;
    if (!reckoning_serves(*place, sample->tick, start, time)) {
        replica_unpack(replica, sample, &(*place)->player.entity, replica->world->pools[KIND_PLAYER].size);
        reckoning_begin(*place, sample->tick, start);
    }
    *entity = reckoning_at(*place, replica->world, time);
    return true;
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
    double ahead_max = min_of(EXTRAPOLATION_SECONDS_MAX + replica->carried_seconds, CARRIED_SECONDS_MAX);
    if (track.kind == KIND_PLAYER && !after && !was_skipped && !before->sparse) {
        // Nothing is sent of one who has not changed.
        uint64_t known = vec3_is_zero(entity->velocity) ? replica->newest_tick : before->tick;
        if (time <= (double)known ||
            reckon_player(replica, before, known, min_of(time, (double)known + ahead_max * world->tick_rate),
                          entity))
            return;
    }
    if (coasts || after == before || !continues(replica, after, entity, &next)) {
        entity_coast(entity, clamp((time - start) * world->dt, 0,
                                   coasts ? max_of(SPARSE_SECONDS_MAX, ahead_max) : ahead_max));
        entity->position = vec3_add(entity->position, error);
        return;
    }
    // Nothing is sent of a body at rest, so a long gap was mostly rest and the move came at its end.
    double end = (double)after->tick, interval = (double)world->tick_rate / replica->snapshot_rate;
    if (vec3_is_zero(entity->velocity)) start = max_of(start, end - REST_END_SNAPSHOTS * interval);
    double share = clamp((time - start) / (end - start), 0, 1);
    entity->position = vec3_add(entity->position, error);
    *entity = entity_blend(world->level, entity,
                           (Moment){before->tick, 0, world->tick_rate, world->platforms}, &next, share);
    if (later) *later = (Later){after, share};
}

bool replica_at(const Replica *replica, uint32_t kind, uint32_t index, double time, Entity *entity,
                size_t size, Later *later) {
    if (later) *later = (Later){0};
    if (!replica->world->pools[kind].kind || time < 1) return false;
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

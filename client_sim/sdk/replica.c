#include "replica.h"

#include <stdlib.h>

#include "view_delta.h"

// A server cannot make a client hold more.
#define REPLICA_BYTES_MAX ((size_t)256 << 20)

static uint32_t page_count(const KindSchema *kind) {
    return kind->capacity / SLOTS_PER_PAGE + 1;
}

bool replica_init(Replica *replica, const Schema *schema, const World *world, uint32_t snapshot_rate) {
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
    return true;
}

void replica_free(Replica *replica) {
    for (ReplicaKind *kind = replica->kinds; kind < replica->kinds + KINDS_MAX; kind++) {
        for (uint32_t first = 0; first < kind->used; first += SLOTS_PER_PAGE) {
            ReplicaPage *page = kind->pages[first / SLOTS_PER_PAGE];
            for (uint32_t i = 0; page && i < SLOTS_PER_PAGE; i++)
                free(page->slots[i].rare);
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
           sets_size = sizeof(RareSets) + (SAMPLES_KEPT + 1) * set_size;
    if (index >= store->used) store->used = index + 1;
    if (!*page && afford(replica, page_size)) *page = calloc(1, page_size);
    RareSets *rare = *page && afford(replica, sets_size) ? malloc(sets_size) : NULL;
    if (!rare) return false;
    memset(rare, 0, sizeof *rare + set_size);
    rare->users[0] = SAMPLES_KEPT;
    (*page)->slots[index % SLOTS_PER_PAGE] = (ReplicaSlot){tick, rare};
    (*page)->first_ticks[index % SLOTS_PER_PAGE] = tick;
    return true;
}

// The last sample by then. The server names a tick for which that is recent.
static const Sample *find_baseline(const Replica *replica, uint32_t kind, uint32_t index, uint64_t tick,
                                   uint32_t age) {
    for (; age <= BASELINE_AGE_MAX && age < tick; age++) {
        const Sample *sample = replica_place(replica, kind, index, tick - age);
        if (sample->tick == tick - age) return sample->id ? sample : NULL;
    }
    return NULL;
}

// A change comes again in each snapshot until it is acknowledged, so it is mostly the set that the newest
// sample has already.
static uint8_t read_rare(Stream *stream, const KindSchema *kind, RareSets *sets, const Sample *base,
                         uint8_t newest) {
    size_t count = rare_count(kind);
    int32_t values[VIEW_VALUES_MAX];
    if (stream)
        view_delta_rare(stream, kind, base ? sets->values + base->rare * count : VIEW_OF_NOTHING, values);
    else
        memset(values, 0, count * sizeof *values);
    if (memcmp(values, sets->values + newest * count, count * sizeof *values) == 0) return newest;
    uint8_t spare = 0;
    while (sets->users[spare])
        spare++;
    memcpy(sets->values + spare * count, values, count * sizeof *values);
    return spare;
}

static void read_record(Replica *replica, Stream *stream, uint64_t tick, uint32_t kind, uint32_t index,
                        uint32_t age) {
    if (!replica_newest_tick(replica, kind, index) &&
        !stream_require(stream, open_slot(replica, kind, index, tick)))
        return;
    const KindSchema *layout = &replica->schema->kinds[kind];
    ReplicaSlot *slot = &replica->kinds[kind].pages[index / SLOTS_PER_PAGE]->slots[index % SLOTS_PER_PAGE];
    Sample *sample = replica_place(replica, kind, index, tick);
    EntityId id = 0;
    uint8_t rare = sample->rare;
    if (age != RECORD_GONE) {
        const Sample *base = age == RECORD_WHOLE ? NULL : find_baseline(replica, kind, index, tick, age);
        if (!stream_require(stream, base || age == RECORD_WHOLE)) return;
        id = base ? base->id : entity_id(kind, index, stream_bits(stream, 0, ID_GENERATION_BITS));
        bool with_rare = view_delta_frequent(stream, layout, base ? base->frequent : VIEW_OF_NOTHING, age,
                                             sample->frequent, false);
        rare = base && !with_rare ? base->rare
                                  : read_rare(with_rare ? stream : NULL, layout, slot->rare, base,
                                              replica_place(replica, kind, index, slot->newest_tick)->rare);
    }
    if (rare != sample->rare) {
        slot->rare->users[sample->rare]--;
        slot->rare->users[rare]++;
    }
    sample->tick = tick;
    sample->id = stream->failed ? 0 : id;
    sample->rare = rare;
    sample->sparse = replica->in_crowd && slot->newest_tick < replica->newest_tick;
    if (tick > slot->newest_tick) slot->newest_tick = tick;
    replica->kinds[kind].news[index / SLOTS_PER_PAGE] |= UINT64_C(1) << index % SLOTS_PER_PAGE;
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
        }
        read_record(replica, stream, tick, kind, header.slot - first_slot, header.age);
    }
    if (tick > replica->newest_tick) replica->newest_tick = tick;
    return count;
}

const Sample *replica_newest(const Replica *replica, uint32_t kind, uint32_t index) {
    uint64_t tick = replica_newest_tick(replica, kind, index);
    return tick ? replica_place(replica, kind, index, tick) : NULL;
}

const int32_t *replica_rare(const Replica *replica, const Sample *sample) {
    uint32_t kind = id_kind(sample->id), index = id_index(sample->id);
    const RareSets *sets =
        replica->kinds[kind].pages[index / SLOTS_PER_PAGE]->slots[index % SLOTS_PER_PAGE].rare;
    return sets->values + sample->rare * rare_count(&replica->schema->kinds[kind]);
}

void replica_unpack(const Replica *replica, const Sample *sample, Entity *entity, size_t size) {
    memset(entity, 0, size);
    entity->id = sample->id;
    entity->alive = true;
    view_to_entity(&replica->schema->kinds[id_kind(sample->id)], sample->frequent,
                   replica_rare(replica, sample), entity, size);
}

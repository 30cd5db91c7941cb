#include "replication/view_store.h"

#include <assert.h>
#include <stdlib.h>

#include "math/prefetch.h"
#include "mechanics/walk.h"
#include "view_delta.h"
#include "view_guess.h"

// Further from the true velocity than this, in m/s, a tick's travel was a jump.
#define TRAVEL_DIFFERENCE_MAX 20.0
// How far out a client's guess may be: in metres, in degrees, and in steps of any other value.
#define GUESS_METRES_MAX 0.0115
#define GUESS_DEGREES_MAX 9
#define GUESS_STEPS_MAX 3

enum { WRITER_SLACK = 16, PREFETCH_AHEAD = 4 };

static size_t encoding_bytes_max(const KindSchema *kind) {
    return view_delta_bytes_max(kind) + WRITER_SLACK;
}

static size_t encoding_count(const ViewStore *store) {
    return (size_t)VIEWS_KEPT * store->schema->slot_count + 1;
}

static bool allocate(ViewStore *store) {
    const Schema *schema = store->schema;
    size_t values = 0;
    for (const KindSchema *kind = schema->kinds; kind < schema->kinds + schema->kind_count; kind++) {
        values += kind->capacity * ((size_t)(1 + VIEWS_KEPT) * (kind->frequent_count + 1) +
                                    (size_t)(1 + BLOCKS_FOR(LATER_SETS) * BLOCK_ITEMS) * rare_count(kind));
        store->arena_size += 2 * kind->capacity * encoding_bytes_max(kind);
    }
    store->slots = calloc(schema->slot_count + 2 * PREFETCH_AHEAD, sizeof(ViewSlot));
    store->used_slots = calloc(schema->slot_count + 1, sizeof(uint32_t));
    store->active_slots = calloc(schema->slot_count + 1, sizeof(uint32_t));
    store->arena = malloc(store->arena_size + 1);
    store->encodings = calloc(encoding_count(store), sizeof(Encoding));
    return store->slots && store->used_slots && store->active_slots && store->arena && store->encodings &&
           reserve_init(&store->values, values * sizeof(int32_t));
}

static bool suits(const Schema *schema, const World *world) {
    for (uint32_t kind = 0; schema && kind < world->kind_count; kind++)
        if (schema->kinds[kind].capacity != world->pools[kind].capacity) return false;
    return schema != NULL;
}

ViewStore *view_store_create(const World *world, const Schema *shared) {
    ViewStore *store = calloc(1, sizeof *store);
    if (!store) return NULL;
    store->schema = suits(shared, world) ? shared : (store->own_schema = schema_create(world));
    if (!store->schema || !allocate(store)) {
        view_store_destroy(store);
        return NULL;
    }
    const KindSchema *players = &store->schema->kinds[KIND_PLAYER];
    for (uint32_t i = 0, count = 0; i < players->streamed_count; i++)
        if (players->streamed[i].field.is_control) store->controls[count++] = &players->streamed[i];
    return store;
}

void view_store_destroy(ViewStore *store) {
    if (!store) return;
    free(store->slots);
    free(store->used_slots);
    free(store->active_slots);
    free(store->values.memory);
    free(store->own_schema);
    free(store->encodings);
    free(store->arena);
    free(store);
}

static int32_t *take_values(ViewStore *store, size_t count) {
    return reserve_take(&store->values, count * sizeof(int32_t));
}

// A rope that reels in moves its holder without giving them velocity. Watchers are sent how the player really
// travels, which predicts the next position far better.
static void quantise(const ViewSlot *slot, const World *world, int32_t *view) {
    const Entity *entity = slot->entity;
    view_from_entity(slot->kind, entity, view);
    if (id_kind(entity->id) != KIND_PLAYER || player_walker(world, (const Player *)entity)->grounded) return;
    Entity seen;
    seen.velocity = vec3_scale(vec3_sub(entity->position, slot->last_position), world->tick_rate);
    const Field *velocity = slot->kind->fields;
    assert(velocity->streaming == STREAM_VELOCITY);
    if (vec3_distance(seen.velocity, entity->velocity) < TRAVEL_DIFFERENCE_MAX)
        field_quantise(velocity, &seen, view);
}

// The newest view is about to change, so the ticks for which it has stood go into the ring.
static void retire_newest(ViewStore *store, ViewSlot *slot, uint64_t now) {
    size_t width = slot->kind->frequent_count + 1;
    if (!slot->ring) slot->ring = take_values(store, VIEWS_KEPT * width);
    for (uint64_t back = 1; back <= BASELINE_AGE_MAX && back <= now - slot->newest_since; back++)
        memcpy(slot->ring + (now - back) % VIEWS_KEPT * width, slot->newest, width * sizeof(int32_t));
}

// It keeps to the first few if it can, and looks at the ring only when those seem to have run out.
static int32_t take_set(ViewStore *store, ViewSlot *slot) {
    enum { FIRST_FEW = 0xff };

    size_t at = slot->kind->frequent_count;
    if ((slot->sets_taken & FIRST_FEW) == FIRST_FEW) {
        slot->sets_taken = 0;
        for (size_t place = 0; place < VIEWS_KEPT; place++)
            slot->sets_taken |= UINT64_C(1) << slot->ring[place * (at + 1) + at];
    }
    uint32_t spare = lowest_bit(~slot->sets_taken);
    slot->sets_taken |= UINT64_C(1) << spare;
    if (spare)
        reserve_take_item(&store->values, slot->later_sets, spare - 1,
                          rare_count(slot->kind) * sizeof(int32_t));
    return (int32_t)spare;
}

// Returns whether the view differs from the last tick's.
static bool store_view(ViewStore *store, ViewSlot *slot, const int32_t *view, uint64_t tick) {
    uint32_t count = slot->kind->frequent_count;
    size_t rare_size = rare_count(slot->kind) * sizeof *view;
    bool has_past = slot->comparable_tick < tick;
    bool rare_differs = memcmp(view + count, view_rare(slot, slot->newest), rare_size) != 0;
    if (has_past && !rare_differs && memcmp(view, slot->newest, count * sizeof *view) == 0) return false;
    if (has_past) retire_newest(store, slot, tick);
    if (has_past && rare_differs) slot->newest[count] = take_set(store, slot);
    if (rare_differs) memcpy(view_rare(slot, slot->newest), view + count, rare_size);
    memcpy(slot->newest, view, count * sizeof *view);
    slot->newest_since = tick;
    return true;
}

static void capture(ViewStore *store, ViewSlot *slot, const World *world) {
    const Entity *entity = slot->entity;
    EntityId id = entity->alive ? entity->id : 0;
    bool changed = id != slot->id || (id && entity->frame != slot->frame);
    if (changed) slot->comparable_tick = world->tick;
    slot->id = id;
    if (id) {
        int32_t view[VIEW_VALUES_MAX];
        quantise(slot, world, view);
        if (id_kind(id) == KIND_PLAYER && world->tick > store->controls_until)
            for (const StreamedField *const *each = store->controls; *each; each++)
                memset(view + (*each)->first_value, 0, field_value_count(&(*each)->field) * sizeof *view);
        changed |= store_view(store, slot, view, world->tick);
        slot->frame = entity->frame;
        slot->last_position = entity->position;
    }
    slot->changes = slot->changes << 1 | changed;
    if (changed) slot->changed_tick = world->tick;
    // A level's things all appear at once, and are no crowd.
    store->moving_count += changed && !(id && entity->asleep);
}

static bool would_be_guessed(const ViewSlot *slot, const World *world) {
    const KindSchema *kind = slot->kind;
    uint64_t told = slot->told_ticks[0], apart = told - slot->told_ticks[1];
    if (!slot->id || told < slot->comparable_tick ||
        world->tick - told >= full_snapshot_ticks(world->tick_rate))
        return false;
    const int32_t *now = view_frequent(slot, world->tick), *newer = view_frequent(slot, told),
                  *older = view_frequent(slot, told - apart);
    uint32_t version = kind->frequent_count;
    if (now[version] != newer[version] || view_is_at_rest(kind, now) != view_is_at_rest(kind, newer))
        return false;
    bool is_smooth = apart <= full_snapshot_ticks(world->tick_rate) &&
                     told - apart >= slot->comparable_tick && older[version] == newer[version];
    int32_t guess[VIEW_VALUES_MAX];
    view_guess(kind, is_smooth ? (Trend){newer, older, (uint32_t)apart} : (Trend){newer, newer, 1},
               (uint32_t)(world->tick - told), guess);
    for (uint32_t i = kind->motion_count; i < kind->frequent_count; i++) {
        const ValueCoder *coder = &kind->coders[i];
        int32_t most =
            coder->streaming == STREAM_ANGLE ? coder->scale * GUESS_DEGREES_MAX / 360 : GUESS_STEPS_MAX;
        if (llabs(view_change(kind, i, guess[i], now[i])) > most) return false;
    }
    const Field *position = &kind->fields[1];
    assert(position->streaming == STREAM_POSITION);
    const int32_t *at = guess + kind->velocity_count;
    // Clients predict bumping into one who stands still, so they must know just where.
    if (view_is_at_rest(kind, now)) return memcmp(at, now + kind->velocity_count, 3 * sizeof *at) == 0;
    Vec3 miss = vec3_sub(vec3_scale(vec3(at[0], at[1], at[2]), 1 / position->steps), slot->entity->position);
    return vec3_length_squared(miss) <= GUESS_METRES_MAX * GUESS_METRES_MAX;
}

static void note_told(const ViewStore *store, ViewSlot *slot, const World *world) {
    if (store->since_full && (slot->id ? would_be_guessed(slot, world) : !(slot->changes & 1))) return;
    slot->told_ticks[1] = slot->told_ticks[0];
    slot->told_ticks[0] = world->tick;
}

static void forget_encodings(ViewStore *store) {
    store->arena_used = 0;
    if (++store->epoch != 0) return;
    memset(store->encodings, 0, encoding_count(store) * sizeof(Encoding));
    store->epoch = 1;
}

static void prefetch_slot(const ViewSlot *slot, const World *world) {
    prefetch(slot + PREFETCH_AHEAD, sizeof *slot);
    if (!slot->id) return;
    prefetch(slot->entity, world->pools[id_kind(slot->id)].size);
    prefetch(slot->newest, 1);
    if (slot->ring)
        prefetch(slot->ring + (world->tick - 1) % VIEWS_KEPT * (slot->kind->frequent_count + 1), 1);
}

static void open_slot(ViewStore *store, ViewSlot *slot, const KindSchema *kind, const Entity *entity) {
    *slot = (ViewSlot){.kind = kind, .entity = entity, .sets_taken = 1};
    slot->newest = take_values(store, kind->frequent_count + 1);
    slot->first_set = take_values(store, rare_count(kind));
}

static void list_used(ViewStore *store, const World *world) {
    uint32_t count = 0;
    for (uint32_t kind = 0; kind < world->kind_count; kind++)
        count += world->pools[kind].used;
    if (count == store->used_count) return;
    store->used_count = 0;
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        const KindSchema *layout = &store->schema->kinds[kind];
        for (uint32_t index = 0; index < world->pools[kind].used; index++) {
            ViewSlot *slot = &store->slots[layout->first_slot + index];
            if (!slot->kind) open_slot(store, slot, layout, world_slot(world, kind, index));
            slot->rank = store->used_count++;
            store->used_slots[slot->rank] = layout->first_slot + index;
        }
    }
}

void view_store_capture(ViewStore *store, const World *world, bool thins) {
    list_used(store, world);
    store->since_full = thins ? (uint32_t)(world->tick % full_snapshot_ticks(world->tick_rate)) : 0;
    store->active_count = store->moving_count = 0;
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        FOR_EACH_ACTIVE_SLOT (index, &world->pools[kind]) {
            uint32_t slot = store->schema->kinds[kind].first_slot + index;
            prefetch_slot(&store->slots[slot + PREFETCH_AHEAD], world);
            capture(store, &store->slots[slot], world);
            if (kind == KIND_PLAYER) note_told(store, &store->slots[slot], world);
            store->active_slots[store->active_count++] = slot;
        }
    }
    store->tick = world->tick;
    forget_encodings(store);
}

static void write_view(const ViewStore *store, const ViewSlot *slot, uint32_t age, Stream *stream) {
    if (age == RECORD_WHOLE) stream_bits(stream, id_generation(slot->id), ID_GENERATION_BITS);
    int32_t *view = view_frequent(slot, store->tick), *rare = view_rare(slot, view);
    const int32_t *base = age == RECORD_WHOLE ? VIEW_OF_NOTHING : view_frequent(slot, store->tick - age);
    const int32_t *base_rare = age == RECORD_WHOLE ? VIEW_OF_NOTHING : view_rare(slot, base);
    if (view_delta_frequent(stream, slot->kind, base, age, view, rare != base_rare))
        view_delta_rare(stream, slot->kind, base_rare, rare);
}

static bool is_news(const ViewStore *store, const ViewSlot *slot) {
    return (slot->kind == &store->schema->kinds[KIND_PLAYER] ? slot->told_ticks[0] : slot->changed_tick) ==
           store->tick;
}

static const RecordList *make_list(ViewStore *store, uint32_t age, RecordList *list) {
    bool is_thin = list == &store->thin_list;
    if (list->tick == store->tick) return list;
    Stream stream = stream_writer(list->bits, SNAPSHOT_BYTES_MAX);
    RecordHeader previous = RECORD_START;
    list->record_count = 0;
    for (uint32_t i = 0; i < store->active_count && !stream.failed; i++) {
        const ViewSlot *slot = &store->slots[store->active_slots[i]];
        if (is_thin ? !is_news(store, slot) : slot->changed_tick <= store->tick - age) continue;
        RecordHeader header = {store->active_slots[i], view_store_age(store, slot, store->tick - age)};
        record_header_serialize(&stream, store->schema, &header, previous);
        if (slot->id) write_view(store, slot, header.age, &stream);
        previous = header;
        list->record_count++;
    }
    record_list_end(&stream);
    list->bit_count = stream.failed ? 0 : (uint32_t)stream.bit;
    list->tick = store->tick;
    return list;
}

const RecordList *view_store_list(ViewStore *store, uint32_t age) {
    return make_list(store, age, &store->lists[age - 1]);
}

const RecordList *view_store_thin_list(ViewStore *store) {
    return make_list(store, store->since_full, &store->thin_list);
}

void view_store_reserve(ViewStore *store) {
    if (store->arena_used > store->arena_size / 2) forget_encodings(store);
}

void view_store_encode(ViewStore *store, uint32_t index, uint32_t age, Encoding *encoding) {
    const ViewSlot *slot = &store->slots[index];
    Stream stream = stream_writer(store->arena + store->arena_used, encoding_bytes_max(slot->kind));
    write_view(store, slot, age, &stream);
    assert(!stream.failed);
    store->arena_used += stream_bytes_used(&stream);
    *encoding = (Encoding){stream.data, (uint32_t)stream.bit, store->epoch};
}

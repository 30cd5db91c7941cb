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

enum { VIEWS_KEPT = BASELINE_AGE_MAX + 1, WRITER_SLACK = 16, PREFETCH_AHEAD = 4 };

static size_t encoding_bytes_max(const KindSchema *kind) {
    return view_delta_bytes_max(kind) + WRITER_SLACK;
}

static size_t encoding_count(const ViewStore *store) {
    return (size_t)VIEWS_KEPT * store->schema.slot_count + 1;
}

static bool allocate(ViewStore *store) {
    const Schema *schema = &store->schema;
    size_t rare_values = 0;
    for (const KindSchema *kind = schema->kinds; kind < schema->kinds + schema->kind_count; kind++) {
        store->stride += (size_t)kind->capacity * (kind->frequent_count + 1);
        rare_values += (size_t)kind->capacity * rare_count(kind);
        store->arena_size += 2 * kind->capacity * encoding_bytes_max(kind);
    }
    store->slots = calloc(schema->slot_count + 2 * PREFETCH_AHEAD, sizeof(ViewSlot));
    store->used_slots = calloc(schema->slot_count + 1, sizeof(uint32_t));
    store->active_slots = calloc(schema->slot_count + 1, sizeof(uint32_t));
    store->frequent_memory = calloc(store->stride * VIEWS_KEPT + 1, sizeof(int32_t));
    store->rare_memory = calloc(rare_values * VIEWS_KEPT + 1, sizeof(int32_t));
    store->arena = malloc(store->arena_size + 1);
    store->encodings = calloc(encoding_count(store), sizeof(Encoding));
    return store->slots && store->used_slots && store->active_slots && store->frequent_memory &&
           store->rare_memory && store->arena && store->encodings;
}

static void lay_out(ViewStore *store, const World *world) {
    int32_t *frequent = store->frequent_memory, *rare = store->rare_memory;
    for (uint32_t index = 0; index < store->schema.slot_count; index++) {
        uint32_t kind = schema_kind_of(&store->schema, index);
        const KindSchema *schema = &store->schema.kinds[kind];
        store->slots[index] = (ViewSlot){.kind = schema,
                                         .frequent = frequent,
                                         .rare = rare,
                                         .newest_rare = rare,
                                         .entity = world_slot(world, kind, index - schema->first_slot)};
        frequent += schema->frequent_count + 1;
        rare += rare_count(schema) * VIEWS_KEPT;
    }
}

ViewStore *view_store_create(const World *world) {
    ViewStore *store = calloc(1, sizeof *store);
    if (!store) return NULL;
    schema_from_world(&store->schema, world);
    if (!allocate(store)) {
        view_store_destroy(store);
        return NULL;
    }
    lay_out(store, world);
    const KindSchema *players = &store->schema.kinds[KIND_PLAYER];
    for (uint32_t i = 0, count = 0; i < players->streamed_count; i++)
        if (players->streamed[i].field.is_control) store->controls[count++] = &players->streamed[i];
    return store;
}

void view_store_destroy(ViewStore *store) {
    if (!store) return;
    free(store->slots);
    free(store->used_slots);
    free(store->active_slots);
    free(store->frequent_memory);
    free(store->rare_memory);
    free(store->encodings);
    free(store->arena);
    free(store);
}

static int32_t *frequent_at(const ViewStore *store, const ViewSlot *slot, uint64_t tick) {
    return slot->frequent + tick % VIEWS_KEPT * store->stride;
}

static int32_t *rare_of(const ViewSlot *slot, const int32_t *frequent) {
    return slot->rare + frequent[slot->kind->frequent_count] * rare_count(slot->kind);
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

// Returns whether the view differs from the last tick's.
static bool store_view(ViewStore *store, ViewSlot *slot, const int32_t *view, uint64_t tick) {
    uint32_t count = slot->kind->frequent_count;
    const int32_t *before = frequent_at(store, slot, tick - 1);
    int32_t *now = frequent_at(store, slot, tick), differences = 0;
    for (uint32_t i = 0; i < count; i++)
        differences |= before[i] ^ (now[i] = view[i]);
    now[count] = slot->newest_version;
    size_t rare_size = rare_count(slot->kind) * sizeof *view;
    if (memcmp(view + count, slot->newest_rare, rare_size) == 0) return differences != 0;
    now[count] = slot->newest_version = (slot->newest_version + 1) % VIEWS_KEPT;
    slot->newest_rare = memcpy(rare_of(slot, now), view + count, rare_size);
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

static bool would_be_guessed(const ViewStore *store, const ViewSlot *slot, const World *world) {
    const KindSchema *kind = slot->kind;
    uint64_t told = slot->told_ticks[0], apart = told - slot->told_ticks[1];
    if (!slot->id || told < slot->comparable_tick ||
        world->tick - told >= full_snapshot_ticks(world->tick_rate))
        return false;
    const int32_t *now = frequent_at(store, slot, world->tick), *newer = frequent_at(store, slot, told),
                  *older = frequent_at(store, slot, told - apart);
    uint32_t version = kind->frequent_count;
    if (now[version] != newer[version] || view_is_at_rest(kind, now) != view_is_at_rest(kind, newer))
        return false;
    bool is_smooth = apart <= full_snapshot_ticks(world->tick_rate) &&
                     told - apart >= slot->comparable_tick && older[version] == newer[version];
    int32_t guess[VIEW_VALUES_MAX];
    view_guess(kind, (Trend){newer, is_smooth ? older : newer, (uint32_t)apart},
               (uint32_t)(world->tick - told), guess);
    for (uint32_t i = kind->motion_count; i < kind->frequent_count; i++) {
        int32_t turn = kind->coders[i].scale, most = turn ? turn * GUESS_DEGREES_MAX / 360 : GUESS_STEPS_MAX;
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
    if (store->since_full && (slot->id ? would_be_guessed(store, slot, world) : !(slot->changes & 1))) return;
    slot->told_ticks[1] = slot->told_ticks[0];
    slot->told_ticks[0] = world->tick;
}

static void forget_encodings(ViewStore *store) {
    store->arena_used = 0;
    if (++store->epoch != 0) return;
    memset(store->encodings, 0, encoding_count(store) * sizeof(Encoding));
    store->epoch = 1;
}

static void prefetch_slot(const ViewStore *store, const ViewSlot *slot, const World *world) {
    prefetch(slot + PREFETCH_AHEAD, sizeof *slot);
    if (!slot->id) return;
    prefetch(slot->entity, world->pools[id_kind(slot->id)].size);
    prefetch(slot->newest_rare, rare_count(slot->kind) * sizeof(int32_t));
    prefetch(frequent_at(store, slot, world->tick - 1), 1);
    prefetch(frequent_at(store, slot, world->tick), 1);
}

static void list_used(ViewStore *store, const World *world) {
    uint32_t count = 0;
    for (uint32_t kind = 0; kind < world->kind_count; kind++)
        count += world->pools[kind].used;
    if (count == store->used_count) return;
    store->used_count = 0;
    for (uint32_t kind = 0; kind < world->kind_count; kind++)
        for (uint32_t index = 0; index < world->pools[kind].used; index++)
            store->used_slots[store->used_count++] = store->schema.kinds[kind].first_slot + index;
}

void view_store_capture(ViewStore *store, const World *world, bool thins) {
    list_used(store, world);
    store->since_full = thins ? (uint32_t)(world->tick % full_snapshot_ticks(world->tick_rate)) : 0;
    store->active_count = store->moving_count = 0;
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        FOR_EACH_ACTIVE_SLOT (index, &world->pools[kind]) {
            uint32_t slot = store->schema.kinds[kind].first_slot + index;
            prefetch_slot(store, &store->slots[slot + PREFETCH_AHEAD], world);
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
    int32_t *view = frequent_at(store, slot, store->tick), *rare = rare_of(slot, view);
    const int32_t *base = age == RECORD_WHOLE ? VIEW_OF_NOTHING : frequent_at(store, slot, store->tick - age);
    const int32_t *base_rare = age == RECORD_WHOLE ? VIEW_OF_NOTHING : rare_of(slot, base);
    if (view_delta_frequent(stream, slot->kind, base, age, view, rare != base_rare))
        view_delta_rare(stream, slot->kind, base_rare, rare);
}

static bool is_news(const ViewStore *store, const ViewSlot *slot) {
    return (slot->kind == &store->schema.kinds[KIND_PLAYER] ? slot->told_ticks[0] : slot->changed_tick) ==
           store->tick;
}

static const RecordList *make_list(ViewStore *store, uint32_t age, RecordList *list) {
    bool is_thin = list == &store->thin_list;
    if (list->tick == store->tick) return list;
    Stream stream = stream_writer(list->bits, SNAPSHOT_BYTES_MAX);
    RecordHeader previous = RECORD_START;
    list->record_count = 0;
    const KindSchema *players = &store->schema.kinds[KIND_PLAYER];
    if (!is_thin)
        prefetch(frequent_at(store, &store->slots[players->first_slot], store->tick - age),
                 (size_t)min_of(store->moving_count, players->capacity) * (players->frequent_count + 1) *
                     sizeof(int32_t));
    for (uint32_t i = 0; i < store->active_count && !stream.failed; i++) {
        const ViewSlot *slot = &store->slots[store->active_slots[i]];
        if (is_thin ? !is_news(store, slot) : slot->changed_tick <= store->tick - age) continue;
        RecordHeader header = {store->active_slots[i], view_store_age(store, slot, store->tick - age)};
        record_header_serialize(&stream, &store->schema, &header, previous);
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

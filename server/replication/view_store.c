#include "replication/view_store.h"

#include <assert.h>
#include <stdlib.h>

#include "view_delta.h"

enum { VIEWS_KEPT = BASELINE_AGE_MAX + 1, WRITER_SLACK = 16 };

static size_t encoding_bytes_max(const KindSchema *kind) {
    return view_delta_bytes_max(kind) + WRITER_SLACK;
}

static size_t encoding_count(const ViewStore *store) {
    return (size_t)VIEWS_KEPT * store->schema.slot_count + 1;
}

static bool allocate(ViewStore *store, const World *world) {
    const Schema *schema = &store->schema;
    size_t values = 1; // in one tick's views
    for (const KindSchema *kind = schema->kinds; kind < schema->kinds + schema->kind_count; kind++) {
        values += (size_t)kind->capacity * kind->value_count;
        store->arena_size += 2 * kind->capacity * encoding_bytes_max(kind);
    }
    store->slots = calloc(schema->slot_count + 1, sizeof(ViewSlot));
    store->used_slots = calloc(schema->slot_count + 1, sizeof(uint32_t));
    store->view_memory = calloc(values * VIEWS_KEPT, sizeof(int32_t));
    store->arena = calloc(store->arena_size + 1, 1);
    store->encodings = calloc(encoding_count(store), sizeof(Encoding));
    if (!store->encodings || !store->slots || !store->used_slots || !store->view_memory || !store->arena)
        return false;

    int32_t *views = store->view_memory;
    for (uint32_t index = 0; index < schema->slot_count; index++) {
        uint32_t kind = schema_kind_of(schema, index);
        ViewSlot *slot = &store->slots[index];
        slot->kind = &schema->kinds[kind];
        slot->entity = world_slot(world, kind, index - slot->kind->first_slot);
        slot->views = views;
        slot->stride = values;
        views += slot->kind->value_count;
    }
    return true;
}

ViewStore *view_store_create(const World *world) {
    ViewStore *store = calloc(1, sizeof *store);
    if (!store) return NULL;
    schema_from_world(&store->schema, world);
    if (allocate(store, world)) return store;
    view_store_destroy(store);
    return NULL;
}

void view_store_destroy(ViewStore *store) {
    if (!store) return;
    free(store->slots);
    free(store->used_slots);
    free(store->view_memory);
    free(store->encodings);
    free(store->arena);
    free(store);
}

int32_t *view_store_view(const ViewSlot *slot, uint64_t tick) {
    return slot->views + tick % VIEWS_KEPT * slot->stride;
}

static void capture(ViewSlot *slot, uint64_t last_tick, uint64_t tick) {
    const Entity *entity = slot->entity;
    EntityId id = entity->alive ? entity->id : 0;
    if (id != slot->id || (id && entity->frame != slot->frame))
        slot->changed_tick = slot->comparable_tick = tick;
    slot->id = id;
    slot->frame = entity->frame;
    if (!id) return;
    int32_t view[VIEW_VALUES_MAX];
    size_t size = slot->kind->value_count * sizeof *view;
    view_from_entity(slot->kind, entity, view);
    if (memcmp(view, view_store_view(slot, last_tick), size) != 0) slot->changed_tick = tick;
    memcpy(view_store_view(slot, tick), view, size);
}

static void forget_encodings(ViewStore *store) {
    store->arena_used = 0;
    if (++store->epoch != 0) return;
    memset(store->encodings, 0, encoding_count(store) * sizeof(Encoding));
    store->epoch = 1;
}

void view_store_capture(ViewStore *store, const World *world) {
    store->used_count = 0;
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t index = 0; index < world->pools[kind].used; index++) {
            uint32_t slot = store->schema.kinds[kind].first_slot + index;
            capture(&store->slots[slot], store->tick, world->tick);
            store->used_slots[store->used_count++] = slot;
        }
    }
    store->tick = world->tick;
    forget_encodings(store);
}

void view_store_reserve(ViewStore *store) {
    if (store->arena_used > store->arena_size / 2) forget_encodings(store);
}

void view_store_encode(ViewStore *store, uint32_t index, uint32_t age, Encoding *encoding) {
    const ViewSlot *slot = &store->slots[index];
    Stream stream = stream_writer(store->arena + store->arena_used, encoding_bytes_max(slot->kind));
    if (age == RECORD_WHOLE) stream_bits(&stream, id_generation(slot->id), ID_GENERATION_BITS);
    const int32_t *base = age == RECORD_WHOLE ? NULL : view_store_view(slot, store->tick - age);
    view_delta_serialize(&stream, slot->kind, base, age, view_store_view(slot, store->tick));
    assert(!stream.failed);
    store->arena_used += stream_bytes_used(&stream);
    *encoding = (Encoding){stream.data, (uint32_t)stream.bit, store->epoch};
}

#include "snapshot.h"

#include "simulation/tuning_keys.h"

#define EVENT_POINT_STEPS 64.0

static uint32_t serialize_near(Stream *stream, uint32_t tick, uint32_t base) {
    return base + (uint32_t)stream_signed(stream, (int32_t)(tick - base), 2);
}

void snapshot_header_serialize(Stream *stream, SnapshotHeader *header) {
    message_type_serialize(stream, MESSAGE_SNAPSHOT);
    header->tick = stream_u32(stream, header->tick);
    header->has_inputs = stream_bool(stream, header->has_inputs);
    if (header->has_inputs) header->newest_input = serialize_near(stream, header->newest_input, header->tick);
    header->has_timing = stream_bool(stream, header->has_timing);
    if (header->has_timing) {
        header->timed_input = serialize_near(stream, header->timed_input, header->tick);
        header->spare_ticks = stream_signed(stream, header->spare_ticks, 2);
    }
    header->divergence = (uint8_t)stream_count(stream, header->divergence, UINT8_MAX);
    header->halvings = (uint8_t)stream_count(stream, header->halvings, SNAPSHOT_HALVINGS_MAX);
    header->in_crowd = stream_bool(stream, header->in_crowd);
}

static const TuningKey *key_with_hash(uint32_t hash) {
    for (size_t i = 0;; i++) {
        const TuningKey *key = tuning_key(i);
        if (!key || tuning_key_hash(key) == hash) return key;
    }
}

void player_tuning_serialize(Stream *stream, PlayerTuning *tuning) {
    uint32_t count = stream_count(stream, stream->writing ? tuning->count : 0, PLAYER_TUNING_KEYS_MAX);
    if (!stream->writing) tuning->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t hash = stream_u32(stream, stream->writing ? tuning_key_hash(tuning->keys[i]) : 0);
        double value = stream_real(stream, stream->writing ? tuning->values[i] : 0);
        const TuningKey *key = stream->writing ? NULL : key_with_hash(hash);
        if (key) player_tuning_add(tuning, key, value);
    }
}

static bool has_own_tuning(const Entity *entity) {
    return id_kind(entity->id) == KIND_PLAYER && ((const Player *)entity)->tuning_hash;
}

void exact_state_copy(ExactState *state, const World *world, const PredictedSet *set) {
    if (has_own_tuning(set->entities[0]))
        state->tuning = *player_tuning_place(world, (const Player *)set->entities[0]);
    state->count = set->count;
    for (uint32_t i = 0; i < set->count; i++)
        memcpy(&state->entities[i], set->entities[i], world_kind_of(world, set->entities[i])->size);
}

// A field that is all zero takes one bit.
void exact_entity_serialize(Stream *stream, const Schema *schema, AnyEntity *any) {
    static const uint8_t ZEROS[ENTITY_SIZE_MAX];
    if (!stream->writing) *any = (AnyEntity){.bytes = {0}};
    any->entity.alive = true;
    any->entity.id = stream_u32(stream, any->entity.id);
    uint32_t slot;
    if (!stream_require(stream, schema_slot_of(schema, any->entity.id, &slot))) return;
    const KindSchema *kind = &schema->kinds[id_kind(any->entity.id)];
    for (const Field *field = kind->fields; field < kind->fields + kind->field_count; field++) {
        uint8_t skipped[ENTITY_SIZE_MAX];
        uint8_t *bytes =
            field->offset == FIELD_UNKNOWN ? memset(skipped, 0, field->size) : any->bytes + field->offset;
        if (stream_bool(stream, memcmp(bytes, ZEROS, field->size) != 0))
            stream_bytes(stream, bytes, field->size);
    }
}

void exact_state_serialize(Stream *stream, const Schema *schema, ExactState *state) {
    enum { BITS_FOR_THE_REST = 8 };

    uint32_t count = 0;
    for (; count < PREDICTED_SET_MAX; count++) {
        size_t start = stream->bit;
        if (!stream_bool(stream, stream->writing && count < state->count)) break;
        exact_entity_serialize(stream, schema, &state->entities[count]);
        if (count == 0 && has_own_tuning(&state->entities[0].entity))
            player_tuning_serialize(stream, &state->tuning);
        if (stream->writing && stream_bits_left(stream) < BITS_FOR_THE_REST) {
            stream_rewind(stream, start);
            stream_bool(stream, false);
            break;
        }
    }
    state->count = count;
}

static double serialize_coordinate(Stream *stream, double value) {
    return stream_signed(stream, round_to_int(value * EVENT_POINT_STEPS), 12) / EVENT_POINT_STEPS;
}

void event_serialize(Stream *stream, Event *event) {
    event->type = (uint8_t)stream_count(stream, event->type, UINT8_MAX);
    event->reason = (uint8_t)stream_count(stream, event->reason, UINT8_MAX);
    event->serial = stream_u16(stream, event->serial);
    event->actor = stream_small(stream, event->actor, 19);
    if (stream_bool(stream, event->subject != 0)) event->subject = stream_small(stream, event->subject, 19);
    event->value = stream_signed(stream, event->value, 1);
    if (!stream_bool(stream, !vec3_is_zero(event->point))) return;
    event->point.x = serialize_coordinate(stream, event->point.x);
    event->point.y = serialize_coordinate(stream, event->point.y);
    event->point.z = serialize_coordinate(stream, event->point.z);
}

void record_header_serialize_unusual(Stream *stream, const Schema *schema, RecordHeader *header,
                                     RecordHeader previous) {
    uint32_t next = previous.slot + 1;
    header->slot = next + stream_count(stream, header->slot - next, schema->slot_count);
    header->age =
        stream_bool(stream, header->age == previous.age) ? previous.age : stream_bits(stream, header->age, 6);
}

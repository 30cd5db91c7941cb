#include "exact_state.h"

void player_tuning_serialize(Stream *stream, const Ruleset *ruleset, PlayerTuning *tuning) {
    uint32_t count = stream_count(stream, stream->writing ? tuning->count : 0, PLAYER_TUNING_KEYS_MAX);
    if (!stream->writing) tuning->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t hash = stream_u32(stream, stream->writing ? ruleset->keys[tuning->keys[i]].name_hash : 0);
        double value = stream_real(stream, stream->writing ? tuning->values[i] : 0);
        for (uint32_t key = 0; key < ruleset->key_count && !stream->writing; key++)
            if (ruleset->keys[key].name_hash == hash) player_tuning_add(tuning, &ruleset->keys[key], value);
    }
}

static bool has_own_tuning(const Entity *entity) {
    return id_kind(entity->id) == KIND_PLAYER && ((const Player *)entity)->tuning_hash;
}

void exact_state_copy(ExactState *state, const World *world, const PredictedSet *set) {
    if (has_own_tuning(set->entities[0]))
        state->tuning = *player_own_tuning(world, (const Player *)set->entities[0]);
    state->count = set->count;
    for (uint32_t i = 0; i < set->count; i++)
        memcpy(&state->entities[i], set->entities[i], world_size_of(world, set->entities[i]));
}

const AnyEntity *exact_state_find(const ExactState *state, EntityId id) {
    for (const AnyEntity *any = state->entities; any < state->entities + state->count; any++)
        if (any->entity.id == id) return any;
    return NULL;
}

void exact_entity_serialize(Stream *stream, const Schema *schema, AnyEntity *any) {
    if (!stream->writing) *any = (AnyEntity){.bytes = {0}};
    any->entity.alive = true;
    any->entity.id = stream_u32(stream, any->entity.id);
    uint32_t slot;
    if (!stream_require(stream, schema_slot_of(schema, any->entity.id, &slot))) return;
    const KindSchema *kind = &schema->kinds[id_kind(any->entity.id)];
    for (const Field *field = kind->fields; field < kind->fields + kind->field_count; field++) {
        uint8_t skipped[ENTITY_SIZE_MAX];
        if (stream_bool(stream, stream->writing && !field_is_zero(field, any)))
            stream_bytes(stream, field->offset == FIELD_UNKNOWN ? skipped : any->bytes + field->offset,
                         field->size);
    }
}

void exact_state_serialize(Stream *stream, const Schema *schema, const Ruleset *ruleset, ExactState *state) {
    uint32_t count = 0;
    for (; count < PREDICTED_SET_MAX; count++) {
        if (!stream_bool(stream, stream->writing && count < state->count)) break;
        exact_entity_serialize(stream, schema, &state->entities[count]);
        if (count == 0 && has_own_tuning(&state->entities[0].entity))
            player_tuning_serialize(stream, ruleset, &state->tuning);
    }
    state->count = count;
}

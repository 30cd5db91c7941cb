#include "fuzz/forged_snapshot.h"

#include "support/whole_view.h"

enum { EDITS_MAX = 4, EDIT_BYTES = 4 };

// Small numbers and the edges of ranges, or else a real body's id.
static double pick_value(const Field *field, uint8_t sort, int8_t amount) {
    static const double SCALES[] = {1, 1 / 127.0, 1e-160, 1e-20, 128, 512, 1e9 / 128, 1 << 24};
    if (field->type == FIELD_U32 && sort < 128)
        return entity_id(sort % (KINDS_MAX + 1), amount & 3, amount >> 2 & 3);
    return amount * SCALES[sort % COUNT_OF(SCALES)];
}

static void edit(Stream *script, const Layout *layout, AnyEntity *any) {
    const Field *field = &layout->fields[stream_u8(script, 0) % layout->count];
    uint32_t index = stream_u8(script, 0) % field_value_count(field), shift = field_type_shift(field->type);
    uint8_t sort = stream_u8(script, 0);
    double real = pick_value(field, sort, (int8_t)stream_u8(script, 0));
    int64_t whole = (int64_t)real;
    memcpy(any->bytes + field->offset + (index << shift), field->type == FIELD_F64 ? (void *)&real : &whole,
           1u << shift);
}

// The client's own copy if it has one, or else a new one beside its player.
static AnyEntity pick_entity(const World *world, uint32_t kind, uint32_t index) {
    AnyEntity any = {.bytes = {0}};
    const Entity *known = world_next(world, kind, index);
    if (known) {
        memcpy(&any, known, world_size_of(world, known));
        return any;
    }
    any.entity.id = entity_id(kind, index, 1);
    any.entity.owner = world->predicting_for;
    if (world->predicting_for) any.entity.position = world_find(world, world->predicting_for)->position;
    return any;
}

static void place_exactly(ExactState *exact, const AnyEntity *any) {
    uint32_t at = 0;
    while (at < exact->count && exact->entities[at].entity.id != any->entity.id)
        at++;
    if (at == PREDICTED_SET_MAX) return;
    exact->entities[at] = *any;
    exact->count += at == exact->count;
}

static void write_record(Stream *stream, const Schema *schema, const Entity *entity) {
    RecordHeader header = {.age = RECORD_WHOLE};
    if (!schema_slot_of(schema, entity->id, &header.slot)) return;
    const KindSchema *kind = &schema->kinds[id_kind(entity->id)];
    int32_t view[VIEW_VALUES_MAX] = {0};
    view_from_entity(kind, entity, view);
    record_header_serialize(stream, schema, &header, RECORD_START);
    stream_bits(stream, id_generation(entity->id), ID_GENERATION_BITS);
    view_delta_serialize(stream, kind, NULL, 0, view);
}

Message forged_snapshot_take(Stream *script, const Match *match) {
    const World *world = match->prediction.world;
    uint32_t kind = KIND_PLAYER + stream_u8(script, 0) % (world->kind_count - KIND_PLAYER);
    uint8_t choices = stream_u8(script, 0);
    bool as_record = (choices & 4) || match->spectating;
    AnyEntity any = pick_entity(world, kind, choices & 3);
    for (int edits = 1 + (choices >> 3) % EDITS_MAX; edits > 0; edits--)
        edit(script, world->pools[kind].layout, &any);
    ExactState exact = prediction_at(&match->prediction, world->tick)->state;
    exact.tuning.count = 0;
    if (!as_record) place_exactly(&exact, &any);

    uint8_t buffer[SERVER_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    snapshot_header_serialize(
        &stream, &(SnapshotHeader){.tick = (uint32_t)match->replica.newest_tick + 1,
                                   .divergence = match->spectating ? DIVERGENCE_NONE : DIVERGENCE_MISMATCH});
    if (!match->spectating) exact_state_serialize(&stream, &match->schema, stock_ruleset(), &exact);
    stream_bool(&stream, false); // no events
    stream_bool(&stream, false); // no cues
    if (as_record) write_record(&stream, &match->schema, &any.entity);
    record_list_end(&stream);
    size_t size = stream.failed ? 0 : stream_bytes_used(&stream);
    return (Message){tight_copy(buffer, size), size};
}

void forged_snapshot_put_random(Stream *script, Random *random) {
    stream_u8(script, (uint8_t)random_next(random));
    stream_u8(script, (uint8_t)((EDITS_MAX - 1) << 3 | random_below(random, 8)));
    for (int i = 0; i < EDITS_MAX * EDIT_BYTES; i++)
        stream_u8(script, (uint8_t)random_next(random));
}

#include "schema.h"

#include <assert.h>

#include "simulation/mechanics.h"

static ValueCoder coder_for(const Field *field, const Field *velocity, uint32_t component,
                            uint32_t tick_rate) {
    ValueCoder coder = {.streaming = field->streaming};
    if (field->streaming == STREAM_ANGLE) coder.scale = round_to_int(clamp(360 * field->steps, 1, 1 << 24));
    if (field->streaming == STREAM_POSITION && velocity && component < field_value_count(velocity)) {
        coder.velocity = (uint8_t)component;
        coder.scale = round_to_int(clamp(32768 * field->steps / velocity->steps / tick_rate, 0, 1 << 24));
    }
    return coder;
}

static void add_streamed(KindSchema *kind, const Field *field) {
    uint32_t at = kind->streamed_count++;
    for (; at > 0 && kind->streamed[at - 1].field.offset > field->offset; at--)
        kind->streamed[at] = kind->streamed[at - 1];
    kind->streamed[at] = (StreamedField){*field, kind->value_count};
}

static bool lay_out_view(KindSchema *kind, uint32_t tick_rate) {
    static const Streaming ORDER[] = {STREAM_VELOCITY, STREAM_POSITION, STREAM_ANGLE, STREAM_OFTEN,
                                      STREAM_RARELY};
    const Field *velocity = NULL;
    kind->value_count = kind->streamed_count = 0;
    for (size_t pass = 0; pass < COUNT_OF(ORDER); pass++) {
        if (ORDER[pass] == STREAM_POSITION) kind->velocity_count = kind->value_count;
        if (ORDER[pass] == STREAM_ANGLE) kind->motion_count = kind->value_count;
        kind->frequent_count = kind->value_count;
        for (uint32_t i = 0; i < kind->field_count; i++) {
            const Field *field = &kind->fields[i];
            if (field->streaming != ORDER[pass]) continue;
            if (kind->value_count + field_value_count(field) > VIEW_VALUES_MAX) return false;
            if (field->streaming == STREAM_VELOCITY && !velocity) velocity = field;
            add_streamed(kind, field);
            for (uint32_t component = 0; component < field_value_count(field); component++)
                kind->coders[kind->value_count++] = coder_for(field, velocity, component, tick_rate);
        }
    }
    return true;
}

static bool lay_out(Schema *schema, uint32_t tick_rate) {
    schema->slot_count = 0;
    for (KindSchema *kind = schema->kinds; kind < schema->kinds + schema->kind_count; kind++) {
        kind->first_slot = schema->slot_count;
        schema->end_slots[kind - schema->kinds] = schema->slot_count += kind->capacity;
        if (!lay_out_view(kind, tick_rate)) return false;
    }
    return true;
}

void schema_from_world(Schema *schema, const World *world) {
    schema->kind_count = KIND_COUNT;
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
        const Pool *pool = &world->pools[kind];
        schema->kinds[kind].capacity = pool->capacity;
        schema->kinds[kind].field_count = pool->layout->count;
        memcpy(schema->kinds[kind].fields, pool->layout->fields, sizeof pool->layout->fields);
    }
    bool fits = lay_out(schema, world->tick_rate);
    assert(fits);
    (void)fits;
}

static void match_field(Field *field, const char *name, const Layout *ours) {
    field->name = "unknown";
    field->offset = FIELD_UNKNOWN;
    for (const Field *own = ours->fields; own < ours->fields + ours->count; own++) {
        if (own->type != field->type || own->size != field->size || strcmp(own->name, name) != 0) continue;
        field->name = own->name;
        field->offset = own->offset;
        field->value_max = own->value_max;
    }
}

static void serialize_field(Stream *stream, Field *field, const Layout *ours) {
    char name[FIELD_NAME_MAX + 1] = "";
    if (stream->writing) strncpy(name, field->name, FIELD_NAME_MAX);
    stream_text(stream, name, FIELD_NAME_MAX);
    field->type = (uint8_t)stream_count(stream, field->type, FIELD_TYPES - 1);
    field->size = (uint16_t)stream_count(stream, field->size, ENTITY_SIZE_MAX);
    field->streaming = (uint8_t)stream_count(stream, field->streaming, STREAM_MODES - 1);
    field->steps = stream_real(stream, field->steps);
    stream_require(stream, field->steps >= 1e-9 && field->steps <= 1e9);
    if (!stream->writing) match_field(field, name, ours);
}

void schema_serialize(Stream *stream, Schema *schema, uint32_t tick_rate) {
    schema->kind_count = stream_count(stream, schema->kind_count, KINDS_MAX);
    for (uint32_t index = 0; index < schema->kind_count; index++) {
        KindSchema *kind = &schema->kinds[index];
        Layout ours;
        mechanics_layout(index, &ours);
        kind->capacity = stream_count(stream, kind->capacity, ENTITIES_PER_KIND_MAX);
        kind->field_count = stream_count(stream, kind->field_count, LAYOUT_FIELDS_MAX);
        for (uint32_t i = 0; i < kind->field_count; i++)
            serialize_field(stream, &kind->fields[i], &ours);
    }
    if (!stream->writing && !stream->failed) stream_require(stream, lay_out(schema, tick_rate));
}

uint32_t schema_kind_of(const Schema *schema, uint32_t slot) {
    uint32_t kind = 0;
    while (slot >= schema->end_slots[kind])
        kind++;
    return kind;
}

bool schema_slot_of(const Schema *schema, EntityId id, uint32_t *slot) {
    const KindSchema *kind = &schema->kinds[id_kind(id)];
    if (id_kind(id) >= schema->kind_count || id_index(id) >= kind->capacity) return false;
    *slot = kind->first_slot + id_index(id);
    return true;
}

void view_from_entity(const KindSchema *kind, const Entity *entity, int32_t *view) {
    for (const StreamedField *each = kind->streamed; each < kind->streamed + kind->streamed_count; each++)
        if (each->field.offset != FIELD_UNKNOWN)
            field_quantise(&each->field, entity, view + each->first_value);
    for (uint32_t i = kind->motion_count; i < kind->frequent_count; i++)
        if (kind->coders[i].streaming == STREAM_ANGLE)
            view[i] = angle_short_way(view[i], kind->coders[i].scale);
}

void view_to_entity(const KindSchema *kind, const int32_t *frequent, const int32_t *rare, Entity *entity,
                    size_t size) {
    for (const StreamedField *each = kind->streamed;
         each < kind->streamed + kind->streamed_count && each->field.offset < size; each++) {
        uint32_t first = each->first_value;
        field_dequantise(
            &each->field,
            first < kind->frequent_count ? frequent + first : rare + (first - kind->frequent_count), entity);
    }
}

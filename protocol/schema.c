#include "schema.h"

#include <assert.h>
#include <stdlib.h>

#include "plain_text.h"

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
    const Ruleset *ruleset = world->ruleset;
    schema->kind_count = world->kind_count;
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        const Pool *pool = &world->pools[kind];
        schema->kinds[kind].name = pool->kind ? pool->kind->name : "";
        schema->kinds[kind].capacity = pool->capacity;
        schema->kinds[kind].size = pool->size;
        schema->kinds[kind].is_of_format_1 = false;
        schema->kinds[kind].field_count = pool->layout->count;
        memcpy(schema->kinds[kind].fields, pool->layout->fields, pool->layout->count * sizeof(Field));
    }
    schema->event_count = ruleset->event_count;
    memcpy(schema->events, ruleset->events, sizeof schema->events);
    schema->button_count = ruleset->button_count;
    memcpy(schema->buttons, ruleset->buttons, sizeof schema->buttons);
    schema->sort_count = 0;
    for (const Installed *each = ruleset->mechanics; each->mechanic; each++)
        if (each->mechanic->sort_of)
            schema->sorts[schema->sort_count++] =
                (SortName){each->mechanic->sort_of->name, each->mechanic->name};
    bool fits = lay_out(schema, world->tick_rate);
    assert(fits);
    (void)fits;
}

Schema *schema_create(const World *world) {
    Schema *schema = calloc(1, sizeof *schema);
    if (schema) schema_from_world(schema, world);
    return schema;
}

World *schema_mirror(const Schema *schema, WorldOptions options) {
    options.mirror = true;
    for (uint32_t kind = 0; kind < schema->kind_count; kind++) {
        options.capacity[kind] = schema->kinds[kind].capacity;
        options.size[kind] = schema->kinds[kind].size;
    }
    return world_create(&options);
}

const Field *schema_field(const Schema *schema, uint32_t kind, const char *name) {
    for (uint32_t i = 0; kind < schema->kind_count && i < schema->kinds[kind].field_count; i++)
        if (strcmp(schema->kinds[kind].fields[i].name, name) == 0) return &schema->kinds[kind].fields[i];
    return NULL;
}

const char *schema_sort(const Schema *schema, const char *mechanic, uint32_t sort) {
    for (const SortName *each = schema->sorts; each < schema->sorts + schema->sort_count; each++)
        if (strcmp(each->mechanic, mechanic) == 0 && sort-- == 0) return each->name;
    return "";
}

// ---- On the wire. Threads share a schema, so a writer stores nothing in it.

typedef struct {
    Stream *stream;
    Schema *schema;
    const Ruleset *ruleset;
    bool unnamed;
} Coder;

static void serialize_count(Stream *stream, uint32_t *count, uint32_t max) {
    uint32_t value = stream_count(stream, *count, max);
    if (!stream->writing) *count = value;
}

// A reader gets a copy that the schema keeps.
static const char *serialize_name(const Coder *coder, const char *name) {
    Schema *schema = coder->schema;
    char text[FIELD_NAME_MAX + 1] = "";
    if (coder->stream->writing) strncpy(text, name, FIELD_NAME_MAX);
    plain_text_serialize(coder->stream, text, FIELD_NAME_MAX);
    if (coder->stream->writing) return name;
    size_t size = strlen(text) + 1;
    if (!stream_require(coder->stream, size <= sizeof schema->names - schema->name_bytes)) return "";
    schema->name_bytes += (uint32_t)size;
    return memcpy(schema->names + schema->name_bytes - size, text, size);
}

static bool is_same_field(const Coder *coder, const Field *own, const Field *theirs) {
    const char *dot = coder->unnamed ? strchr(own->name, '.') : NULL;
    return own->type == theirs->type && own->size == theirs->size &&
           (strcmp(own->name, theirs->name) == 0 || (dot && strcmp(dot + 1, theirs->name) == 0));
}

// Where our own code has it, or else after all the rest.
static void place_field(const Coder *coder, KindSchema *kind, Field *field, const Field *ours,
                        uint32_t count) {
    for (const Field *own = ours; own < ours + count; own++) {
        if (!is_same_field(coder, own, field)) continue;
        *field = (Field){own->name,        own->offset,  own->size,     own->type,
                         field->streaming, field->steps, own->value_max};
        return;
    }
    bool fits = kind->size + field->size <= ENTITY_SIZE_MAX;
    field->offset = fits ? (uint16_t)kind->size : FIELD_UNKNOWN;
    if (fits) kind->size += state_aligned(field->size);
}

static void serialize_field(const Coder *coder, Field *field) {
    Stream *stream = coder->stream;
    if (!stream->writing) *field = (Field){0};
    field->name = serialize_name(coder, field->name);
    field->type = (uint8_t)stream_count(stream, field->type, FIELD_TYPES - 1);
    field->size = (uint16_t)stream_count(stream, field->size, ENTITY_SIZE_MAX);
    field->streaming = (uint8_t)stream_count(stream, field->streaming, STREAM_MODES - 1);
    field->steps = stream_real(stream, field->steps);
    stream_require(stream, field->steps >= 1e-9 && field->steps <= 1e9);
}

static void serialize_kind(const Coder *coder, uint32_t number) {
    Stream *stream = coder->stream;
    KindSchema copy, *kind = &coder->schema->kinds[number];
    if (stream->writing) kind = memcpy(&copy, kind, sizeof copy);
    const EntityKind *own = coder->ruleset->kinds[number];
    if (!stream->writing) kind->is_of_format_1 = coder->unnamed;
    kind->name = !coder->unnamed ? serialize_name(coder, kind->name) : own ? own->name : "";
    kind->capacity = stream_count(stream, kind->capacity, ENTITIES_PER_KIND_MAX);
    kind->field_count = stream_count(stream, kind->field_count, LAYOUT_FIELDS_MAX);
    // Ids hold the number, so it cannot be matched to another.
    stream_require(stream,
                   !kind->capacity || (own ? strcmp(own->name, kind->name) == 0 : number > KIND_PLAYER));
    const Field *ours = own ? coder->ruleset->layouts[number].fields : FOREIGN_KIND.fields;
    uint32_t count = coder->ruleset->layouts[number].count;
    while (!own && ours[count].name)
        count++;
    if (!stream->writing) kind->size = own ? coder->ruleset->sizes[number] : FOREIGN_KIND.size;
    for (Field *field = kind->fields; field < kind->fields + kind->field_count; field++) {
        serialize_field(coder, field);
        if (!stream->writing) place_field(coder, kind, field, ours, count);
    }
}

static void serialize_kinds(const Coder *coder, uint32_t tick_rate) {
    Schema *schema = coder->schema;
    if (!coder->stream->writing)
        schema->name_bytes = schema->event_count = schema->button_count = schema->sort_count = 0;
    serialize_count(coder->stream, &schema->kind_count, KINDS_MAX);
    for (uint32_t number = 0; number < schema->kind_count; number++)
        serialize_kind(coder, number);
    if (!coder->stream->writing && !coder->stream->failed)
        stream_require(coder->stream, lay_out(schema, tick_rate));
}

static void name_event(const Coder *coder, uint32_t number, const char *name, bool is_cue) {
    Schema *schema = coder->schema;
    schema->events[number] = ruleset_event(coder->ruleset, name);
    if (schema->events[number]) return;
    schema->foreign_events[number] = (EventType){name, .is_cue = is_cue};
    schema->events[number] = &schema->foreign_events[number];
}

void schema_serialize(Stream *stream, Schema *schema, const Ruleset *ruleset, uint32_t tick_rate) {
    const Coder coder = {stream, schema, ruleset};
    serialize_kinds(&coder, tick_rate);
    serialize_count(stream, &schema->event_count, EVENT_TYPES_MAX);
    for (uint32_t i = 0; i < schema->event_count; i++) {
        const char *name = serialize_name(&coder, stream->writing ? schema->events[i]->name : NULL);
        bool is_cue = stream_bool(stream, stream->writing && schema->events[i]->is_cue);
        if (!stream->writing) name_event(&coder, i, name, is_cue);
    }
    serialize_count(stream, &schema->button_count, BUTTON_BITS);
    for (Button *button = schema->buttons; button < schema->buttons + schema->button_count; button++) {
        const char *name = serialize_name(&coder, button->name);
        uint32_t bit = UINT32_C(1) << stream_bits(stream, stream->writing ? lowest_bit(button->bit) : 0, 5);
        if (!stream->writing) button->name = name, button->bit = bit;
    }
    serialize_count(stream, &schema->sort_count, MECHANICS_MAX);
    for (SortName *sort = schema->sorts; sort < schema->sorts + schema->sort_count; sort++) {
        const char *mechanic = serialize_name(&coder, sort->mechanic),
                   *name = serialize_name(&coder, sort->name);
        if (!stream->writing) *sort = (SortName){mechanic, name};
    }
}

const char *schema_conflict(const Schema *schema, const Ruleset *ruleset) {
    for (const Button *button = schema->buttons; button < schema->buttons + schema->button_count; button++) {
        uint32_t ours = ruleset_button(ruleset, button->name);
        if (ours && ours != button->bit) return button->name;
    }
    return NULL;
}

void schema_read_unnamed(Stream *stream, Schema *schema, const Ruleset *ruleset, uint32_t tick_rate,
                         const char *const *events) {
    const Coder coder = {stream, schema, ruleset, .unnamed = true};
    serialize_kinds(&coder, tick_rate);
    for (; events[schema->event_count]; schema->event_count++)
        name_event(&coder, schema->event_count, events[schema->event_count], false);
}

// ---- Slots and views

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

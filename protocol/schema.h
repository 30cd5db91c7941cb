// A ruleset's kinds, fields, events and buttons, as they are on the wire. A client decodes by the server's
// schema and matches it to its own ruleset by name. What its ruleset lacks it cannot predict, but it keeps
// the names and makes room for the values, so that a game can still read them.
#pragma once

#include "simulation/simulation.h"
#include "stream.h"

enum {
    FIELD_UNKNOWN = UINT16_MAX, // the offset of one that there is no room for
    SCHEMA_NAME_BYTES = 20480,
};

// A view is an entity's streamed fields as whole numbers: velocity, position, the rest of what changes often,
// and then what changes rarely. This is how one of the frequent values is coded.
typedef struct {
    uint8_t streaming;
    uint8_t velocity; // for a position: which value predicts it
    int32_t scale; // for a position, its steps per tick at twice that value, in 1/65536; for an angle, a turn
} ValueCoder;

typedef struct {
    Field field;
    uint32_t first_value; // where it is in a view
} StreamedField;

typedef struct {
    const char *name;
    uint32_t capacity, first_slot;
    uint32_t size; // of an entity with all of these fields
    uint32_t velocity_count, motion_count, frequent_count, value_count; // each takes in the one before
    uint32_t streamed_count, field_count;
    bool is_of_format_1; // of a replay, whose codes suit coarser values
    ValueCoder coders[VIEW_VALUES_MAX];
    StreamedField streamed[LAYOUT_FIELDS_MAX]; // by offset
    Field fields[LAYOUT_FIELDS_MAX];
} KindSchema;

static inline uint32_t rare_count(const KindSchema *kind) {
    return kind->value_count - kind->frequent_count;
}

typedef struct {
    const char *mechanic, *name;
} SortName;

// Slots number the entities of all kinds in one run. It points into itself, so it must stay where it is.
typedef struct {
    uint32_t kind_count, slot_count;
    uint32_t end_slots[KINDS_MAX]; // one past each kind's last
    uint32_t event_count, button_count, sort_count, name_bytes;
    const EventType *events[EVENT_TYPES_MAX]; // by their numbers on the wire
    KindSchema kinds[KINDS_MAX];
    Button buttons[BUTTON_BITS];
    SortName sorts[MECHANICS_MAX];
    EventType foreign_events[EVENT_TYPES_MAX];
    char names[SCHEMA_NAME_BYTES];
} Schema;

void schema_from_world(Schema *schema, const World *world);
// The same on the heap, for free() to end. NULL when out of memory.
Schema *schema_create(const World *world);
void schema_serialize(Stream *stream, Schema *schema, const Ruleset *ruleset, uint32_t tick_rate);
// As replays of format 1 have it: kinds go by number alone, fields lack their mechanic's name, and the events
// are those of the list, which ends with NULL.
void schema_read_unnamed(Stream *stream, Schema *schema, const Ruleset *ruleset, uint32_t tick_rate,
                         const char *const *events);

// The name of a button to which they give different bits, or NULL.
const char *schema_conflict(const Schema *schema, const Ruleset *ruleset);

// An empty world with room for all that the schema describes. NULL when out of memory.
World *schema_mirror(const Schema *schema, WorldOptions options);

// NULL for an unknown name.
const Field *schema_field(const Schema *schema, uint32_t kind, const char *name);

// One of that mechanic's sorts, by number. "" past the last.
const char *schema_sort(const Schema *schema, const char *mechanic, uint32_t sort);

static inline bool schema_is_foreign(const Schema *schema, const EventType *type) {
    return (uintptr_t)type - (uintptr_t)schema->foreign_events < sizeof schema->foreign_events;
}

// The slot must be under `slot_count`.
uint32_t schema_kind_of(const Schema *schema, uint32_t slot);

// False for an id that has none.
bool schema_slot_of(const Schema *schema, EntityId id, uint32_t *slot);

void view_from_entity(const KindSchema *kind, const Entity *entity, int32_t *view);
// Sets the streamed fields that lie in the first `size` bytes of the entity, which must be zeroed.
void view_to_entity(const KindSchema *kind, const int32_t *frequent, const int32_t *rare, Entity *entity,
                    size_t size);

// A view holds its angles in the half-open range of one turn about zero.
static inline int32_t angle_short_way(int32_t angle, int32_t turn) {
    int32_t low = -(turn / 2);
    if (angle >= low && angle < low + turn) return angle;
    int64_t rest = ((int64_t)angle - low) % turn;
    return (int32_t)((rest < 0 ? rest + turn : rest) + low);
}

// The server's field tables as they are on the wire. A client decodes by the server's schema and matches
// fields to its own by name, so it can skip those that it does not know.
#pragma once

#include "stream.h"
#include "world/world.h"

enum {
    FIELD_NAME_MAX = 47,
    FIELD_UNKNOWN = UINT16_MAX, // as an offset
    VIEW_VALUES_MAX = 256,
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
    uint32_t capacity, first_slot;
    uint32_t velocity_count, motion_count, frequent_count, value_count; // each takes in the one before
    uint32_t streamed_count, field_count;
    ValueCoder coders[VIEW_VALUES_MAX];
    StreamedField streamed[LAYOUT_FIELDS_MAX]; // by offset
    Field fields[LAYOUT_FIELDS_MAX];
} KindSchema;

static inline uint32_t rare_count(const KindSchema *kind) {
    return kind->value_count - kind->frequent_count;
}

// Slots number the entities of all kinds in one run.
typedef struct {
    uint32_t kind_count, slot_count;
    uint32_t end_slots[KINDS_MAX]; // one past each kind's last
    KindSchema kinds[KINDS_MAX];
} Schema;

void schema_from_world(Schema *schema, const World *world);
void schema_serialize(Stream *stream, Schema *schema, uint32_t tick_rate);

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

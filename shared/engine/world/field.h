// Each piece of state is described once. Hashes, the wire and dumps all work from these tables.
#pragma once

#include "math/pose.h"

// A point in whole 1/1024 m.
typedef struct {
    int32_t x, y, z;
} GridPoint;

#define GRID_STEPS 1024.0
#define FIELD_REAL_MAX 1e9 // either way

static inline GridPoint grid_from_vec3(Vec3 v) {
    return (GridPoint){round_to_int(v.x * GRID_STEPS), round_to_int(v.y * GRID_STEPS),
                       round_to_int(v.z * GRID_STEPS)};
}

static inline Vec3 grid_to_vec3(GridPoint p) {
    return vec3_scale(vec3(p.x, p.y, p.z), 1 / GRID_STEPS);
}

typedef enum {
    FIELD_U8,
    FIELD_I8,
    FIELD_U16,
    FIELD_I32,
    FIELD_U32,
    FIELD_U64,
    FIELD_F64,
    FIELD_TYPES
} FieldType;

// How a field reaches the players who only watch an entity. Its owner gets every field, exactly.
typedef enum {
    STREAM_NEVER,
    STREAM_RARELY,   // costs nothing until it changes
    STREAM_OFTEN,    // costs a bit a value when it does not
    STREAM_ANGLE,    // often, in degrees, the short way round
    STREAM_VELOCITY, // often
    STREAM_POSITION, // often, as its distance from where the velocity says it should be
    STREAM_MODES,
} Streaming;

typedef struct {
    const char *name;
    uint16_t offset, size; // in bytes; an array or a vector is one field
    uint8_t type;
    uint8_t streaming;
    double steps;       // on the wire, per unit; 0 means 1
    uint32_t value_max; // from 0 to this; 0 for any. Set it on a count or an index: state comes from outside
    bool essential;     // it names an entity that its owner's prediction needs, however far away
    bool is_control;    // it serves only to reckon a player, so it is sent as zero while no client needs to
    bool is_reported;   // nothing depends on it, so it is in no checksum, and its owner is told of it in some
                        // other way
} Field;

// clang-format off
#define FIELD_TYPE_OF(member) _Generic((member),                                                \
    uint8_t: FIELD_U8, uint8_t *: FIELD_U8, int8_t: FIELD_I8, int8_t *: FIELD_I8,               \
    uint16_t: FIELD_U16, uint16_t *: FIELD_U16, int32_t: FIELD_I32, int32_t *: FIELD_I32,       \
    uint32_t: FIELD_U32, uint32_t *: FIELD_U32,                                                 \
    uint64_t: FIELD_U64, GridPoint: FIELD_I32, GridPoint *: FIELD_I32,                          \
    double: FIELD_F64, double *: FIELD_F64, Vec3: FIELD_F64, Vec3 *: FIELD_F64, Quat: FIELD_F64)
// clang-format on

// Starts a row: {FIELD(Player, health), STREAM_RARELY}. A table ends with {0}.
#define FIELD(Struct, member)                                                                                \
    .name = #member, .offset = offsetof(Struct, member), .size = sizeof(((Struct *)0)->member),              \
    .type = FIELD_TYPE_OF(((Struct *)0)->member)

enum {
    FIELD_NAME_MAX = 47, // bytes; also of an event's or a button's name
    LAYOUT_FIELDS_MAX = 120,
    LAYOUT_PIECES_MAX = 2 * LAYOUT_FIELDS_MAX,
    VIEW_VALUES_MAX = 256, // that one entity streams
};

// Up to eight bytes of one field: those of the word at `offset` that are left after dropping its low bits.
typedef struct {
    uint16_t offset;
    uint8_t bits_dropped;
} FieldPiece;

// All the fields of one kind of entity.
typedef struct {
    uint32_t count, piece_count, streamed_values;
    FieldPiece pieces[LAYOUT_PIECES_MAX]; // the same fields, in the form that is quickest to hash
    Field fields[LAYOUT_FIELDS_MAX];
} Layout;

// Where the next part of an entity may begin.
static inline uint32_t state_aligned(uint32_t size) {
    return (size + 7) / 8 * 8;
}

// False if it is full.
bool layout_append(Layout *layout, Field field);
// NULL for an unknown name.
const Field *layout_find(const Layout *layout, const char *name);

uint64_t field_hash(const Field *field, const void *state, uint64_t hash);
uint64_t layout_hash(const Layout *layout, const void *state, uint64_t hash);

bool field_differs(const Field *field, const void *a, const void *b);
// NULL if every bit is the same.
const Field *layout_first_difference(const Layout *layout, const void *a, const void *b);

// In a correction, a field that is all zero takes one bit.
bool field_is_zero(const Field *field, const void *state);
// What a correction takes for that entity, or with NULL, the most that it can.
uint32_t layout_exact_bytes(const Layout *layout, const void *state);

// Whether state from outside is safe to simulate.
bool layout_accepts(const Layout *layout, const void *state);

// Each leaves only what watchers are sent, as they will read it. Their copy is then exact.
void field_snap(const Field *field, void *state);
void layout_snap(const Layout *layout, void *state);

static inline uint32_t field_type_shift(FieldType type) {
    static const uint8_t SHIFTS[FIELD_TYPES] = {0, 0, 1, 2, 2, 3, 3};
    return SHIFTS[type];
}

static inline uint32_t field_value_count(const Field *field) {
    return field->size >> field_type_shift(field->type);
}

static inline bool field_is_flag(const Field *field) {
    return field->type == FIELD_U8 && field->value_max == 1;
}

double field_value(const Field *field, const void *state, uint32_t i);
// All of its values. False, changing nothing, if it cannot hold one of them.
bool field_set(const Field *field, void *state, const double *values);

// The wire's whole numbers, field_value_count() of them.
void field_quantise(const Field *field, const void *state, int32_t *values);
// Into a field that is zero.
void field_dequantise(const Field *field, const int32_t *values, void *state);

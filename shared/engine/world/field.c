#include "world/field.h"

#include <assert.h>
#include <string.h>

#include "math/hash.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Hashes and exact state read fields as little-endian bytes."
#endif

enum { WORD = sizeof(uint64_t) };

static const void *field_in(const Field *field, const void *state) {
    return (const uint8_t *)state + field->offset;
}

// A short piece is the end of its word, so that nothing is read beyond the state.
static void append_pieces(Layout *layout, const Field *field) {
    for (uint32_t at = 0; at < field->size; at += WORD) {
        uint32_t size = field->size - at < WORD ? field->size - at : WORD, end = field->offset + at + size;
        assert(end >= WORD);
        layout->pieces[layout->piece_count++] =
            (FieldPiece){(uint16_t)(end - WORD), (uint8_t)(8 * (WORD - size))};
    }
}

bool layout_append(Layout *layout, Field field) {
    uint32_t streamed = field.streaming == STREAM_NEVER ? 0 : field_value_count(&field);
    if (layout->count == LAYOUT_FIELDS_MAX || layout->streamed_values + streamed > VIEW_VALUES_MAX ||
        layout->piece_count + state_aligned(field.size) / WORD > LAYOUT_PIECES_MAX)
        return false;
    if (field.steps == 0) field.steps = 1;
    layout->streamed_values += streamed;
    layout->fields[layout->count++] = field;
    if (!field.is_reported) append_pieces(layout, &field);
    return true;
}

const Field *layout_find(const Layout *layout, const char *name) {
    for (const Field *field = layout->fields; field < layout->fields + layout->count; field++)
        if (strcmp(field->name, name) == 0) return field;
    return NULL;
}

uint64_t field_hash(const Field *field, const void *state, uint64_t hash) {
    const uint8_t *bytes = field_in(field, state);
    uint32_t at = 0;
    for (uint64_t word; at + sizeof word <= field->size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        hash = hash_word(hash, word);
    }
    return hash_bytes(hash, bytes + at, field->size - at);
}

static uint64_t hash_piece(uint64_t hash, const FieldPiece *piece, const void *state) {
    uint64_t word;
    memcpy(&word, (const uint8_t *)state + piece->offset, sizeof word);
    return hash_word(hash, word >> piece->bits_dropped);
}

// In three chains, so that their multiplications overlap.
uint64_t layout_hash(const Layout *layout, const void *state, uint64_t hash) {
    const FieldPiece *piece = layout->pieces, *end = piece + layout->piece_count;
    uint64_t second = HASH_START, third = ~HASH_START;
    for (; end - piece >= 3; piece += 3) {
        hash = hash_piece(hash, piece, state);
        second = hash_piece(second, piece + 1, state);
        third = hash_piece(third, piece + 2, state);
    }
    for (; piece < end; piece++)
        hash = hash_piece(hash, piece, state);
    return hash_word(hash_word(hash_word(hash, 0), second), third);
}

bool field_differs(const Field *field, const void *a, const void *b) {
    return memcmp(field_in(field, a), field_in(field, b), field->size) != 0;
}

const Field *layout_first_difference(const Layout *layout, const void *a, const void *b) {
    for (const Field *field = layout->fields; field < layout->fields + layout->count; field++)
        if (field_differs(field, a, b)) return field;
    return NULL;
}

double field_value(const Field *field, const void *state, uint32_t i) {
    const void *values = field_in(field, state);
    switch ((FieldType)field->type) {
    case FIELD_U8: return ((const uint8_t *)values)[i];
    case FIELD_I8: return ((const int8_t *)values)[i];
    case FIELD_U16: return ((const uint16_t *)values)[i];
    case FIELD_I32: return ((const int32_t *)values)[i];
    case FIELD_U32: return ((const uint32_t *)values)[i];
    case FIELD_U64: return (double)((const uint64_t *)values)[i];
    default: return ((const double *)values)[i];
    }
}

static bool can_hold(const Field *field, double value) {
    static const double LOWEST[FIELD_TYPES] = {0, INT8_MIN, 0, INT32_MIN, 0, 0, -FIELD_REAL_MAX};
    static const double HIGHEST[FIELD_TYPES] = {UINT8_MAX,  INT8_MAX,   UINT16_MAX,    INT32_MAX,
                                                UINT32_MAX, UINT32_MAX, FIELD_REAL_MAX};
    if (field->value_max && !(value >= 0 && value <= field->value_max)) return false;
    return value >= LOWEST[field->type] && value <= HIGHEST[field->type] &&
           (field->type == FIELD_F64 || value == floor(value));
}

bool field_set(const Field *field, void *state, const double *values) {
    uint32_t count = field_value_count(field), shift = field_type_shift(field->type);
    for (uint32_t i = 0; i < count; i++)
        if (!can_hold(field, values[i])) return false;
    for (uint32_t i = 0; i < count; i++) {
        int64_t whole = (int64_t)values[i];
        memcpy((uint8_t *)state + field->offset + (i << shift),
               field->type == FIELD_F64 ? (const void *)&values[i] : &whole, (size_t)1 << shift);
    }
    return true;
}

bool layout_accepts(const Layout *layout, const void *state) {
    for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
        if (field->type != FIELD_F64 && !field->value_max) continue;
        for (uint32_t i = 0; i < field_value_count(field); i++)
            if (!can_hold(field, field_value(field, state, i))) return false;
    }
    return true;
}

static bool is_zero(const uint8_t *bytes, size_t size) {
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

void field_quantise(const Field *field, const void *state, int32_t *values) {
    const void *source = field_in(field, state);
    uint32_t count = field_value_count(field);
    if (field->type == FIELD_U32 ||
        field->type == FIELD_U64) { // identifiers pass whole, and a tick as its low half
        for (uint32_t i = 0; i < count; i++)
            memcpy(&values[i], (const uint8_t *)source + (i << field_type_shift(field->type)),
                   sizeof *values);
    } else if (count > 4 && is_zero(source, field->size)) { // long arrays are mostly unused
        memset(values, 0, count * sizeof *values);
    } else {
        for (uint32_t i = 0; i < count; i++)
            values[i] = round_to_int(field_value(field, state, i) * field->steps);
    }
}

static void store_value(const Field *field, void *target, uint32_t i, int32_t quantised) {
    double value = quantised / field->steps;
    uint32_t whole = (uint32_t)quantised;
    if (field->value_max) value = clamp(value, 0, field->value_max);
    if (field->value_max && whole > field->value_max) whole = field->value_max;
    switch ((FieldType)field->type) {
    case FIELD_U8: ((uint8_t *)target)[i] = (uint8_t)round_to_int(value); break;
    case FIELD_I8: ((int8_t *)target)[i] = (int8_t)round_to_int(value); break;
    case FIELD_U16: ((uint16_t *)target)[i] = (uint16_t)round_to_int(value); break;
    case FIELD_I32: ((int32_t *)target)[i] = round_to_int(value); break;
    case FIELD_U32: ((uint32_t *)target)[i] = whole; break;
    case FIELD_U64: ((uint64_t *)target)[i] = whole; break;
    default: ((double *)target)[i] = clamp(value, -FIELD_REAL_MAX, FIELD_REAL_MAX);
    }
}

void field_dequantise(const Field *field, const int32_t *values, void *state) {
    void *target = (uint8_t *)state + field->offset;
    uint32_t count = field_value_count(field);
    for (uint32_t i = 0; i < count; i++)
        if (values[i]) store_value(field, target, i, values[i]);
}

bool field_is_zero(const Field *field, const void *state) {
    const uint8_t *bytes = (const uint8_t *)state + field->offset;
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, field->size - 1u) == 0;
}

uint32_t layout_exact_bytes(const Layout *layout, const void *state) {
    uint32_t bytes = sizeof(uint32_t) + layout->count / 8 + 1; // its id, and the bits
    for (const Field *field = layout->fields; field < layout->fields + layout->count; field++)
        if (!state || !field_is_zero(field, state)) bytes += field->size;
    return bytes;
}

void field_snap(const Field *field, void *state) {
    int32_t values[VIEW_VALUES_MAX] = {0};
    if (field->streaming != STREAM_NEVER) field_quantise(field, state, values);
    memset((uint8_t *)state + field->offset, 0, field->size);
    if (field->streaming != STREAM_NEVER) field_dequantise(field, values, state);
}

void layout_snap(const Layout *layout, void *state) {
    for (const Field *field = layout->fields; field < layout->fields + layout->count; field++)
        field_snap(field, state);
}

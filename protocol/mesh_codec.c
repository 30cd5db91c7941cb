// Each value is guessed from earlier ones, and an arithmetic coder makes a right guess nearly free.
#include "mesh_codec.h"

#include <stdlib.h>

#include "math/bits.h"

enum {
    CHANCE_BITS = 12,
    LEARNING_SHIFT = 5,
    TABLE_BITS = 14,
    RECENT_BITS = 10,
    WIDTH_BITS = 6,
    HISTORY = 16
};

// How far from even the odds are that a bit is 1. Zeroed memory is a model that knows nothing.
typedef int16_t Odds;

typedef struct {
    Stream *stream;
    uint32_t low, high, code;
} Coder;

// Of signed numbers: how many bits one has, and then its second bit.
typedef struct {
    Odds width[1 << WIDTH_BITS], second[1 << WIDTH_BITS];
} NumberModel;

typedef enum { GUESS_SAME, GUESS_STEP, GUESS_SEQUEL, GUESS_RECENT, GUESS_NONE, GUESSES } Guess;

typedef struct {
    uint32_t last, before_last;        // the bits of floats
    uint32_t history;                  // the last two guesses that were right
    uint32_t sequels[1 << TABLE_BITS]; // what came after a value, the last time
    uint32_t recent[1 << RECENT_BITS];
    Odds right[GUESSES * GUESSES][GUESS_NONE];
    NumberModel miss;
} AxisModel;

struct MeshModel {
    AxisModel axes[3];
    uint32_t
        steps[1 << TABLE_BITS]; // the step between corners that came after three such steps, the last time
    Odds fresh[3][HISTORY], repeated[3][HISTORY], same_surface;
    NumberModel step[3], surface;
};

MeshModel *mesh_model_create(void) {
    return calloc(1, sizeof(MeshModel));
}

static bool code_with_chance(Coder *coder, bool bit, uint32_t chance) {
    uint32_t middle = coder->low + (uint32_t)((uint64_t)(coder->high - coder->low) * chance >> CHANCE_BITS);
    if (!coder->stream->writing) bit = coder->code <= middle;
    if (bit)
        coder->high = middle;
    else
        coder->low = middle + 1;
    for (; coder->low >> 24 == coder->high >> 24; coder->low <<= 8, coder->high = coder->high << 8 | 0xff)
        coder->code = coder->code << 8 | stream_u8(coder->stream, (uint8_t)(coder->low >> 24));
    return bit;
}

static bool code_bit(Coder *coder, Odds *odds, bool bit) {
    const int even = 1 << (CHANCE_BITS - 1);
    bit = code_with_chance(coder, bit, (uint32_t)(even + *odds));
    *odds = (Odds)(*odds + ((bit ? even : -even) - *odds) / (1 << LEARNING_SHIFT));
    return bit;
}

static uint32_t code_plain(Coder *coder, uint32_t value, uint32_t count) {
    uint32_t result = 0;
    while (count-- > 0)
        result = result << 1 | code_with_chance(coder, value >> count & 1, 1 << (CHANCE_BITS - 1));
    return result;
}

static uint32_t code_difference(Coder *coder, NumberModel *model, uint32_t difference) {
    uint32_t folded = difference << 1 ^ (0 - (difference >> 31));
    uint32_t width = folded ? highest_bit(folded) + 1 : 0, node = 1;
    for (int i = WIDTH_BITS - 1; i >= 0; i--)
        node = node << 1 | code_bit(coder, &model->width[node], width >> i & 1);
    width = node - (1 << WIDTH_BITS);
    if (!stream_require(coder->stream, width <= 32) || width < 2) return 0 - width;
    uint32_t top = 2 | code_bit(coder, &model->second[width], folded >> (width - 2) & 1);
    folded = top << (width - 2) | code_plain(coder, folded, width - 2);
    return folded >> 1 ^ (0 - (folded & 1));
}

static uint32_t slot(uint32_t key, uint32_t bits) {
    return key * 2654435761u >> (32 - bits);
}

// It works on the floats' bits alone, so every machine guesses alike.
static uint32_t code_coordinate(Coder *coder, AxisModel *axis, uint32_t value) {
    uint32_t *sequel = &axis->sequels[slot(axis->last, TABLE_BITS)], known = slot(value, RECENT_BITS);
    const uint32_t guesses[] = {axis->last, 2 * axis->last - axis->before_last, *sequel, axis->recent[known]};
    uint32_t guess = 0;
    while (guess < GUESS_NONE &&
           !code_bit(coder, &axis->right[axis->history][guess], value == guesses[guess]))
        guess++;
    if (guess == GUESS_NONE)
        value = axis->last + code_difference(coder, &axis->miss, value - axis->last);
    else
        value = guess == GUESS_RECENT ? axis->recent[code_plain(coder, known, RECENT_BITS)] : guesses[guess];
    axis->history = axis->history % GUESSES * GUESSES + guess;
    axis->before_last = axis->last;
    return axis->last = *sequel = axis->recent[slot(value, RECENT_BITS)] = value;
}

static void code_vertices(Coder *coder, MeshModel *model, Geometry *geometry) {
    for (uint32_t i = 0; i < geometry->vertex_count && !coder->stream->failed; i++) {
        uint32_t bits[3];
        memcpy(bits, geometry->vertices[i].xyz, sizeof bits);
        for (int axis = 0; axis < 3; axis++)
            bits[axis] = code_coordinate(coder, &model->axes[axis], bits[axis]);
        memcpy(geometry->vertices[i].xyz, bits, sizeof bits);
    }
}

typedef struct {
    uint32_t last, unused; // the last corner, and the vertex after the highest so far
    uint32_t steps[3], history;
} Corners;

static uint32_t code_corner(Coder *coder, MeshModel *model, Corners *past, int place, uint32_t vertex) {
    uint32_t pattern = (past->steps[0] * 8191 + past->steps[1]) * 8191 + past->steps[2];
    uint32_t *step = &model->steps[slot(pattern, TABLE_BITS)];
    bool repeated = code_bit(coder, &model->repeated[place][past->history], vertex == past->last + *step);
    bool fresh = !repeated && code_bit(coder, &model->fresh[place][past->history], vertex == past->unused);
    if (repeated || fresh)
        vertex = repeated ? past->last + *step : past->unused;
    else
        vertex = past->last + code_difference(coder, &model->step[place], vertex - past->last);
    *step = vertex - past->last;
    *past = (Corners){vertex,
                      vertex < past->unused ? past->unused : vertex + 1,
                      {past->steps[1], past->steps[2], *step},
                      (past->history << 2 | (uint32_t)repeated << 1 | fresh) % HISTORY};
    return vertex;
}

static void code_faces(Coder *coder, MeshModel *model, Geometry *geometry) {
    Corners past = {0};
    uint32_t surface = 0;
    for (uint32_t i = 0; i < geometry->face_count && !coder->stream->failed; i++) {
        Face *face = &geometry->faces[i];
        for (int place = 0; place < 3; place++) {
            face->corners[place] = code_corner(coder, model, &past, place, face->corners[place]);
            stream_require(coder->stream, face->corners[place] < geometry->vertex_count);
        }
        if (!code_bit(coder, &model->same_surface, face->surface == surface))
            surface += code_difference(coder, &model->surface, face->surface - surface);
        face->surface = surface;
    }
}

// A reader runs four bytes ahead, and a writer makes up for that at the end.
void mesh_serialize(Stream *stream, MeshModel *model, Geometry *geometry) {
    if (geometry->vertex_count == 0 && geometry->face_count == 0) return;
    Coder coder = {stream, 0, UINT32_MAX};
    for (int i = 0; i < 4 && !stream->writing; i++)
        coder.code = coder.code << 8 | stream_u8(stream, 0);
    code_vertices(&coder, model, geometry);
    code_faces(&coder, model, geometry);
    for (int i = 3; i >= 0 && stream->writing; i--)
        stream_u8(stream, (uint8_t)(coder.low >> 8 * i));
}

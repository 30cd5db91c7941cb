#include "replication/cue_board.h"

#include <stdlib.h>

#include "world/frame.h"

#define EARSHOT 4096.0
#define EARSHOT_IN_CROWD 50.0
// A cue nearer than this to its actor is sent without a point.
#define AT_ACTOR_METRES 1.0

enum { SNAPSHOTS_PER_CUE = 2, KEPT_PER_PLAYER = 4, KEPT_MIN = 128, CUE_BYTES_MAX = 32 + EVENT_NAME_MAX };

typedef struct {
    uint64_t tick;
    Vec3 point;
    uint32_t bit_count;
    uint8_t bits[CUE_BYTES_MAX + sizeof(uint64_t)];
} Posted;

struct CueBoard {
    const World *world;
    const Schema *schema;
    uint64_t tick, count;
    uint32_t capacity;
    Posted ring[];
};

CueBoard *cue_board_create(const World *world, const Schema *schema) {
    uint32_t capacity = KEPT_MIN; // a power of two, since each listener goes through the ring
    while (capacity < KEPT_PER_PLAYER * world->pools[KIND_PLAYER].capacity)
        capacity *= 2;
    CueBoard *board = calloc(1, sizeof *board + capacity * sizeof(Posted));
    if (board) *board = (CueBoard){world, schema, world->tick + 1, .capacity = capacity};
    return board;
}

void cue_board_add(CueBoard *board, const Event *event) {
    const World *world = board->world;
    const Entity *actor = world_find_kind(world, KIND_PLAYER, event->actor);
    Cue cue = {*event, !actor || vec3_distance(entity_position(world->level, actor, world_moment(world, 0)),
                                               event->point) > AT_ACTOR_METRES};
    if (!actor) cue.event.actor = 0;
    Posted *posted = &board->ring[board->count++ & (board->capacity - 1)];
    *posted = (Posted){board->tick, event->point};
    Stream stream = stream_writer(posted->bits, sizeof posted->bits);
    cue_serialize(&stream, board->schema, &cue);
    assert(!stream.failed);
    posted->bit_count = (uint32_t)stream.bit;
}

void cue_board_end_tick(CueBoard *board) {
    board->tick = board->world->tick + 1;
}

// The newest is 0.
static const Posted *recent(const CueBoard *board, uint32_t place) {
    return &board->ring[(board->count - 1 - place) & (board->capacity - 1)];
}

static bool hears(const Listener *listener, const Posted *cue, double earshot) {
    return vec3_length_squared(vec3_sub(cue->point, listener->position)) <= earshot * earshot;
}

static double choose_earshot(const CueBoard *board, const Listener *listener, uint32_t count) {
    double earshot = listener->in_crowd ? EARSHOT_IN_CROWD : INFINITY;
    for (uint32_t heard = count; heard > CUES_PER_SNAPSHOT_MAX && earshot > 1;) {
        heard = 0;
        for (uint32_t i = 0; i < count; i++)
            heard += hears(listener, recent(board, i), earshot);
        if (heard > CUES_PER_SNAPSHOT_MAX) earshot = min_of(earshot, EARSHOT) / 2;
    }
    return earshot;
}

void cue_board_write(const CueBoard *board, const Listener *listener, Stream *stream) {
    uint64_t now = board->world->tick;
    double ticks = min_of(SNAPSHOTS_PER_CUE * listener->ticks_apart, CUE_AGE_MAX + 1);
    uint32_t count = 0, written = 0;
    while (count < board->count && count < board->capacity &&
           (double)(now - recent(board, count)->tick) < ticks)
        count++;
    double earshot = choose_earshot(board, listener, count);
    uint64_t reserved = stream_bits_left(stream) / 4 * 3; // for the records, which matter more
    while (count-- > 0 && written < CUES_PER_SNAPSHOT_MAX) {
        const Posted *cue = recent(board, count);
        if (!hears(listener, cue, earshot) || stream_bits_left(stream) < reserved + cue->bit_count) continue;
        stream_bool(stream, true);
        cue_age_serialize(stream, (uint32_t)(now - cue->tick));
        stream_append(stream, cue->bits, cue->bit_count);
        written++;
    }
    stream_bool(stream, false);
}

// What a server sends every snapshot tick, in one unreliable datagram. Its parts, in order:
//
//     header   the tick, and how the client's inputs are arriving
//     exact    the client's predicted set, bit for bit, if it may have diverged
//     events   those not yet acknowledged
//     cues     those of the last two snapshots' ticks
//     records  one for each entity that changed, as far as there is room
//
// Each exact body, event and cue starts with a one bit, and a zero ends a list that is not at its limit.
#pragma once

#include "exact_state.h"
#include "protocol.h"

typedef enum {
    DIVERGENCE_NONE,
    DIVERGENCE_MISSING_INPUT, // the server had to guess
    DIVERGENCE_REFUSED_CLAIM,
    DIVERGENCE_MISMATCH,     // the checksums differed
    DIVERGENCE_OTHER_PLAYER, // they did, in a fight or in touch with someone
    DIVERGENCES,
} Divergence;

typedef struct {
    uint32_t tick;
    bool has_inputs;       // so the client knows roughly what the tick is, and it is short
    uint32_t newest_input; // that has arrived
    // Of the inputs that arrived since the last snapshot, the one with the least time to spare.
    bool has_timing;
    uint32_t timed_input;
    int32_t spare_ticks; // 0 is just in time
    uint8_t divergence;  // if not none, exact state follows
    uint8_t halvings;    // of the snapshot rate, for a choked link or a busy server
    bool in_crowd;       // what is far is sent less often, and what is very far not at all
    // Not 0 in a thin snapshot, whose records are all against the full one that many ticks before it. Players
    // who have none are where view_guess puts them.
    uint8_t since_full;
} SnapshotHeader;

enum { SNAPSHOT_HALVINGS_MAX = 3 };

void snapshot_header_serialize(Stream *stream, SnapshotHeader *header);

// The first of a snapshot's events is preceded by its sequence number, in 16 bits.
void event_serialize(Stream *stream, const Schema *schema, Event *event);

enum { EVENT_BYTES_MAX = 58 + EVENT_NAME_MAX };

enum { CUE_AGE_MAX = 63, CUES_PER_SNAPSHOT_MAX = 64 };

typedef struct {
    Event event;
    bool has_point; // or else it is wherever its actor is drawn
} Cue;

// In a snapshot each is preceded by its age in ticks. A reader's actor is a player's slot, with no
// generation.
void cue_serialize(Stream *stream, const Schema *schema, Cue *cue);

static inline uint32_t cue_age_serialize(Stream *stream, uint32_t age) {
    return stream_count(stream, age, CUE_AGE_MAX);
}

// A record's age is its baseline's, in ticks, or one of these.
enum { RECORD_WHOLE = 0, RECORD_GONE = BASELINE_AGE_MAX + 1 };

// Records come in slot order, each coded against the one before. Start with RECORD_START.
typedef struct {
    uint32_t slot, age;
} RecordHeader;

#define RECORD_START ((RecordHeader){UINT32_MAX, RECORD_WHOLE})

void record_header_serialize_unusual(Stream *stream, const Schema *schema, RecordHeader *header,
                                     RecordHeader previous);

// The usual record is for the next slot and has the same age, and says both in one bit. A whole record goes
// on with its generation, and all but a gone one with a view delta. A reader gets false at the list's end.
static inline bool record_header_serialize(Stream *stream, const Schema *schema, RecordHeader *header,
                                           RecordHeader previous) {
    RecordHeader usual = {previous.slot + 1, previous.age};
    if (stream_bool(stream, header->slot == usual.slot && header->age == usual.age))
        *header = usual;
    else if (stream_bool(stream, true))
        record_header_serialize_unusual(stream, schema, header, previous);
    else
        return false;
    return stream_require(stream, header->slot < schema->slot_count && header->age <= RECORD_GONE);
}

enum { RECORD_LIST_END_BITS = 2 };

static inline void record_list_end(Stream *stream) {
    stream_bits(stream, 0, RECORD_LIST_END_BITS);
}

// The numbers that both ends agree on. Those on the wire never change meaning: add to the end of an enum.
#pragma once

#include "close_reason.h"
#include "stream.h"

enum {
    // Goes up only for a change that an older peer could not skip.
    PROTOCOL_VERSION = 2,

    // Of a snapshot. It leaves room for headers and encryption in a datagram of 1,200 bytes.
    SNAPSHOT_BYTES_MAX = 1152,
    // Of anything that a client sends.
    CLIENT_MESSAGE_BYTES_MAX = 1024,
    UNHEARD_MESSAGES_MAX = 128,       // all that a client may send before it gives up on a link that is lost
    SERVER_MESSAGE_BYTES_MAX = 60000, // the welcome of a game with the most keys, and the longest names
    LEVEL_BYTES_MAX = 512 << 20,

    BASELINE_AGE_MAX = 32, // ticks
    ACK_MASK_TICKS = 32,   // before the newest, that an acknowledgement covers
    // How far a client may predict beyond its newest snapshot.
    LEAD_TICKS_MAX = 120,

    PLAYER_NAME_MAX = 31, // bytes, as are the next four
    PLAYER_ID_MAX = 64,
    ROOM_NAME_MAX = 31,
    PASSWORD_MAX = 127,
    CONNECT_TOKEN_MAX = 400,
    KEY_BYTES = 32,
    RESUME_TOKEN_BYTES = 16,
};

// How long a dropped player's place is kept.
#define RESUME_SECONDS 30.0
// How far a client's view may trail its newest snapshot, beyond the gap between snapshots.
#define VIEW_DELAY_SECONDS_MAX 0.1

typedef enum { CHANNEL_RELIABLE, CHANNEL_UNRELIABLE, CHANNEL_COUNT } Channel;

// A message's first byte. One of an unknown type is skipped, and so is anything after the end of a known one.
typedef enum {
    MESSAGE_HELLO = 1,
    MESSAGE_WELCOME,
    MESSAGE_LEVEL_PROGRESS,
    MESSAGE_LEVEL_CHUNK,
    MESSAGE_READY,
    MESSAGE_INPUTS,
    MESSAGE_SNAPSHOT,
    MESSAGE_ROSTER,
    MESSAGE_SAY,
    MESSAGE_CHAT,
    MESSAGE_WATCH,
    MESSAGE_TUNING,
    MESSAGE_MODE,
    MESSAGE_VALUES,
    MESSAGE_GOODBYE,
    MESSAGE_LEVEL_PROBE,
    MESSAGE_GAME,
    MESSAGE_PARTING,
    MESSAGE_STANDINGS,
    MESSAGE_BULLETIN,
    MESSAGE_RENAME,
} MessageType;

static inline void message_type_serialize(Stream *stream, MessageType type) {
    stream_require(stream, stream_u8(stream, (uint8_t)type) == type);
}

// Ticks travel as their low half. This is the whole tick nearest to `nearby` that has it.
static inline uint64_t tick_widen(uint32_t low, uint64_t nearby) {
    return nearby + (uint64_t)(int64_t)(int32_t)(low - (uint32_t)nearby);
}

// The same for one that travels as its low quarter, being within two minutes of `nearby`.
static inline uint64_t tick_widen_short(uint32_t low, uint64_t nearby) {
    return nearby + (uint64_t)(int64_t)(int16_t)(uint16_t)(low - (uint32_t)nearby);
}

static inline double view_delay_ticks_max(uint32_t tick_rate, uint32_t snapshot_rate) {
    return (VIEW_DELAY_SECONDS_MAX + 1.0 / snapshot_rate) * tick_rate;
}

// Spreads the snapshots evenly, whether or not their rate divides the tick rate.
static inline bool is_due_on(uint64_t tick, uint32_t tick_rate, uint32_t rate) {
    return rate == tick_rate || tick * rate % tick_rate < rate;
}

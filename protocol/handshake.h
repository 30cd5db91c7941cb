// The reliable messages that bring a client into a match:
//
//     hello  ->  welcome  ->  (level progress  <->  level chunks and probes)  ->  ready
//
// A further welcome starts it again from there, for a new level. Where there is a game that the connection
// has not had yet, its source comes first and in the same way, since the welcome speaks in its names:
//
//     game  ->  (level progress  <->  level chunks and probes)  ->  ready  ->  welcome
//
// Each function covers a whole message, its type included. A level chunk is its type, and then the next
// bytes.
#pragma once

#include "level_digest.h"
#include "protocol.h"
#include "schema.h"

enum {
    LEVEL_BYTES_IN_FLIGHT = 60 << 10, // sent beyond what the client has confirmed; within ENet's window
};

typedef struct {
    uint32_t protocol_version, simulation_version;
    char name[PLAYER_NAME_MAX + 1];
    uint8_t resume_token[RESUME_TOKEN_BYTES]; // all zero for a new player
    bool spectator;
    char room[ROOM_NAME_MAX + 1], token[CONNECT_TOKEN_MAX + 1];
    // Only over a transport that brings its own secrecy. Over UDP, the key exchange proves both instead.
    char password[PASSWORD_MAX + 1];
    bool has_player_key;
    uint8_t player_key[KEY_BYTES];
} Hello;

typedef struct {
    LevelDigest digest;
    uint32_t size;
    uint16_t level_number; // as in the welcome that will follow
} GameOffer;

typedef struct {
    uint32_t simulation_version;
    uint32_t tick_rate, snapshot_rate;
    uint64_t tick;
    uint32_t rewind_ticks_max;
    uint8_t resume_token[RESUME_TOKEN_BYTES];
    uint32_t messages_heard; // from this seat's clients: chat lines, names and those for the mode
    LevelDigest level_digest;
    uint32_t level_size;
    uint16_t
        level_number;    // counts the room's changes of level; answers repeat it, to show which they are for
    uint32_t input_rate; // packets a second that the client is to send; 0 for one on every tick
    uint32_t ruleset_hash;
    Tuning tuning;
} Welcome;

// Asks for the level, and says how much has come. A client that is getting it some other way sends
// this without `wanted`, to show that it is alive.
typedef struct {
    bool wanted;
    uint32_t received;
    uint16_t level_number;
    // Of the probes since the last report: how many came, the highest number, and the least delay.
    uint8_t probe_count, probe_number;
    uint16_t probe_delay_ms;
} LevelProgress;

// Sent unreliably beside the chunks, to meet the queue and the loss that a snapshot would. Its delay is the
// client's clock less the server's. All of these wrap.
typedef struct {
    uint8_t number;
    uint16_t time_ms;
} LevelProbe;

typedef struct {
    uint64_t tick; // the first to be stepped with it; 0 for no change
    Tuning tuning;
} TuningChange;

// Reading stops after the protocol version if it is not ours.
typedef struct {
    uint16_t level_number;
    bool has_other_ruleset; // than the welcome's hash is of
} Ready;

void hello_serialize(Stream *stream, Hello *hello);
// A connection's first message. False with the reason for refusing it.
bool hello_read(Hello *hello, const uint8_t *bytes, size_t size, CloseReason *refusal);
void game_offer_serialize(Stream *stream, GameOffer *offer);
// Whether a welcome is for the game that was offered last, and not for the stock ruleset.
bool welcome_is_for_game(const uint8_t *bytes, size_t size);
void welcome_serialize(Stream *stream, const Ruleset *ruleset, Welcome *welcome, Schema *schema);
// By name, so that either end may have keys that the other lacks.
void tuning_serialize(Stream *stream, const Ruleset *ruleset, Tuning *tuning);
void level_progress_serialize(Stream *stream, LevelProgress *progress);
void level_probe_serialize(Stream *stream, LevelProbe *probe);
void ready_serialize(Stream *stream, Ready *ready);
void tuning_change_serialize(Stream *stream, const Ruleset *ruleset, TuningChange *change);

// Names and chat, all on the reliable channel. Whatever is read here has been made plain text.
#pragma once

#include "level_digest.h"
#include "pace.h"
#include "plain_text.h"
#include "protocol.h"
#include "world/entity.h"

enum {
    CHAT_LINE_MAX = 200,     // bytes
    ROSTER_ENTRIES_MAX = 28, // so that a message fits a datagram
    STANDINGS_MAX = 80,      // the same
    TALK_MESSAGE_BYTES_MAX = 1100,
    CHAT_BURST_LINES = 4,
    PROBLEM_MAX = 600, // bytes
};

// What a player may keep up, after the burst.
#define CHAT_SECONDS_PER_LINE 2.0

typedef struct {
    EntityId player;
    char name[PLAYER_NAME_MAX + 1];
} RosterEntry;

// In a replay, this byte follows a roster that names a bot.
enum { ROSTER_BOT_MARK = 1 };

// Some of the players. An entry stands until another has its slot.
typedef struct {
    uint32_t count;
    RosterEntry entries[ROSTER_ENTRIES_MAX];
} Roster;

// What a scoreboard needs of a player who may be out of view.
typedef struct {
    EntityId player;
    int32_t score;
    uint8_t team;
    bool is_present, is_bot;
} ScoreLine;

typedef struct {
    uint32_t count;
    ScoreLine entries[STANDINGS_MAX];
} Standings;

typedef struct {
    RosterEntry speaker; // a spectator has only a name, and the server has neither
    char text[CHAT_LINE_MAX + 1];
} ChatLine;

// What follows a welcome, and may change while its match goes on. Zeroed, it need not be sent.
typedef struct {
    LevelDigest art;
    char problem[PROBLEM_MAX + 1]; // with the files that were last saved
} Bulletin;

void bulletin_serialize(Stream *stream, Bulletin *bulletin);
void rename_serialize(Stream *stream, char name[PLAYER_NAME_MAX + 1]);
void roster_serialize(Stream *stream, Roster *roster);
void standings_serialize(Stream *stream, Standings *standings);
void say_serialize(Stream *stream, char text[CHAT_LINE_MAX + 1]);
void chat_serialize(Stream *stream, ChatLine *line);
// Why the connection is about to be closed, in the words of whoever closes it.
void parting_serialize(Stream *stream, char text[CHAT_LINE_MAX + 1]);

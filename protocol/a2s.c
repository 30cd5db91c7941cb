#include "a2s.h"
#include "math/scalar.h"

#include <stdio.h>

enum { REPLY_CHALLENGE = 'A', REPLY_PLAYERS = 'D', REPLY_RULES = 'E', REPLY_INFO = 'I' };

enum { INFO_VERSION = 17, COUNT_AT = 5 };

static uint8_t serialize_header(Stream *stream, uint8_t type) {
    stream_require(stream, stream_u32(stream, UINT32_MAX) == UINT32_MAX);
    return stream_u8(stream, type);
}

// `text` has room for A2S_TEXT_MAX bytes and a terminator. A reader skips what is beyond that.
static void serialize_text(Stream *stream, char *text) {
    size_t length = 0;
    while ((text[length] = (char)stream_u8(stream, (uint8_t)text[length])) != '\0')
        length += length < A2S_TEXT_MAX;
}

static uint8_t serialize_count(Stream *stream, uint32_t count) {
    return stream_u8(stream, count < UINT8_MAX ? (uint8_t)count : UINT8_MAX);
}

void a2s_request_serialize(Stream *stream, A2sRequest *request) {
    static const char GREETING[] = "Source Engine Query";
    request->query = serialize_header(stream, (uint8_t)request->query);
    stream_require(stream,
                   request->query == A2S_INFO || request->query == A2S_PLAYER || request->query == A2S_RULES);
    if (request->query == A2S_INFO) {
        for (size_t i = 0; i < sizeof GREETING; i++)
            stream_require(stream, stream_u8(stream, (uint8_t)GREETING[i]) == GREETING[i]);
        if (stream->writing ? !request->challenge : stream_bits_left(stream) == 0) return;
    }
    request->challenge = stream_u32(stream, request->challenge);
}

uint32_t a2s_challenge_serialize(Stream *stream, uint32_t challenge) {
    stream_require(stream, serialize_header(stream, REPLY_CHALLENGE) == REPLY_CHALLENGE);
    return stream_u32(stream, challenge);
}

void a2s_info_serialize(Stream *stream, A2sInfo *info) {
    char folder[A2S_TEXT_MAX + 1] = "grapnel", game[A2S_TEXT_MAX + 1] = "Grapnel";
    stream_require(stream, serialize_header(stream, REPLY_INFO) == REPLY_INFO);
    stream_u8(stream, INFO_VERSION);
    serialize_text(stream, info->name);
    serialize_text(stream, info->map);
    serialize_text(stream, folder);
    serialize_text(stream, game);
    stream_u16(stream, 0); // Steam's id for the game
    info->players = serialize_count(stream, info->players);
    info->players_max = serialize_count(stream, info->players_max);
    info->bots = (uint32_t)min_of(serialize_count(stream, info->bots), info->players);
    stream_u8(stream, 'd'); // dedicated
    stream_u8(stream, 'l'); // on Linux
    info->has_password = stream_u8(stream, info->has_password);
    stream_u8(stream, 0); // without Valve's anti-cheat
    serialize_text(stream, info->version);
}

static void write_text(Stream *stream, const char *text) {
    for (size_t i = 0, size = strlen(text) + 1; i < size; i++)
        stream_u8(stream, (uint8_t)text[i]);
}

void a2s_players_begin(Stream *stream) {
    serialize_header(stream, REPLY_PLAYERS);
    stream_u8(stream, 0);
}

void a2s_players_add(Stream *stream, const char *name, int32_t score, float seconds) {
    size_t size = strlen(name) + 1;
    uint8_t *count = &stream->data[COUNT_AT];
    if (stream_bits_left(stream) / 8 < 1 + size + sizeof score + sizeof seconds) return;
    stream_u8(stream, (*count)++);
    write_text(stream, name);
    stream_u32(stream, (uint32_t)score);
    stream_float(stream, seconds);
}

void a2s_rules_begin(Stream *stream) {
    serialize_header(stream, REPLY_RULES);
    stream_u16(stream, 0);
}

void a2s_rules_add(Stream *stream, const char *name, uint32_t value) {
    char digits[16];
    snprintf(digits, sizeof digits, "%u", (unsigned)value);
    stream->data[COUNT_AT]++;
    write_text(stream, name);
    write_text(stream, digits);
}

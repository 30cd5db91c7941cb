// Steam's server queries, which server browsers and monitors speak: A2S_INFO, A2S_PLAYER and A2S_RULES.
#pragma once

#include "stream.h"

enum { A2S_BYTES_MAX = 1200, A2S_TEXT_MAX = 63, A2S_CHALLENGE_BYTES = 9 };

typedef enum { A2S_INFO = 'T', A2S_PLAYER = 'U', A2S_RULES = 'V' } A2sQuery;

typedef struct {
    A2sQuery query;
    uint32_t challenge; // 0 before the server has given one
} A2sRequest;

// A count above 255 is sent as 255.
typedef struct {
    char name[A2S_TEXT_MAX + 1], map[A2S_TEXT_MAX + 1], version[A2S_TEXT_MAX + 1];
    uint32_t players, players_max, bots; // as server browsers expect, the first includes the last
    bool has_password;
} A2sInfo;

// Each covers a whole datagram. A reader's stream fails on any other.
void a2s_request_serialize(Stream *stream, A2sRequest *request);
// The answer to a request without the right challenge, and no larger than it.
uint32_t a2s_challenge_serialize(Stream *stream, uint32_t challenge);
void a2s_info_serialize(Stream *stream, A2sInfo *info);

// Players that do not fit are left out.
void a2s_players_begin(Stream *stream);
void a2s_players_add(Stream *stream, const char *name, int32_t score, float seconds);

void a2s_rules_begin(Stream *stream);
void a2s_rules_add(Stream *stream, const char *name, uint32_t value);

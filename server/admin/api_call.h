// One call of the API, and what its handlers share.
#pragma once

#include "admin/event_stream.h"

typedef struct {
    Server *server;
    HttpRequest *request;
    Json body; // until the handler returns
    JsonWriter answer;
    EventStream *events;
} ApiCall;

// False, with the call answered, if anything in the body has been refused.
bool api_body_is_good(const ApiCall *call);
// Opens the answer's object, which api_finish closes and sends.
JsonWriter *api_open(ApiCall *call);
void api_finish(ApiCall *call);
// A copy for an answer that comes later, at the start of `size` zeroed bytes which the caller frees. NULL,
// with the call answered, if there is no memory.
void *api_keep(const ApiCall *call, size_t size);

// Whether the store's `failure` is NULL. If not, the call is answered.
bool api_is_saved(const ApiCall *call, const char *failure);
// A text that must be given, and not be empty.
void api_need_text(Json object, const char *key, char *out, size_t size);

void put_level(JsonWriter *writer, const Stage *stage);
void put_level_hash(JsonWriter *writer, const Stage *stage);

// api_status.c
void api_status(ApiCall *call);
void api_map(ApiCall *call);
// api_commands.c
void api_kick(ApiCall *call);
void api_say(ApiCall *call);
void api_level(ApiCall *call);
void api_reload(ApiCall *call);
void api_drain(ApiCall *call);
void api_token(ApiCall *call);
// api_bans.c
void api_ban(ApiCall *call);
void api_unban(ApiCall *call);
void api_export_bans(ApiCall *call);
void api_import_bans(ApiCall *call);
// api_modes.c
void api_message(ApiCall *call);
void api_export_records(ApiCall *call);
void api_import_records(ApiCall *call);

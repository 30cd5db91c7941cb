// One call of the API, and what its handlers share.
#pragma once

#include "admin/event_stream.h"

typedef struct {
    Server *server;
    HttpRequest *request;
    Json body; // until the handler returns
    JsonWriter answer;
    EventReaders *events;
} ApiCall;

// False, with the call answered, if anything in the body has been refused.
bool api_body_is_good(const ApiCall *call);
// Opens the answer's object, which api_finish closes and sends.
JsonWriter *api_open(ApiCall *call);
void api_finish(ApiCall *call);
// The same after reading the database, which may have failed.
void api_finish_reading(ApiCall *call);
// A copy for an answer that comes later, at the start of `size` zeroed bytes which the caller frees. NULL,
// with the call answered, if there is no memory.
void *api_keep(const ApiCall *call, size_t size);

// A call that changes the database. It is the first member of its handler's struct.
typedef struct {
    StoreJob job;
    ApiCall call; // whose request is NULL once it has been told that the disk is making it wait
    uv_timer_t patience;
} ApiJob;

// `size` zeroed bytes. NULL, with the call answered, if its body is bad or there is no memory.
void *api_job_create(const ApiCall *call, size_t size);
void api_job_submit(ApiJob *job, void (*run)(StoreJob *, Database *), void (*done)(StoreJob *, const char *));
// For `done`: opens the answer, or returns NULL if there is a refusal or nobody waits any more.
JsonWriter *api_job_open(ApiJob *job, const char *refusal);
// Sends the answer if it was opened, and frees the job.
void api_job_finish(ApiJob *job);

// A text that must be given, and not be empty.
void api_need_text(Json object, const char *key, char *out, size_t size);

void put_level(JsonWriter *writer, const MatchSetup *setup);
void put_level_hash(JsonWriter *writer, const MatchSetup *setup);

// api_status.c
void api_status(ApiCall *call);
void api_departures(ApiCall *call);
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

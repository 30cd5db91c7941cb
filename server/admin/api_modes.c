// What a backend has to do with the mode: its records, and messages to it.
#include <stdlib.h>

#include "admin/admin_files.h"
#include "admin/api_call.h"
#include "base/json_copy.h"
#include "import/level_json.h"

enum { RECORDS_FORMAT = 1 };

void api_message(ApiCall *call) {
    char name[MODE_NAME_MAX + 1], json[RULES_JSON_BYTES_MAX + 1] = "null";
    JSON_OBJECT_OF(call->body, "name", "data", "room");
    api_need_text(call->body, "name", name, sizeof name);
    Json data = json_get(call->body, "data"), room_name = json_get(call->body, "room");
    if (json_present(data)) json_to_text(data, json, RULES_JSON_BYTES_MAX);
    const Lobby *lobby = call->server->lobby;
    uint32_t room = EVERY_ROOM, reached = 0;
    if (json_present(room_name) && !lobby_find_room(lobby, json_text(room_name, ""), &room))
        json_expected(room_name, "a room's name, from \"1\" to \"%u\"", lobby->shape.rooms);
    if (!api_body_is_good(call)) return;
    for (uint32_t i = 0; i < lobby->shape.rooms; i++)
        reached += (room == EVERY_ROOM || room == i) &&
                   lobby->roster.rooms[i].players + lobby->roster.rooms[i].spectators > 0;
    if (!server_tell_scripts(call->server, room, name, json)) {
        http_reply_error(call->request, 503, "the server is too busy to take this");
        return;
    }
    json_put_integer(api_open(call), "rooms", reached);
    api_finish(call);
}

void api_export_records(ApiCall *call) {
    JsonWriter *writer = api_open(call);
    json_put_integer(writer, "format", RECORDS_FORMAT);
    json_open_list(writer, "records");
    records_write_all(store_reader(call->server->store), writer);
    json_close_list(writer);
    api_finish_reading(call);
}

// Each record is its key and then its value, with their terminators.
typedef struct {
    ApiJob api;
    uint32_t count;
    char *records[];
} Import;

static void free_records(Import *import) {
    while (import->count)
        free(import->records[--import->count]);
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void read_records(Json list, Import *import) {
    JSON_FOR_EACH (item, list) {
        char key[RECORD_KEY_MAX + 1], value[RECORD_VALUE_MAX + 1] = "";
        JSON_OBJECT_OF(item, "key", "value");
        api_need_text(item, "key", key, sizeof key);
        if (!json_failed(item) && json_present(json_need(item, "value")))
            json_to_text(json_get(item, "value"), value, RECORD_VALUE_MAX);
        if (asprintf(&import->records[import->count], "%s%c%s", key, '\0', value) >= 0)
            import->count++;
        else
            json_fail(item, "out of memory");
    }
    qsort(import->records, import->count, sizeof(char *), compare_keys);
    for (uint32_t i = 1; i < import->count; i++)
        if (compare_keys(&import->records[i - 1], &import->records[i]) == 0)
            json_fail(list, "the key \"%s\" is here twice", import->records[i]);
}

static void run_import(StoreJob *job, Database *database) {
    const Import *import = (Import *)job;
    for (char *const *record = import->records; record < import->records + import->count; record++)
        records_put(database, *record, *record + strlen(*record) + 1);
    records_check_limits(database);
}

static void finish_import(StoreJob *job, const char *refusal) {
    Import *import = (Import *)job;
    if (!refusal) log_line(import->api.call.server->log, "imported %u records", import->count);
    JsonWriter *writer = api_job_open(&import->api, refusal);
    if (writer) json_put_integer(writer, "imported", import->count);
    free_records(import);
    api_job_finish(&import->api);
}

void api_import_records(ApiCall *call) {
    json_check_format(call->body, RECORDS_FORMAT);
    JSON_OBJECT_OF(call->body, "format", "records");
    Json list = json_need(call->body, "records");
    Import *import = api_job_create(call, sizeof *import + json_list(list, 0, RECORDS_MAX) * sizeof(char *));
    if (!import) return;
    read_records(list, import);
    if (api_body_is_good(call)) {
        api_job_submit(&import->api, run_import, finish_import);
        return;
    }
    free_records(import);
    free(import);
}

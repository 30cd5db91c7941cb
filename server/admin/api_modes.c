// What a backend has to do with the mode: its records, and messages to it.
#include <stdlib.h>

#include "admin/admin_files.h"
#include "admin/api_call.h"
#include "content/json_copy.h"
#include "content/level_json.h"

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
    const RecordTable *table = store_records(call->server->store);
    JsonWriter *writer = api_open(call);
    json_put_integer(writer, "format", RECORDS_FORMAT);
    json_open_list(writer, "records");
    for (uint32_t i = 0; i < table->count; i++)
        record_write(writer, table->records[i]);
    json_close_list(writer);
    api_finish(call);
}

static int compare_keys(const void *a, const void *b) {
    return strcmp((*(StoredRecord *const *)a)->key, (*(StoredRecord *const *)b)->key);
}

// Returns how many it made, in the order of their keys.
static uint32_t read_records(Json list, StoredRecord **records) {
    uint32_t count = 0;
    JSON_FOR_EACH (item, list) {
        char key[RECORD_KEY_MAX + 1], value[RECORD_VALUE_MAX + 1] = "";
        JSON_OBJECT_OF(item, "key", "value");
        api_need_text(item, "key", key, sizeof key);
        if (!json_failed(item) && json_present(json_need(item, "value")))
            json_to_text(json_get(item, "value"), value, RECORD_VALUE_MAX);
        records[count] = record_create(key, value);
        if (records[count])
            count++;
        else
            json_fail(item, "out of memory");
    }
    qsort(records, count, sizeof(StoredRecord *), compare_keys);
    for (uint32_t i = 1; i < count; i++)
        if (compare_keys(&records[i - 1], &records[i]) == 0)
            json_fail(list, "the key \"%s\" is here twice", records[i]->key);
    return count;
}

typedef struct {
    ApiCall call;
    uint32_t count;
} Import;

static void on_imported(void *context, const char *failure) {
    Import *import = context;
    if (api_is_saved(&import->call, failure)) {
        log_line(import->call.server->log, "imported %u records", import->count);
        json_put_integer(api_open(&import->call), "imported", import->count);
        api_finish(&import->call);
    }
    free(import);
}

// It takes the records.
static void import_all(const ApiCall *call, StoredRecord **records, uint32_t count) {
    Import *import = api_body_is_good(call) ? api_keep(call, sizeof *import) : NULL;
    for (uint32_t i = 0; i < count && !import; i++)
        free(records[i]);
    if (!import) return;
    Error error;
    import->count = count;
    if (store_put_records(call->server->store, records, count, &error)) {
        store_save(call->server->store, on_imported, import);
        return;
    }
    http_reply_error(call->request, 409, "%s", error.message);
    free(import);
}

void api_import_records(ApiCall *call) {
    json_check_format(call->body, RECORDS_FORMAT);
    JSON_OBJECT_OF(call->body, "format", "records");
    Json list = json_need(call->body, "records");
    StoredRecord **records = calloc(json_list(list, 0, RECORDS_MAX) + 1, sizeof(StoredRecord *));
    if (records)
        import_all(call, records, read_records(list, records));
    else
        http_reply_error(call->request, 503, "out of memory");
    free(records);
}

#include "admin/ban_json.h"

#include <string.h>

#include "import/level_json.h"

enum { BANS_FORMAT = 1 };

#define UNIX_TIME_MAX INT64_C(253402300799) // the end of the year 9999

void json_bounded_text(Json json, char *out, size_t size) {
    const char *text = json_text(json, "");
    if (strlen(text) >= size)
        json_fail(json, "this is %zu bytes, and the limit is %zu", strlen(text), size - 1);
    snprintf(out, size, "%s", text);
}

// A spreadsheet or a backend writes null for an empty cell.
static Json get_given(Json object, const char *key) {
    Json value = json_get(object, key);
    return json_is_null(value) ? (Json){object.document} : value;
}

static void read_trimmed(Json json, char out[BAN_PLAYER_ID_MAX + 1]) {
    size_t length = ban_trim(json_text(json, ""), out);
    if (length > BAN_PLAYER_ID_MAX)
        json_fail(json, "this is %zu bytes, and the limit is %d", length, BAN_PLAYER_ID_MAX);
}

void ban_read(Json object, Ban *ban) {
    Json address = get_given(object, "address"), player_id = get_given(object, "player_id");
    char address_text[BAN_PLAYER_ID_MAX + 1];
    read_trimmed(address, address_text);
    read_trimmed(player_id, ban->player_id);
    json_bounded_text(get_given(object, "reason"), ban->reason, sizeof ban->reason);
    json_bounded_text(get_given(object, "name"), ban->name, sizeof ban->name);
    if (!address_text[0] == !ban->player_id[0])
        json_fail(object, "give either \"address\" or \"player_id\"");
    else if (address_text[0] && !ban_set_address(ban, address_text))
        json_expected(address, "an IPv4 address or range, such as 203.0.113.7 or 203.0.113.0/24");
}

Json ban_export_items(Json document) {
    if (json_object(document)) json_check_format(document, BANS_FORMAT);
    JSON_OBJECT_OF(document, "format", "bans");
    return json_need(document, "bans");
}

Ban ban_export_read_item(Json item, int64_t now) {
    Ban ban = {0};
    if (!JSON_OBJECT_OF(item, "address", "player_id", "name", "reason", "created", "expires")) return ban;
    ban.created = json_integer(get_given(item, "created"), 0, UNIX_TIME_MAX, now);
    ban.expires = json_integer(get_given(item, "expires"), 1, UNIX_TIME_MAX, 0);
    ban_read(item, &ban);
    return ban;
}

void ban_write(JsonWriter *writer, const char *key, const Ban *ban) {
    char address[BAN_ADDRESS_TEXT_SIZE];
    ban_address_text(ban, address);
    json_open_object(writer, key);
    if (ban->player_id[0])
        json_put_text(writer, "player_id", ban->player_id);
    else
        json_put_text(writer, "address", address);
    if (ban->name[0]) json_put_text(writer, "name", ban->name);
    json_put_text(writer, "reason", ban->reason);
    json_put_integer(writer, "created", ban->created);
    if (ban->expires) json_put_integer(writer, "expires", ban->expires);
    json_close_object(writer);
}

static void write_item(void *writer, const Ban *ban) {
    ban_write(writer, NULL, ban);
}

void ban_export_write(JsonWriter *writer, Database *database, int64_t now) {
    json_put_integer(writer, "format", BANS_FORMAT);
    json_open_list(writer, "bans");
    bans_list(database, now, write_item, writer);
    json_close_list(writer);
}

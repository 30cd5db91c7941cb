#include "admin/ban_json.h"

#include <stdlib.h>
#include <string.h>

#include "content/level_json.h"

enum { BANS_FORMAT = 1 };

#define UNIX_TIME_MAX INT64_C(253402300799) // the end of the year 9999

void json_bounded_text(Json json, char *out, size_t size) {
    const char *text = json_text(json, "");
    if (strlen(text) >= size)
        json_fail(json, "this is %zu bytes, and the limit is %zu", strlen(text), size - 1);
    snprintf(out, size, "%s", text);
}

void ban_target_read(Json object, Ban *ban) {
    Json address = json_get(object, "address"), player_id = json_get(object, "player_id");
    json_bounded_text(player_id, ban->player_id, sizeof ban->player_id);
    if (json_present(address) == json_present(player_id))
        json_fail(object, "give either \"address\" or \"player_id\"");
    else if (json_present(address) && !ban_set_address(ban, json_text(address, "")))
        json_expected(address, "an IPv4 address or range, such as 203.0.113.7 or 203.0.113.0/24");
    else if (json_present(player_id) && !ban->player_id[0])
        json_fail(player_id, "this is empty");
}

BanList ban_export_read(Json document, int64_t now) {
    if (json_object(document)) json_check_format(document, BANS_FORMAT);
    JSON_OBJECT_OF(document, "format", "bans");
    Json items = json_need(document, "bans");
    BanList list = {calloc(json_list(items, 0, BANS_MAX) + 1, sizeof(Ban))};
    if (!list.bans) json_fail(document, "out of memory");
    JSON_FOR_EACH (item, items) {
        if (!list.bans || !JSON_OBJECT_OF(item, "address", "player_id", "reason", "created", "expires"))
            break;
        Ban *ban = &list.bans[list.count];
        *ban = (Ban){.created = json_integer(json_get(item, "created"), 0, UNIX_TIME_MAX, now),
                     .expires = json_integer(json_get(item, "expires"), 1, UNIX_TIME_MAX, 0)};
        ban_target_read(item, ban);
        json_bounded_text(json_get(item, "reason"), ban->reason, sizeof ban->reason);
        list.count += !ban_is_over(ban, now); // an old export must not end a newer ban
    }
    return list;
}

void ban_write(JsonWriter *writer, const char *key, const Ban *ban) {
    char address[BAN_ADDRESS_TEXT_SIZE];
    ban_address_text(ban, address);
    json_open_object(writer, key);
    if (ban->player_id[0])
        json_put_text(writer, "player_id", ban->player_id);
    else
        json_put_text(writer, "address", address);
    json_put_text(writer, "reason", ban->reason);
    json_put_integer(writer, "created", ban->created);
    if (ban->expires) json_put_integer(writer, "expires", ban->expires);
    json_close_object(writer);
}

void ban_export_write(JsonWriter *writer, const BanList *list, int64_t now) {
    json_put_integer(writer, "format", BANS_FORMAT);
    json_open_list(writer, "bans");
    for (uint32_t i = 0; i < list->count; i++)
        if (!ban_is_over(&list->bans[i], now)) ban_write(writer, NULL, &list->bans[i]);
    json_close_list(writer);
}

// Bans as the API reads and writes them.
#pragma once

#include "content/json.h"
#include "content/json_writer.h"
#include "store/ban_list.h"

#define DURATION_SECONDS_MAX INT64_C(3153600000) // a century

// Each refuses what is wrong through its document.
void json_bounded_text(Json json, char *out, size_t size);
// From the object's "address" or "player_id".
void ban_target_read(Json object, Ban *ban);
// The list is in the document's order, and is for the caller to free.
BanList ban_export_read(Json document, int64_t now);

void ban_write(JsonWriter *writer, const char *key, const Ban *ban);
void ban_export_write(JsonWriter *writer, const BanList *list, int64_t now);

// Bans as the API reads and writes them.
#pragma once

#include "base/json.h"
#include "base/json_writer.h"
#include "store/bans.h"

#define DURATION_SECONDS_MAX INT64_C(3153600000) // a century

// Each refuses what is wrong through its document.
void json_bounded_text(Json json, char *out, size_t size);
// The object's "address" or "player_id", and its "reason".
void ban_read(Json object, Ban *ban);
Json ban_export_items(Json document);
Ban ban_export_read_item(Json item, int64_t now);

void ban_write(JsonWriter *writer, const char *key, const Ban *ban);
void ban_export_write(JsonWriter *writer, Database *database, int64_t now);

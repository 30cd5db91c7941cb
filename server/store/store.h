// What a server remembers across restarts. Look-ups are from memory, and writes go to SQLite on another
// thread. Every call is for the loop's own thread.
#pragma once

#include <uv.h>

#include "store/ban_list.h"
#include "store/nonce_set.h"
#include "store/record_table.h"

#define STORE_FILE_NAME "grapnel.db"

typedef struct Store Store;

// `failure` is NULL once a change is on disk. Otherwise the change lasts only as long as the process.
typedef void StoreSaved(void *context, const char *failure);

// The folder must exist. Without one, nothing outlasts the process.
Store *store_open(uv_loop_t *loop, const char *data_dir, Error *error);
// The waiting writes finish as the loop runs on. Takes NULL.
void store_close(Store *store);
// Hears the outcome of the writes that the store makes by itself.
void store_watch(Store *store, StoreSaved *saved, void *context);

// `ip` is in network order, and `player_id` may be NULL.
bool store_is_banned(const Store *store, uint32_t ip, const char *player_id, int64_t now);
// It may still hold bans that are over.
const BanList *store_bans(const Store *store);
// These two take effect at once. After either returns true, call store_save.
bool store_ban(Store *store, const Ban *bans, uint32_t count, Error *error);
bool store_unban(Store *store, const Ban *target);
// Writes the changes since the last call, all or none. `saved` is called once, perhaps before this returns.
void store_save(Store *store, StoreSaved *saved, void *context);

const RecordTable *store_records(const Store *store);
// These two also take effect at once, and want store_save. The first is as record_table_put.
bool store_put_records(Store *store, StoredRecord *const *records, uint32_t count, Error *error);
// `value` is the JSON to set, or empty to remove. The answer is the record as it now is, or the list.
bool store_query(Store *store, const RecordQuery *query, const char *value, JsonWriter *answer, Error *error);

// False if NONCES_MAX spent tokens have yet to expire, and then the token must be refused.
bool store_spend_token(Store *store, const uint8_t nonce[NONCE_BYTES], int64_t expires);
bool store_token_is_spent(const Store *store, const uint8_t nonce[NONCE_BYTES]);

// One client's share of the view store: what it has acknowledged, and which records it gets next.
#pragma once

#include "replication/relevance.h"
#include "replication/view_store.h"

// An acknowledgement older than this many ticks is ignored.
enum { FEED_TICKS_REMEMBERED = 128 };

typedef struct {
    uint64_t acknowledged_tick; // the newest snapshot with this slot in it that the client is known to have
    float priority;             // gathered while it waits for room
    bool may_hold;              // the client may think that something is there
} FeedSlot;

typedef struct {
    uint32_t slot, age;
    const Encoding *encoding; // NULL for one that is gone
    float priority;
} Record;

typedef struct {
    uint32_t slot_count, words;
    FeedSlot *slots;
    uint64_t settled_tick;                      // the client has whatever last changed by then
    uint64_t last_newest_tick, last_ticks;      // the latest acknowledgement
    uint64_t sent_ticks[FEED_TICKS_REMEMBERED]; // 0 once acknowledged
    uint64_t *sent_slots;                       // for each of those, a bit per slot
} EntityFeed;

// False when out of memory; entity_feed_free is safe either way.
bool entity_feed_init(EntityFeed *feed, uint32_t slot_count);
void entity_feed_free(EntityFeed *feed);

// For a client that knows nothing.
void entity_feed_reset(EntityFeed *feed);

// Bit n of the mask is the snapshot n + 1 ticks before the newest.
void entity_feed_acknowledge(EntityFeed *feed, uint64_t newest_tick, uint32_t earlier_mask);

// Fills the rest of a snapshot, and returns how many records it holds. `scratch` has room for one per slot.
uint32_t entity_feed_write(EntityFeed *feed, ViewStore *store, const Relevance *relevance, Record *scratch,
                           Stream *stream);

// One client's share of the view store: what it is known to have, and which records it gets next.
//
// A snapshot is complete if it leaves out nothing that the client might lack. Once the client has
// acknowledged one, that tick is all there is to know about it, and it shares its next records with every
// such client. Only a client that is joining, or in a crowd, is followed slot by slot, in accounts that it
// borrows for that time.
#pragma once

#include "replication/interest.h"
#include "replication/record_budget.h"

// An acknowledgement older than this many ticks is ignored.
enum { FEED_TICKS_REMEMBERED = 128 };

// Bit n of the mask is the tick n before the newest.
typedef struct {
    uint64_t newest, mask;
} TickSet;

// Its ticks are low halves, and 0 for none.
typedef struct {
    uint64_t sent_mask;
    uint32_t sent_tick;
    uint32_t known_tick; // the client has the slot as it was then
} FeedSlot;

typedef struct {
    TickSet acknowledged;
    uint64_t complete_tick;                         // the newest acknowledged, or 0
    uint64_t completes[FEED_TICKS_REMEMBERED / 64]; // a ring by tick, of those sent
    uint64_t full_tick;                             // of the last shared snapshot that thin ones may follow
    bool was_shared;                                // since `held` was last true
    bool in_crowd;
    Horizon horizon;
    uint32_t words;
    FeedSlot *slots;   // NULL while it needs no accounts
    uint64_t *held;    // the client may think that something is there
    uint64_t *leaving; // it is being told otherwise, and the FeedSlot is about that
} EntityFeed;

// What a room's feeds share.
typedef struct {
    ViewStore *store;
    Interest *interest;
    Record *scratch;   // one for each slot
    Reserve accounts;  // of its feeds
    FeedSlot **spares; // that they have given back
    uint32_t spare_count;
} FeedSource;

// False when out of memory, and its free is safe either way. `schema` is as for view_store_create.
bool feed_source_init(FeedSource *source, const World *world, const Schema *schema, uint32_t feeds);
void feed_source_free(const FeedSource *source);

// For a client that knows nothing. A feed starts zeroed.
void entity_feed_reset(EntityFeed *feed, FeedSource *source);

// Bit n of the mask is the snapshot n + 1 ticks before the newest, which is not after `now`.
void entity_feed_acknowledge(EntityFeed *feed, uint64_t now, uint64_t newest_tick, uint32_t earlier_mask);

// Whether the next snapshot can be thin, if its link is clean. It then is not complete.
bool entity_feed_may_thin(const EntityFeed *feed, const FeedSource *source);

// Each fills the rest of a snapshot, and counts its records. The first is the cheap one, and does nothing but
// return false if it does not apply.
bool entity_feed_write_shared(EntityFeed *feed, FeedSource *source, bool is_thin, Stream *stream,
                              uint32_t *count);
uint32_t entity_feed_write(EntityFeed *feed, FeedSource *source, const Viewpoint *viewpoint,
                           uint32_t snapshot_rate, Stream *stream);

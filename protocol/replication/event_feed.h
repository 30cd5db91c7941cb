// One client's events. Each rides in every snapshot until it is acknowledged, so a loss delays it by one
// snapshot instead of a round trip.
#pragma once

#include "snapshot.h"
#include "world/reserve.h"

enum { EVENT_FEED_MAX = 256, EVENT_FEED_RESERVE = EVENT_FEED_MAX * sizeof(Event) };

typedef struct {
    uint16_t first, next; // sequence numbers, which wrap
    uint16_t base; // of the ring's first place. It starts over when it can, so most blocks are never taken
    Reserve *reserve;
    void *events[BLOCKS_FOR(EVENT_FEED_MAX)];
} EventFeed;

// A feed starts zeroed, and always has the same reserve.
void event_feed_reset(EventFeed *feed, Reserve *reserve);

// False if the client has so many outstanding that this one is lost.
bool event_feed_add(EventFeed *feed, const Event *event);
// Whether there is a backlog, to which nothing optional should be added.
bool event_feed_is_behind(const EventFeed *feed);
void event_feed_acknowledge(EventFeed *feed, uint16_t next_wanted);

// The oldest first, in about half of the stream's room.
void event_feed_write(const EventFeed *feed, const Schema *schema, Stream *stream);

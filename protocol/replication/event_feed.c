#include "replication/event_feed.h"

static uint16_t outstanding(const EventFeed *feed) {
    return (uint16_t)(feed->next - feed->first);
}

static size_t place_of(const EventFeed *feed, uint16_t sequence) {
    return (uint16_t)(sequence - feed->base) % EVENT_FEED_MAX;
}

void event_feed_reset(EventFeed *feed, Reserve *reserve) {
    feed->first = feed->next = 0;
    feed->reserve = reserve;
}

bool event_feed_add(EventFeed *feed, const Event *event) {
    if (outstanding(feed) == EVENT_FEED_MAX) return false;
    if (outstanding(feed) == 0) feed->base = feed->next;
    *(Event *)reserve_take_item(feed->reserve, feed->events, place_of(feed, feed->next++), sizeof *event) =
        *event;
    return true;
}

bool event_feed_is_behind(const EventFeed *feed) {
    return outstanding(feed) >= EVENT_FEED_MAX / 8;
}

void event_feed_acknowledge(EventFeed *feed, uint16_t next_wanted) {
    if ((uint16_t)(next_wanted - feed->first) <= outstanding(feed)) feed->first = next_wanted;
}

void event_feed_write(const EventFeed *feed, const Schema *schema, Stream *stream) {
    // Beside a large correction, half would be too little for even one.
    uint64_t reserved = (uint64_t)max_of((double)stream_bits_left(stream) / 2, (EVENT_BYTES_MAX + 1) * 8);
    for (uint16_t sequence = feed->first; sequence != feed->next && stream_bits_left(stream) > reserved;
         sequence++) {
        Event event = *(Event *)block_item(feed->events, place_of(feed, sequence), sizeof event);
        stream_bool(stream, true);
        if (sequence == feed->first) stream_u16(stream, sequence);
        event_serialize(stream, schema, &event);
    }
    stream_bool(stream, false);
}

#include "replication/entity_feed.h"

#include <stdlib.h>

// A guess at a record's header, good enough to tell whether all will fit.
enum { USUAL_HEADER_BITS = 10 };

bool entity_feed_init(EntityFeed *feed, uint32_t slot_count) {
    *feed = (EntityFeed){.slot_count = slot_count, .words = slot_count / 64 + 1};
    feed->slots = calloc(slot_count + 1, sizeof(FeedSlot));
    feed->sent_slots = calloc((size_t)feed->words * FEED_TICKS_REMEMBERED, sizeof(uint64_t));
    return feed->slots && feed->sent_slots;
}

void entity_feed_free(EntityFeed *feed) {
    free(feed->slots);
    free(feed->sent_slots);
}

void entity_feed_reset(EntityFeed *feed) {
    memset(feed->slots, 0, feed->slot_count * sizeof(FeedSlot));
    memset(feed->sent_ticks, 0, sizeof feed->sent_ticks);
    feed->last_ticks = feed->settled_tick = 0;
}

static uint64_t *sent_at(const EntityFeed *feed, uint64_t tick) {
    return feed->sent_slots + tick % FEED_TICKS_REMEMBERED * feed->words;
}

static void acknowledge(EntityFeed *feed, uint64_t tick) {
    if (tick == 0 || feed->sent_ticks[tick % FEED_TICKS_REMEMBERED] != tick) return;
    feed->sent_ticks[tick % FEED_TICKS_REMEMBERED] = 0;
    const uint64_t *sent = sent_at(feed, tick);
    for (uint32_t word = 0; word < feed->words; word++) {
        for (uint64_t bits = sent[word]; bits; bits &= bits - 1) {
            FeedSlot *slot = &feed->slots[word * 64 + (uint32_t)__builtin_ctzll(bits)];
            if (tick > slot->acknowledged_tick) slot->acknowledged_tick = tick;
        }
    }
}

void entity_feed_acknowledge(EntityFeed *feed, uint64_t newest_tick, uint32_t earlier_mask) {
    uint64_t ticks = (uint64_t)earlier_mask << 1 | 1, advance = newest_tick - feed->last_newest_tick;
    // Each packet repeats most of the one before.
    uint64_t news = advance < 64 ? ticks & ~(feed->last_ticks << advance) : ticks;
    feed->last_newest_tick = newest_tick;
    feed->last_ticks = ticks;
    for (; news; news &= news - 1)
        acknowledge(feed, newest_tick - (uint32_t)__builtin_ctzll(news));
}

// Lists, in slot order, whatever the client is not known to have.
static uint32_t list_due(EntityFeed *feed, ViewStore *store, Record *records, uint64_t *bits) {
    uint32_t count = 0;
    uint64_t settled_before = feed->settled_tick, settled = store->tick;
    for (uint32_t i = 0; i < store->used_count; i++) {
        uint32_t index = store->used_slots[i];
        const ViewSlot *slot = &store->slots[index];
        if (slot->changed_tick <= settled_before) continue;
        FeedSlot *known = &feed->slots[index];
        if (known->acknowledged_tick >= slot->changed_tick || (!slot->id && !known->may_hold)) {
            known->may_hold = slot->id != 0;
            continue;
        }
        if (slot->changed_tick <= settled) settled = slot->changed_tick - 1;
        Record record = {index, RECORD_GONE};
        if (slot->id) {
            uint64_t age = store->tick - known->acknowledged_tick;
            bool comparable = known->acknowledged_tick >= slot->comparable_tick && age <= BASELINE_AGE_MAX;
            record.age = comparable ? (uint32_t)age : RECORD_WHOLE;
            record.encoding = view_store_encoding(store, index, record.age);
            *bits += record.encoding->bit_count;
        }
        *bits += USUAL_HEADER_BITS;
        records[count++] = record;
    }
    feed->settled_tick = settled;
    return count;
}

static int by_priority(const void *a, const void *b) {
    const Record *first = a, *second = b;
    if (first->priority != second->priority) return first->priority > second->priority ? -1 : 1;
    return first->slot < second->slot ? -1 : 1;
}

static int by_slot(const void *a, const void *b) {
    return ((const Record *)a)->slot < ((const Record *)b)->slot ? -1 : 1;
}

// Keeps the most urgent that fit. Priority builds up while a record waits, so none waits for ever.
static uint32_t keep_urgent(EntityFeed *feed, const ViewStore *store, const Relevance *relevance,
                            Record *records, uint32_t count, uint64_t bits_left) {
    for (Record *record = records; record < records + count; record++) {
        const ViewSlot *slot = &store->slots[record->slot];
        record->priority = feed->slots[record->slot].priority +=
            slot->id ? relevance_of(relevance, slot->entity) : RELEVANCE_OF_REMOVAL;
    }
    qsort(records, count, sizeof *records, by_priority);
    uint32_t kept = 0;
    for (uint64_t bits = 0; kept < count; kept++) {
        bits += 2 * USUAL_HEADER_BITS + (records[kept].encoding ? records[kept].encoding->bit_count : 0);
        if (bits > bits_left) break;
    }
    qsort(records, kept, sizeof *records, by_slot);
    return kept;
}

static uint32_t write_records(EntityFeed *feed, const ViewStore *store, const Record *records, uint32_t count,
                              Stream *stream) {
    feed->sent_ticks[store->tick % FEED_TICKS_REMEMBERED] = store->tick;
    uint64_t *sent = memset(sent_at(feed, store->tick), 0, feed->words * sizeof *sent);
    uint32_t written = 0;
    RecordHeader previous = RECORD_START;
    for (const Record *record = records; record < records + count; record++) {
        size_t start = stream->bit;
        RecordHeader header = {record->slot, record->age};
        stream_bool(stream, true);
        record_header_serialize(stream, &store->schema, &header, previous);
        if (record->encoding) stream_append(stream, record->encoding->bits, record->encoding->bit_count);
        if (stream_bits_left(stream) == 0) { // no room for it, or for the list's end
            stream_rewind(stream, start);
            continue;
        }
        previous = header;
        sent[record->slot / 64] |= UINT64_C(1) << record->slot % 64;
        feed->slots[record->slot].priority = 0;
        feed->slots[record->slot].may_hold = true;
        written++;
    }
    stream_bool(stream, false);
    return written;
}

uint32_t entity_feed_write(EntityFeed *feed, ViewStore *store, const Relevance *relevance, Record *scratch,
                           Stream *stream) {
    view_store_reserve(store);
    uint64_t bits = 0;
    uint32_t count = list_due(feed, store, scratch, &bits);
    if (bits > stream_bits_left(stream))
        count = keep_urgent(feed, store, relevance, scratch, count, stream_bits_left(stream));
    return write_records(feed, store, scratch, count, stream);
}

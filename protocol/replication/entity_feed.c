#include "replication/entity_feed.h"

#include <stdlib.h>

#include "math/prefetch.h"

// News is repeated for this many ticks in case it is lost. After that it waits to hear whether it was.
enum { REPEAT_TICKS = 16 };

#define WEIGHT_OF_REMOVAL 1.0f

static size_t slots_size(const FeedSource *source) {
    return (source->store->schema->slot_count + 1) * sizeof(FeedSlot);
}

static size_t sets_size(const FeedSource *source) {
    return 2 * (size_t)source->interest->words * sizeof(uint64_t);
}

bool feed_source_init(FeedSource *source, const World *world, const Schema *schema, uint32_t feeds) {
    *source = (FeedSource){view_store_create(world, schema)};
    if (!source->store) return false;
    source->interest = interest_create(world, source->store);
    source->scratch = malloc((source->store->schema->slot_count + 1) * sizeof(Record));
    source->spares = malloc(feeds * sizeof(FeedSlot *));
    return source->interest && source->scratch && source->spares &&
           reserve_init(&source->accounts, feeds * (slots_size(source) + sets_size(source)));
}

void feed_source_free(const FeedSource *source) {
    free(source->accounts.memory);
    free(source->scratch);
    free(source->spares);
    interest_destroy(source->interest);
    view_store_destroy(source->store);
}

static void borrow_accounts(EntityFeed *feed, FeedSource *source) {
    feed->slots = source->spare_count ? source->spares[--source->spare_count]
                                      : reserve_take(&source->accounts, slots_size(source));
    // Most slots are never used, and their pages take no memory until they are touched.
    for (uint32_t i = 0; i < source->store->used_count; i++)
        feed->slots[source->store->used_slots[i]] = (FeedSlot){0};
}

static void return_accounts(EntityFeed *feed, FeedSource *source) {
    if (feed->slots) source->spares[source->spare_count++] = feed->slots;
    feed->slots = NULL;
}

void entity_feed_reset(EntityFeed *feed, FeedSource *source) {
    return_accounts(feed, source);
    uint64_t *sets = feed->held ? feed->held : reserve_take(&source->accounts, sets_size(source));
    memset(sets, 0, sets_size(source));
    uint32_t words = source->interest->words;
    *feed = (EntityFeed){.words = words, .held = sets, .leaving = sets + words};
}

static uint64_t shifted_up(uint64_t mask, uint64_t by) {
    return by < 64 ? mask << by : 0;
}

static uint64_t shifted_down(uint64_t mask, uint64_t by) {
    return by < 64 ? mask >> by : 0;
}

static void note_complete(EntityFeed *feed, uint64_t tick, bool complete) {
    uint64_t *word = &feed->completes[tick % FEED_TICKS_REMEMBERED / 64], bit = UINT64_C(1) << tick % 64;
    *word = complete ? *word | bit : *word & ~bit;
}

void entity_feed_acknowledge(EntityFeed *feed, uint64_t now, uint64_t newest_tick, uint32_t earlier_mask) {
    TickSet *known = &feed->acknowledged;
    if (now - newest_tick >= FEED_TICKS_REMEMBERED || newest_tick < known->newest) return;
    *known = (TickSet){newest_tick, shifted_up(known->mask, newest_tick - known->newest) |
                                        (uint64_t)earlier_mask << 1 | 1};
    // The newest may have been thin.
    for (uint64_t rest = known->mask & UINT8_MAX; rest; rest &= rest - 1) {
        uint64_t tick = newest_tick - lowest_bit(rest);
        if (tick <= feed->complete_tick || now - tick >= FEED_TICKS_REMEMBERED) return;
        if (slot_set_has(feed->completes, tick % FEED_TICKS_REMEMBERED)) feed->complete_tick = tick;
    }
}

static bool may_share(const EntityFeed *feed, const FeedSource *source) {
    return feed->complete_tick && source->store->tick - feed->complete_tick <= BASELINE_AGE_MAX &&
           !interest_is_crowded(source->interest);
}

bool entity_feed_may_thin(const EntityFeed *feed, const FeedSource *source) {
    const ViewStore *store = source->store;
    // A baseline must not run out before the next full snapshot has been acknowledged.
    return store->since_full && feed->full_tick == store->tick - store->since_full &&
           may_share(feed, source) && store->tick - feed->complete_tick <= BASELINE_AGE_MAX * 3 / 4 &&
           feed->was_shared;
}

bool entity_feed_write_shared(EntityFeed *feed, FeedSource *source, bool is_thin, Stream *stream,
                              uint32_t *count) {
    uint64_t tick = source->store->tick;
    if (!may_share(feed, source)) return false;
    const RecordList *list = is_thin ? view_store_thin_list(source->store)
                                     : view_store_list(source->store, (uint32_t)(tick - feed->complete_tick));
    if (list->bit_count == 0 || list->bit_count > stream_bits_left(stream)) return false;
    stream_append(stream, list->bits, list->bit_count);
    note_complete(feed, tick, !is_thin);
    if (!source->store->since_full) feed->full_tick = tick;
    feed->was_shared = true;
    return_accounts(feed, source);
    *count = list->record_count;
    return true;
}

// The shared lists kept no account, so the client may hold anything. They also overrule any news of leaving.
static void resume_accounts(EntityFeed *feed, const ViewStore *store) {
    for (uint32_t i = 0; i < store->used_count; i++)
        slot_set_add(feed->held, store->used_slots[i]);
    memset(feed->leaving, 0, feed->words * sizeof(uint64_t));
    feed->was_shared = false;
}

// No snapshot is complete from here on, so what the last one showed goes into the slots.
static void enter_crowd(EntityFeed *feed, const ViewStore *store) {
    for (uint32_t i = 0; i < store->used_count && feed->complete_tick; i++)
        if (!slot_set_has(feed->leaving, store->used_slots[i]))
            feed->slots[store->used_slots[i]].known_tick = (uint32_t)feed->complete_tick;
    feed->complete_tick = 0;
    memset(feed->completes, 0, sizeof feed->completes);
}

// One snapshot's choice of records, slot by slot.
typedef struct {
    EntityFeed *feed;
    ViewStore *store;
    Record *records;
    uint32_t count;
    bool complete;
} Draft;

// An acknowledgement touches no slot. Each finds out, when it is next looked at, whether it was in one.
static uint64_t known_tick(const Draft *draft, FeedSlot *slot) {
    const TickSet *acknowledged = &draft->feed->acknowledged;
    int32_t lead = (int32_t)(slot->sent_tick - (uint32_t)acknowledged->newest);
    uint64_t arrived = lead >= 0 ? shifted_down(slot->sent_mask, (uint64_t)lead) & acknowledged->mask
                                 : slot->sent_mask & shifted_down(acknowledged->mask, 0 - (uint64_t)lead);
    if (arrived) {
        uint32_t tick = (lead >= 0 ? (uint32_t)acknowledged->newest : slot->sent_tick) - lowest_bit(arrived);
        if (!slot->known_tick || (int32_t)(tick - slot->known_tick) > 0) slot->known_tick = tick;
    }
    uint64_t now = draft->store->tick;
    return slot->known_tick ? now - (uint32_t)((uint32_t)now - slot->known_tick) : 0;
}

static bool is_in_flight(const Draft *draft, const FeedSlot *slot) {
    uint32_t now = (uint32_t)draft->store->tick, waited = now - slot->sent_tick;
    return slot->sent_mask && waited < FEED_TICKS_REMEMBERED &&
           waited < draft->store->tick - draft->feed->acknowledged.newest;
}

static void add_record(Draft *draft, uint32_t index, uint32_t age, float weight) {
    const FeedSlot *known = &draft->feed->slots[index];
    uint32_t waited = known->sent_mask ? (uint32_t)draft->store->tick - known->sent_tick : UINT32_MAX;
    draft->records[draft->count++] =
        (Record){index, age, age == RECORD_GONE ? NULL : view_store_encoding(draft->store, index, age),
                 record_rank(weight, waited)};
}

static void consider_update(Draft *draft, uint32_t index, float weight) {
    const ViewSlot *slot = &draft->store->slots[index];
    FeedSlot *account = &draft->feed->slots[index];
    uint64_t known = known_tick(draft, account), unchanged_for = draft->store->tick - slot->changed_tick;
    if (known < draft->feed->complete_tick) known = draft->feed->complete_tick;
    if (known >= slot->changed_tick) return;
    bool was_sent = (uint32_t)((uint32_t)draft->store->tick - account->sent_tick) <= unchanged_for;
    if (unchanged_for > REPEAT_TICKS && was_sent && is_in_flight(draft, account))
        draft->complete = false;
    else
        add_record(draft, index, view_store_age(draft->store, slot, known), weight);
}

// Returns whether the client has heard that nothing is there.
static bool consider_removal(Draft *draft, uint32_t index) {
    FeedSlot *account = &draft->feed->slots[index];
    uint64_t complete_tick = draft->feed->complete_tick;
    if (known_tick(draft, account) ||
        (complete_tick && complete_tick >= draft->store->slots[index].changed_tick))
        return true;
    if (account->sent_mask >> REPEAT_TICKS && is_in_flight(draft, account))
        draft->complete = false;
    else
        add_record(draft, index, RECORD_GONE, WEIGHT_OF_REMOVAL);
    return false;
}

// Nothing waits on these reads, so their cache misses overlap. A processor may drop prefetches.
static void load_accounts(const EntityFeed *feed, const Interest *interest) {
    const volatile FeedSlot *accounts = feed->slots;
    for (uint32_t word = 0; word < feed->words; word++)
        for (uint64_t due = interest->on_turn[word] | (feed->held[word] & ~interest->in_view[word]); due;
             due &= due - 1)
            (void)accounts[word * 64 + lowest_bit(due)].sent_tick;
}

static void list_due(Draft *draft, const Interest *interest) {
    EntityFeed *feed = draft->feed;
    load_accounts(feed, interest);
    for (uint32_t word = 0; word < feed->words; word++) {
        uint64_t leaving = feed->held[word] & ~interest->in_view[word];
        // What comes or goes starts with a clean account.
        for (uint64_t turning = leaving ^ feed->leaving[word]; turning; turning &= turning - 1)
            feed->slots[word * 64 + lowest_bit(turning)] = (FeedSlot){0};
        for (uint64_t due = leaving | interest->on_turn[word]; due; due &= due - 1) {
            uint32_t index = word * 64 + lowest_bit(due);
            uint64_t bit = due & (0 - due);
            if (!(leaving & bit)) {
                consider_update(draft, index, interest->weights[index]);
            } else if (consider_removal(draft, index)) {
                feed->slots[index] = (FeedSlot){0};
                feed->held[word] ^= bit;
                leaving ^= bit;
            }
        }
        feed->leaving[word] = leaving;
    }
}

static uint32_t write_records(const Draft *draft, uint32_t count, Stream *stream) {
    uint32_t written = 0, tick = (uint32_t)draft->store->tick;
    RecordHeader previous = RECORD_START;
    for (const Record *record = draft->records; record < draft->records + count; record++) {
        size_t start = stream->bit;
        RecordHeader header = {record->slot, record->age};
        record_header_serialize(stream, draft->store->schema, &header, previous);
        if (record->encoding) stream_append(stream, record->encoding->bits, record->encoding->bit_count);
        if (stream_bits_left(stream) < RECORD_LIST_END_BITS) {
            stream_rewind(stream, start);
            continue;
        }
        previous = header;
        FeedSlot *account = &draft->feed->slots[record->slot];
        account->sent_mask = shifted_up(account->sent_mask, tick - account->sent_tick) | 1;
        account->sent_tick = tick;
        slot_set_add(draft->feed->held, record->slot);
        written++;
    }
    record_list_end(stream);
    return written;
}

uint32_t entity_feed_write(EntityFeed *feed, FeedSource *source, const Viewpoint *viewpoint,
                           uint32_t snapshot_rate, Stream *stream) {
    bool crowded = interest_is_crowded(source->interest);
    prefetch(feed->held, 2 * (size_t)feed->words * sizeof(uint64_t));
    if (!feed->slots) borrow_accounts(feed, source);
    if (feed->was_shared) resume_accounts(feed, source->store);
    if (crowded && !feed->in_crowd) enter_crowd(feed, source->store);
    feed->in_crowd = crowded;
    interest_look(source->interest, viewpoint, &feed->horizon, feed->held, snapshot_rate);
    view_store_reserve(source->store);
    Draft draft = {feed, source->store, source->scratch, .complete = !crowded};
    list_due(&draft, source->interest);
    uint32_t written = write_records(
        &draft, records_keep_urgent(draft.records, draft.count, stream_bits_left(stream)), stream);
    note_complete(feed, source->store->tick, draft.complete && written == draft.count);
    return written;
}

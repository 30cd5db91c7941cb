#include "room/view_track.h"

#include "view_delta.h"

enum {
    VIEW_RATE_WANTED = 30,
    // A seek decodes at most this much.
    WHOLE_VIEWS_SECONDS = 4,
    RECORD_OVERHEAD_BYTES = 10,
};

static uint32_t gap_ticks_min(uint32_t tick_rate) {
    return tick_rate < VIEW_RATE_WANTED ? 1 : tick_rate / VIEW_RATE_WANTED;
}

uint32_t view_track_rate(uint32_t tick_rate) {
    return tick_rate / gap_ticks_min(tick_rate);
}

typedef struct {
    const uint32_t *slots;
    uint32_t count;
} SlotList;

static SlotList slots_due(const ViewStore *store, bool whole) {
    return whole ? (SlotList){store->used_slots, store->used_count}
                 : (SlotList){store->active_slots, store->active_count};
}

static size_t bytes_max(const ViewStore *store, SlotList due) {
    size_t bytes = 1;
    for (uint32_t i = 0; i < due.count; i++)
        bytes += view_delta_bytes_max(store->slots[due.slots[i]].kind) + RECORD_OVERHEAD_BYTES;
    return bytes;
}

static void write_records(ViewTrack *track, ViewStore *store, bool whole, Stream *stream) {
    RecordHeader previous = RECORD_START;
    view_store_reserve(store);
    SlotList due = slots_due(store, whole);
    for (uint32_t i = 0; i < due.count; i++) {
        uint32_t index = due.slots[i];
        const ViewSlot *slot = &store->slots[index];
        TrackedSlot *tracked = &track->slots[index];
        if (slot->id ? !whole && slot->changed_tick <= tracked->tick : !tracked->occupied) continue;
        RecordHeader header = {index, view_store_age(store, slot, whole ? 0 : tracked->tick)};
        record_header_serialize(stream, store->schema, &header, previous);
        if (slot->id) {
            const Encoding *encoding = view_store_encoding(store, index, header.age);
            stream_append(stream, encoding->bits, encoding->bit_count);
        }
        previous = header;
        *tracked = (TrackedSlot){store->tick, slot->id != 0};
    }
    record_list_end(stream);
}

void view_track_write(ViewTrack *track, ViewStore *store, uint32_t tick_rate, ReplayBuffer *buffer) {
    if (track->tick && store->tick - track->tick < gap_ticks_min(tick_rate)) return;
    bool whole = !track->tick || store->tick - track->whole_tick >= (uint64_t)WHOLE_VIEWS_SECONDS * tick_rate;
    Stream stream = replay_begin_record(buffer, bytes_max(store, slots_due(store, whole)));
    write_records(track, store, whole, &stream);
    replay_end_record(buffer, whole ? REPLAY_WHOLE_VIEWS : REPLAY_VIEWS, &stream);
    track->tick = store->tick;
    if (whole) track->whole_tick = store->tick;
}

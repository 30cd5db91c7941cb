#include "cue_queue.h"

static void insert(CueQueue *queue, const WaitingCue *cue) {
    if (queue->count == CUES_WAITING_MAX) return;
    uint32_t place = queue->count++;
    for (; place > 0 && queue->waiting[place - 1].tick > cue->tick; place--)
        queue->waiting[place] = queue->waiting[place - 1];
    queue->waiting[place] = *cue;
}

void cue_queue_read(CueQueue *queue, Stream *stream, const Schema *schema, uint64_t tick) {
    if (tick > queue->newest_tick) {
        uint64_t passed = tick - queue->newest_tick;
        queue->ticks_heard = passed < 64 ? queue->ticks_heard << passed : 0;
        queue->newest_tick = tick;
    }
    uint64_t heard_before = queue->ticks_heard;
    while (stream_bool(stream, false)) {
        WaitingCue cue = {tick - cue_age_serialize(stream, 0)};
        cue_serialize(stream, schema, &cue.cue);
        uint64_t age = queue->newest_tick - cue.tick;
        if (stream->failed || cue.tick > tick || age >= 64 || (heard_before >> age & 1)) continue;
        queue->ticks_heard |= UINT64_C(1) << age;
        insert(queue, &cue);
    }
}

uint32_t cue_queue_count_due(const CueQueue *queue, double view) {
    uint32_t count = 0;
    while (count < queue->count && (double)queue->waiting[count].tick <= view)
        count++;
    return count;
}

void cue_queue_drop(CueQueue *queue, uint32_t count) {
    queue->count -= count;
    memmove(queue->waiting, queue->waiting + count, queue->count * sizeof *queue->waiting);
}

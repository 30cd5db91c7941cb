#include "event_queue.h"
#include "math/hash.h"
#include "text/plain_text.h"

// How far a correction may move an event. The same serial later than that follows a prediction that never
// came true, and is a new event.
#define DRIFT_SECONDS_MAX 0.5
// The same for a cue, which has only its name to go by.
#define CUE_DRIFT_SECONDS_MAX 0.3

// A report may come ahead of its correction. Until then the prediction, a whole lead later, may reach the
// same event by its own way.
enum { UNCORRECTED_TICKS_MAX = 2 * LEAD_TICKS_MAX };

const EventType EVENT_LEVEL_CHANGED = {"level_changed"}, EVENT_CHAT = {"chat"}, EVENT_MESSAGE = {"message"};

static void add(EventQueue *queue, const Event *event) {
    // For a game that has stopped polling, cues must not push out what matters.
    if (event->type->is_cue && queue->count >= EVENTS_QUEUED_MAX / 2) return;
    if (queue->count == EVENTS_QUEUED_MAX) event_queue_take(queue, &(Event){0});
    Event *added = &queue->events[(queue->first + queue->count++) % EVENTS_QUEUED_MAX];
    *added = *event;
    if (!event->type->is_cue || event->type == &EVENT_CUE) return;
    plain_text_copy(added->name, EVENT_NAME_MAX, event->type->name);
    added->type = &EVENT_CUE;
}

static uint64_t identity_of(const Event *event) {
    return (uint64_t)event->subject << 32 | event->serial;
}

static RememberedEvent *recall(EventQueue *queue, const Event *event, uint64_t tick) {
    uint64_t identity = identity_of(event);
    for (RememberedEvent *known = queue->remembered; known < queue->remembered + EVENTS_REMEMBERED; known++)
        if (known->identity == identity && known->type == event->type && tick <= known->until_tick)
            return known;
    return NULL;
}

static void remember(EventQueue *queue, const Event *event, uint64_t until_tick) {
    queue->remembered[queue->remembered_next++ % EVENTS_REMEMBERED] =
        (RememberedEvent){event->type, identity_of(event), until_tick};
}

void event_queue_add_predicted(EventQueue *queue, const Event *event, const World *world) {
    if (recall(queue, event, world->tick)) return;
    remember(queue, event, world->tick + world_ticks(world, DRIFT_SECONDS_MAX));
    add(queue, event);
}

void event_queue_withhold(EventQueue *queue, const Event *event, const World *world) {
    remember(queue, event, world->tick + world_ticks(world, DRIFT_SECONDS_MAX));
}

static const EventType *keep_foreign_type(EventQueue *queue, const char *name) {
    static const EventType UNKNOWN = {"unknown"};
    for (ForeignType *kept = queue->foreign_types; kept < queue->foreign_types + FOREIGN_TYPES_KEPT; kept++) {
        if (!kept->type.name) kept->type.name = memcpy(kept->name, name, strlen(name) + 1);
        if (strcmp(kept->name, name) == 0) return &kept->type;
    }
    return &UNKNOWN;
}

void event_queue_add_reported(EventQueue *queue, const Event *event, const Schema *schema, EntityId player,
                              uint64_t tick) {
    Event kept = *event;
    if (schema_is_foreign(schema, event->type) && !event->type->is_cue)
        kept.type = keep_foreign_type(queue, event->type->name);
    bool own = player && event->actor == player;
    // A report may come any time after its prediction.
    RememberedEvent *known = own ? recall(queue, &kept, 0) : NULL;
    if (known) {
        known->until_tick = tick + UNCORRECTED_TICKS_MAX;
        return;
    }
    if (own) remember(queue, &kept, tick + UNCORRECTED_TICKS_MAX);
    add(queue, &kept);
}

void event_queue_add_own_cue(EventQueue *queue, const Event *cue, const World *world, CueSource source,
                             uint64_t tick) {
    const char *name = cue->name[0] ? cue->name : cue->type->name;
    uint64_t identity = hash_bytes(HASH_START, name, strlen(name)),
             drift = world_ticks(world, CUE_DRIFT_SECONDS_MAX);
    for (uint32_t i = 0; i < CUES_REMEMBERED && source != CUE_PREDICTED; i++) {
        const RememberedCue *known = &queue->cues[i];
        if (known->identity == identity && known->tick + drift >= tick && known->tick <= tick + drift) return;
    }
    queue->cues[queue->own_cue_count++ % CUES_REMEMBERED] = (RememberedCue){identity, tick};
    queue->predicted_cue_count += source != CUE_REPORTED;
    add(queue, cue);
}

void event_queue_add_level_change(EventQueue *queue) {
    add(queue, &(Event){.type = &EVENT_LEVEL_CHANGED});
}

void event_queue_add_chat(EventQueue *queue, const ChatLine *line) {
    ModeMessage *kept = &queue->lines[queue->next_line % CHAT_LINES_KEPT];
    _Static_assert(sizeof kept->name >= sizeof line->speaker.name, "a speaker's name must fit");
    memcpy(kept->name, line->speaker.name, sizeof line->speaker.name);
    memcpy(kept->text, line->text, sizeof line->text);
    add(queue, &(Event){.type = &EVENT_CHAT, .serial = queue->next_line++, .actor = line->speaker.player});
}

bool event_queue_receive_chat(EventQueue *queue, const uint8_t *bytes, size_t size) {
    Stream stream = stream_reader(bytes, size);
    ChatLine line = {0};
    chat_serialize(&stream, &line);
    if (!stream.failed) event_queue_add_chat(queue, &line);
    return !stream.failed;
}

bool event_queue_receive_message(EventQueue *queue, const uint8_t *bytes, size_t size) {
    Stream stream = stream_reader(bytes, size);
    ModeMessage message;
    mode_message_serialize(&stream, &message);
    if (stream.failed) return false;
    queue->lines[queue->next_line % CHAT_LINES_KEPT] = message;
    add(queue, &(Event){.type = &EVENT_MESSAGE, .serial = queue->next_line++});
    return true;
}

void event_queue_forget(EventQueue *queue) {
    memset(queue->remembered, 0, sizeof queue->remembered);
}

const ModeMessage *event_queue_line(const EventQueue *queue, const Event *event) {
    bool kept = (uint16_t)(queue->next_line - event->serial) <= CHAT_LINES_KEPT;
    return kept ? &queue->lines[event->serial % CHAT_LINES_KEPT] : NULL;
}

bool event_queue_holds(const EventQueue *queue, const EventType *type) {
    for (uint32_t i = 0; i < queue->count; i++)
        if (queue->events[(queue->first + i) % EVENTS_QUEUED_MAX].type == type) return true;
    return false;
}

bool event_queue_take(EventQueue *queue, Event *event) {
    if (queue->count == 0) return false;
    *event = queue->events[queue->first++ % EVENTS_QUEUED_MAX];
    queue->count--;
    return true;
}

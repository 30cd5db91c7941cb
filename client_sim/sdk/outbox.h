// The newest chat lines, names and mode's messages that a client has sent. A transport resends only within a
// connection, and a seat that is loading a level has no player to speak for. So the seat counts what it has
// taken, a welcome brings that count, and the client sends the rest again once it plays.
#pragma once

#include "protocol.h"

typedef struct {
    uint16_t size;
    uint8_t bytes[CLIENT_MESSAGE_BYTES_MAX];
} SentMessage;

typedef struct {
    SentMessage *ring;    // NULL until the first
    uint32_t first, next; // in the seat's own count
} Outbox;

// False when out of memory.
bool outbox_put(Outbox *outbox, const uint8_t *bytes, size_t size);
// Forgets what the seat has heard, and all of it if that count cannot be of these.
void outbox_acknowledge(Outbox *outbox, uint32_t heard);
// Forgets all, and counts on from there.
void outbox_restart(Outbox *outbox, uint32_t heard);
void outbox_free(Outbox *outbox);

static inline uint32_t outbox_count(const Outbox *outbox) {
    return outbox->next - outbox->first;
}

static inline const SentMessage *outbox_at(const Outbox *outbox, uint32_t number) {
    return &outbox->ring[number % UNHEARD_MESSAGES_MAX];
}

// One direction of an imperfect network, for trying a game on connections that one does not have.
#pragma once

#include <stdbool.h>

#include "math/hash.h"
#include "protocol.h"

typedef struct {
    double delay, jitter; // seconds; the jitter is spread evenly, half on each side
    double loss;          // the share of messages, from 0 to 1
    uint32_t loss_burst;  // how many in a row each loss takes; 0 means 1
    double duplication;   // the share that arrive twice
    double held_until;    // nothing arrives before this time
} LinkConditions;

typedef struct LinkMessage {
    struct LinkMessage *next;
    double due;
    Channel channel;
    size_t size;
    uint8_t bytes[];
} LinkMessage;

// Zeroed, it is a perfect link.
typedef struct {
    LinkConditions conditions;
    Random random;
    LinkMessage *first; // in order of arrival
    LinkMessage *taken;
    uint32_t count, losses_left;
    double last_reliable_due;
} BadLink;

// It holds no more messages than this.
enum { BAD_LINK_MESSAGES_MAX = 4096 };

// A reliable message is never lost or overtaken: a loss costs it a round trip. False if it could not be held.
bool bad_link_send(BadLink *link, double now, Channel channel, const void *bytes, size_t size);

// The next that has arrived, or NULL. It is valid until the next call.
const LinkMessage *bad_link_receive(BadLink *link, double now);

// Drops what is in flight, and frees all memory.
void bad_link_clear(BadLink *link);

// Whether a message could skip it unchanged.
static inline bool bad_link_is_transparent(const BadLink *link) {
    const LinkConditions *c = &link->conditions;
    return !link->first && c->delay == 0 && c->jitter == 0 && c->loss == 0 && c->duplication == 0 &&
           c->held_until == 0;
}

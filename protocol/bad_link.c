#include "bad_link.h"

#include <stdlib.h>
#include <string.h>

#include "math/scalar.h"

#define RESEND_WAIT 0.03

enum { RESENDS_MAX = 16 };

static bool is_lost(BadLink *link) {
    double burst = max_of(link->conditions.loss_burst, 1), loss = link->conditions.loss;
    // Bursts start just often enough to lose that share of all messages.
    if (!link->losses_left && random_between(&link->random, 0, 1) * (burst - loss * (burst - 1)) < loss)
        link->losses_left = (uint32_t)burst;
    if (!link->losses_left) return false;
    link->losses_left--;
    return true;
}

static double travel_time(BadLink *link) {
    return max_of(link->conditions.delay + link->conditions.jitter * random_between(&link->random, -0.5, 0.5),
                  0);
}

static bool enqueue(BadLink *link, double due, Channel channel, const void *bytes, size_t size) {
    LinkMessage *message = link->count < BAD_LINK_MESSAGES_MAX ? malloc(sizeof *message + size) : NULL;
    if (!message) return false;
    LinkMessage **place = &link->first;
    while (*place && (*place)->due <= due)
        place = &(*place)->next;
    *message = (LinkMessage){*place, due, channel, size};
    memcpy(message->bytes, bytes, size);
    *place = message;
    link->count++;
    return true;
}

bool bad_link_send(BadLink *link, double now, Channel channel, const void *bytes, size_t size) {
    double due = now + travel_time(link);
    if (channel == CHANNEL_RELIABLE) {
        for (int i = 0; i < RESENDS_MAX && is_lost(link); i++)
            due += 2 * link->conditions.delay + RESEND_WAIT;
        link->last_reliable_due = max_of(due, link->last_reliable_due);
        return enqueue(link, link->last_reliable_due, channel, bytes, size);
    }
    if (is_lost(link)) return true;
    if (random_between(&link->random, 0, 1) < link->conditions.duplication)
        enqueue(link, now + travel_time(link), channel, bytes, size);
    enqueue(link, due, channel, bytes, size);
    return true;
}

const LinkMessage *bad_link_receive(BadLink *link, double now) {
    free(link->taken);
    link->taken = NULL;
    if (!link->first || link->first->due > now || link->conditions.held_until > now) return NULL;
    link->taken = link->first;
    link->first = link->first->next;
    link->count--;
    return link->taken;
}

void bad_link_clear(BadLink *link) {
    while (bad_link_receive(link, INFINITY))
        continue;
    link->last_reliable_due = 0;
}

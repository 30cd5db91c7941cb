#include "host/mailbox.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    _Alignas(max_align_t) Errand errand;
    size_t size;
} Envelope;

typedef struct {
    uint8_t *bytes;
    size_t used, capacity;
} Tray;

// Delivery swaps the trays, so no errand runs under the lock, and a steady flow allocates nothing.
struct Mailbox {
    void *owner;
    uv_async_t *bell;
    uv_mutex_t mutex;
    Tray waiting, delivering;
};

static size_t space_for(size_t size) {
    return (size + 2 * sizeof(Envelope) - 1) / sizeof(Envelope) * sizeof(Envelope);
}

Mailbox *mailbox_create(void *owner, uv_async_t *bell) {
    Mailbox *mailbox = calloc(1, sizeof *mailbox);
    if (!mailbox || uv_mutex_init(&mailbox->mutex) != 0) {
        free(mailbox);
        return NULL;
    }
    mailbox->owner = owner;
    mailbox->bell = bell;
    return mailbox;
}

void mailbox_destroy(Mailbox *mailbox) {
    if (!mailbox) return;
    uv_mutex_destroy(&mailbox->mutex);
    free(mailbox->waiting.bytes);
    free(mailbox->delivering.bytes);
    free(mailbox);
}

static Envelope *reserve(Tray *tray, size_t space) {
    if (tray->used + space > tray->capacity) {
        uint8_t *grown = realloc(tray->bytes, 2 * (tray->used + space));
        if (!grown) return NULL;
        *tray = (Tray){grown, tray->used, 2 * (tray->used + space)};
    }
    tray->used += space;
    return (Envelope *)(tray->bytes + tray->used - space);
}

static bool put(Mailbox *mailbox, size_t waiting_max, Errand errand, const void *letter, size_t size,
                const void *tail, size_t tail_size) {
    uv_mutex_lock(&mailbox->mutex);
    Envelope *envelope =
        mailbox->waiting.used < waiting_max ? reserve(&mailbox->waiting, space_for(size + tail_size)) : NULL;
    if (envelope) {
        *envelope = (Envelope){errand, size + tail_size};
        if (size) memcpy(envelope + 1, letter, size);
        if (tail_size) memcpy((uint8_t *)(envelope + 1) + size, tail, tail_size);
    }
    uv_mutex_unlock(&mailbox->mutex);
    if (mailbox->bell) uv_async_send(mailbox->bell);
    return envelope != NULL;
}

void mailbox_post(Mailbox *mailbox, Errand errand, const void *letter, size_t size) {
    mailbox_post_with(mailbox, errand, letter, size, NULL, 0);
}

void mailbox_post_with(Mailbox *mailbox, Errand errand, const void *letter, size_t size, const void *tail,
                       size_t tail_size) {
    // Without it the threads would disagree for ever about who is where.
    if (!put(mailbox, SIZE_MAX, errand, letter, size, tail, tail_size)) abort();
}

bool mailbox_offer(Mailbox *mailbox, Errand errand, const void *letter, size_t size, const void *tail,
                   size_t tail_size) {
    return put(mailbox, MAILBOX_OFFERED_BYTES_MAX, errand, letter, size, tail, tail_size);
}

void mailbox_deliver(Mailbox *mailbox) {
    uv_mutex_lock(&mailbox->mutex);
    Tray full = mailbox->waiting;
    mailbox->waiting = mailbox->delivering;
    uv_mutex_unlock(&mailbox->mutex);
    for (size_t at = 0; at < full.used;) {
        const Envelope *envelope = (const Envelope *)(full.bytes + at);
        envelope->errand(mailbox->owner, envelope + 1, envelope->size);
        at += space_for(envelope->size);
    }
    mailbox->delivering = (Tray){full.bytes, 0, full.capacity};
}

#include "common/mailbox.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    _Alignas(max_align_t) MessageHandler handler;
    size_t size;
} Header;

typedef struct {
    uint8_t *bytes;
    size_t used, capacity;
} Queue;

// Delivery swaps the queues, so no handler runs under the lock, and a steady flow allocates nothing.
struct Mailbox {
    void *owner;
    uv_async_t *wakeup;
    uv_mutex_t mutex;
    Queue waiting, delivering;
};

static size_t space_for(size_t size) {
    return (size + 2 * sizeof(Header) - 1) / sizeof(Header) * sizeof(Header);
}

Mailbox *mailbox_create(void *owner, uv_async_t *wakeup) {
    Mailbox *mailbox = calloc(1, sizeof *mailbox);
    if (!mailbox || uv_mutex_init(&mailbox->mutex) != 0) {
        free(mailbox);
        return NULL;
    }
    mailbox->owner = owner;
    mailbox->wakeup = wakeup;
    return mailbox;
}

void mailbox_destroy(Mailbox *mailbox) {
    if (!mailbox) return;
    uv_mutex_destroy(&mailbox->mutex);
    free(mailbox->waiting.bytes);
    free(mailbox->delivering.bytes);
    free(mailbox);
}

static Header *reserve(Queue *queue, size_t space) {
    if (queue->used + space > queue->capacity) {
        uint8_t *grown = realloc(queue->bytes, 2 * (queue->used + space));
        if (!grown) return NULL;
        *queue = (Queue){grown, queue->used, 2 * (queue->used + space)};
    }
    queue->used += space;
    return (Header *)(queue->bytes + queue->used - space);
}

static bool put(Mailbox *mailbox, size_t waiting_max, MessageHandler handler, const void *message,
                size_t size, const void *tail, size_t tail_size) {
    uv_mutex_lock(&mailbox->mutex);
    Header *header =
        mailbox->waiting.used < waiting_max ? reserve(&mailbox->waiting, space_for(size + tail_size)) : NULL;
    if (header) {
        *header = (Header){handler, size + tail_size};
        if (size) memcpy(header + 1, message, size);
        if (tail_size) memcpy((uint8_t *)(header + 1) + size, tail, tail_size);
    }
    uv_mutex_unlock(&mailbox->mutex);
    if (mailbox->wakeup) uv_async_send(mailbox->wakeup);
    return header != NULL;
}

void mailbox_post(Mailbox *mailbox, MessageHandler handler, const void *message, size_t size) {
    mailbox_post_with(mailbox, handler, message, size, NULL, 0);
}

void mailbox_post_with(Mailbox *mailbox, MessageHandler handler, const void *message, size_t size,
                       const void *tail, size_t tail_size) {
    // Without it the threads would disagree for ever about who is where.
    if (!put(mailbox, SIZE_MAX, handler, message, size, tail, tail_size)) abort();
}

bool mailbox_offer(Mailbox *mailbox, MessageHandler handler, const void *message, size_t size,
                   const void *tail, size_t tail_size) {
    return put(mailbox, MAILBOX_OFFERED_BYTES_MAX, handler, message, size, tail, tail_size);
}

void mailbox_deliver(Mailbox *mailbox) {
    uv_mutex_lock(&mailbox->mutex);
    Queue full = mailbox->waiting;
    mailbox->waiting = mailbox->delivering;
    uv_mutex_unlock(&mailbox->mutex);
    for (size_t at = 0; at < full.used;) {
        const Header *header = (const Header *)(full.bytes + at);
        header->handler(mailbox->owner, header + 1, header->size);
        at += space_for(header->size);
    }
    mailbox->delivering = (Queue){full.bytes, 0, full.capacity};
}

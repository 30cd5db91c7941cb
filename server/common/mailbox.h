// How threads talk: one posts a handler and a copy of its message, and the mailbox's owner runs it.
// Messages arrive in the order that they were posted.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <uv.h>

typedef struct Mailbox Mailbox;

// `message` is aligned for any type, and valid during the call.
typedef void (*MessageHandler)(void *owner, const void *message, size_t size);

enum { MAILBOX_OFFERED_BYTES_MAX = 8 << 20 };

// A post wakes `wakeup`, which may be NULL for an owner that looks by itself. NULL when out of memory.
Mailbox *mailbox_create(void *owner, uv_async_t *wakeup);
void mailbox_destroy(Mailbox *mailbox);

// For what must arrive, and is bounded by something else, such as one for each seat.
void mailbox_post(Mailbox *mailbox, MessageHandler handler, const void *message, size_t size);
// The same, with `tail` after the message.
void mailbox_post_with(Mailbox *mailbox, MessageHandler handler, const void *message, size_t size,
                       const void *tail, size_t tail_size);
// For what outsiders can cause at will. It refuses while too much is waiting.
bool mailbox_offer(Mailbox *mailbox, MessageHandler handler, const void *message, size_t size,
                   const void *tail, size_t tail_size);

// Runs all that was waiting. Only the owner's thread calls it.
void mailbox_deliver(Mailbox *mailbox);

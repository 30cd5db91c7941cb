#include "outbox.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

bool outbox_put(Outbox *outbox, const uint8_t *bytes, size_t size) {
    assert(size <= CLIENT_MESSAGE_BYTES_MAX);
    if (!outbox->ring) outbox->ring = malloc(UNHEARD_MESSAGES_MAX * sizeof(SentMessage));
    if (!outbox->ring) return false;
    if (outbox_count(outbox) == UNHEARD_MESSAGES_MAX) outbox->first++;
    SentMessage *message = &outbox->ring[outbox->next++ % UNHEARD_MESSAGES_MAX];
    message->size = (uint16_t)size;
    memcpy(message->bytes, bytes, size);
    return true;
}

void outbox_acknowledge(Outbox *outbox, uint32_t heard) {
    if (outbox->next - heard <= outbox_count(outbox))
        outbox->first = heard;
    else
        outbox_restart(outbox, heard);
}

void outbox_restart(Outbox *outbox, uint32_t heard) {
    outbox->first = outbox->next = heard;
}

void outbox_free(Outbox *outbox) {
    free(outbox->ring);
}

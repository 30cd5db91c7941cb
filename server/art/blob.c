#include "art/blob.h"

#include <pthread.h>
#include <stdlib.h>

// A worker may let go of a level in its tick, so nothing slow happens under the lock.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Blob *shelves[UINT8_MAX + 1]; // by the digest's first byte

Blob *blob_share(Bytes *bytes) {
    Blob *fresh = malloc(sizeof *fresh);
    if (!fresh) {
        bytes_free(bytes);
        return NULL;
    }
    *fresh = (Blob){level_digest((const uint8_t *)bytes->data, bytes->size), *bytes};
    *bytes = (Bytes){0};
    pthread_mutex_lock(&lock);
    Blob **place = &shelves[fresh->digest.bytes[0]];
    while (*place && !digests_match(&(*place)->digest, &fresh->digest))
        place = &(*place)->next;
    Blob *blob = *place ? *place : (*place = fresh);
    blob->holders++;
    pthread_mutex_unlock(&lock);
    if (blob == fresh) return blob;
    bytes_free(&fresh->bytes);
    free(fresh);
    return blob;
}

void blob_release(Blob *blob) {
    if (!blob) return;
    pthread_mutex_lock(&lock);
    Blob **place = &shelves[blob->digest.bytes[0]];
    while (*place != blob)
        place = &(*place)->next;
    bool is_last = --blob->holders == 0;
    if (is_last) *place = blob->next;
    pthread_mutex_unlock(&lock);
    if (!is_last) return;
    bytes_free(&blob->bytes);
    free(blob);
}

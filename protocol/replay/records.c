#include "replay/records.h"

#include <stdlib.h>

enum { MAGIC_BYTES = 8, SIZE_BYTES_MAX = 5, FRAMING_BYTES_MAX = 1 + SIZE_BYTES_MAX };

static const uint8_t HEADER[REPLAY_HEADER_BYTES] = {
    'G', 'N', 'R', 'E', 'P', 'L', 'A', 'Y', REPLAY_FORMAT_VERSION & 0xff, REPLAY_FORMAT_VERSION >> 8};

uint32_t replay_format(const uint8_t *bytes) {
    return bytes[MAGIC_BYTES] | (uint32_t)bytes[MAGIC_BYTES + 1] << 8;
}

const char *replay_header_problem(const uint8_t *bytes, size_t size) {
    static const uint8_t ZSTD_MAGIC[] = {0x28, 0xb5, 0x2f, 0xfd};
    if (size == 0) return "it is empty";
    if (size >= sizeof ZSTD_MAGIC && memcmp(bytes, ZSTD_MAGIC, sizeof ZSTD_MAGIC) == 0)
        return "it is still compressed with zstd";
    if (size < sizeof HEADER || memcmp(bytes, HEADER, MAGIC_BYTES) != 0) return "it is not a Grapnel replay";
    if (replay_format(bytes) > REPLAY_FORMAT_VERSION)
        return "it is in a newer format than this release reads";
    return size > REPLAY_BYTES_MAX ? "it is over the limit of 640 MiB, inflated" : NULL;
}

bool replay_next(ReplayCursor *cursor, ReplayRecord *record) {
    size_t at = cursor->offset + 1;
    uint64_t size = 0;
    for (uint32_t shift = 0;; shift += 7) {
        if (at >= cursor->size || shift == 7 * SIZE_BYTES_MAX) return false;
        size |= (uint64_t)(cursor->bytes[at] & 0x7f) << shift;
        if (!(cursor->bytes[at++] & 0x80)) break;
    }
    if (size > cursor->size - at) return false;
    *record = (ReplayRecord){cursor->bytes[cursor->offset], stream_reader(cursor->bytes + at, (size_t)size)};
    cursor->offset = at + (size_t)size;
    cursor->tick += record->type == REPLAY_STEP;
    return true;
}

static bool reserve(ReplayBuffer *buffer, size_t size) {
    if (buffer->failed || size <= buffer->capacity - buffer->size) return !buffer->failed;
    size_t capacity = 2 * buffer->size + size;
    uint8_t *bytes = realloc(buffer->bytes, capacity);
    buffer->failed = !bytes;
    if (!bytes) return false;
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

void replay_write_header(ReplayBuffer *buffer) {
    if (!reserve(buffer, sizeof HEADER)) return;
    memcpy(buffer->bytes + buffer->size, HEADER, sizeof HEADER);
    buffer->size += sizeof HEADER;
}

// There must be room.
static void append_framing(ReplayBuffer *buffer, ReplayRecordType type, size_t size) {
    buffer->bytes[buffer->size++] = (uint8_t)type;
    for (; size > 0x7f; size >>= 7)
        buffer->bytes[buffer->size++] = (uint8_t)(size | 0x80);
    buffer->bytes[buffer->size++] = (uint8_t)size;
}

// The bytes may lie in the room that they go to.
static void append(ReplayBuffer *buffer, ReplayRecordType type, const void *bytes, size_t size) {
    append_framing(buffer, type, size);
    if (size) memmove(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

void replay_write_framing(ReplayBuffer *buffer, ReplayRecordType type, size_t size) {
    if (reserve(buffer, FRAMING_BYTES_MAX)) append_framing(buffer, type, size);
}

void replay_write_bytes(ReplayBuffer *buffer, ReplayRecordType type, const void *bytes, size_t size) {
    if (reserve(buffer, FRAMING_BYTES_MAX + size)) append(buffer, type, bytes, size);
}

Stream replay_begin_record(ReplayBuffer *buffer, size_t bytes_max) {
    if (!reserve(buffer, FRAMING_BYTES_MAX + bytes_max)) return stream_writer(NULL, 0);
    return stream_writer(buffer->bytes + buffer->size + FRAMING_BYTES_MAX, bytes_max);
}

void replay_end_record(ReplayBuffer *buffer, ReplayRecordType type, const Stream *body) {
    buffer->failed |= body->failed;
    if (!buffer->failed) append(buffer, type, body->data, stream_bytes_used(body));
}

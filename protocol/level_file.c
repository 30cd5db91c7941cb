#include "level_file.h"

#include <stdlib.h>

#include "handshake.h"

enum {
    MAGIC_BYTES = 8,
    HASH_BYTES = 8,
    HEADER_BYTES_MAX = SERVER_MESSAGE_BYTES_MAX + SCRIPT_SOURCE_BYTES_MAX
};

static const char MAGIC[MAGIC_BYTES] = "GNLEVEL";

static void serialize_rules(Stream *stream, const Ruleset *ruleset, LevelFile *file) {
    file->tick_rate = stream_u16(stream, (uint16_t)file->tick_rate);
    stream_require(stream, file->tick_rate >= TICK_RATE_MIN && file->tick_rate <= TICK_RATE_MAX);
    tuning_serialize(stream, ruleset, &file->tuning);
}

uint8_t *level_file_write(const LevelFile *file, size_t *size) {
    uint8_t *bytes = malloc(HEADER_BYTES_MAX + file->level_size + HASH_BYTES);
    if (!bytes) return NULL;
    memcpy(bytes, MAGIC, MAGIC_BYTES);
    Stream header = stream_writer(bytes + MAGIC_BYTES, HEADER_BYTES_MAX - MAGIC_BYTES);
    LevelFile rules = *file;
    stream_u16(&header, LEVEL_FILE_FORMAT);
    const RulesetScript *script = file->tuning.ruleset->script;
    stream_u32(&header, script ? script->size : 0);
    if (script) stream_bytes(&header, (void *)script->source, script->size);
    serialize_rules(&header, file->tuning.ruleset, &rules);
    assert(!header.failed);
    size_t level_at = MAGIC_BYTES + stream_bytes_used(&header), hash_at = level_at + file->level_size;
    memcpy(bytes + level_at, file->level, file->level_size);
    Stream footer = stream_writer(bytes + hash_at, HASH_BYTES);
    stream_u64(&footer, level_hash(bytes, hash_at));
    *size = hash_at + HASH_BYTES;
    return bytes;
}

const char *level_file_open(LevelFile *file, const uint8_t *bytes, size_t size) {
    *file = (LevelFile){0};
    if (!bytes || size < MAGIC_BYTES || memcmp(bytes, MAGIC, MAGIC_BYTES) != 0)
        return "it is not an offline level; grapnel-sim compile makes one";
    if (size > HEADER_BYTES_MAX + LEVEL_BYTES_MAX) return "it is over 512 MiB";
    if (size < MAGIC_BYTES + HASH_BYTES) return "it is cut short";
    size_t hash_at = size - HASH_BYTES;
    Stream header = stream_reader(bytes + MAGIC_BYTES, hash_at - MAGIC_BYTES);
    uint16_t format = stream_u16(&header, 0);
    if (format > LEVEL_FILE_FORMAT) return "it is in a newer format than this library reads";
    Stream footer = stream_reader(bytes + hash_at, HASH_BYTES);
    if (stream_u64(&footer, 0) != level_hash(bytes, hash_at)) return "it is damaged or cut short";
    file->game_size = format > 1 ? stream_u32(&header, 0) : 0;
    size_t game_at = stream_bytes_used(&header);
    if (header.failed || file->game_size > header.size - game_at) return "its game is cut short";
    file->game = header.data + game_at;
    file->rules = stream_reader(file->game + file->game_size, header.size - game_at - file->game_size);
    return NULL;
}

const char *level_file_read(LevelFile *file, const Ruleset *ruleset) {
    Stream header = file->rules;
    serialize_rules(&header, ruleset, file);
    if (header.failed) return "its tick rate or its tuning is malformed";
    file->level = header.data + stream_bytes_used(&header);
    file->level_size = header.size - stream_bytes_used(&header);
    return NULL;
}

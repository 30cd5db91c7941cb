#include "handshake.h"

#include "plain_text.h"

enum { WIRE_KEYS_MAX = 1024 };

void hello_serialize(Stream *stream, Hello *hello) {
    message_type_serialize(stream, MESSAGE_HELLO);
    hello->protocol_version = stream_u16(stream, (uint16_t)hello->protocol_version);
    if (hello->protocol_version != PROTOCOL_VERSION) return;
    hello->simulation_version = stream_u16(stream, (uint16_t)hello->simulation_version);
    stream_bytes(stream, hello->resume_token, RESUME_TOKEN_BYTES);
    plain_text_serialize(stream, hello->name, PLAYER_NAME_MAX);
    hello->spectator = stream_bool(stream, hello->spectator);
    stream_text(stream, hello->room, ROOM_NAME_MAX);
    stream_text(stream, hello->token, CONNECT_TOKEN_MAX);
    stream_text(stream, hello->password, PASSWORD_MAX);
    hello->has_player_key = stream_bool(stream, hello->has_player_key);
    if (hello->has_player_key) stream_bytes(stream, hello->player_key, KEY_BYTES);
}

bool hello_read(Hello *hello, const uint8_t *bytes, size_t size, CloseReason *refusal) {
    Stream stream = stream_reader(bytes, size);
    *hello = (Hello){0};
    hello_serialize(&stream, hello);
    *refusal = stream.failed ? CLOSE_BAD_HELLO : CLOSE_PROTOCOL_VERSION;
    return !stream.failed && hello->protocol_version == PROTOCOL_VERSION;
}

void tuning_serialize(Stream *stream, const Ruleset *ruleset, Tuning *tuning) {
    uint32_t count = stream_count(stream, ruleset->key_count, WIRE_KEYS_MAX);
    if (!stream->writing) *tuning = tuning_default(ruleset);
    for (uint32_t i = 0; i < count && !stream->failed; i++) {
        char name[TUNING_NAME_MAX + 1] = "";
        if (stream->writing) strncpy(name, ruleset->keys[i].name, TUNING_NAME_MAX);
        stream_text(stream, name, TUNING_NAME_MAX);
        double value = stream_real(stream, stream->writing ? tuning->values[i] : 0);
        const TuningKey *key = stream->writing ? NULL : ruleset_key(ruleset, name);
        if (key) tuning_set(tuning, key, value); // a value outside our range leaves the default
    }
}

void game_offer_serialize(Stream *stream, GameOffer *offer) {
    message_type_serialize(stream, MESSAGE_GAME);
    stream_bytes(stream, offer->digest.bytes, SHA256_BYTES);
    offer->size = stream_count(stream, offer->size, SCRIPT_SOURCE_BYTES_MAX);
    offer->level_number = stream_u16(stream, offer->level_number);
    stream_require(stream, offer->size > 0);
}

bool welcome_is_for_game(const uint8_t *bytes, size_t size) {
    return size > 1 && bytes[1];
}

void welcome_serialize(Stream *stream, const Ruleset *ruleset, Welcome *welcome, Schema *schema) {
    message_type_serialize(stream, MESSAGE_WELCOME);
    stream_u8(stream, ruleset->script != NULL);
    welcome->simulation_version = stream_u16(stream, (uint16_t)welcome->simulation_version);
    welcome->tick_rate = stream_count(stream, welcome->tick_rate, TICK_RATE_MAX);
    welcome->snapshot_rate = stream_count(stream, welcome->snapshot_rate, welcome->tick_rate);
    if (!stream_require(stream, welcome->tick_rate >= TICK_RATE_MIN && welcome->snapshot_rate > 0)) return;
    welcome->input_rate = stream_count(stream, welcome->input_rate, welcome->tick_rate);
    welcome->tick = stream_u64(stream, welcome->tick);
    // Clients keep time in doubles, and count back from a tick.
    stream_require(stream, welcome->tick < UINT64_C(1) << 44);
    welcome->rewind_ticks_max = stream_count(stream, welcome->rewind_ticks_max, UINT16_MAX / LAG_STEPS);
    stream_bytes(stream, welcome->resume_token, RESUME_TOKEN_BYTES);
    welcome->messages_heard = stream_u32(stream, welcome->messages_heard);
    stream_bytes(stream, welcome->level_digest.bytes, SHA256_BYTES);
    welcome->level_size = stream_count(stream, welcome->level_size, LEVEL_BYTES_MAX);
    welcome->level_number = stream_u16(stream, welcome->level_number);
    welcome->ruleset_hash = stream_u32(stream, ruleset_hash(ruleset));
    tuning_serialize(stream, ruleset, &welcome->tuning);
    schema_serialize(stream, schema, ruleset, welcome->tick_rate);
}

void level_progress_serialize(Stream *stream, LevelProgress *progress) {
    message_type_serialize(stream, MESSAGE_LEVEL_PROGRESS);
    progress->wanted = stream_bool(stream, progress->wanted);
    progress->received = stream_u32(stream, progress->received);
    progress->level_number = stream_u16(stream, progress->level_number);
    progress->probe_count = stream_u8(stream, progress->probe_count);
    progress->probe_number = stream_u8(stream, progress->probe_number);
    progress->probe_delay_ms = stream_u16(stream, progress->probe_delay_ms);
}

void level_probe_serialize(Stream *stream, LevelProbe *probe) {
    message_type_serialize(stream, MESSAGE_LEVEL_PROBE);
    probe->number = stream_u8(stream, probe->number);
    probe->time_ms = stream_u16(stream, probe->time_ms);
}

void ready_serialize(Stream *stream, Ready *ready) {
    message_type_serialize(stream, MESSAGE_READY);
    ready->level_number = stream_u16(stream, ready->level_number);
    ready->has_other_ruleset = stream_bool(stream, ready->has_other_ruleset);
}

void tuning_change_serialize(Stream *stream, const Ruleset *ruleset, TuningChange *change) {
    message_type_serialize(stream, MESSAGE_TUNING);
    change->tick = stream_u64(stream, change->tick);
    tuning_serialize(stream, ruleset, &change->tuning);
}

#include "replay/setup.h"

#include "handshake.h"

// By their numbers in format 1, which does not name them.
static const char *const FORMAT_1_EVENTS[] = {"hook_attached",
                                              "hook_refused",
                                              "hook_released",
                                              "hook_missed",
                                              "squeezed",
                                              "hurt",
                                              "died",
                                              "respawned",
                                              "bullet_fired",
                                              "bullet_hit",
                                              "aircraft_boarded",
                                              "aircraft_left",
                                              "aircraft_destroyed",
                                              "boomerang_thrown",
                                              "boomerang_hit",
                                              "boomerang_bounced",
                                              "boomerang_caught",
                                              "boomerang_replaced",
                                              "bomb_exploded",
                                              "volume_entered",
                                              "volume_left",
                                              NULL};

void replay_setup_serialize(Stream *stream, const Ruleset *ruleset, ReplaySetup *setup, Schema *schema) {
    stream_text(stream, setup->release, REPLAY_RELEASE_MAX);
    stream_text(stream, setup->room, ROOM_NAME_MAX);
    setup->unix_time = stream_u64(stream, setup->unix_time);
    setup->simulation_version = stream_u16(stream, (uint16_t)setup->simulation_version);
    setup->tick_rate = stream_count(stream, setup->tick_rate, TICK_RATE_MAX);
    setup->view_rate = stream_count(stream, setup->view_rate, setup->tick_rate);
    setup->first_tick = stream_u64(stream, setup->first_tick);
    // A viewer keeps time in doubles, and tick 0 is no tick.
    stream_require(stream, setup->first_tick > 0 && setup->first_tick < UINT64_C(1) << 44);
    if (!stream_require(stream, setup->tick_rate >= TICK_RATE_MIN && setup->view_rate > 0)) return;
    tuning_serialize(stream, ruleset, &setup->tuning);
    if (setup->format == 1)
        schema_read_unnamed(stream, schema, ruleset, setup->tick_rate, FORMAT_1_EVENTS);
    else
        schema_serialize(stream, schema, ruleset, setup->tick_rate);
}

static bool find(ReplayCursor *cursor, ReplayRecordType type, ReplayRecord *record) {
    while (replay_next(cursor, record))
        if (record->type == type) return true;
    return false;
}

const uint8_t *replay_game(const uint8_t *bytes, size_t size, size_t *source_size) {
    if (replay_header_problem(bytes, size)) return NULL;
    ReplayCursor cursor = {bytes, size, REPLAY_HEADER_BYTES, 0};
    ReplayRecord game;
    if (!find(&cursor, REPLAY_GAME, &game)) return NULL;
    *source_size = game.body.size;
    return game.body.data;
}

const char *replay_open(Replay *replay, Schema *schema, const Ruleset *ruleset, const uint8_t *bytes,
                        size_t size) {
    *replay = (Replay){0};
    const char *problem = replay_header_problem(bytes, size);
    if (problem) return problem;
    ReplayCursor cursor = {bytes, size, REPLAY_HEADER_BYTES, 0};
    ReplayRecord setup, level, end;
    if (!find(&cursor, REPLAY_SETUP, &setup) || !find(&cursor, REPLAY_LEVEL, &level))
        return "it ends before the match begins";
    replay->setup.format = replay_format(bytes);
    replay_setup_serialize(&setup.body, ruleset, &replay->setup, schema);
    if (setup.body.failed) return "its setup is damaged";
    replay->level = level.body.data;
    replay->level_size = (uint32_t)level.body.size;
    cursor.tick = replay->setup.first_tick;
    replay->start = cursor;
    replay->finished = find(&cursor, REPLAY_END, &end);
    replay->last_tick = cursor.tick;
    replay->start.size = cursor.offset;
    return NULL;
}

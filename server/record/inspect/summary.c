#include "record/inspect/summary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "base/json_writer.h"
#include "base/text.h"
#include "level_codec.h"
#include "replay/command_codec.h"
#include "talk.h"

// Stays beyond these are counted, and not listed.
enum { STAYS_MAX = 100000, STAYS_PRINTED_MAX = 100, PRINTABLE_SIZE = 4 * LEVEL_NAME_MAX + 1 };

typedef struct {
    RosterEntry who;
    double from, to;
    bool is_bot;
} Stay;

typedef struct {
    const Replay *replay;
    size_t file_bytes;
    char level[LEVEL_NAME_MAX + 1], level_hash[17], started[32];
    double seconds;
    uint32_t player_count, present, most_present, chat_lines, tuning_changes;
    Stay stays[STAYS_MAX];
    Stay *current[ENTITIES_PER_KIND_MAX]; // by player index
} Summary;

static void note_player(Summary *summary, const RosterEntry *entry, bool is_bot, double seconds) {
    Stay **current = &summary->current[id_index(entry->player)];
    if (*current && (*current)->who.player == entry->player) return;
    if (++summary->present > summary->most_present) summary->most_present = summary->present;
    *current = summary->player_count < STAYS_MAX ? &summary->stays[summary->player_count] : NULL;
    summary->player_count++;
    if (*current) **current = (Stay){*entry, seconds, summary->seconds, is_bot};
}

static void note_roster(Summary *summary, Stream *body, double seconds) {
    Roster roster = {0};
    roster_serialize(body, &roster);
    bool is_bot = stream_bits_left(body) >= 8 && stream_u8(body, 0) == ROSTER_BOT_MARK;
    for (uint32_t i = 0; i < roster.count && !body->failed; i++)
        note_player(summary, &roster.entries[i], is_bot, seconds);
}

static void note_command(Summary *summary, Stream *body, double seconds) {
    Command command = {0};
    command_serialize(body, summary->replay->setup.tuning.ruleset, &command);
    summary->tuning_changes += command.type == COMMAND_SET_TUNING;
    if (command.type != COMMAND_REMOVE || id_kind(command.subject) != KIND_PLAYER) return;
    Stay *stay = summary->current[id_index(command.subject)];
    if (stay) stay->to = seconds;
    if (summary->present) summary->present--;
}

static bool gather(Summary *summary, Error *error) {
    const Replay *replay = summary->replay;
    const char *problem = NULL;
    Level *level = level_decode(replay->level, replay->level_size, &problem);
    if (!level) return FAIL(error, "its level cannot be used: %s", problem);
    memcpy(summary->level, level->source.name, sizeof summary->level);
    level_destroy(level);
    snprintf(summary->level_hash, sizeof summary->level_hash, "%016" PRIx64,
             level_hash(replay->level, replay->level_size));
    time_t time = (time_t)(replay->setup.unix_time % (UINT64_C(1) << 37));
    struct tm parts;
    if (gmtime_r(&time, &parts))
        strftime(summary->started, sizeof summary->started, "%Y-%m-%dT%H:%M:%SZ", &parts);
    summary->seconds = replay_seconds_at(replay, replay->last_tick);

    ReplayCursor cursor = replay->start;
    for (ReplayRecord record; replay_next(&cursor, &record);) {
        double seconds = replay_seconds_at(replay, cursor.tick);
        if (record.type == REPLAY_ROSTER) note_roster(summary, &record.body, seconds);
        if (record.type == REPLAY_COMMAND) note_command(summary, &record.body, seconds);
        summary->chat_lines += record.type == REPLAY_CHAT;
    }
    return true;
}

static void put_chat(JsonWriter *json, const Replay *replay) {
    json_open_list(json, "chat");
    ReplayCursor cursor = replay->start;
    for (ReplayRecord record; replay_next(&cursor, &record);) {
        if (record.type != REPLAY_CHAT) continue;
        ChatLine line = {0};
        chat_serialize(&record.body, &line);
        json_open_object(json, NULL);
        json_put_number(json, "at", replay_seconds_at(replay, cursor.tick));
        json_put_text(json, "name", line.speaker.name);
        json_put_text(json, "text", line.text);
        json_close_object(json);
    }
    json_close_list(json);
}

static void print_json(const Summary *summary, FILE *out) {
    const ReplaySetup *setup = &summary->replay->setup;
    JsonWriter json = {out};
    json_open_object(&json, NULL);
    json_put_integer(&json, "format", setup->format);
    json_put_text(&json, "version", setup->release);
    json_put_integer(&json, "simulation_version", setup->simulation_version);
    json_put_text(&json, "level", summary->level);
    json_put_text(&json, "level_hash", summary->level_hash);
    json_put_text(&json, "room", setup->room);
    json_put_text(&json, "started", summary->started);
    json_put_number(&json, "seconds", summary->seconds);
    json_put_integer(&json, "tick_rate", setup->tick_rate);
    json_put_integer(&json, "first_tick", (int64_t)setup->first_tick);
    json_put_integer(&json, "last_tick", (int64_t)summary->replay->last_tick);
    json_put_bool(&json, "finished", summary->replay->finished);
    json_put_integer(&json, "bytes", (int64_t)summary->file_bytes);
    json_put_integer(&json, "tuning_changes", summary->tuning_changes);
    json_put_integer(&json, "player_count", summary->player_count);
    json_put_integer(&json, "most_players", summary->most_present);
    json_open_list(&json, "players");
    for (uint32_t i = 0; i < summary->player_count && i < STAYS_MAX; i++) {
        json_open_object(&json, NULL);
        json_put_text(&json, "name", summary->stays[i].who.name);
        json_put_bool(&json, "bot", summary->stays[i].is_bot);
        json_put_number(&json, "from", summary->stays[i].from);
        json_put_number(&json, "to", summary->stays[i].to);
        json_close_object(&json);
    }
    json_close_list(&json);
    put_chat(&json, summary->replay);
    json_close_object(&json);
}

typedef struct {
    char text[PRINTABLE_SIZE];
} Printable;

static Printable printable(const char *text) {
    Printable result;
    text_printable(result.text, sizeof result.text, text[0] ? text : "(no name)");
    return result;
}

static void print_text(const Summary *summary, FILE *out) {
    const ReplaySetup *setup = &summary->replay->setup;
    fprintf(out, "level     %s (%s)\n", printable(summary->level).text, summary->level_hash);
    fprintf(out, "room      %s\n", printable(setup->room).text);
    fprintf(out, "started   %s\n", summary->started);
    fprintf(out, "length    %.1f s: ticks %" PRIu64 " to %" PRIu64 " at %u Hz\n", summary->seconds,
            setup->first_tick, summary->replay->last_tick, setup->tick_rate);
    fprintf(out, "file      %zu bytes, %s\n", summary->file_bytes,
            summary->replay->finished ? "finished" : "still being written, or cut short");
    fprintf(out, "recorded  by release %s, simulation version %u\n", printable(setup->release).text,
            setup->simulation_version);
    fprintf(out, "tuning    %u change%s\n", summary->tuning_changes, summary->tuning_changes == 1 ? "" : "s");
    fprintf(out, "chat      %u line%s\n", summary->chat_lines, summary->chat_lines == 1 ? "" : "s");
    fprintf(out, "players   %u, at most %u at once\n", summary->player_count, summary->most_present);
    for (uint32_t i = 0; i < summary->player_count && i < STAYS_PRINTED_MAX; i++)
        fprintf(out, "  %6.1f to %6.1f s  %s%s\n", summary->stays[i].from, summary->stays[i].to,
                printable(summary->stays[i].who.name).text, summary->stays[i].is_bot ? " (bot)" : "");
    if (summary->player_count > STAYS_PRINTED_MAX)
        fprintf(out, "  and %u more, which --json lists\n", summary->player_count - STAYS_PRINTED_MAX);
}

bool replay_print_summary(const Replay *replay, size_t file_bytes, bool json, FILE *out, Error *error) {
    Summary *summary = calloc(1, sizeof *summary);
    if (!summary) return FAIL(error, "out of memory");
    summary->replay = replay;
    summary->file_bytes = file_bytes;
    bool gathered = gather(summary, error);
    if (gathered) (json ? print_json : print_text)(summary, out);
    free(summary);
    return gathered;
}

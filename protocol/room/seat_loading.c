// From the welcome to playing: the downloads of the game and the level, their deadlines, and the player's
// arrival.
#include "room/room_state.h"

#include "simulation/simulation.h"

#define LOADING_SILENCE_SECONDS 10.0
// A client answers nothing while it indexes a level. This is for a machine ten times slower than most.
#define BUILDING_SECONDS_PER_TRIANGLE 15e-6
// In all it has this long, and the time that the level takes at the slowest rate.
#define LOADING_SECONDS 120.0
#define LOADING_BYTES_PER_SECOND_MIN 8192.0

static void send_welcome(Room *room, const Seat *seat) {
    Welcome welcome = {
        .simulation_version = SIMULATION_VERSION,
        .tick_rate = room->world->tick_rate,
        .snapshot_rate = room->options.snapshot_rate,
        .input_rate = room->options.input_rate,
        .tick = room->world->tick,
        .rewind_ticks_max = room->rewind_ticks_max,
        .messages_heard = seat->messages_heard,
        .level_digest = room->options.compiled->digest,
        .level_size = room->options.compiled->size,
        .level_number = room->level_number,
        .tuning = room->world->tuning,
    };
    memcpy(welcome.resume_token, seat->resume_token, RESUME_TOKEN_BYTES);
    uint8_t buffer[SERVER_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    welcome_serialize(&stream, room->world->ruleset, &welcome, (Schema *)room->source.store->schema);
    seat_send(room, seat, CHANNEL_RELIABLE, &stream);
}

static void offer_game(Room *room, const Seat *seat) {
    uint8_t buffer[64];
    Stream stream = stream_writer(buffer, sizeof buffer);
    game_offer_serialize(&stream, &(GameOffer){room->game.digest, room->game.size, room->level_number});
    seat_send(room, seat, CHANNEL_RELIABLE, &stream);
}

static const CompiledLevel *being_loaded(const Room *room, const Seat *seat) {
    return seat->session.loads_game ? &room->game : room->options.compiled;
}

static double building_seconds(const Room *room) {
    const Level *level = room->options.level;
    return BUILDING_SECONDS_PER_TRIANGLE * (double)level_source_triangles(&level->source);
}

static void set_patience(const Room *room, const Seat *seat, double seconds) {
    const RoomHost *host = &room->options.host;
    if (host->set_patience) host->set_patience(host->context, seat->connection.peer, seconds);
}

void seat_welcome(Room *room, Seat *seat) {
    download_stop(&seat->level.download);
    seat->level = (LevelDownload){0};
    seat->session = (Session){.welcomed_tick = room->world->tick};
    seat->state = SEAT_LOADING;
    seat->deadline_tick = room_tick_in(room, LOADING_SILENCE_SECONDS + building_seconds(room));
    set_patience(room, seat, LOADING_SILENCE_SECONDS + building_seconds(room));
    seat->session.loads_game = room->game.size && !digests_match(&seat->connection.game, &room->game.digest);
    if (seat->session.loads_game) {
        seat->connection.game = (LevelDigest){0};
        offer_game(room, seat);
        return;
    }
    send_welcome(room, seat);
    if (room->problem[0] || !digest_is_zero(&room->options.art)) seat_send_bulletin(room, seat);
    seat_announce_tuning(room, seat);
}

static void send_probe(Room *room, Seat *seat) {
    uint8_t buffer[8];
    Stream stream = stream_writer(buffer, sizeof buffer);
    level_probe_serialize(&stream,
                          &(LevelProbe){++seat->level.probes_sent,
                                        (uint16_t)(uint64_t)(room->options.host.downloads->now * 1000)});
    seat_send(room, seat, CHANNEL_UNRELIABLE, &stream);
}

// Ahead of the chunks a probe finds the standing queue, and behind them what a full buffer drops.
static void send_chunks(Download *download, uint32_t size) {
    Seat *seat = (Seat *)((char *)download - offsetof(Seat, level));
    Room *room = seat->level.room;
    bool probe_leads = seat->level.probes_sent % 2 == 0;
    if (probe_leads) send_probe(room, seat);
    for (uint32_t done = 0; done < size; done += DOWNLOAD_PIECE_BYTES) {
        uint8_t chunk[1 + DOWNLOAD_PIECE_BYTES] = {MESSAGE_LEVEL_CHUNK};
        uint32_t part = (uint32_t)min_of(size - done, DOWNLOAD_PIECE_BYTES);
        memcpy(chunk + 1, being_loaded(room, seat)->bytes + download->sent + done, part);
        room->options.host.send(room->options.host.context, seat->connection.peer, CHANNEL_RELIABLE, chunk,
                                1 + part);
    }
    if (!probe_leads) send_probe(room, seat);
}

static void note_probes(LevelDownload *level, const LevelProgress *progress) {
    if (!progress->probe_count) return;
    if (!level->has_delay) level->first_delay_ms = progress->probe_delay_ms;
    level->has_delay = true;
    download_note_delay(&level->download,
                        (int16_t)(progress->probe_delay_ms - level->first_delay_ms) / 1000.0);
    uint32_t sent = (uint8_t)(progress->probe_number - level->probe_reported);
    level->probe_reported = progress->probe_number;
    download_note_probes(&level->download, sent, (uint32_t)max_of((double)sent - progress->probe_count, 0));
}

static void take_progress(Room *room, Seat *seat, const LevelProgress *progress) {
    LevelDownload *level = &seat->level;
    Download *download = &level->download;
    double spent = (double)(room->world->tick - seat->session.welcomed_tick) / room->world->tick_rate;
    if (progress->wanted && !download->shared) {
        *level = (LevelDownload){
            {send_chunks, being_loaded(room, seat)->size, LEVEL_BYTES_IN_FLIGHT}, room, spent};
        download_start(room->options.host.downloads, download);
    }
    download_confirm(download, progress->received);
    note_probes(level, progress);
    // A download has the time that its bytes have earned, and that it has waited for its turn. One that goes
    // by another road cannot be watched.
    uint32_t bytes = progress->wanted ? download->confirmed : being_loaded(room, seat)->size;
    if (spent - level->asked_seconds - download->waited <
        LOADING_SECONDS + bytes / LOADING_BYTES_PER_SECOND_MIN)
        seat->deadline_tick = room_tick_in(room, LOADING_SILENCE_SECONDS + building_seconds(room));
}

void seat_add_player(Room *room, Seat *seat) {
    seat->player = world_add_player(room->world); // there is one for every seat
    uint32_t index = id_index(seat->player->entity.id);
    recorder_note_join(room->options.recorder, seat->player->entity.id, seat->name, seat->is_bot);
    seat->name_is_news = room->has_new_names = true;
    room->inputs[index] = (Input){0};
    room->seat_of_player[index] = seat;
}

static void take_control(Room *room, Seat *seat) {
    if (!seat->player) seat_add_player(room, seat);
    input_buffer_reset(&seat->inputs, &room->backlogs, room->world->tick + 1,
                       aim_from_degrees(seat->player->aim_yaw, seat->player->aim_pitch));
    seat_start_agreement(room, seat);
}

static void start_playing(Room *room, Seat *seat) {
    bool enters = !seat->spectator && !seat->player;
    if (!seat->spectator) take_control(room, seat);
    seat->state = SEAT_PLAYING;
    set_patience(room, seat, 0);
    entity_feed_reset(seat->entities = &room->feeds[seat - room->seats], &room->source);
    event_feed_reset(&seat->events, &room->backlogs);
    link_meter_start(&seat->connection.meter, room->world->tick);
    seat_send_roster(room, seat);
    seat_send_standings(room, seat);
    bool arrives = !seat->connection.has_played, returns = seat->joined;
    seat->joined = seat->connection.has_played = true;
    if (arrives) seat_notify(room, seat, (Notice){returns ? NOTICE_RESUMED : NOTICE_JOINED});
    if (enters && room->referee)
        room->referee->join(room->referee->context, seat->player, seat->name, seat->id);
}

void seat_hold(Seat *seat) {
    seat->connection.held = true;
}

void room_release(Room *room, Seat *seat) {
    seat->connection.held = false;
    if (seat->state == SEAT_LOADING && seat->session.is_ready) start_playing(room, seat);
}

static void take_ready(Room *room, Seat *seat) {
    if (seat->session.loads_game) {
        seat->connection.game = room->game.digest;
        seat_welcome(room, seat);
        return;
    }
    if (seat->session.is_ready) return;
    seat->session.is_ready = true;
    download_stop(&seat->level.download);
    if (seat->connection.held)
        seat_notify(room, seat, (Notice){NOTICE_HELD});
    else
        start_playing(room, seat);
}

void seat_receive_loading(Room *room, Seat *seat, Stream *stream) {
    if (stream->data[0] == MESSAGE_READY) {
        Ready ready = {0};
        ready_serialize(stream, &ready);
        if (ready.level_number != room->level_number || stream->failed) return;
        seat->connection.other_simulation |= ready.has_other_ruleset;
        if (ready.has_other_ruleset && room->options.refuse_other_simulations)
            seat_dismiss_in(room, seat, 0, CLOSE_SIMULATION_VERSION);
        else
            take_ready(room, seat);
        return;
    }
    LevelProgress progress = {0};
    level_progress_serialize(stream, &progress);
    if (!stream->failed && progress.level_number == room->level_number && !seat->session.is_ready)
        take_progress(room, seat, &progress);
}

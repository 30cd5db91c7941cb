// A client that shows a replay. It has a spectator's match, and fills it from records in place of a
// connection. Nothing is simulated, so a replay from any release plays, and its game is never run.
#include <stdio.h>
#include <stdlib.h>

#include "client_state.h"
#include "level_codec.h"
#include "replay/command_codec.h"
#include "replay/setup.h"

#define SPEED_MAX 64.0
// An update that goes further is a seek, and skips the events on the way.
#define PLAYED_SECONDS_MAX 8.0

typedef struct {
    StandIn stand_in;
    uint8_t *bytes;
    Replay replay;
    double time; // in ticks
    double speed;
    ReplayCursor happenings; // after the last record at or before `time`
    ReplayCursor views;      // a record further, so that there is a view to blend toward
} ReplayViewer;

static void destroy(StandIn *stand_in) {
    free(((ReplayViewer *)stand_in)->bytes);
    free(stand_in);
}

static ReplayViewer *viewer_of(const gn_client *client) {
    return (ReplayViewer *)client->stand_in;
}

static void refuse(gn_client *client, const char *part, const char *problem) {
    char why[sizeof client->message];
    snprintf(why, sizeof why, "%s cannot be played: %s", part, problem);
    client_close(client, GN_CLOSE_BAD_REPLAY, why);
}

static void run_out_of_memory(gn_client *client) {
    client_close(client, GN_CLOSE_NO_MEMORY, "out of memory");
}

static void read_views(gn_client *client) {
    ReplayViewer *viewer = viewer_of(client);
    Replica *replica = &client->match->replica;
    ReplayRecord record;
    while ((double)replica->newest_tick <= viewer->time && replay_next(&viewer->views, &record)) {
        if (record.type != REPLAY_VIEWS && record.type != REPLAY_WHOLE_VIEWS) continue;
        client->stats.entities_seen += replica_read(replica, &record.body, viewer->views.tick);
        client->stats.snapshots++;
        if (!record.body.failed) continue;
        char problem[64];
        snprintf(problem, sizeof problem, "it is damaged at %.1f s",
                 replay_seconds_at(&viewer->replay, viewer->views.tick));
        refuse(client, "the replay", problem);
        return;
    }
}

static void take_events(gn_client *client, Stream *body) {
    while (stream_bool(body, false)) {
        Event event = {0};
        event_serialize(body, &client->match->schema, &event);
        if (!body->failed) event_queue_add_reported(&client->events, &event, &client->match->schema, 0, 0);
    }
}

static void take_command(gn_client *client, Stream *body) {
    Tuning tuning;
    Command command = {.tuning = &tuning};
    command_serialize(body, client->stock, &command);
    if (!body->failed && command.type == COMMAND_SET_TUNING) client->match->prediction.world->tuning = tuning;
}

// Up to the viewer's time. A seek takes only what lasts, and notes where the views can start.
static void read_happenings(gn_client *client, bool seeking) {
    ReplayViewer *viewer = viewer_of(client);
    ReplayCursor next = viewer->happenings;
    for (ReplayRecord record; replay_next(&next, &record) && (double)next.tick <= viewer->time;
         viewer->happenings = next) {
        if (record.type == REPLAY_ROSTER)
            match_receive_roster(client->match, record.body.data, record.body.size);
        if (record.type == REPLAY_VALUES)
            match_receive_values(client->match, record.body.data, record.body.size);
        if (record.type == REPLAY_MODE_MESSAGE && !seeking)
            event_queue_receive_message(&client->events, record.body.data, record.body.size);
        if (record.type == REPLAY_COMMAND) take_command(client, &record.body);
        if (record.type == REPLAY_WHOLE_VIEWS && seeking) viewer->views = viewer->happenings;
        if (record.type == REPLAY_EVENTS && !seeking) take_events(client, &record.body);
        if (record.type == REPLAY_CHAT && !seeking)
            event_queue_receive_chat(&client->events, record.body.data, record.body.size);
    }
}

static void show(gn_client *client, double time, bool seeking) {
    ReplayViewer *viewer = viewer_of(client);
    Match *match = client->match;
    viewer->time = clamp(time, (double)viewer->replay.setup.first_tick, (double)viewer->replay.last_tick);
    read_happenings(client, seeking);
    read_views(client);
    match->timeline.present = match->timeline.view = viewer->time;
    prediction_follow(&match->prediction, viewer->time);
}

// Starts the match again and skips through the records, which is quick enough to need no index.
static void seek(gn_client *client, double time) {
    ReplayViewer *viewer = viewer_of(client);
    client->events.count = 0;
    viewer->happenings = viewer->views = viewer->replay.start;
    match_clear(client->match);
    if (match_init(client->match, client->match_level->level, &client->events, &client->stats)) {
        show(client, time, true);
        return;
    }
    match_destroy(client->match);
    client->match = NULL;
    run_out_of_memory(client);
}

static void advance(gn_client *client, double seconds) {
    const ReplayViewer *viewer = viewer_of(client);
    double played = viewer->speed > 0 ? seconds * viewer->speed : 0;
    double time = viewer->time + played * viewer->replay.setup.tick_rate;
    if (played > PLAYED_SECONDS_MAX)
        seek(client, time);
    else
        show(client, time, false);
}

static bool load_level(gn_client *client, Welcome *welcome) {
    const Replay *replay = &viewer_of(client)->replay;
    welcome->level_size = replay->level_size;
    welcome->level_digest = level_digest(replay->level, replay->level_size);
    client->match_level =
        level_cache_acquire(client->cache, CACHED_LEVEL, &welcome->level_digest, welcome->level_size);
    const char *problem = "out of memory";
    if (client->match_level)
        client->match_level->level = level_decode(replay->level, replay->level_size, &problem);
    if (client->match_level && client->match_level->level) return true;
    refuse(client, "the replay's level", problem);
    return false;
}

// False if it has closed the client.
static bool load(gn_client *client, Match *match, size_t size) {
    Replay *replay = &viewer_of(client)->replay;
    const char *problem = replay_open(replay, &match->schema, client->stock, viewer_of(client)->bytes, size);
    if (problem) {
        refuse(client, "the replay", problem);
        return false;
    }
    match->welcome = (Welcome){
        .tick_rate = replay->setup.tick_rate,
        // A replica allows for lost snapshots when it guesses when a rest ended. Here none is lost.
        .snapshot_rate = replay->setup.view_rate * REST_END_SNAPSHOTS,
        .tuning = replay->setup.tuning,
    };
    match->spectating = match->started = true;
    return load_level(client, &match->welcome);
}

static void start(gn_client *client, const uint8_t *bytes, size_t size) {
    const char *problem = replay_header_problem(bytes, size);
    if (problem) {
        refuse(client, "the replay", problem);
        return;
    }
    viewer_of(client)->bytes = malloc(size);
    Match *match = calloc(1, sizeof *match);
    bool allocated = viewer_of(client)->bytes && match;
    if (allocated)
        memcpy(viewer_of(client)->bytes, bytes, size);
    else
        run_out_of_memory(client);
    if (!allocated || !load(client, match, size)) {
        match_destroy(match);
        return;
    }
    client->match = match;
    client->stats.tick_rate = match->welcome.tick_rate;
    const Replay *replay = &viewer_of(client)->replay;
    if (!replay->finished)
        snprintf(
            client->message, sizeof client->message,
            "the replay breaks off at %.1f s: its file is cut short or damaged, or was still being written",
            replay_seconds_at(replay, replay->last_tick));
    seek(client, 0);
}

gn_client *gn_replay_open(const uint8_t *bytes, size_t size) {
    gn_client *client = client_allocate(NULL);
    ReplayViewer *viewer = malloc(sizeof *viewer);
    if (!client || !viewer) {
        gn_client_destroy(client);
        free(viewer);
        return NULL;
    }
    *viewer = (ReplayViewer){{advance, destroy}, .speed = 1};
    client->stand_in = &viewer->stand_in;
    client->phase = PHASE_PLAYING;
    start(client, bytes, size);
    return client;
}

// NULL unless the client has a replay on view.
static ReplayViewer *viewer_on_view(const gn_client *client) {
    return client->match && client->stand_in && client->stand_in->advance == advance ? viewer_of(client)
                                                                                     : NULL;
}

double gn_replay_duration(const gn_client *client) {
    const ReplayViewer *viewer = viewer_on_view(client);
    return viewer ? replay_seconds_at(&viewer->replay, viewer->replay.last_tick) : 0;
}

double gn_replay_position(const gn_client *client) {
    const ReplayViewer *viewer = viewer_on_view(client);
    return viewer ? (viewer->time - (double)viewer->replay.setup.first_tick) / viewer->replay.setup.tick_rate
                  : 0;
}

void gn_replay_seek(gn_client *client, double seconds) {
    const ReplayViewer *viewer = viewer_on_view(client);
    if (viewer && client->phase != PHASE_CLOSED && !isnan(seconds))
        seek(client, (double)viewer->replay.setup.first_tick + seconds * viewer->replay.setup.tick_rate);
}

void gn_replay_set_speed(gn_client *client, double speed) {
    ReplayViewer *viewer = viewer_on_view(client);
    if (viewer && !isnan(speed)) viewer->speed = clamp(speed, 0, SPEED_MAX);
}

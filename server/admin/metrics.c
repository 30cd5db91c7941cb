#include "admin/metrics.h"

#include <dirent.h>
#include <time.h>

// Samples belong to the family that was last begun.
typedef struct {
    FILE *out;
    const char *name;
} Family;

static Family begin(FILE *out, const char *type, const char *name, const char *help) {
    fprintf(out, "# HELP grapnel_%s %s\n# TYPE grapnel_%s %s\n", name, help, name, type);
    return (Family){out, name};
}

static void sample(Family family, const char *suffix, double value) {
    fprintf(family.out, "grapnel_%s%s %.15g\n", family.name, suffix, value);
}

static void labelled(Family family, const char *label, const char *text, double value) {
    fprintf(family.out, "grapnel_%s{%s=\"%s\"} %.15g\n", family.name, label, text, value);
}

static void gauge(FILE *out, const char *name, double value, const char *help) {
    sample(begin(out, "gauge", name, help), "", value);
}

static void counter(FILE *out, const char *name, uint64_t value, const char *help) {
    sample(begin(out, "counter", name, help), "", (double)value);
}

static void write_times(Family times, const TickBuckets buckets, uint64_t sum_ns, uint64_t count) {
    uint64_t within = 0;
    for (int i = 0; i < TICK_BUCKETS; i++) {
        char suffix[48];
        snprintf(suffix, sizeof suffix, "_bucket{le=\"%g\"}", TICK_BUCKET_ENDS[i]);
        within += buckets[i];
        sample(times, suffix, (double)within);
    }
    sample(times, "_bucket{le=\"+Inf\"}", (double)count);
    sample(times, "_sum", (double)sum_ns / 1e9);
    sample(times, "_count", (double)count);
}

static void write_ticks(FILE *out, const Server *server, const Counters *counters) {
    write_times(begin(out, "histogram", "tick_duration_seconds",
                      "Time that a thread took for one tick of all its rooms."),
                counters->tick_buckets, counters->busy_ns, counters->ticks);
    write_times(begin(out, "histogram", "tick_cpu_seconds", "CPU time that a thread used for one tick."),
                counters->cpu_buckets, counters->cpu_ns, counters->ticks);
    counter(out, "tick_overruns_total", counters->overruns,
            "Ticks that took longer than the time between ticks.");
    counter(out, "ticks_skipped_total", counters->ticks_skipped, "Ticks given up after a stall.");
    counter(out, "shed_ticks_total", counters->shed_ticks,
            "Ticks on which an overloaded thread lowered snapshot rates and refused joins.");
    gauge(out, "tick_rate_hertz", server->setup->room.tick_rate,
          "Ticks a second that each thread should make.");
    gauge(out, "healthy", server_is_healthy(server), "1 while every thread's ticks advance.");
}

static void by_reason(Family family, const uint64_t counts[CLOSE_REASONS]) {
    for (CloseReason reason = 0; reason < CLOSE_REASONS; reason++)
        labelled(family, "reason", close_reason_name(reason), (double)counts[reason]);
}

static void write_players(FILE *out, const Server *server, const Counters *counters) {
    const Lobby *lobby = server->lobby;
    uint32_t rooms_used = 0;
    for (uint32_t room = 0; room < lobby->shape.rooms; room++)
        rooms_used += lobby->roster.rooms[room].players + lobby->roster.rooms[room].spectators > 0;
    gauge(out, "players", lobby->roster.total.players, "Players, with those whose place is being kept.");
    gauge(out, "spectators", lobby->roster.total.spectators, "Spectators.");
    gauge(out, "bots", (double)counters->rooms.bots, "The rooms' own bots, which do not count as players.");
    gauge(out, "player_capacity", lobby->shape.rooms * lobby->shape.room_size.players, "Places for players.");
    gauge(out, "rooms_occupied", rooms_used, "Rooms with anyone in them.");
    gauge(out, "draining", lobby->draining, "1 while nobody new is admitted.");
    counter(out, "joins_total", counters->joins, "Players and spectators who got to play or watch.");
    by_reason(begin(out, "counter", "refusals_total", "Callers who were turned away."), counters->refusals);
    by_reason(begin(out, "counter", "disconnects_total", "Places that were given up."), counters->departures);
}

typedef struct {
    double sum, max, count;
} Spread;

static void spread_add(Spread *spread, double value) {
    *spread = (Spread){spread->sum + value, max_of(spread->max, value), spread->count + 1};
}

static void write_spread(Family family, Spread spread) {
    labelled(family, "stat", "mean", spread.sum / max_of(spread.count, 1));
    labelled(family, "stat", "max", spread.max);
}

static void write_network(FILE *out, const MemberRoster *roster, const Counters *counters) {
    Spread round_trip = {0}, loss = {0};
    for (const Member *member = roster->members; member < roster->members + roster->count; member++) {
        if (member->report.state != SEAT_PLAYING) continue;
        spread_add(&round_trip, member->report.round_trip);
        spread_add(&loss, member->report.loss);
    }
    write_spread(begin(out, "gauge", "round_trip_seconds", "Round trip, over the connected players."),
                 round_trip);
    write_spread(
        begin(out, "gauge", "packet_loss_ratio", "Share of snapshots lost, over the connected players."),
        loss);
    counter(out, "sent_bytes_total", counters->traffic.bytes_out,
            "UDP, WebSocket and WebTransport payload sent.");
    counter(out, "received_bytes_total", counters->traffic.bytes_in,
            "UDP, WebSocket and WebTransport payload received.");
    counter(out, "bad_datagrams_total", counters->traffic.malformed + counters->rejected,
            "Datagrams that were malformed, forged or replayed.");
    counter(out, "inputs_missing_total", counters->rooms.inputs_guessed,
            "Inputs that had not come by their tick, and were guessed.");
    counter(out, "corrections_total", counters_corrections(counters),
            "Times that a client's prediction had to be corrected.");
    counter(out, "game_errors_total", counters->rooms.hook_failures,
            "Calls of the game's hooks that failed, logged or not.");
}

static void write_storage(FILE *out, const Server *server) {
    const StoreHealth *health = store_health(server->store);
    gauge(out, "bans", bans_count(store_reader(server->store), time(NULL)), "Bans in force.");
    EventStream stream = server_event_stream(server);
    counter(out, "store_write_failures_total", health->failures,
            "Writes to the database that failed, and were tried again.");
    gauge(out, "store_writes_waiting", health->unsaved, "Changes that are not on disk yet.");
    counter(out, "store_writes_lost_total", health->lost, "Changes that could not even be kept waiting.");
    gauge(out, "events_waiting", (double)events_waiting(&stream),
          "Emitted events that no backend has taken.");
    counter(out, "events_dropped_total", server->events_dropped,
            "Emitted events that were dropped before a backend took them.");
    gauge(out, "recording_stopped", archive_has_stopped(server->archive),
          "1 while replays cannot be written.");
}

static void write_scripts(FILE *out, const ScriptCounts *counts) {
    counter(out, "script_errors_total", counts->errors, "Errors in the mode's script, logged or not.");
    sample(begin(out, "counter", "script_seconds_total", "CPU time that the mode's script has used."), "",
           (double)counts->cpu_ns / 1e9);
    gauge(out, "scripts_suspended", (double)counts->suspended, "Rooms whose script has been suspended.");
}

static uint32_t count_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder) return 0;
    uint32_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count - 1; // the folder's own
}

static void write_process(FILE *out, const Server *server) {
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    struct timespec used = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    labelled(begin(out, "gauge", "build_info", "Always 1."), "version", GRAPNEL_VERSION, 1);
    gauge(out, "start_time_seconds", (double)server->started_at, "When the process started, in Unix time.");
    sample(begin(out, "counter", "cpu_seconds_total", "User and system time of all threads."), "",
           (double)used.tv_sec + (double)used.tv_nsec / 1e9);
    gauge(out, "resident_memory_bytes", (double)resident, "Resident memory.");
    gauge(out, "open_descriptors", count_descriptors(), "Open files and sockets.");
}

void metrics_write(FILE *out, const Server *server) {
    Counters counters = server_counters(server);
    write_ticks(out, server, &counters);
    write_players(out, server, &counters);
    write_network(out, &server->lobby->roster, &counters);
    write_storage(out, server);
    write_scripts(out, &counters.scripts);
    write_process(out, server);
}

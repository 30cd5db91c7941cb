#include "support/chaos.h"

#include <stdlib.h>

#include "sim/local_mode.h"
#include "support/chaos_scene.h"
#include "support/invariants.h"
#include "support/tape.h"
#include "support/world_hash.h"

enum { PLACES = 128, CALM_SECONDS = 8, JOIN_SECONDS_MAX = 16, REPLAY_SECONDS = 40 };

typedef struct {
    FakeMatch *match;
    Scene *scene;
    LocalMode mode;
    Tape tape;
    ChaosReport report;
    EventLog logs[PLACES];
    double back_at[PLACES], cut_off_seconds[PLACES];
    double unsettled_until;
    bool failed;
} Chaos;

static void take_line(void *context, bool is_error, const char *text) {
    Chaos *chaos = context;
    if (is_error && !chaos->failed)
        chaos->failed = !FAIL(&chaos->report.failure, "a script failed: %s", text);
}

static void ignore_request(void *context, const RulesRequest *request) {
    (void)context, (void)request;
}

static Scene *choose_scene(Chaos *chaos, const SceneType *type, Random *random) {
    Scene *scene = malloc(sizeof *scene);
    if (!scene) abort();
    scene_choose(scene, type, random);
    scene->options.host.game_log = (ScriptLog){take_line, chaos};
    scene->options.recorder = chaos->tape.recorder;
    return scene;
}

static void begin_scene(Chaos *chaos, Scene *scene) {
    if (chaos->scene) scene_free(chaos->scene);
    free(chaos->scene);
    chaos->scene = scene;
    if (!scene || !scene->game) return;
    chaos->report.games++;
    Error error;
    if (!local_mode_start(&chaos->mode, chaos->match->room, &scene->mode, "", &error))
        take_line(chaos, true, error.message);
}

static void let_writes_fail(Chaos *chaos, bool fail) {
    chaos->tape.refusing = fail;
    sql_run(chaos->mode.database, fail ? (Sql){"PRAGMA query_only = 1"} : (Sql){"PRAGMA query_only = 0"});
}

static LinkConditions random_link(Random *random) {
    static const double ROUND_TRIPS[] = {0, 20, 60, 150, 150, 400}, JITTERS[] = {0, 10, 30, 100},
                        LOSSES[] = {0, 0, 2, 5, 20};
    double round_trip = ONE_OF(random, ROUND_TRIPS), jitter = ONE_OF(random, JITTERS);
    LinkConditions link = link_of(round_trip, jitter, ONE_OF(random, LOSSES));
    link.loss_burst = chance(random, 0.3) ? 4 : 1;
    link.duplication = chance(random, 0.3) ? 0.1 : 0;
    return link;
}

static void add_guest(Chaos *chaos) {
    static const double FRAME_RATES[] = {60, 60, 60, 25, 144};
    // Not those that may play a game, whose ways take long to find.
    static const Behavior BEHAVIORS[] = {BEHAVIOR_SWING, BEHAVIOR_SWING, BEHAVIOR_SWING, BEHAVIOR_IDLE,
                                         BEHAVIOR_WALK,  BEHAVIOR_RIDE,  BEHAVIOR_CRATE, BEHAVIOR_FIGHT,
                                         BEHAVIOR_FIGHT, BEHAVIOR_FLY,   BEHAVIOR_MASH,  BEHAVIOR_MASH};
    Random *random = &chaos->match->random;
    Cheat cheat = chance(random, 0.2) ? (Cheat)(1 + random_below(random, CHEAT_REWIND)) : CHEAT_NONE;
    Behavior behavior = ONE_OF(random, BEHAVIORS);
    gn_client_options spectator = {sizeof spectator, .spectator = 1};
    Guest *guest = chance(random, 0.1)
                       ? fake_match_join(chaos->match, random_link(random), &spectator)
                       : fake_match_add_bot(chaos->match, random_link(random), behavior, cheat);
    guest->frame_seconds = 1 / ONE_OF(random, FRAME_RATES);
    chaos->cut_off_seconds[guest - chaos->match->guests] = 0;
    chaos->logs[guest - chaos->match->guests] = (EventLog){0};
    guest->clock_rate = random_between(random, 0.99, 1.01);
    // A slow join: it fetches the game and the level for itself, over a link that stalls.
    if (!chance(random, 0.2)) return;
    guest->client->cache = &guest->client->own_cache;
    guest->link.held_until = chaos->match->now + random_between(random, 0, 3);
}

static void trouble(Chaos *chaos, Guest *guest) {
    FakeMatch *match = chaos->match;
    Random *random = &match->random;
    double *back_at = &chaos->back_at[guest - match->guests];
    if (match->now >= *back_at) guest->asleep = guest->offline = false;
    chaos->cut_off_seconds[guest - match->guests] +=
        guest->offline || guest->asleep || guest->link.held_until > match->now ? 0.25 : 0;
    double pause = random_between(random, 0, 1) * random_between(random, 0, 1);
    switch (gn_client_state(guest->client) == GN_STATE_CLOSED ? 0 : random_below(random, 400)) {
    case 0:
        chaos->report.resumes += guest_stats(guest).resumes;
        guest_leave(guest);
        break;
    case 1:
    case 2:
    case 3: guest->link = random_link(random); break;
    case 4:
    case 5: guest->link.held_until = match->now + 4 * pause; break;
    case 6: guest->uplink_held_until = match->now + 4 * pause; break;
    case 7:
    case 8:
        guest->asleep = true;
        *back_at = match->now + 4 * pause;
        break;
    case 9:
        guest->offline = true;
        *back_at = match->now + 40 * pause;
        break;
    case 10: gn_client_say(guest->client, "hello"); break;
    default: break;
    }
}

// Changes come in runs, so that one often lands while clients are loading the last.
static void meddle(Chaos *chaos) {
    FakeMatch *match = chaos->match;
    Random *random = &match->random;
    if (chance(random, 0.02)) {
        Tuning tuning = match->world->tuning;
        tuning.gravity = random_between(random, 5, 25);
        if (chaos->mode.rules)
            rules_change_tuning(chaos->mode.rules, &tuning);
        else
            room_change_tuning(match->room, &tuning);
    }
    if (chance(random, chaos->tape.refusing ? 0.2 : 0.01)) let_writes_fail(chaos, !chaos->tape.refusing);
    // So few players are no crowd, so it pretends for a while, and draws each horizon in.
    if (chance(random, 0.03)) {
        match->room->source.interest->crowded_until_tick = match->world->tick + 1 + random_below(random, 400);
        FOR_EACH_SEAT(seat, match->room) {
            if (seat->entities) seat->entities->horizon.radius = 0;
        }
    }
    if (chance(random, 0.02)) room_shed_load(match->room, chance(random, 0.5) ? 0 : random_below(random, 4));
    if (!chance(random, match->now < chaos->unsettled_until ? 0.2 : 0.012)) return;
    Scene *scene = choose_scene(chaos, chance(random, 0.3) ? chaos->scene->type : NULL, random);
    scene->options.snapshot_rate = match->world->tick_rate / (1 + random_below(random, 3));
    local_mode_stop(&chaos->mode);
    fake_match_change_level(match, scene->level, &scene->options);
    begin_scene(chaos, scene);
    chaos->unsettled_until = match->now + 0.6;
    chaos->report.level_changes++;
}

static bool is_honest_record(const Guest *guest, Error *error) {
    if (guest->cheat || !guest->wire->seat) return true;
    for (uint32_t violation = REASON_BAD_RELEASE; violation < VIOLATION_COUNT; violation++)
        if (guest->wire->seat->conduct.counts[violation])
            return FAIL(error, "an honest client was charged with %s", violation_name(violation));
    return true;
}

static bool has_the_news(const Guest *guest, Error *error) {
    FOR_EACH_SEAT(seat, guest->match->room) {
        if (seat->player &&
            strcmp(gn_client_player_name(guest->client, seat->player->entity.id), seat->name) != 0)
            return FAIL(error, "a client does not know %s by name", seat->name);
    }
    return gn_client_tuning(guest->client, "gravity") == guest->match->world->tuning.gravity ||
           FAIL(error, "a client has old tuning");
}

static bool guest_is_sound(Chaos *chaos, Guest *guest, bool complete, Error *error) {
    if (!guest->client) return true;
    bool has_excuse = gn_client_close_reason(guest->client) == GN_CLOSE_FULL ||
                      chaos->cut_off_seconds[guest - chaos->match->guests] > 3;
    if (gn_client_state(guest->client) == GN_STATE_CLOSED && !has_excuse)
        return FAIL(error, "a client closed: %s", gn_client_status_text(guest->client));
    if (gn_client_state(guest->client) != GN_STATE_PLAYING) return true;
    if (guest->client->stats.malformed) return FAIL(error, "a client could not read a snapshot");
    if (guest->client->match->welcome.level_number != chaos->match->room->level_number)
        return !complete || FAIL(error, "a client is still on an old level");
    if (!guest->client->hello.spectator &&
        !layout_accepts(chaos->match->world->pools[KIND_PLAYER].layout,
                        prediction_player(&guest->client->match->prediction)))
        return FAIL(error, "a client's prediction is not finite");
    EventLog *log = &chaos->logs[guest - chaos->match->guests];
    chaos->report.events += guest->client->events.count;
    return view_matches_server(guest, complete, &chaos->report.views_compared, error) &&
           events_come_once(guest, log, error) && is_honest_record(guest, error);
}

static void check_tick(FakeMatch *match) {
    Chaos *chaos = match->data;
    if (chaos->failed) return;
    local_mode_tick(&chaos->mode);
    chaos->report.world_hash = hash_word(chaos->report.world_hash, world_hash(match->world));
    chaos->failed = chaos->failed || !world_is_sound(match->world, &chaos->report.failure);
    FOR_EACH_GUEST(guest, match) {
        chaos->failed = chaos->failed || !guest_is_sound(chaos, guest, false, &chaos->report.failure);
    }
    if (chaos->failed)
        error_set(&chaos->report.failure, "tick %llu: %s", (unsigned long long)match->ticks,
                  chaos->report.failure.message);
}

static bool anyone_is_joining(const FakeMatch *match) {
    for (const Guest *guest = match->guests; guest < match->guests + match->guest_count; guest++)
        if (guest->client && gn_client_state(guest->client) != GN_STATE_PLAYING &&
            gn_client_state(guest->client) != GN_STATE_CLOSED)
            return true;
    return false;
}

static bool must_catch_up(const Chaos *chaos, const Guest *guest) {
    return !chaos->failed && guest->client && !guest->cheat &&
           gn_client_state(guest->client) != GN_STATE_CLOSED;
}

// Once the network behaves, every honest client must catch up completely.
static void calm_down(Chaos *chaos) {
    FakeMatch *match = chaos->match;
    FOR_EACH_GUEST(guest, match) {
        guest->asleep = guest->offline = false;
        guest->link = link_of(40, 0, 0);
    }
    if (chaos->mode.rules) rules_tell(chaos->mode.rules, "calm", "");
    Interest *interest = match->room->source.interest;
    if (interest_is_crowded(interest)) interest->crowded_until_tick = match->world->tick + 1;
    // A join that was cut off waits out its own deadline first.
    for (int waited = 0; waited < JOIN_SECONDS_MAX && anyone_is_joining(match); waited++)
        fake_match_run(match, 1);
    fake_match_run(match, CALM_SECONDS);
    Error *error = &chaos->report.failure;
    FOR_EACH_GUEST(guest, match) {
        if (!must_catch_up(chaos, guest)) continue;
        const Seat *seat = guest->wire->seat;
        if (gn_client_state(guest->client) != GN_STATE_PLAYING || !seat)
            chaos->failed = !FAIL(error, "a client never got back in");
        else if (!seat->spectator && seat->inputs.last_tick != match->world->tick)
            chaos->failed = !FAIL(error, "a client's inputs are still not on time");
        else
            chaos->failed = !guest_is_sound(chaos, guest, true, error) || !has_the_news(guest, error);
    }
}

// Play goes on, so some are always on their way. Every one of those must arrive.
static void await_events(Chaos *chaos) {
    FakeMatch *match = chaos->match;
    uint16_t owed[PLACES] = {0};
    FOR_EACH_GUEST(guest, match) {
        if (must_catch_up(chaos, guest)) owed[guest - match->guests] = guest->wire->seat->events.next;
    }
    fake_match_run(match, 1);
    FOR_EACH_GUEST(guest, match) {
        if (must_catch_up(chaos, guest) &&
            ((int16_t)(guest->client->match->next_event - owed[guest - match->guests]) < 0 ||
             room_stats(match->room).events_lost))
            chaos->failed = !FAIL(&chaos->report.failure, "a client is missing events");
    }
}

// Even one that a failed write cut short.
static void verify_replays(Chaos *chaos) {
    const Tape *tape = &chaos->tape;
    recorder_end_file(tape->recorder);
    for (uint32_t i = 0; i < tape->file_count && !chaos->failed; i++) {
        if (tape->writes[i] < REPLAY_START_WRITES) continue;
        Verification result = tape_verify(&tape->files[i]);
        chaos->report.replays_verified++;
        if (result.verdict != VERDICT_SAME)
            chaos->failed = !FAIL(&chaos->report.failure, "replay %u: %s", i, result.account.message);
    }
}

ChaosReport chaos_run(uint64_t seed, double seconds) {
    Random random = {seed};
    Chaos *chaos = calloc(1, sizeof *chaos);
    if (!chaos || !tape_start(&chaos->tape, REPLAY_SECONDS) ||
        !local_mode_open(&chaos->mode, (RulesHost){chaos, ignore_request, take_line}, &(Error){0}))
        abort();
    Scene *first = choose_scene(chaos, NULL, &random);
    FakeMatch *match = chaos->match = fake_match_create(first->level, &first->options, seed);
    begin_scene(chaos, first);
    match->data = chaos;
    match->after_tick = check_tick;
    while (match->now < seconds && !chaos->failed) {
        uint32_t present = 0;
        FOR_EACH_GUEST(guest, match) {
            if (guest->client) trouble(chaos, guest);
            present += guest->client != NULL;
        }
        for (; present < SCENE_SEATS - 2; present++)
            add_guest(chaos);
        meddle(chaos);
        fake_match_run(match, 0.25);
    }
    if (!chaos->failed) calm_down(chaos);
    if (!chaos->failed) await_events(chaos);
    verify_replays(chaos);

    ChaosReport report = chaos->report;
    report.player_seconds = (double)room_stats(match->room).player_ticks / match->world->tick_rate;
    report.resumes += fake_match_totals(match).resumes;
    if (chaos->failed)
        error_set(&report.failure, "seed %llu, %s", (unsigned long long)seed, report.failure.message);
    local_mode_close(&chaos->mode);
    fake_match_destroy(match);
    begin_scene(chaos, NULL);
    tape_free(&chaos->tape);
    free(chaos);
    return report;
}

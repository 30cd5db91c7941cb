#include "support/link_trial.h"

#include <stdlib.h>

#include "world/frame.h"

#define VIEW_RANGE 50.0
#define KICK_SCORE 20.0

enum { BOTS_MAX = 128, TRUTH_TICKS = 256, ERROR_BINS = 10000, MILLIMETRES = 1000, SHOTS_MAX = 1 << 16 };

typedef struct {
    Entity truth[TRUTH_TICKS][BOTS_MAX]; // by tick and player index
    uint64_t errors[ERROR_BINS];         // by millimetre
    // What each shot hit, by shooter and serial.
    EntityId on_screen[BOTS_MAX][SHOTS_MAX], on_server[BOTS_MAX][SHOTS_MAX];
} Observations;

static bool is_hit_on_player(const Event *event) {
    return strcmp(event->type->name, "bullet_hit") == 0 && id_kind(event->subject) == KIND_PLAYER;
}

static void record_truth(FakeMatch *match) {
    Observations *notes = match->data;
    const World *world = match->world;
    for (uint32_t i = 0; i < world->pools[KIND_PLAYER].used; i++)
        notes->truth[world->tick % TRUTH_TICKS][i] = *world_slot(world, KIND_PLAYER, i);
    for (const Event *event = world->events; event < world->events + world->event_count; event++)
        if (is_hit_on_player(event)) notes->on_server[id_index(event->actor)][event->serial] = event->subject;
}

// Where the server had the player at that time, with any platform where the client draws it.
static bool true_position(const FakeMatch *match, const Match *view, EntityId id, Vec3 *position) {
    const Observations *notes = match->data;
    Moment then = match_moment(view, view->timeline.view);
    const Entity *a = &notes->truth[then.tick % TRUTH_TICKS][id_index(id)],
                 *b = &notes->truth[(then.tick + 1) % TRUTH_TICKS][id_index(id)];
    if (then.tick + 1 > match->world->tick || a->id != id || a->hidden) return false;
    Entity blend = entity_blend(match->level, a, (Moment){then.tick, 0, then.tick_rate}, b, then.fraction);
    *position = entity_position(match->level, &blend, match_present(view));
    return true;
}

static void record_view(Guest *guest) {
    Observations *notes = guest->match->data;
    if (gn_client_state(guest->client) != GN_STATE_PLAYING) return;
    gn_id self = gn_client_player_id(guest->client);
    Vec3 eye = guest_sees(guest, self), truth, drawn;
    FOR_EACH_ENTITY (other, guest->match->world, KIND_PLAYER) {
        if (other->id == self || !true_position(guest->match, guest->client->match, other->id, &truth))
            continue;
        if (vec3_distance(truth, eye) > VIEW_RANGE || !view_locate(guest->client->match, other->id, &drawn))
            continue;
        notes->errors[(size_t)min_of(vec3_distance(drawn, truth) * MILLIMETRES, ERROR_BINS - 1)]++;
    }
    // From the prediction itself: the public queue mixes in the server's reports.
    const World *predicted = guest->client->match->prediction.world;
    for (const Event *event = predicted->events; event < predicted->events + predicted->event_count; event++)
        if (is_hit_on_player(event)) notes->on_screen[id_index(event->actor)][event->serial] = event->subject;
}

static void summarise(const Observations *notes, LinkResult *result) {
    uint64_t within = 0, confirmed = 0;
    for (size_t bin = 0; bin < ERROR_BINS; bin++)
        result->view_samples += notes->errors[bin];
    for (size_t bin = 0; within * 100 < result->view_samples * 99; bin++) {
        within += notes->errors[bin];
        result->view_error_99 = (double)(bin + 1) / MILLIMETRES;
    }
    for (size_t shooter = 0; shooter < BOTS_MAX; shooter++) {
        for (size_t shot = 0; shot < SHOTS_MAX; shot++) {
            EntityId seen = notes->on_screen[shooter][shot];
            result->screen_hits += seen != 0;
            confirmed += seen && notes->on_server[shooter][shot] == seen;
        }
    }
    result->confirmed_share = (double)confirmed / max_of((double)result->screen_hits, 1);
}

LinkResult link_trial_run(const LinkTrial *trial) {
    RoomOptions options = fake_room_options();
    options.kick_score = KICK_SCORE;
    if (trial->game) options.tuning = tuning_default(trial->game);
    gun_tuning(&options.tuning)->on_foot.damage = boomerang_tuning(&options.tuning)->damage = 0;
    FakeMatch *match = fake_match_open(trial->level, &options, trial->seed);
    match->data = calloc(1, sizeof(Observations));
    match->after_tick = record_truth;
    match->after_frame = record_view;
    for (uint32_t i = 0; i < trial->bots; i++)
        fake_match_add_bot(match, trial->link, trial->behaviors[i % 2], CHEAT_NONE);
    fake_match_settle(match);
    gn_stats joined = fake_match_totals(match);
    fake_match_run(match, trial->seconds);

    gn_stats totals = fake_match_totals(match);
    LinkResult result = {
        .totals = totals,
        .kicks = match->kicks,
        .slowest_speed = INFINITY,
        .corrected_share = (double)totals.corrections / (double)totals.ticks,
        .refused_share =
            (double)totals.hooks_refused / max_of((double)(totals.hooks_accepted + totals.hooks_refused), 1),
        .bytes_per_player = (double)(totals.bytes_down - joined.bytes_down) /
                            (double)(totals.snapshots - joined.snapshots) / max_of(trial->bots - 1.0, 1),
    };
    FOR_EACH_GUEST(guest, match) {
        gn_stats stats = guest_stats(guest);
        result.not_playing += gn_client_state(guest->client) != GN_STATE_PLAYING || stats.resumes;
        result.input_buffer += stats.input_buffer / trial->bots;
        result.view_delay += stats.view_delay / trial->bots;
        result.slowest_speed = min_of(result.slowest_speed, stats.distance / match->now);
    }
    summarise(match->data, &result);
    free(match->data);
    fake_match_destroy(match);
    return result;
}

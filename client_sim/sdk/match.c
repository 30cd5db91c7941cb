#include "match.h"

#include <stdlib.h>

#include "cheats.h"
#include "math/prefetch.h"
#include "movement/hook_claim.h"
#include "movement/rope.h"
#include "simulation/simulation.h"

bool match_init(Match *match, const Level *level, EventQueue *events, gn_stats *stats) {
    WorldOptions options = {.level = level,
                            .tuning = &match->welcome.tuning,
                            .tick_rate = match->welcome.tick_rate,
                            .mirror = true};
    for (uint32_t kind = 0; kind < KIND_COUNT && kind < match->schema.kind_count; kind++)
        options.capacity[kind] = match->schema.kinds[kind].capacity;
    World *world = world_create(&options);
    match->stats = stats;
    match->prediction.world = world;
    match->prediction.replica = &match->replica;
    match->prediction.events = events;
    match->prediction.slots = calloc(match->schema.slot_count + 1, sizeof(SlotStatus));
    match->roster = calloc(options.capacity[KIND_PLAYER] + 1, sizeof(RosterEntry));
    if (!world || !match->prediction.slots || !match->roster) return false;
    world->past = replica_past(&match->replica);
    return replica_init(&match->replica, &match->schema, world, match->welcome.snapshot_rate);
}

void match_clear(Match *match) {
    replica_free(&match->replica);
    world_destroy(match->prediction.world);
    free(match->prediction.slots);
    free(match->roster);
    free(match->values);
    match->values = NULL;
}

void match_destroy(Match *match) {
    if (match) match_clear(match);
    free(match);
}

void match_prefetch(const Match *match) {
    const World *world = match->prediction.world;
    const Layout *layout = world->pools[KIND_PLAYER].layout;
    prefetch(match, offsetof(Match, prediction.tuning_before));
    prefetch(prediction_at(&match->prediction, world->tick + 1),
             offsetof(PredictedTick, state.entities) + sizeof(Player));
    prefetch(&world->tuning, sizeof world->tuning);
    prefetch(layout->fields, layout->count * sizeof(Field));
    replica_prefetch(&match->replica, match->snapshot_tick + 1);
}

static void count_correction(Match *match, const char *field) {
    gn_stats *stats = match->stats;
    stats->corrections++;
    stats->corrected_field = field;
    if (match->divergence == DIVERGENCE_MISSING_INPUT)
        stats->corrections_missing_input++;
    else if (match->divergence == DIVERGENCE_REFUSED_CLAIM)
        stats->corrections_refused_claim++;
    else
        stats->corrections_mismatch++;
}

static void take_correction(Match *match) {
    const ExactState *sets[] = {&match->exact,
                                &prediction_at(&match->prediction, match->prediction.world->tick)->state};
    Smoothing shown[SMOOTHINGS_MAX];
    uint32_t count = 0;
    for (size_t set = 0; set < COUNT_OF(sets) && match->started; set++) {
        for (uint32_t i = 0; i < sets[set]->count; i++) {
            shown[count].id = sets[set]->entities[i].entity.id;
            count += match_locate(match, shown[count].id, &shown[count].offset);
        }
    }
    uint8_t teleports = match->started ? prediction_player(&match->prediction)->entity.teleports : 0;
    const char *field = prediction_correct(&match->prediction, &match->exact);
    if (field) count_correction(match, field);
    if (teleports != prediction_player(&match->prediction)->entity.teleports) return;
    for (uint32_t i = 0; i < count; i++)
        match_smooth(match, shown[i].id, shown[i].offset);
}

uint16_t match_view_lag(const Match *match) {
    double ticks = clamp(match->timeline.present - match->timeline.view, 0, match->welcome.rewind_ticks_max);
    return (uint16_t)round_to_int(ticks * LAG_STEPS);
}

// An honest client sends no claim that the server would refuse, and tells the game why itself.
static void claim_hook(Match *match, Input *input, uint32_t hand) {
    const World *world = match->prediction.world;
    Player *player = prediction_player(&match->prediction);
    input->claims[hand] = hook_claim_assisted(world, player, input->aim, input->view_lag, NULL);
    if (cheat_forge_claim(match->cheat, world, player, input, hand) || !input->claims[hand].made) return;
    Reason refusal = hook_claim_check(world, player, hand, input);
    if (!refusal) return;
    // The press counts, so this has the serial that the step is about to give it.
    Event event = {.type = EVENT_HOOK_REFUSED,
                   .reason = (uint8_t)refusal,
                   .actor = player->entity.id,
                   .value = (int32_t)hand,
                   .serial = (uint16_t)(rope_serial(player, hand) + HANDS)};
    // If the player has waited out the cooldown, the server heard of the release late, and will keep the
    // claim until the hand is free.
    bool waited =
        world->tick - match->hook_held_ticks[hand] > world_ticks(world, world->tuning.rope.cooldown);
    if (refusal != REASON_COOLDOWN || !waited) {
        input->claims[hand] = (HookClaim){0};
        event_queue_add_predicted(match->prediction.events, &event, world);
        event.type = EVENT_HOOK_MISSED; // as the step will call a press without a claim
    }
    event_queue_withhold(match->prediction.events, &event, world);
}

static void note_hook_press(Match *match, const Input *input) {
    const Prediction *prediction = &match->prediction;
    HookPress *older = match->hook_presses, *newer = older + 1;
    uint16_t claimed = 0, kept = input->held & (uint16_t)~input->pressed;
    for (uint32_t hand = 0; hand < HANDS; hand++)
        if (input->claims[hand].made) claimed |= hook_button(hand);
    older->buttons &= kept;
    newer->buttons &= kept;
    if (!claimed) return;
    uint64_t tick = prediction->world->tick;
    if (newer->buttons) *older = *newer;
    *newer = (HookPress){tick,
                         (uint32_t)match->snapshot_tick,
                         prediction_at(prediction, tick)->checksum,
                         (uint32_t)prediction->corrected_tick,
                         claimed,
                         *input};
}

// A body moves between the past and the present of the view when the player hooks it or lets it go.
static void predict_tick(Match *match, const Input *controls, double now) {
    Prediction *prediction = &match->prediction;
    Input *input = prediction_begin_tick(prediction, controls);
    input->view_lag = match_view_lag(match);
    cheat_alter_input(match->cheat, input);
    Smoothing anchors[HANDS] = {0};
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        if (input->pressed & hook_button(hand)) {
            player_swap_tuning(prediction->world, prediction_player(prediction));
            claim_hook(match, input, hand);
            player_swap_tuning(prediction->world, prediction_player(prediction));
        }
        const Rope *rope = &prediction_player(prediction)->ropes[hand];
        if ((input->held & hook_button(hand)) && (rope->attached || input->claims[hand].made))
            match->hook_held_ticks[hand] = prediction->world->tick;
        EntityId body = input->claims[hand].made ? input->claims[hand].body : rope->attached ? rope->body : 0;
        bool changes = input->claims[hand].made || !(input->held & hook_button(hand));
        const Entity *entity = changes ? world_find(prediction->world, body) : NULL;
        if (entity && entity->ghost && match_locate(match, body, &anchors[hand].offset))
            anchors[hand].id = body;
    }
    prediction_finish_tick(prediction);
    note_hook_press(match, input);
    for (uint32_t hand = 0; hand < HANDS; hand++)
        if (anchors[hand].id) match_smooth(match, anchors[hand].id, anchors[hand].offset);
    timeline_note_input(&match->timeline, prediction->world->tick);
    match->sent_at[prediction->world->tick % TICKS_REMEMBERED] = now;
    match->stats->ticks++;
}

static void start_timeline(Match *match, double local) {
    const Welcome *welcome = &match->welcome;
    timeline_start(&match->timeline, local, match->replica.newest_tick,
                   match->stats->round_trip * welcome->tick_rate,
                   view_delay_ticks_max(welcome->tick_rate, welcome->snapshot_rate));
    match->started = true;
}

bool match_advance(Match *match, Input *controls, double now) {
    Prediction *prediction = &match->prediction;
    World *world = prediction->world;
    double local = now * world->tick_rate;
    uint64_t first_before = prediction->first_tick;
    // An older one is no use: the replica has moved on, and the server goes on sending while it matters.
    if (match->exact_tick && match->exact_tick == match->replica.newest_tick) take_correction(match);
    match->exact_tick = 0;
    if (!world->predicting_for) return false;
    if (!match->started) start_timeline(match, local);
    match_fade_smoothing(match, (local - match->timeline.local) * world->dt);
    timeline_advance(&match->timeline, local);
    // Too far behind to replay: the server is guessing by now, and its exact state will restart us.
    if (match->timeline.present > (double)world->tick + LEAD_TICKS_MAX) return false;

    // The ticks on the way from a restart are mostly past at the server. They get what it will have assumed:
    // nothing for a new player, and after a pause what is still held.
    const Player *player = prediction_player(prediction);
    Input assumed = {.aim = aim_from_degrees(player->aim_yaw, player->aim_pitch)};
    if (first_before) assumed = input_guess(controls, 0, world->tick_rate);
    bool restarted = prediction->first_tick != first_before, predicted = false;
    for (; (double)world->tick < match->timeline.present; predicted = true) {
        predict_tick(match, restarted ? &assumed : controls, now);
        if (!restarted) controls->pressed = 0;
    }
    if (!predicted || (!restarted && !match_sends_at(match, world->tick))) return false;
    match->packet_tick = world->tick;
    return true;
}

bool match_watch(Match *match, double now) {
    if (!match->snapshot_tick) return false;
    Timeline *timeline = &match->timeline;
    double local = now * match->welcome.tick_rate;
    bool due = !match->started || floor(local) > floor(timeline->local);
    if (!match->started) start_timeline(match, local);
    timeline_watch(timeline, local);
    prediction_follow(&match->prediction, timeline->view);
    return due;
}

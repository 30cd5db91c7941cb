// A player's own moves must show at once, and the server hears of them half a round trip later. So the client
// runs the same step, ahead of the server, on its own player and on what that player owns:
//
//  1. Place. All else in its world is put there from the newest snapshot, and is not stepped.
//  2. Step, and remember the input, the result and the result's checksum.
//  3. Send the inputs that have not been acknowledged, with the newest checksum.
//  4. Correct. Where the server's checksum was another, its exact state comes back. The world returns to that
//     tick, and takes steps 1 and 2 again for each input since.
//
// The step gives the same bits on both ends, so 4 happens only when the server knew something that the client
// did not. While other players are in touch, they are stepped too, and 4 happens on every snapshot.
#include "match.h"

#include "companions.h"
#include "math/prefetch.h"
#include "mechanics/rope.h"
#include "simulation/simulation.h"
#include "world/frame.h"

#include <stdlib.h>

#define GHOST_SECONDS_MAX 0.5

// ---- 1. Placing

// A resting body is exact. A moving one is a ghost, carried forward to the tick about to be stepped. Returns
// whether it can stay as it is until there is news of it.
static bool fill_slot(const Prediction *prediction, const Sample *sample, Entity *entity,
                      SlotStatus *status) {
    World *world = prediction->world;
    uint32_t kind = id_kind(sample->id), index = id_index(sample->id);
    if (status->removed == sample->id) status->removed = 0;
    if (index >= world->pools[kind].used) world->pools[kind].used = index + 1;
    replica_unpack(prediction->replica, sample, entity, world->pools[kind].size);
    world_note_traits(world, entity);
    entity->ghost = !entity->asleep;
    if (entity->asleep) return true;
    uint64_t tick = world->tick + !is_companion(world, sample->id);
    entity_coast(entity, clamp((double)(int64_t)(tick - sample->tick) * world->dt, 0, GHOST_SECONDS_MAX));
    return false;
}

static bool place_body(const Prediction *prediction, uint32_t kind, uint32_t index) {
    World *world = prediction->world;
    const Sample *sample = replica_newest(prediction->replica, kind, index);
    if (!sample) return true;
    const Pool *pool = &world->pools[kind];
    Entity *entity = world_slot(world, kind, index);
    SlotStatus *status = prediction_status(prediction, entity_id(kind, index, 0));
    bool is_stepped = entity->id == world->predicting_for ||
                      (entity->alive && entity->id == sample->id && is_companion(world, entity->id));
    if (status->ours_until > prediction->replica->newest_tick || is_stepped) return false;
    if (pool->activity) activity_stir(pool->activity, index);
    entity->alive = false;
    return !sample->id || fill_slot(prediction, sample, entity, status);
}

static void prefetch_body(const Prediction *prediction, uint32_t kind, uint32_t index) {
    const Sample *sample = replica_newest(prediction->replica, kind, index);
    if (!sample || !sample->id) return;
    prefetch(replica_rare(prediction->replica, sample),
             rare_count(&prediction->replica->schema->kinds[kind]) * sizeof(int32_t));
    prefetch(world_slot(prediction->world, kind, index), sizeof(Entity));
}

static void place_again(const Prediction *prediction, uint32_t kind, uint32_t index) {
    prediction->replica->kinds[kind].news[index / SLOTS_PER_PAGE] |= UINT64_C(1) << index % SLOTS_PER_PAGE;
}

static bool players_touch(const Prediction *prediction) {
    return prediction->replica->player_traits & (TRAIT_BLOCKS | TRAIT_TOWABLE);
}

// Where players pass through each other, moving about never needs the others placed. That is most ticks.
static bool may_meet_players(const Prediction *prediction, const Input *input) {
    const World *world = prediction->world;
    if (players_touch(prediction)) return true;
    for (uint32_t kind = 0; kind < world->kind_count; kind++)
        if (world_prediction(world, kind) > PREDICT_BODY && world_next(world, kind, 0)) return true;
    return !world->ruleset->solo || ((input->held | input->pressed) & world->ruleset->meets_players);
}

static void place_bodies(const Prediction *prediction, bool players_too) {
    for (uint32_t kind = 0; kind < prediction->world->kind_count; kind++) {
        if (world_prediction(prediction->world, kind) != PREDICT_BODY ||
            (kind == KIND_PLAYER && !players_too))
            continue;
        ReplicaKind *store = &prediction->replica->kinds[kind];
        for (uint32_t first = 0; first < store->used; first += SLOTS_PER_PAGE) {
            uint64_t *news = &store->news[first / SLOTS_PER_PAGE];
            for (uint64_t left = *news; left; left &= left - 1)
                prefetch_body(prediction, kind, first + lowest_bit(left));
            for (uint64_t left = *news; left; left &= left - 1)
                if (place_body(prediction, kind, first + lowest_bit(left))) *news ^= left & (0 - left);
        }
    }
}

static void tune_for(Prediction *prediction, uint64_t tick) {
    bool is_changed = prediction->change.tick && tick >= prediction->change.tick;
    if (is_changed == prediction->is_changed) return;
    prediction->is_changed = is_changed;
    tuning_copy(&prediction->world->tuning,
                is_changed ? &prediction->change.tuning : &prediction->tuning_before);
}

void prediction_follow(Prediction *prediction, double time) {
    World *world = prediction->world;
    world->tick = (uint64_t)(time + 0.5);
    tune_for(prediction, world->tick);
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        Pool *pool = &world->pools[kind];
        if (!(world_traits(world, kind) & (TRAIT_HOOKABLE | TRAIT_SOLID)) &&
            !(pool->kind && pool->kind->is_everywhere))
            continue;
        pool->used = prediction->replica->kinds[kind].used;
        for (uint32_t index = 0; index < pool->used; index++) {
            Entity *body = world_slot(world, kind, index);
            body->alive = replica_at(prediction->replica, kind, index, time, body, pool->size, NULL);
            if (body->alive) world_note_traits(world, body);
            if (pool->activity) activity_stir(pool->activity, index);
        }
    }
}

// ---- 2. Stepping

// Its slot is left alone until the snapshots reach that tick.
static SlotStatus *keep_until(const Prediction *prediction, EntityId id, uint64_t tick) {
    SlotStatus *status = prediction_status(prediction, id);
    status->ours_until = tick;
    place_again(prediction, id_kind(id), id_index(id));
    return status;
}

// For when more may have changed than the world has noted.
static void place_active_again(const Prediction *prediction) {
    for (uint32_t kind = 0; kind < prediction->world->kind_count; kind++)
        if (prediction->world->pools[kind].activity)
            FOR_EACH_ACTIVE_SLOT (index, &prediction->world->pools[kind])
                if (!world_slot(prediction->world, kind, index)->ghost)
                    keep_until(prediction, entity_id(kind, index, 0), prediction->world->tick);
}

static void step(Prediction *prediction, Input *input) {
    World *world = prediction->world;
    tune_for(prediction, world->tick + 1);
    place_bodies(prediction, may_meet_players(prediction, input));
    world_step(world, input);
    if (world->changed_count == CHANGES_NOTED) place_active_again(prediction);
    for (const EntityId *id = world->changed; id < world->changed + world->changed_count; id++)
        keep_until(prediction, *id, world->tick)->removed = world_find(world, *id) ? 0 : *id;
}

void prediction_note_shot(void *context, const Entity *shot) {
    Prediction *prediction = context;
    if (!prediction->shot_changes) prediction->shot_changes = calloc(SHOT_CHANGES_KEPT, sizeof(ShotChange));
    if (!prediction->shot_changes) return;
    ShotChange *change = &prediction->shot_changes[prediction->shot_change_count++ % SHOT_CHANGES_KEPT];
    change->tick = prediction->world->tick;
    memcpy(&change->shot, shot, world_size_of(prediction->world, shot));
}

static void remember(Prediction *prediction) {
    World *world = prediction->world;
    // One tick more, to cover the one on which a body comes to rest or vanishes.
    for (uint32_t i = 0; i < world->checked_count; i++)
        if (world->checked[i]->owner == world->predicting_for)
            keep_until(prediction, world->checked[i]->id, world->tick + 1);
    PredictedSet set = predicted_set(world, &prediction_player(prediction)->entity);
    PredictedTick *predicted = prediction_at(prediction, world->tick);
    predicted->checksum = predicted_set_checksum(world, &set);
    exact_state_copy(&predicted->state, world, &set);
}

static void report_events(const Prediction *prediction, bool is_replay) {
    const World *world = prediction->world;
    for (const Event *event = world->events; event < world->events + world->event_count; event++) {
        if (event->actor != world->predicting_for) continue;
        if (event->type->is_cue)
            event_queue_add_own_cue(prediction->events, event, world,
                                    is_replay ? CUE_REPLAYED : CUE_PREDICTED, world->tick);
        else
            event_queue_add_predicted(prediction->events, event, world);
    }
}

// An honest client sends no claim that it knows the server would refuse. The game hears of the refusal, and
// not of the miss that the server will see in its place.
static void withdraw_refused_claims(Match *match, Input *input) {
    const World *world = match->prediction.world;
    for (const Event *event = world->events; event < world->events + world->event_count; event++) {
        if (event->type != &EVENT_HOOK_REFUSED) continue;
        Tuning scratch;
        double cooldown =
            rope_tuning(player_tuning(world, prediction_player(&match->prediction), &scratch))->cooldown;
        // If the player has waited out the cooldown, the server heard of the release late, and will keep the
        // claim until the hand is free.
        bool will_wait = event->reason == REASON_COOLDOWN &&
                         world->tick - match->hook_held_ticks[event->value] > world_ticks(world, cooldown);
        Event withheld = *event;
        if (!will_wait) {
            input->claims[event->value] = (Claim){0};
            withheld.type = &EVENT_HOOK_MISSED;
        }
        event_queue_withhold(match->prediction.events, &withheld, world);
    }
}

static void note_hook_press(Match *match, const Input *input) {
    const Prediction *prediction = &match->prediction;
    HookPress *older = match->hook_presses, *newer = older + 1;
    uint32_t claimed = 0, kept = input->held & ~input->pressed;
    for (uint32_t hand = 0; hand < HANDS; hand++)
        if (input->claims[hand].made) claimed |= hand_button(hand);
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

// A moving body passes between the past and the present of the view when the player hooks it or lets it go.
// These two find where it was drawn until then.
static Smoothing leaving_anchor(const Match *match, const Rope *rope) {
    const Entity *body = rope->attached ? world_find(match->prediction.world, rope->body) : NULL;
    Smoothing drawn = {0};
    if (body && body->ghost && id_kind(body->id) != KIND_PLAYER &&
        view_locate(match, body->id, &drawn.offset))
        drawn.id = body->id;
    return drawn;
}

static Smoothing arriving_anchor(const Match *match, const Claim *claim, const Rope *other_hand) {
    const Entity *body = world_find(match->prediction.world, claim->body);
    Smoothing drawn = {0};
    if (body && id_kind(body->id) != KIND_PLAYER && !prediction_owns(&match->prediction, body) &&
        !(other_hand->attached && other_hand->body == body->id) &&
        view_locate_in_past(match, body->id, &drawn.offset))
        drawn.id = body->id;
    return drawn;
}

static void predict_tick(Match *match, const Input *controls, double now) {
    Prediction *prediction = &match->prediction;
    const World *world = prediction->world;
    const Rope *ropes = player_ropes(world, prediction_player(prediction));
    Input *input = &prediction_at(prediction, world->tick + 1)->input;
    *input = *controls;
    // After a stall the present is far ahead of this tick, whose view was no older than any view can be.
    double lead = max_of((double)(world->tick + 1) - (double)match->snapshot_tick, 0);
    input->view_lag =
        (uint16_t)min_of(match_view_lag(match), (lead + match->timeline.view_delay_max) * LAG_STEPS);
    Smoothing anchors[HANDS] = {0};
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        if (input->pressed & hand_button(hand)) input->claims[hand].request = CLAIM_BY_AIM;
        if (!(input->held & hand_button(hand))) anchors[hand] = leaving_anchor(match, &ropes[hand]);
    }
    step(prediction, input);
    withdraw_refused_claims(match, input);
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        const Claim *claim = &input->claims[hand];
        if (claim->made) anchors[hand] = arriving_anchor(match, claim, &ropes[HANDS - 1 - hand]);
        if ((input->held & hand_button(hand)) && (ropes[hand].attached || claim->made))
            match->hook_held_ticks[hand] = world->tick;
    }
    remember(prediction);
    report_events(prediction, false);
    note_hook_press(match, input);
    for (uint32_t hand = 0; hand < HANDS; hand++)
        if (anchors[hand].id) view_smooth(match, anchors[hand].id, anchors[hand].offset);
    timeline_note_input(&match->timeline, world->tick);
    match->sent_at[world->tick % TICKS_REMEMBERED] = now;
    match->stats->ticks++;
}

// ---- 3. Sending

bool match_sends_at(const Match *match, uint64_t tick) {
    const World *world = match->prediction.world;
    uint32_t rate = match->welcome.input_rate ? match->welcome.input_rate : world->tick_rate;
    // Each player has their own phase, which spreads a room's packets over the ticks.
    uint64_t phase = id_index(world->predicting_for);
    return (tick + phase) * rate / world->tick_rate != (match->packet_tick + phase) * rate / world->tick_rate;
}

void match_fill_packet(const Match *match, InputPacket *packet) {
    const Prediction *prediction = &match->prediction;
    uint64_t newest = prediction->world->tick, first = prediction->first_tick;
    if (match->acknowledged_input >= first) first = match->acknowledged_input + 1;
    packet->snapshot_tick = (uint32_t)match->snapshot_tick;
    packet->snapshot_mask = match->snapshot_mask;
    packet->next_event = match->next_event;
    packet->corrected_tick = (uint32_t)prediction->corrected_tick;
    packet->newest_tick = (uint32_t)newest;
    packet->checksum = prediction_at(prediction, newest)->checksum;
    packet->count = (uint32_t)clamp((double)newest - (double)first + 1, 1, PACKET_INPUTS_MAX);
    for (uint32_t i = 0; i < packet->count; i++)
        packet->inputs[i] = prediction_at(prediction, newest - (packet->count - 1 - i))->input;
}

bool match_fill_press_packet(const Match *match, const HookPress *press, InputPacket *packet) {
    if (!press->buttons || press->tick <= match->acknowledged_input ||
        press->tick + PACKET_INPUTS_MAX > match->prediction.world->tick)
        return false;
    packet->snapshot_tick = press->snapshot_tick;
    packet->snapshot_mask = 0;
    packet->next_event = match->next_event;
    packet->corrected_tick = press->corrected_tick;
    packet->newest_tick = (uint32_t)press->tick;
    packet->checksum = press->checksum;
    packet->count = 1;
    packet->inputs[0] = press->input;
    return true;
}

// ---- 4. Correcting

bool prediction_accepts(const Prediction *prediction, const ExactState *exact) {
    const World *world = prediction->world;
    EntityId player = exact->count ? exact->entities[0].entity.id : 0;
    if (id_kind(player) != KIND_PLAYER || (world->predicting_for && player != world->predicting_for))
        return false;
    for (uint32_t i = 0; i < exact->count; i++) {
        uint32_t kind = id_kind(exact->entities[i].entity.id);
        if (i > 0 && kind == KIND_PLAYER) return false;
        if (!layout_accepts(world->pools[kind].layout, &exact->entities[i])) return false;
    }
    return true;
}

// Names its kind. Bodies do not count: being handed one to predict is no correction.
static const char *missing_projectile(const World *world, const ExactState *of, const ExactState *in) {
    for (const AnyEntity *any = of->entities; any < of->entities + of->count; any++) {
        uint32_t kind = id_kind(any->entity.id);
        if (world_prediction(world, kind) == PREDICT_OWNED && !exact_state_find(in, any->entity.id))
            return world->pools[kind].kind->name;
    }
    return NULL;
}

// Where a game's own state differs, that is more likely the cause than the movement that follows from it.
static const char *scripted_difference(const Ruleset *ruleset, const AnyEntity *ours,
                                       const AnyEntity *theirs) {
    const Layout *layout = &ruleset->layouts[KIND_PLAYER];
    for (uint32_t i = ruleset->script ? ruleset->script->first_field : layout->count; i < layout->count; i++)
        if (field_differs(&layout->fields[i], ours, theirs)) return layout->fields[i].name;
    return NULL;
}

static const char *first_difference(const World *world, const ExactState *ours, const ExactState *theirs) {
    const char *scripted = scripted_difference(world->ruleset, ours->entities, theirs->entities);
    if (scripted) return scripted;
    for (const AnyEntity *a = ours->entities; a < ours->entities + ours->count; a++) {
        const AnyEntity *b = exact_state_find(theirs, a->entity.id);
        const Field *field =
            b ? layout_first_difference(world->pools[id_kind(a->entity.id)].layout, a, b) : NULL;
        if (field) return field->name;
    }
    const char *missing = missing_projectile(world, ours, theirs);
    return missing ? missing : missing_projectile(world, theirs, ours);
}

// Fields that the ruleset lacks are not predicted, but a game may read them.
static bool same_entities(const World *world, const ExactState *a, const ExactState *b) {
    uint32_t known = world->ruleset->sizes[KIND_PLAYER];
    if (memcmp(a->entities->bytes + known, b->entities->bytes + known,
               world->pools[KIND_PLAYER].size - known) != 0)
        return false;
    for (uint32_t i = 0; i < a->count && a->count == b->count; i++)
        if (a->entities[i].entity.id != b->entities[i].entity.id) return false;
    return a->count == b->count;
}

static void rewind_shots(Prediction *prediction, uint64_t tick) {
    for (; prediction->shot_change_count > 0; prediction->shot_change_count--) {
        ShotChange *change =
            &prediction->shot_changes[(prediction->shot_change_count - 1) % SHOT_CHANGES_KEPT];
        if (change->tick <= tick) return;
        change->tick = 0;
        memcpy(world_spawn_as(prediction->world, change->shot.entity.id), &change->shot,
               world_size_of(prediction->world, &change->shot.entity));
    }
}

// Shots from before the tick fly on as they were then: they depend only on their launch. If ticks are
// skipped, they go, or they would pass whatever they should have hit meanwhile.
static void restore(Prediction *prediction, uint64_t tick, const ExactState *exact) {
    World *world = prediction->world;
    bool skips_ticks = tick > world->tick;
    rewind_shots(prediction, tick);
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        // Of a kind that rests, the prediction has touched only what is active or waiting to be placed again.
        if (world->pools[kind].activity) {
            FOR_EACH_ACTIVE_SLOT (index, &world->pools[kind])
                if (index < prediction->replica->kinds[kind].used) place_again(prediction, kind, index);
            continue;
        }
        FOR_EACH_ENTITY (entity, world, kind) {
            if (world_prediction(world, kind) != PREDICT_SHOT || entity->born > tick || skips_ticks)
                world_remove(world, entity);
        }
        for (uint32_t index = 0; index < prediction->replica->kinds[kind].used; index++)
            place_again(prediction, kind, index);
    }
    memset(prediction->slots, 0, prediction->replica->schema->slot_count * sizeof(SlotStatus));
    world->tick = tick;
    world->predicting_for = exact->entities[0].entity.id;
    for (const AnyEntity *any = exact->entities; any < exact->entities + exact->count; any++) {
        if (!is_checked(world_prediction(world, id_kind(any->entity.id)))) continue;
        memcpy(world_spawn_as(world, any->entity.id), any, world_size_of(world, &any->entity));
        world_note_traits(world, &any->entity);
    }
    const Player *player = prediction_player(prediction);
    if (player->tuning_hash) *player_own_tuning(world, player) = exact->tuning;
    predicted_sets_update(world);
    remember(prediction);
    place_bodies(prediction, players_touch(prediction));
}

static void replay_from(Prediction *prediction, uint64_t tick, const ExactState *state) {
    World *world = prediction->world;
    uint64_t newest = world->tick;
    assert(newest - tick < TICKS_REMEMBERED);
    restore(prediction, tick, state);
    while (world->tick < newest) {
        step(prediction, &prediction_at(prediction, world->tick + 1)->input);
        remember(prediction);
        report_events(prediction, true);
    }
}

static bool can_replay_from(const Prediction *prediction, uint64_t tick) {
    return prediction->world->predicting_for && tick <= prediction->world->tick &&
           tick >= prediction->first_tick;
}

// Returns whether there are any, or were until now.
static bool review_companions(Prediction *prediction) {
    World *world = prediction->world;
    uint64_t tick = prediction->replica->newest_tick;
    if (tick == prediction->reviewed_tick || !players_touch(prediction)) return false;
    prediction->reviewed_tick = tick;
    bool had_any = world->companions[0];
    // By the news, and not by the guesses.
    memset(world->companions, 0, sizeof world->companions);
    if (!can_replay_from(prediction, tick)) return false;
    place_bodies(prediction, true);
    companions_choose(prediction->replica);
    return had_any || world->companions[0];
}

// At the replica's newest tick. Returns the name of the first predicted field that changed, or NULL.
static const char *roll_back(Prediction *prediction, const ExactState *exact, bool in_touch) {
    World *world = prediction->world;
    uint64_t tick = prediction->replica->newest_tick, newest = world->tick;
    prediction->corrected_tick = tick;
    if (!can_replay_from(prediction, tick)) {
        restore(prediction, tick, exact);
        prediction->first_tick = tick + 1;
        return NULL;
    }
    ExactState *predicted = &prediction_at(prediction, tick)->state;
    ((Player *)predicted->entities)->score =
        ((const Player *)exact->entities)->score; // which is never predicted
    const char *field = first_difference(world, predicted, exact);
    if (!field && same_entities(world, predicted, exact)) {
        if (in_touch) replay_from(prediction, tick, exact);
        return NULL;
    }
    ExactState newest_before = prediction_at(prediction, newest)->state;
    replay_from(prediction, tick, exact);
    return field ? field : first_difference(world, &newest_before, &prediction_at(prediction, newest)->state);
}

static void count_correction(Match *match, const char *field) {
    gn_stats *stats = match->stats;
    stats->corrections++;
    stats->corrected_field = field;
    if (match->divergence == DIVERGENCE_MISSING_INPUT)
        stats->corrections_missing_input++;
    else if (match->divergence == DIVERGENCE_REFUSED_CLAIM)
        stats->corrections_refused_claim++;
    else if (match->divergence == DIVERGENCE_OTHER_PLAYER)
        stats->corrections_other_player++;
    else
        stats->corrections_mismatch++;
    if (match->divergence == DIVERGENCE_MISMATCH) stats->mismatched_field = field;
}

static void take_correction(Match *match) {
    // An older one is no use: the replica has moved on, and the server goes on sending while it matters.
    bool is_current = match->exact_tick && match->exact_tick == match->replica.newest_tick;
    match->exact_tick = 0;
    bool in_touch = review_companions(&match->prediction);
    if (!is_current && !in_touch) return;
    uint64_t tick = match->replica.newest_tick;
    const ExactState *base = is_current ? &match->exact : &prediction_at(&match->prediction, tick)->state;
    const ExactState *sets[] = {base,
                                &prediction_at(&match->prediction, match->prediction.world->tick)->state};
    Smoothing shown[SMOOTHINGS_MAX];
    uint32_t count = 0;
    for (size_t set = 0; set < COUNT_OF(sets) && match->started; set++) {
        for (uint32_t i = 0; i < sets[set]->count; i++) {
            shown[count].id = sets[set]->entities[i].entity.id;
            count += view_locate(match, shown[count].id, &shown[count].offset);
        }
    }
    uint8_t teleports = match->started ? prediction_player(&match->prediction)->entity.teleports : 0;
    const char *field = is_current ? roll_back(&match->prediction, base, in_touch) : NULL;
    if (!is_current) replay_from(&match->prediction, tick, base);
    if (field) count_correction(match, field);
    if (teleports != prediction_player(&match->prediction)->entity.teleports) return;
    for (uint32_t i = 0; i < count; i++)
        view_smooth(match, shown[i].id, shown[i].offset);
}

// ---- All four, as time passes

static void start_timeline(Match *match, double local) {
    const Welcome *welcome = &match->welcome;
    timeline_start(&match->timeline, local, match->replica.newest_tick,
                   match->stats->round_trip * welcome->tick_rate,
                   view_delay_ticks_max(welcome->tick_rate, welcome->snapshot_rate));
    match->timeline.lag_max = welcome->rewind_ticks_max;
    match->started = true;
}

bool match_advance(Match *match, Input *controls, double now) {
    Prediction *prediction = &match->prediction;
    World *world = prediction->world;
    double local = now * world->tick_rate;
    uint64_t first_before = prediction->first_tick;
    take_correction(match);
    if (!world->predicting_for) return false;
    if (!match->started) start_timeline(match, local);
    view_fade_smoothing(match, (local - match->timeline.local) * world->dt);
    timeline_advance(&match->timeline, local);
    match->replica.carried_seconds = (match->timeline.view - match->timeline.steady) * world->dt;
    // Too far behind to replay: the server is guessing by now, and its exact state will restart us.
    if (match->timeline.present > (double)world->tick + LEAD_TICKS_MAX) return false;

    // The ticks on the way from a restart are mostly past at the server. They get what it will have assumed:
    // nothing for a new player, and after a pause what is still held.
    const Player *player = prediction_player(prediction);
    Input assumed = {.aim = aim_from_degrees(player->aim_yaw, player->aim_pitch)};
    if (first_before) assumed = input_repeat(controls);
    bool restarted = prediction->first_tick != first_before, predicted = false;
    for (; (double)world->tick < match->timeline.present; predicted = true) {
        predict_tick(match, restarted ? &assumed : controls, now);
        if (!restarted) controls->pressed = 0;
    }
    if (!predicted || (!restarted && !match_sends_at(match, world->tick))) return false;
    match->packet_tick = world->tick;
    return true;
}

bool match_step_once(Match *match, const Input *controls, double now) {
    const World *world = match->prediction.world;
    take_correction(match);
    if (!world->predicting_for) return false;
    match->started = true;
    view_fade_smoothing(match, world->dt);
    match->timeline.present = match->timeline.view = (double)(world->tick + (controls != NULL));
    if (controls) predict_tick(match, controls, now);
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

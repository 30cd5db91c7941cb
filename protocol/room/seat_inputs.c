// From a client's packet to its one input for the step, and whether its prediction of that step was right.
//
// Sending every client its exact state in every snapshot would cost more than all the rest. So an input
// carries a checksum of what the client predicted, and only a mismatch brings exact state. That takes a round
// trip to arrive, during which every checksum is wrong for the same reason. So an input also names the last
// correction that the client has applied, and only a checksum that was built on it counts.
#include "input_packet.h"
#include "mechanics/rope.h"
#include "mechanics/tow.h"
#include "room/room_state.h"
#include "world/frame.h"
#include "world/scenery.h"
#include "world/world.h"

// Of each new measure of the round trip. Slow, so that one late packet buys no rewind.
#define ROUND_SMOOTHING (1.0 / 16)
#define CONTROLS_SECONDS 5.0
// Within these of a blow or a solid player, a mismatch is put down to that.
#define FIGHT_SECONDS 0.5
#define TOUCH_METRES 3.0

// ---- Agreement

// The client starts from exact state, which is no correction.
void seat_start_agreement(const Room *room, Seat *seat) {
    seat->session.agreement = (Agreement){DIVERGENCE_MISSING_INPUT, room->world->tick};
}

static void seat_note_prediction(Seat *seat, uint64_t tick, uint32_t checksum, uint64_t corrected_tick) {
    Agreement *agreement = &seat->session.agreement;
    if (corrected_tick >= agreement->diverged_tick) agreement->divergence = DIVERGENCE_NONE;
    BufferedInput *input = input_buffer_find(&seat->inputs, tick);
    if (!input) return;
    input->has_checksum = true;
    input->checksum = checksum;
    input->corrected_tick = (uint32_t)corrected_tick;
}

static void diverge(Room *room, Seat *seat, Divergence cause) {
    Agreement *agreement = &seat->session.agreement;
    agreement->diverged_tick = room->world->tick;
    if (agreement->divergence) return;
    agreement->divergence = (uint8_t)cause;
    room->stats.corrections[cause]++;
    seat->corrections++;
}

static bool is_anothers_doing(const Room *room, const Seat *seat) {
    const World *world = room->world;
    const Entity *own = &seat->player->entity;
    uint64_t fought = seat->session.agreement.fought_tick;
    if (fought && world->tick - fought <= world_ticks(world, FIGHT_SECONDS)) return true;
    if (!(world->pools[KIND_PLAYER].traits & (TRAIT_BLOCKS | TRAIT_TOWABLE))) return false;
    FOR_EACH_ENTITY (other, world, KIND_PLAYER) {
        bool is_near = ((own->traits | other->traits) & TRAIT_BLOCKS) &&
                       vec3_distance(world_locate(world, own), world_locate(world, other)) < TOUCH_METRES;
        if (other != own && (is_near || players_are_roped(world, seat->player, (const Player *)other)))
            return true;
    }
    return false;
}

void seat_check_prediction(Room *room, Seat *seat) {
    const Session *session = &seat->session;
    if (!session->input_was_theirs) {
        diverge(room, seat, DIVERGENCE_MISSING_INPUT);
        return;
    }
    if (seat->connection.other_simulation) {
        diverge(room, seat, DIVERGENCE_MISMATCH);
        return;
    }
    // A checksum made before the client had the last correction says nothing new.
    const BufferedInput *input = input_buffer_find(&seat->inputs, room->world->tick);
    if (!input || !input->has_checksum ||
        tick_widen(input->corrected_tick, input->tick) < session->agreement.diverged_tick)
        return;
    PredictedSet set = predicted_set(room->world, &seat->player->entity);
    if (predicted_set_checksum(room->world, &set) == input->checksum) {
        seat->session.agreement.matched_tick = room->world->tick;
        return;
    }
    room->stats.mismatches++;
    diverge(room, seat, is_anothers_doing(room, seat) ? DIVERGENCE_OTHER_PLAYER : DIVERGENCE_MISMATCH);
}

static bool is_behind_a_wall(const World *world, const Player *player, const Claim *claim) {
    Scenery walls = {.world = world, .platforms = true};
    Collider body;
    if (!scenery_find(&walls, claim->body, &body)) return false;
    Tuning scratch;
    Ray ray = {entity_position(world->level, &player->entity, world_moment(world, 0)),
               pose_to_world(&body.pose, grid_to_vec3(claim->point)),
               rope_tuning(player_tuning(world, player, &scratch))->surface_tolerance};
    Contact contact = CONTACT_NONE;
    return scenery_cast_ray(&walls, ray, &contact);
}

// An honest claim can fail if it was late, if the client did not know where it was, or if a body has moved:
// the anchor, or one that came between.
static bool may_be_honest(const Room *room, const Seat *seat, const Event *refusal) {
    const Claim *claim = &room->inputs[id_index(refusal->actor)].claims[refusal->value];
    return claim->late_ticks || seat->session.agreement.matched_tick + 1 != room->world->tick ||
           id_kind(claim->body) > KIND_PLATFORM ||
           (refusal->reason == REASON_OBSTRUCTED && !is_behind_a_wall(room->world, seat->player, claim));
}

void seat_note_refusal(Room *room, Seat *seat, const Event *event) {
    if (may_be_honest(room, seat, event)) {
        room->stats.violations[event->reason]++;
        seat->conduct.counts[event->reason]++;
    } else {
        seat_note_violation(room, seat, event->reason);
    }
    diverge(room, seat, DIVERGENCE_REFUSED_CLAIM);
}

// ---- What a client says that it has received. A spectator sends nothing else but its camera

static void seat_acknowledge(Room *room, Seat *seat, uint64_t snapshot_tick, uint32_t earlier_mask,
                             uint16_t next_event) {
    entity_feed_acknowledge(seat->entities, room->world->tick, snapshot_tick, earlier_mask);
    event_feed_acknowledge(&seat->events, next_event);
    link_meter_note(&seat->connection.meter, room->world->tick, snapshot_tick, earlier_mask);
}

void seat_receive_watch(Room *room, Seat *seat, Stream *stream) {
    WatchPacket packet = {0};
    watch_packet_serialize(stream, &packet);
    uint64_t snapshot_tick = tick_widen(packet.snapshot_tick, room->world->tick);
    if (!stream_require(stream, snapshot_tick <= room->world->tick) ||
        acknowledges_old_level(room, snapshot_tick))
        return;
    seat_acknowledge(room, seat, snapshot_tick, packet.snapshot_mask, packet.next_event);
    seat->session.camera = packet.camera;
}

// ---- Inputs

static void refuse_release(Room *room, Seat *seat) {
    seat_note_violation(room, seat, REASON_BAD_RELEASE);
    // Every packet can earn one, and they must not crowd out the world's events.
    if (event_feed_is_behind(&seat->events)) return;
    // Its serial is one that no press of the hook will have for a long while.
    uint16_t serial = (uint16_t)(rope_serial(player_ropes(room->world, seat->player), 0) - 1000 -
                                 seat->conduct.counts[REASON_BAD_RELEASE] % 30000);
    seat_add_event(room, seat,
                   &(Event){.type = &EVENT_HOOK_REFUSED,
                            .reason = REASON_BAD_RELEASE,
                            .serial = serial,
                            .actor = seat->player->entity.id});
}

static void note_timing(Session *session, uint64_t tick, uint64_t next_tick) {
    int32_t spare = (int32_t)(tick - next_tick);
    if (session->has_timing && spare >= session->spare_ticks) return;
    session->has_timing = true;
    session->timed_input = tick;
    session->spare_ticks = spare;
}

static void store_inputs(Room *room, Seat *seat, const InputPacket *packet, uint64_t newest_tick) {
    bool rewritten = false, rewritten_release = false;
    for (uint32_t i = 0; i < packet->count; i++) {
        uint64_t tick = newest_tick - (packet->count - 1 - i);
        Arrival arrival = input_buffer_put(&seat->inputs, tick, &packet->inputs[i], room->rewind_ticks_max);
        room->stats.inputs_late += arrival == ARRIVAL_LATE;
        room->stats.inputs_stale += arrival == ARRIVAL_STALE;
        room->stats.inputs_too_early += arrival == ARRIVAL_TOO_EARLY;
        rewritten |= arrival == ARRIVAL_REWRITTEN;
        rewritten_release |= arrival == ARRIVAL_REWRITTEN_RELEASE;
        bool outside = arrival == ARRIVAL_STALE || arrival == ARRIVAL_TOO_EARLY;
        if (arrival == ARRIVAL_IN_TIME || arrival == ARRIVAL_LATE ||
            (outside && tick == newest_tick && tick > seat->inputs.newest_tick))
            note_timing(&seat->session, tick, seat->inputs.next_tick);
    }
    if (rewritten_release)
        refuse_release(room, seat);
    else if (rewritten)
        seat_note_violation(room, seat, VIOLATION_REWRITTEN_INPUT);
}

// A network can deliver an input at any time, but no honest client stamps one before the snapshot that it
// already has, or far beyond it. So lateness alone is never a violation.
static bool is_plausible(Room *room, Seat *seat, const InputPacket *packet, uint64_t snapshot_tick) {
    int32_t lead = (int32_t)(packet->newest_tick - packet->snapshot_tick);
    if (lead >= -INPUT_WINDOW_TICKS && lead <= LEAD_TICKS_MAX &&
        (int64_t)(snapshot_tick - room->world->tick) <= 0)
        return true;
    *(lead < 0 ? &room->stats.inputs_stale : &room->stats.inputs_too_early) += packet->count;
    uint32_t let_go = seat->inputs.last.held & ~packet->inputs[packet->count - 1].held;
    if (lead < 0 || (let_go & (BUTTON_HOOK | BUTTON_HOOK2)))
        refuse_release(room, seat);
    else
        seat_note_violation(room, seat, VIOLATION_FUTURE_INPUT);
    return false;
}

static double view_delay_allowed(const Room *room) {
    return view_delay_ticks_max(room->world->tick_rate, room->options.snapshot_rate);
}

// The ticks from a snapshot to the input that acknowledges it are the round trip and the input buffer
// together.
static void measure_round(Room *room, Seat *seat, const InputPacket *packet) {
    Session *session = &seat->session;
    double round = max_of((int32_t)(packet->newest_tick - packet->snapshot_tick), 0);
    session->round_ticks =
        seat->inputs.newest_tick ? lerp(session->round_ticks, round, ROUND_SMOOTHING) : round;
    const Input *newest = &packet->inputs[packet->count - 1];
    if (newest->pressed && newest->view_lag > (round + view_delay_allowed(room) + 1) * LAG_STEPS)
        seat_note_violation(room, seat, VIOLATION_REWIND);
}

void seat_receive_inputs(Room *room, Seat *seat, Stream *stream) {
    InputPacket packet;
    memset(&packet, 0, offsetof(InputPacket, inputs));
    input_packet_serialize(stream, &packet);
    if (!stream_require(stream, packet.count > 0)) return;
    uint64_t snapshot_tick = tick_widen_short(packet.snapshot_tick, room->world->tick);
    uint64_t newest_tick = tick_widen_short(packet.newest_tick, room->world->tick);
    if (acknowledges_old_level(room, snapshot_tick) || !is_plausible(room, seat, &packet, snapshot_tick))
        return;
    seat_acknowledge(room, seat, snapshot_tick, packet.snapshot_mask, packet.next_event);
    if (newest_tick > seat->inputs.newest_tick) measure_round(room, seat, &packet);
    store_inputs(room, seat, &packet, newest_tick);
    seat_note_prediction(seat, newest_tick, packet.checksum,
                         tick_widen_short(packet.corrected_tick, snapshot_tick));
}

// A view older than the measured link can explain gets only what a client on a clean link would have.
static uint16_t limit_lag(const Room *room, const Seat *seat, uint16_t lag, uint32_t ticks_spent) {
    double ticks = lag / (double)LAG_STEPS, round = seat->session.round_ticks;
    if (ticks > round + view_delay_allowed(room))
        ticks = round + (double)room->world->tick_rate / room->options.snapshot_rate - 1;
    return (uint16_t)(clamp(ticks, 0, room->rewind_ticks_max - ticks_spent) * LAG_STEPS);
}

// In the step that is about to begin. It matters only after a late release.
static uint32_t busy_hooks(const World *world, const Seat *seat) {
    const InputBuffer *inputs = &seat->inputs;
    if (!inputs->late_releases && !inputs->released_late && !inputs->missing_ticks) return 0;
    Tuning scratch;
    const RopeTuning *tuning = rope_tuning(player_tuning(world, seat->player, &scratch));
    uint32_t busy = 0;
    for (uint32_t hand = 0; hand < HANDS; hand++)
        if (!hand_is_ready(world, tuning, &player_ropes(world, seat->player)[hand], 1))
            busy |= hand_button(hand);
    return busy;
}

void seat_take_input(Room *room, Seat *seat, Input *input) {
    seat->session.input_was_theirs =
        input_buffer_take(&seat->inputs, room->world, busy_hooks(room->world, seat), input);
    // The wait between joining and the first input is nobody's lateness.
    if (seat->state == SEAT_PLAYING && seat->inputs.last_tick && !seat->session.input_was_theirs)
        room->stats.inputs_guessed++;

    input->view_lag = limit_lag(room, seat, input->view_lag, 0);
    // Their client is carrying others on past its snapshots, or others' clients may be stepping them.
    if (input->view_lag >= room->rewind_ticks_max * LAG_STEPS || seat->player->entity.traits)
        room->source.store->controls_until = room_tick_in(room, CONTROLS_SECONDS);
    for (Claim *claim = input->claims; claim < input->claims + HANDS; claim++)
        if (claim->late_ticks && claim->late_ticks != CLAIM_ADRIFT)
            claim->late_view_lag = limit_lag(room, seat, claim->late_view_lag, claim->late_ticks);
}

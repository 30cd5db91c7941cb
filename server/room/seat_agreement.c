// Whether a client's prediction agrees with the server. While it does not, its snapshots carry exact state.
#include "room/room_state.h"
#include "world/frame.h"
#include "world/scenery.h"

// The client starts from exact state, which is no correction.
void seat_start_agreement(const Room *room, Seat *seat) {
    seat->session.agreement = (Agreement){DIVERGENCE_MISSING_INPUT, room->world->tick};
}

void seat_note_prediction(Seat *seat, uint64_t tick, uint32_t checksum, uint64_t corrected_tick) {
    Agreement *agreement = &seat->session.agreement;
    if (corrected_tick >= agreement->diverged_tick) agreement->divergence = DIVERGENCE_NONE;
    BufferedInput *input = input_buffer_find(&seat->inputs, tick);
    if (!input) return;
    input->has_checksum = true;
    input->checksum = checksum;
    input->corrected_tick = corrected_tick;
}

static void diverge(Room *room, Seat *seat, Divergence cause) {
    Agreement *agreement = &seat->session.agreement;
    agreement->diverged_tick = room->world->tick;
    if (agreement->divergence) return;
    agreement->divergence = (uint8_t)cause;
    room->stats.corrections[cause]++;
    seat->corrections++;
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
    if (!input || !input->has_checksum || input->corrected_tick < session->agreement.diverged_tick) return;
    PredictedSet set = predicted_set(room->world, &seat->player->entity);
    if (predicted_set_checksum(room->world, &set) == input->checksum) {
        seat->session.agreement.matched_tick = room->world->tick;
        return;
    }
    room->stats.mismatches++;
    diverge(room, seat, DIVERGENCE_MISMATCH);
}

static bool is_behind_a_wall(const World *world, const Player *player, const HookClaim *claim) {
    Scenery walls = {.world = world, .platforms = true};
    Collider body;
    if (!scenery_find(&walls, claim->body, &body)) return false;
    Ray ray = {entity_position(world->level, &player->entity, world_moment(world, 0)),
               pose_to_world(&body.pose, grid_to_vec3(claim->point)), world->tuning.rope.surface_tolerance};
    Contact contact = CONTACT_NONE;
    return scenery_cast_ray(&walls, ray, &contact);
}

// An honest claim can fail if it was late, if the client did not know where it was, or if a body has moved:
// the anchor, or one that came between.
static bool may_be_honest(const Room *room, const Seat *seat, const Event *refusal) {
    const HookClaim *claim = &room->inputs[id_index(refusal->actor)].claims[refusal->value];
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

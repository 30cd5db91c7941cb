// Whether a client's prediction agrees with the server. While it does not, its snapshots carry exact state.
#include "room/room_state.h"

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
    if (predicted_set_checksum(room->world, &set) == input->checksum) return;
    room->stats.mismatches++;
    diverge(room, seat, DIVERGENCE_MISMATCH);
}

// An honest claim can fail if it was late, if the client did not know where it was, or if its body has moved.
// Such a refusal is counted, and not scored.
void seat_note_refusal(Room *room, Seat *seat, const Event *event) {
    const HookClaim *claim = &room->inputs[id_index(event->actor)].claims[event->value];
    if (claim->late_ticks || seat->session.agreement.divergence || id_kind(claim->body) > KIND_PLATFORM) {
        room->stats.violations[event->reason]++;
        seat->conduct.counts[event->reason]++;
    } else {
        seat_note_violation(room, seat, event->reason);
    }
    diverge(room, seat, DIVERGENCE_REFUSED_CLAIM);
}

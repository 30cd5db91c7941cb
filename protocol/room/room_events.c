// Who is told of each of the world's events.
#include "room/room_state.h"

static Seat *seat_of(const Room *room, EntityId id) {
    return world_find_kind(room->world, KIND_PLAYER, id) ? room->seat_of_player[id_index(id)] : NULL;
}

static void deliver(Room *room, const Event *event) {
    if (room->options.host.event) room->options.host.event(room->options.host.context, event);
    if (event->type->is_cue) {
        cue_board_add(room->cues, event);
        return;
    }
    Seat *actor = seat_of(room, event->actor), *subject = seat_of(room, event->subject);
    room->stats.hooks_accepted += event->type == &EVENT_HOOK_ATTACHED;
    if (event->type == &EVENT_HOOK_REFUSED && actor) seat_note_refusal(room, actor, event);
    if (event->type->is_public) {
        FOR_EACH_SEAT(seat, room) {
            seat_add_event(room, seat, event);
        }
        return;
    }
    seat_add_event(room, actor, event);
    if (subject != actor) seat_add_event(room, subject, event);
}

void room_deliver_events(Room *room, uint32_t first) {
    for (uint32_t i = first; i < room->world->event_count; i++)
        deliver(room, &room->world->events[i]);
}

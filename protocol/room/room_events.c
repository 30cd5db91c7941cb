// Who is told of each of the world's events.
#include "room/room_state.h"

#include "mechanics/bullet.h"
#include "mechanics/thing.h"
#include "world/frame.h"

static Seat *seat_of(const Room *room, EntityId id) {
    return world_find_kind(room->world, KIND_PLAYER, id) ? room->seat_of_player[id_index(id)] : NULL;
}

// Of two who run for a pickup, the second may be this far from it when the first takes it.
#define CONTEST_METRES 6.0

// A blast pushes those whom it does not hurt, too.
static void note_bystanders(Room *room, const Event *event, double reach) {
    FOR_EACH_SEAT(seat, room) {
        const Entity *player = seat->player ? &seat->player->entity : NULL;
        if (player && player->id != event->actor &&
            vec3_distance(world_locate(room->world, player), event->point) < reach + player->half_size.y)
            seat->session.agreement.fought_tick = room->world->tick;
    }
}

static void note_fight(const Room *room, const Event *event, Seat *actor, Seat *subject) {
    bool is_attack =
        event->subject && event->subject != event->actor && (subject || event->type == &EVENT_HURT);
    if (!is_attack && event->type != &EVENT_RESPAWNED) return;
    if (actor) actor->session.agreement.fought_tick = room->world->tick;
    if (subject) subject->session.agreement.fought_tick = room->world->tick;
}

static void deliver(Room *room, const Event *event) {
    if (room->options.host.event) room->options.host.event(room->options.host.context, event);
    if (event->type == &EVENT_THING_TAKEN) room->taker = event->actor, room->taken_tick = room->world->tick;
    if (event->type->is_cue) {
        if (event->type == &CUE_EXPLOSION) note_bystanders(room, event, event->value / 100.0);
        cue_board_add(room->cues, event);
        return;
    }
    Seat *actor = seat_of(room, event->actor), *subject = seat_of(room, event->subject);
    note_fight(room, event, actor, subject);
    if (event->type == &EVENT_THING_TAKEN || event->type == &EVENT_THING_DROPPED)
        note_bystanders(room, event, CONTEST_METRES);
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

void room_note_command(Room *room, const Command *command) {
    const Entity *thing = world_find_kind(room->world, KIND_THING, command->subject);
    if (thing && room->taker && room->taken_tick == room->world->tick)
        note_bystanders(room, &(Event){.actor = room->taker, .point = world_locate(room->world, thing)},
                        CONTEST_METRES);
}

void room_deliver_events(Room *room, uint32_t first) {
    for (uint32_t i = first; i < room->world->event_count; i++)
        deliver(room, &room->world->events[i]);
}

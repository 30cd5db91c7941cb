// A room's own bots. Each has a seat and a player, and its inputs go through the step and into the replay
// like anyone's. The room decides who sits where, and a BotDriver decides what they press.
#include "room/room_state.h"

#include <stdio.h>

Player *room_add_bot(Room *room, const char *name, double skill, SeatIdentity *identity) {
    Seat *seat = room_take_clientless_seat(room, name, 0);
    if (!seat) return NULL;
    seat->bot_number = ++room->bots_added;
    seat->is_bot = true;
    seat->skill = skill < 0 ? room->options.bot_skill : skill;
    room->bot_count++;
    if (!name[0]) snprintf(seat->name, sizeof seat->name, "Bot %u", (unsigned)(seat - room->seats) + 1);
    snprintf(seat->id, sizeof seat->id, BOT_ID_PREFIX "%u", (unsigned)seat->bot_number);
    seat_add_player(room, seat);
    const Layout *layout = room->world->pools[KIND_PLAYER].layout;
    room_command(room,
                 &(Command){COMMAND_SET_FIELD, seat->player->entity.id,
                            .field = {(uint32_t)(layout_find(layout, "is_bot") - layout->fields), {1}}});
    *identity = (SeatIdentity){seat->name, seat->id};
    return seat->player;
}

// One a tick. None comes before a person is there to see it, or a round would begin without them.
void room_fill(Room *room) {
    uint32_t wanted = (uint32_t)min_of(room->options.fill, room->options.size), players = 0, fillers = 0;
    bool is_watched = false;
    FOR_EACH_SEAT(seat, room) {
        if (seat->leaving) continue;
        players += !seat->spectator;
        fillers += seat->is_filler;
        is_watched |= seat->state == SEAT_PLAYING;
    }
    SeatIdentity identity;
    Player *added = players < wanted && is_watched ? room_add_bot(room, "", -1, &identity) : NULL;
    if (added) room->seat_of_player[id_index(added->entity.id)]->is_filler = true;
    if (added && room->referee)
        room->referee->join(room->referee->context, added, identity.name, identity.id);
    if (players > wanted && fillers) room_dismiss(room, room_choose_leaver(room, true), CLOSE_LEFT);
}

void room_change_fill(Room *room, uint32_t fill, double bot_skill) {
    room->options.fill = fill;
    room->options.bot_skill = bot_skill;
}

void room_set_driver(Room *room, const BotDriver *driver) {
    room->driver = driver;
}

void seat_drive_bot(Room *room, const Seat *seat) {
    Input *input = &room->inputs[id_index(seat->player->entity.id)];
    *input = room->driver && !seat->leaving
                 ? room->driver->drive(room->driver->context, seat->player, seat->skill)
                 : (Input){.aim = input->aim};
}

bool room_hear_bot(Room *room, EntityId bot, const ModeMessage *message) {
    Seat *seat = room->seat_of_player[id_index(bot)];
    if (!room->referee || !pace_allows(&seat->mode_heard, room_seconds(room), 1.0 / MODE_MESSAGES_PER_SECOND,
                                       MODE_BURST_MESSAGES))
        return false;
    room->referee->message(room->referee->context, seat->player, message);
    return true;
}

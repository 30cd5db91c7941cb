// A cheat sits between an honest client and its transport, and rewrites the inputs on their way out. Alone
// among the bots' files it looks inside the client, as a real cheat would.
#include "cheats.h"

#include <stdlib.h>

#include "client_state.h"
#include "mechanics/boomerang.h"
#include "mechanics/gun.h"
#include "mechanics/rope.h"
#include "mechanics/thing.h"
#include "world/scenery.h"

enum { INPUTS_PER_TICK = 20, BACKDATE_TICKS = 10, HOOKS = BUTTON_HOOK | BUTTON_HOOK2 };

typedef struct {
    Cheat cheat;
    gn_client *client;
    gn_transport honest;
    uint64_t forged_tick; // the newest
    uint32_t held_before; // in the packet before
} Cheater;

// The first face that the player cannot see because it is behind another.
static Vec3 behind_a_wall(const World *world, Vec3 eye, Vec3 end) {
    Scenery level = {.world = world};
    Contact front, back;
    if (!scenery_cast_ray(&level, (Ray){eye, end, 0}, &front)) return end;
    Vec3 inside = vec3_add_scaled(front.point, front.normal,
                                  -2 * rope_tuning(&world->tuning)->surface_tolerance - 0.01);
    return scenery_cast_ray(&level, (Ray){inside, end, 0}, &back) ? back.point : vec3_lerp(inside, end, 0.5);
}

static void forge_claim(Cheat cheat, const World *world, Vec3 eye, Aim view, Claim *claim) {
    double reach = rope_tuning(&world->tuning)->max_length;
    Vec3 aim = aim_direction(view), point;
    switch (cheat) {
    case CHEAT_FAR_HOOK: point = vec3_add_scaled(eye, aim, 2 * reach); break;
    case CHEAT_AIR_HOOK:
        point = vec3_add_scaled(eye, aim, (claim->made ? claim->length / GRID_STEPS : reach) / 2);
        break;
    case CHEAT_WALL_HOOK: point = behind_a_wall(world, eye, vec3_add_scaled(eye, aim, reach)); break;
    case CHEAT_ROPE_LENGTH:
        claim->length -= round_to_int(
            max_of(claim->length / 2.0, 4 * rope_tuning(&world->tuning)->length_tolerance * GRID_STEPS));
        return;
    default: return;
    }
    *claim = (Claim){.made = true,
                     .point = grid_from_vec3(point),
                     .length = round_to_int(vec3_distance(eye, point) * GRID_STEPS)};
}

// In the client's own memory, so that later packets repeat the forgery.
static void forge_input(Cheat cheat, const Match *match, uint64_t tick) {
    const Prediction *prediction = &match->prediction;
    Input *input = &prediction_at(prediction, tick)->input;
    if (cheat == CHEAT_RAPID_FIRE) input->pressed |= input->held & (BUTTON_FIRE | BUTTON_THROW);
    if (cheat == CHEAT_REWIND) input->view_lag = UINT16_MAX / 2;
    Vec3 eye = entity_position(prediction->world->level,
                               &prediction_at(prediction, tick - 1)->state.entities->entity,
                               match_moment(match, (double)tick));
    for (uint32_t hand = 0; hand < HANDS; hand++)
        if (input->pressed & hand_button(hand))
            forge_claim(cheat, prediction->world, eye, input->aim, &input->claims[hand]);
}

// An input says nothing of ammo or of pickups, so these can only lie to the client's own prediction, which
// then shows what the cheat wanted and sends the checksum of that.
static void forge_state(Cheat cheat, const Prediction *prediction) {
    World *world = prediction->world;
    Arsenal *arsenal = player_arsenal(world, prediction_player(prediction));
    if (cheat == CHEAT_AMMO) memset(arsenal->stocks, 0xff, sizeof arsenal->stocks);
    if (cheat == CHEAT_RELOAD) {
        memset(arsenal->spent, 0, sizeof arsenal->spent);
        arsenal->reloading = 0;
    }
    if (cheat == CHEAT_SWITCH) {
        arsenal->switching = 0;
        player_gunner(world, prediction_player(prediction))->wait = 0;
    }
    if (cheat != CHEAT_REACH) return;
    FOR_EACH_ENTITY (thing, world, KIND_THING)
        if (!(thing->traits & TRAIT_SOLID)) thing->half_size = vec3_splat(WORLD_LIMIT);
}

// As if twenty ticks had passed for each real one.
static bool forge_speed(InputPacket *packet, uint32_t index) {
    packet->inputs[0] = input_repeat(&packet->inputs[packet->count - 1]);
    packet->count = 1;
    packet->newest_tick++;
    return index < INPUTS_PER_TICK - 1;
}

// Says that the release came earlier than it did, by sending those ticks again without the hook.
static bool forge_backdated_release(InputPacket *packet, uint32_t held_before, uint32_t index) {
    Input released = input_repeat(&packet->inputs[packet->count - 1]);
    if (index > 0 || !(held_before & ~released.held & HOOKS)) return false;
    packet->count = BACKDATE_TICKS;
    for (uint32_t i = 0; i < packet->count; i++)
        packet->inputs[i] = released;
    packet->newest_tick--;
    return true;
}

// Turns the packet that has just gone into the `index`-th further one, or returns false.
static bool forge_another(const Cheater *cheater, InputPacket *packet, uint32_t index) {
    if (cheater->cheat == CHEAT_SPEED) return forge_speed(packet, index);
    return cheater->cheat == CHEAT_BACKDATE_RELEASE &&
           forge_backdated_release(packet, cheater->held_before, index);
}

// ---- The transport

static void send_packet(const Cheater *cheater, InputPacket *packet) {
    uint8_t bytes[CLIENT_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(bytes, sizeof bytes);
    input_packet_serialize(&stream, packet);
    if (!stream.failed)
        cheater->honest.send(cheater->honest.context, false, bytes, stream_bytes_used(&stream));
}

static void send_forged(void *context, bool reliable, const uint8_t *bytes, size_t size) {
    Cheater *cheater = context;
    if (bytes[0] != MESSAGE_INPUTS) {
        cheater->honest.send(cheater->honest.context, reliable, bytes, size);
        return;
    }
    const Match *match = cheater->client->match;
    InputPacket packet = {0};
    Stream stream = stream_reader(bytes, size);
    input_packet_serialize(&stream, &packet);
    uint64_t tick = tick_widen_short(packet.newest_tick, match->prediction.world->tick) - packet.count;
    for (Input *input = packet.inputs; input < packet.inputs + packet.count; input++) {
        if (++tick > cheater->forged_tick) forge_input(cheater->cheat, match, cheater->forged_tick = tick);
        *input = prediction_at(&match->prediction, tick)->input;
    }
    forge_state(cheater->cheat, &match->prediction);
    uint32_t held = packet.inputs[packet.count - 1].held;
    send_packet(cheater, &packet);
    for (uint32_t i = 0; forge_another(cheater, &packet, i); i++)
        send_packet(cheater, &packet);
    cheater->held_before = held;
}

static const char *open_honestly(void *context) {
    Cheater *cheater = context;
    cheater->forged_tick = 0;
    return cheater->honest.open(cheater->honest.context);
}

static gn_transport_status poll_honestly(void *context, gn_transport_event *event) {
    const gn_transport *honest = &((Cheater *)context)->honest;
    return honest->poll(honest->context, event);
}

static void flush_honestly(void *context) {
    const gn_transport *honest = &((Cheater *)context)->honest;
    if (honest->flush) honest->flush(honest->context);
}

static void count_honestly(void *context, uint64_t *down, uint64_t *up) {
    const gn_transport *honest = &((Cheater *)context)->honest;
    if (honest->count_bytes) honest->count_bytes(honest->context, down, up);
}

static void destroy(void *context) {
    const gn_transport *honest = &((Cheater *)context)->honest;
    if (honest->destroy) honest->destroy(honest->context);
    free(context);
}

bool client_start_cheating(gn_client *client, Cheat cheat) {
    if (cheat == CHEAT_NONE) return true;
    Cheater *cheater = malloc(sizeof *cheater);
    if (!cheater) return false;
    *cheater = (Cheater){cheat, client, client->transport,
                         client->match ? client->match->prediction.world->tick : 0};
    client->transport =
        (gn_transport){sizeof client->transport, cheater,        open_honestly, poll_honestly, send_forged,
                       flush_honestly,           count_honestly, destroy};
    return true;
}

#include "sim/playback.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "mechanics/aircraft.h"
#include "mechanics/gun.h"
#include "movement/stature.h"
#include "world/frame.h"

enum { BULLETS_PER_PLAYER = 1024 };

// ---- The host of a mode's room

static void keep_event(void *context, const Event *event) {
    Playback *playback = context;
    if (playback->event_count < 2 * playback->world->event_capacity)
        playback->events[playback->event_count++] = *event;
}

static void ignore_notice(void *context, const Notice *notice) {
    (void)context;
    (void)notice;
}

static void pass_line(void *context, bool is_error, const char *text) {
    const Playback *playback = context;
    if (playback->log.write) playback->log.write(playback->log.context, is_error, text);
}

static void take_request(void *context, const RulesRequest *request) {
    Error line;
    if (request->type == REQUEST_EMIT)
        error_set(&line, "emitted %s %s", request->name, request->json);
    else
        error_set(&line, "the mode asked for the level %s, but a scenario stays on its own", request->name);
    pass_line(context, false, line.message);
}

static bool open_room(Playback *playback, const WorldOptions *world, Error *error) {
    const Scenario *scenario = playback->scenario;
    const char *level_name = scenario->level->source.name;
    RoomOptions options = {.host = {playback, .notice = ignore_notice, .event = keep_event},
                           .level = world->level,
                           .tuning = scenario->tuning,
                           .size = world->players + 1,
                           .tick_rate = world->tick_rate,
                           .snapshot_rate = world->tick_rate};
    memcpy(options.capacity, world->capacity, sizeof options.capacity);
    if (!script_copy(&playback->script, &scenario->mode, error) ||
        !rules_check(&options, &playback->script, level_name, (ScriptLog){0}, error))
        return false;
    options.host.game_log = world->log;
    playback->room = room_create(&options);
    if (!playback->room) return FAIL(error, "out of memory");
    playback->world = room_world(playback->room);
    playback->inputs = room_inputs(playback->room);
    playback->events = calloc(2 * (size_t)playback->world->event_capacity, sizeof(Event));
    if (!playback->events) return FAIL(error, "out of memory");
    // So that a mode which does nothing changes nothing.
    playback->world->respawns = false;
    playback->world->past = (Past){0};
    return local_mode_open(&playback->mode, (RulesHost){playback, take_request, pass_line}, error) &&
           local_mode_start(&playback->mode, playback->room, &playback->script, level_name, error);
}

// ---- Playing

static void add_player(Playback *playback, uint32_t index) {
    const ScenarioPlayer *start = &playback->scenario->players[index];
    char name[PLAYER_NAME_MAX + 1] = "";
    text_append(name, sizeof name, "player %u", index);
    Player *player =
        playback->room ? room_add_puppet(playback->room, name, index) : world_add_player(playback->world);
    player_reset_size(player, &playback->world->tuning);
    player->entity.position = start->position;
    player->entity.teleports++; // or a team would send them to its spawn
    player->entity.velocity = start->velocity;
    player->entity.yaw = player->aim_yaw = start->facing;
    playback->inputs[index].aim = aim_from_degrees(start->facing, 0);
    if (start->flying) aircraft_start_flying(playback->world, player);
}

bool playback_start(Playback *playback, const Scenario *scenario, ScriptLog log, Error *error) {
    WorldOptions options = {
        .level = scenario->level,
        .tuning = &scenario->tuning,
        .tick_rate = scenario->tick_rate,
        .players = scenario->player_count,
        .capacity[KIND_BULLET] = scenario->bullet_count + BULLETS_PER_PLAYER * scenario->player_count,
        .never_respawn = true,
        .log = log,
    };
    *playback = (Playback){scenario, .next_entries = calloc(scenario->player_count + 1, sizeof(uint32_t)),
                           .log = log};
    if (scenario->mode.source.data) {
        if (!open_room(playback, &options, error)) return false;
    } else {
        playback->world = world_create(&options);
        playback->inputs = calloc(scenario->player_count + 1, sizeof(Input));
    }
    if (!playback->world || !playback->inputs || !playback->next_entries) return FAIL(error, "out of memory");
    for (uint32_t i = 0; i < scenario->player_count; i++)
        add_player(playback, i);
    for (uint32_t i = 0; i < scenario->bullet_count; i++) {
        const ScenarioBullet *bullet = &scenario->bullets[i];
        bullet_spawn(playback->world, bullet->position, bullet->velocity, &bullet->weapon);
    }
    return true;
}

// Turns a player's last input into this tick's.
static void follow_entries(Playback *playback, uint32_t index) {
    const World *world = playback->world;
    const Player *player = playback_player(playback, index);
    const ScenarioPlayer *script = &playback->scenario->players[index];
    Input *input = &playback->inputs[index];
    uint32_t held_before = input->held;
    Moment coming = {world->tick + 1, 0, world->tick_rate, world->platforms};
    const InputEntry *with_point = NULL, *with_length = NULL;
    for (uint32_t *next = &playback->next_entries[index];
         *next < script->entry_count && script->entries[*next].tick == playback->ticks_done; ++*next) {
        const InputEntry *entry = &script->entries[*next];
        Aim aim = input->aim;
        if (entry->has_hook_point)
            aim = aim_toward(
                vec3_sub(entry->hook_point, entity_position(world->level, &player->entity, coming)));
        *input = entry->controls;
        if (!entry->sets_aim) input->aim = aim;
        if (entry->has_hook_point) with_point = entry;
        if (entry->has_hook_length) with_length = entry;
    }
    input->pressed = input->held & ~held_before;
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        Claim *claim = &input->claims[hand];
        *claim = (Claim){0};
        if (!(input->pressed & hand_button(hand))) continue;
        claim->request = with_point ? CLAIM_AT_POINT : CLAIM_BY_AIM;
        if (with_point) claim->point = grid_from_vec3(with_point->hook_point);
        if (with_length) claim->length = round_to_int(max_of(with_length->hook_length * GRID_STEPS, 1));
    }
}

bool playback_step(Playback *playback) {
    if (playback->ticks_done == playback->scenario->ticks) return false;
    for (uint32_t i = 0; i < playback->scenario->player_count; i++)
        follow_entries(playback, i);
    if (playback->room) {
        if (playback->ticks_done) playback->event_count = 0;
        local_mode_tick(&playback->mode);
        room_tick(playback->room);
    } else {
        world_step(playback->world, playback->inputs);
        playback->events = playback->world->events;
        playback->event_count = playback->world->event_count;
    }
    playback->ticks_done++;
    return true;
}

Entity playback_entity(const Playback *playback, const Entity *entity) {
    const World *world = playback->world;
    const EntityKind *kind = world_kind_of(world, entity);
    return kind->at ? kind->at(world, entity, world_moment(world, 0)) : *entity;
}

void playback_free(Playback *playback) {
    if (playback->room) {
        local_mode_close(&playback->mode);
        room_destroy(playback->room);
        free(playback->events);
    } else {
        world_destroy(playback->world);
        free(playback->inputs);
    }
    script_free(&playback->script);
    free(playback->next_entries);
    *playback = (Playback){0};
}

#include "sim/playback.h"

#include <stdlib.h>

#include "mechanics/aircraft.h"
#include "mechanics/gun.h"
#include "world/frame.h"

enum { BULLETS_PER_PLAYER = 1024 };

bool playback_start(Playback *playback, const Scenario *scenario) {
    WorldOptions options = {
        .level = scenario->level,
        .tuning = &scenario->tuning,
        .tick_rate = scenario->tick_rate,
        .players = scenario->player_count,
        .capacity[KIND_BULLET] = scenario->bullet_count + BULLETS_PER_PLAYER * scenario->player_count,
        .never_respawn = true,
    };
    *playback = (Playback){
        .scenario = scenario,
        .world = world_create(&options),
        .inputs = calloc(scenario->player_count + 1, sizeof(Input)),
        .next_entries = calloc(scenario->player_count + 1, sizeof(uint32_t)),
    };
    if (!playback->world || !playback->inputs || !playback->next_entries) return false;
    for (uint32_t i = 0; i < scenario->player_count; i++) {
        const ScenarioPlayer *start = &scenario->players[i];
        Player *player = world_add_player(playback->world);
        player->entity.position = start->position;
        player->entity.velocity = start->velocity;
        player->entity.yaw = player->aim_yaw = start->facing;
        playback->inputs[i].aim = aim_from_degrees(start->facing, 0);
        if (start->flying) aircraft_start_flying(playback->world, player);
    }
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
    Moment coming = {world->tick + 1, 0, world->tick_rate};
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
    world_step(playback->world, playback->inputs);
    playback->ticks_done++;
    return true;
}

Entity playback_entity(const Playback *playback, const Entity *entity) {
    const World *world = playback->world;
    const EntityKind *kind = world_kind_of(world, entity);
    return kind->at ? kind->at(world, entity, world_moment(world, 0)) : *entity;
}

void playback_free(Playback *playback) {
    world_destroy(playback->world);
    free(playback->inputs);
    free(playback->next_entries);
    *playback = (Playback){0};
}

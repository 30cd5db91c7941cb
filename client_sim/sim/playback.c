#include "sim/playback.h"

#include <stdlib.h>
#include <string.h>

#include "entities/aircraft.h"
#include "entities/bullet.h"
#include "movement/hook_claim.h"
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
        .next_cues = calloc(scenario->player_count + 1, sizeof(uint32_t)),
    };
    if (!playback->world || !playback->inputs || !playback->next_cues) return false;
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

// Aircraft move before the rest of a tick's input is made, since a hook claim depends on where they went.
static void set_flight_controls(Playback *playback, uint32_t index) {
    const ScenarioPlayer *script = &playback->scenario->players[index];
    Input *input = &playback->inputs[index];
    for (uint32_t next = playback->next_cues[index];
         next < script->cue_count && script->cues[next].tick == playback->ticks_done; next++) {
        const Input *controls = &script->cues[next].controls;
        memcpy(input->stick, controls->stick, sizeof input->stick);
        input->throttle = controls->throttle;
        input->brake = controls->brake;
    }
}

// Turns a player's last input into this tick's.
static void follow_cues(Playback *playback, uint32_t index) {
    const World *world = playback->world;
    const Player *player = playback_player(playback, index);
    const ScenarioPlayer *script = &playback->scenario->players[index];
    Input *input = &playback->inputs[index];
    uint16_t held_before = input->held;
    const Cue *with_point = NULL, *with_length = NULL;
    for (uint32_t *next = &playback->next_cues[index];
         *next < script->cue_count && script->cues[*next].tick == playback->ticks_done; ++*next) {
        const Cue *cue = &script->cues[*next];
        Aim aim = input->aim;
        if (cue->has_hook_point)
            aim = aim_toward(vec3_sub(
                cue->hook_point, entity_position(world->level, &player->entity, world_moment(world, 0))));
        *input = cue->controls;
        if (!cue->sets_aim) input->aim = aim;
        if (cue->has_hook_point) with_point = cue;
        if (cue->has_hook_length) with_length = cue;
    }
    input->pressed = input->held & ~held_before;
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        HookClaim *claim = &input->claims[hand];
        *claim = (HookClaim){0};
        if (!(input->pressed & hook_button(hand))) continue;
        *claim = with_point ? hook_claim_at(world, player, with_point->hook_point, 0)
                            : hook_claim_assisted(world, player, input->aim, 0, NULL);
        if (with_length) claim->length = round_to_int(with_length->hook_length * GRID_STEPS);
    }
}

bool playback_step(Playback *playback) {
    if (playback->ticks_done == playback->scenario->ticks) return false;
    for (uint32_t i = 0; i < playback->scenario->player_count; i++)
        set_flight_controls(playback, i);
    world_step_begin(playback->world, playback->inputs);
    for (uint32_t i = 0; i < playback->scenario->player_count; i++)
        follow_cues(playback, i);
    world_step_finish(playback->world);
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
    free(playback->next_cues);
    *playback = (Playback){0};
}

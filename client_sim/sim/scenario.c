#include "sim/scenario.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/tuning_json.h"
#include "entities/bullet.h"
#include "import/level_json.h"
#include "simulation/tuning_keys.h"
#include "world/world.h"

#define VELOCITY_MAX 10000.0
#define BULLET_RADIUS_DEFAULT 0.05
#define BULLET_LIFETIME_DEFAULT 5.0

enum { TICK_RATE_DEFAULT = 60, SECONDS_DEFAULT = 10 };

static uint16_t read_buttons(Json list) {
    // In the order of their bits.
    static const char *const BUTTONS[] = {"jump", "hook", "hook2", "reel_in", "reel_out",
                                          "grab", "fire", "throw", "use",     NULL};
    uint16_t held = 0;
    json_list(list, 0, JSON_VALUES_MAX);
    JSON_FOR_EACH (name, list)
        held |= (uint16_t)(1 << json_choice(name, BUTTONS, 0));
    return held;
}

static void read_axes(Json json, uint32_t count, int8_t *axes) {
    double values[3] = {0};
    if (!json_numbers(json, count, -1, 1, values)) return;
    for (uint32_t i = 0; i < count; i++)
        axes[i] = axis_from_real(values[i]);
}

static int8_t read_pedal(Json json, int8_t before) {
    return axis_from_real(json_number(json, 0, 1, axis_to_real(before)));
}

static Cue read_cue(Json json, uint32_t tick, const Input *before) {
    Cue cue = {.tick = tick, .controls = *before};
    Json aim = json_get(json, "aim"), hold = json_get(json, "hold");
    double angles[2] = {0};
    cue.sets_aim = json_numbers(aim, 2, -ANGLE_MAX, ANGLE_MAX, angles);
    if (cue.sets_aim)
        cue.controls.aim = aim_from_degrees(angles[0], json_number(json_next(json_first(aim)), -90, 90, 0));
    if (json_present(hold)) cue.controls.held = read_buttons(hold);
    read_axes(json_get(json, "move"), 2, cue.controls.move);
    read_axes(json_get(json, "stick"), 3, cue.controls.stick);
    cue.controls.throttle = read_pedal(json_get(json, "throttle"), before->throttle);
    cue.controls.brake = read_pedal(json_get(json, "brake"), before->brake);
    Json point = json_get(json, "hook_point"), length = json_get(json, "hook_length");
    cue.has_hook_point = json_present(point);
    cue.hook_point = json_position(point);
    cue.has_hook_length = json_present(length);
    cue.hook_length = json_number(length, 0, 4 * WORLD_LIMIT, 0);
    return cue;
}

typedef struct {
    Json json;
    uint32_t tick, place;
} Entry;

static int compare_entries(const void *a, const void *b) {
    const Entry *first = a, *second = b;
    if (first->tick != second->tick) return first->tick < second->tick ? -1 : 1;
    return first->place < second->place ? -1 : 1;
}

static void read_cues(Json list, ScenarioPlayer *player) {
    uint32_t count = json_list(list, 0, JSON_VALUES_MAX), place = 0;
    Entry *entries = calloc(count + 1, sizeof *entries);
    player->cues = calloc(count + 1, sizeof *player->cues);
    if (!entries || !player->cues) {
        json_fail(list, "out of memory");
        free(entries);
        return;
    }
    JSON_FOR_EACH (json, list) {
        JSON_OBJECT_OF(json, "tick", "aim", "move", "hold", "hook_point", "hook_length", "stick", "throttle",
                       "brake");
        entries[place] =
            (Entry){json, (uint32_t)json_integer(json_get(json, "tick"), 0, SCENARIO_TICKS_MAX, 0), place};
        place++;
    }
    qsort(entries, place, sizeof *entries, compare_entries);
    Input controls = {0};
    for (uint32_t i = 0; i < place; i++) {
        player->cues[player->cue_count++] = read_cue(entries[i].json, entries[i].tick, &controls);
        controls = player->cues[i].controls;
    }
    free(entries);
}

static void warn_of_idle_claims(Scenario *scenario, const char *file, uint32_t index) {
    const ScenarioPlayer *player = &scenario->players[index];
    uint16_t held_before = 0;
    bool claimed = false;
    for (uint32_t i = 0; i < player->cue_count; i++) {
        const Cue *cue = &player->cues[i];
        claimed |= cue->has_hook_point || cue->has_hook_length;
        if (i + 1 < player->cue_count && cue[1].tick == cue->tick) continue;
        if (claimed && !(cue->controls.held & ~held_before & (BUTTON_HOOK | BUTTON_HOOK2)))
            warn(&scenario->notes.warnings,
                 "%s: players[%" PRIu32 "] makes a hook claim on tick %" PRIu32 ", but presses no hook on it",
                 file, index, cue->tick);
        held_before = cue->controls.held;
        claimed = false;
    }
}

static void read_players(Json list, Scenario *scenario) {
    scenario->players = calloc(json_list(list, 0, PLAYERS_MAX) + 1, sizeof *scenario->players);
    if (!scenario->players) {
        json_fail(list, "out of memory");
        return;
    }
    JSON_FOR_EACH (json, list) {
        JSON_OBJECT_OF(json, "position", "velocity", "facing", "aircraft", "inputs");
        ScenarioPlayer *player = &scenario->players[scenario->player_count++];
        player->position = json_position(json_get(json, "position"));
        player->velocity = json_vec3(json_get(json, "velocity"), -VELOCITY_MAX, VELOCITY_MAX, VEC3_ZERO);
        player->facing = wrap_degrees(json_number(json_get(json, "facing"), -ANGLE_MAX, ANGLE_MAX, 0));
        player->flying = json_bool(json_get(json, "aircraft"), false);
        read_cues(json_get(json, "inputs"), player);
        warn_of_idle_claims(scenario, json_file_name(json), scenario->player_count - 1);
    }
}

static void read_bullets(Json list, Scenario *scenario) {
    scenario->bullets = calloc(json_list(list, 0, SCENARIO_BULLETS_MAX) + 1, sizeof *scenario->bullets);
    if (!scenario->bullets) {
        json_fail(list, "out of memory");
        return;
    }
    JSON_FOR_EACH (json, list) {
        JSON_OBJECT_OF(json, "position", "velocity", "radius", "gravity", "lifetime", "damage", "collision");
        ScenarioBullet *bullet = &scenario->bullets[scenario->bullet_count++];
        bullet->position = json_position(json_get(json, "position"));
        bullet->velocity = json_vec3(json_get(json, "velocity"), -VELOCITY_MAX, VELOCITY_MAX, VEC3_ZERO);
        Weapon *weapon = &bullet->weapon;
        weapon->radius = json_number(json_get(json, "radius"), 0, 10, BULLET_RADIUS_DEFAULT);
        weapon->gravity = json_number(json_get(json, "gravity"), -200, 200, 0);
        weapon->lifetime = json_number(json_get(json, "lifetime"), 0, 1e6, BULLET_LIFETIME_DEFAULT);
        weapon->damage = json_number(json_get(json, "damage"), 0, 1e6, scenario->tuning.gun.damage);
        weapon->collision =
            json_choice(json_get(json, "collision"), COLLISION_MODE_NAMES, COLLISION_CONTINUOUS_DYNAMIC);
    }
}

static bool read_scenario(Json root, Scenario *scenario, Error *error) {
    *scenario = (Scenario){.tuning = tuning_default()};
    json_check_format(root, SCENARIO_FORMAT);
    JSON_OBJECT_OF(root, "$schema", "format", "level", "tick_rate", "ticks", "tuning", "players", "bullets");
    scenario->tick_rate =
        (uint32_t)json_integer(json_get(root, "tick_rate"), TICK_RATE_MIN, TICK_RATE_MAX, TICK_RATE_DEFAULT);
    scenario->ticks = (uint32_t)json_integer(json_get(root, "ticks"), 0, SCENARIO_TICKS_MAX,
                                             SECONDS_DEFAULT * scenario->tick_rate);
    if (!json_check(root, error)) return false;
    scenario->level =
        level_open_json(json_get(root, "level"), &scenario->tuning, SPAWNS_UNNEEDED, &scenario->notes, error);
    if (!scenario->level || !tuning_read(json_get(root, "tuning"), &scenario->tuning, error)) return false;
    read_players(json_get(root, "players"), scenario);
    read_bullets(json_get(root, "bullets"), scenario);
    return json_check(root, error);
}

bool scenario_read_file(const char *path, Scenario *scenario, Error *error) {
    *scenario = (Scenario){0};
    Json root = json_read_file(path, error);
    bool read = json_present(root) && read_scenario(root, scenario, error);
    json_free(root);
    return read;
}

void scenario_free(Scenario *scenario) {
    for (uint32_t i = 0; i < scenario->player_count; i++)
        free(scenario->players[i].cues);
    free(scenario->players);
    free(scenario->bullets);
    level_destroy(scenario->level);
    *scenario = (Scenario){0};
}

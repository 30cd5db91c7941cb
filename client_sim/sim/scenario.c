#include "sim/scenario.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/tuning_json.h"
#include "common/config.h"
#include "import/level_json.h"
#include "mechanics/gun.h"
#include "mechanics/rope.h"

#define VELOCITY_MAX 10000.0
#define BULLET_RADIUS_DEFAULT 0.05
#define BULLET_LIFETIME_DEFAULT 5.0

enum { SECONDS_DEFAULT = 10 };

static uint32_t read_buttons(Json list, const Ruleset *ruleset) {
    const char *names[BUTTON_BITS + 1] = {0};
    uint32_t bits[BUTTON_BITS] = {0}, count = 0, held = 0;
    for (uint32_t bit = 1; bit; bit <<= 1)
        for (uint32_t i = 0; i < ruleset->button_count; i++)
            if (ruleset->buttons[i].bit == bit) {
                names[count] = ruleset->buttons[i].name;
                bits[count++] = bit;
            }
    json_list(list, 0, JSON_VALUES_MAX);
    JSON_FOR_EACH (name, list)
        held |= bits[json_choice(name, names, 0)];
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

static InputEntry read_entry(Json json, const Ruleset *ruleset, uint32_t tick, const Input *before) {
    InputEntry entry = {.tick = tick, .controls = *before};
    Json aim = json_get(json, "aim"), hold = json_get(json, "hold");
    double angles[2] = {0};
    entry.sets_aim = json_numbers(aim, 2, -ANGLE_MAX, ANGLE_MAX, angles);
    if (entry.sets_aim)
        entry.controls.aim = aim_from_degrees(angles[0], json_number(json_next(json_first(aim)), -90, 90, 0));
    if (json_present(hold)) entry.controls.held = read_buttons(hold, ruleset);
    read_axes(json_get(json, "move"), 2, entry.controls.move);
    read_axes(json_get(json, "stick"), 3, entry.controls.stick);
    entry.controls.throttle = read_pedal(json_get(json, "throttle"), before->throttle);
    entry.controls.brake = read_pedal(json_get(json, "brake"), before->brake);
    Json point = json_get(json, "hook_point"), length = json_get(json, "hook_length");
    entry.has_hook_point = json_present(point);
    entry.hook_point = json_position(point);
    entry.has_hook_length = json_present(length);
    entry.hook_length = json_number(length, 0, 4 * WORLD_LIMIT, 0);
    return entry;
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

static void read_entries(Json list, const Ruleset *ruleset, ScenarioPlayer *player) {
    uint32_t count = json_list(list, 0, JSON_VALUES_MAX), place = 0;
    Entry *entries = calloc(count + 1, sizeof *entries);
    player->entries = calloc(count + 1, sizeof *player->entries);
    if (!entries || !player->entries) {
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
        player->entries[player->entry_count++] =
            read_entry(entries[i].json, ruleset, entries[i].tick, &controls);
        controls = player->entries[i].controls;
    }
    free(entries);
}

static void warn_of_idle_claims(Scenario *scenario, const char *file, uint32_t index) {
    const ScenarioPlayer *player = &scenario->players[index];
    uint32_t held_before = 0;
    bool claimed = false;
    for (uint32_t i = 0; i < player->entry_count; i++) {
        const InputEntry *entry = &player->entries[i];
        claimed |= entry->has_hook_point || entry->has_hook_length;
        if (i + 1 < player->entry_count && entry[1].tick == entry->tick) continue;
        if (claimed && !(entry->controls.held & ~held_before & (BUTTON_HOOK | BUTTON_HOOK2)))
            warn(&scenario->notes.warnings,
                 "%s: players[%" PRIu32 "] makes a hook claim on tick %" PRIu32 ", but presses no hook on it",
                 file, index, entry->tick);
        held_before = entry->controls.held;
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
        read_entries(json_get(json, "inputs"), scenario->tuning.ruleset, player);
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
        weapon->damage =
            json_number(json_get(json, "damage"), 0, 1e6, gun_tuning(&scenario->tuning)->on_foot.damage);
        weapon->collision =
            json_choice(json_get(json, "collision"), COLLISION_MODE_NAMES, COLLISION_CONTINUOUS_DYNAMIC);
    }
}

// A bare name stays as it is. NULL if it is absent.
static const char *read_name_or_path(Json json, char path[PATH_SIZE]) {
    const char *text = json_text(json, NULL);
    return text && strpbrk(text, "./\\") && json_path(json, path) ? path : text;
}

// The game's config gives what the scenario does not.
static bool read_world(Json root, const Config *config, Scenario *scenario, Error *error) {
    const Settings *settings = &config->settings;
    scenario->tick_rate = (uint32_t)json_integer(json_get(root, "tick_rate"), TICK_RATE_MIN, TICK_RATE_MAX,
                                                 settings->tick_rate);
    if (settings->game_folder.game[0]) {
        scenario->game = game_folder_ruleset(&settings->game_folder, (ScriptLog){0}, error);
        if (!scenario->game) return false;
        scenario->tuning = tuning_default(scenario->game);
    }
    Json level = json_get(root, "level"), tunings[2];
    config_tunings(config, tunings);
    scenario->level =
        !json_present(level) && config_gives(config, "level")
            ? level_open(settings->level, &scenario->tuning, SPAWNS_UNNEEDED, &scenario->notes, error)
            : level_open_json(level, &scenario->tuning, SPAWNS_UNNEEDED, &scenario->notes, error);
    if (!scenario->level || !tuning_read(tunings[0], &scenario->tuning, error) ||
        !tuning_read(json_get(root, "tuning"), &scenario->tuning, error))
        return false;
    return (!settings->game_folder.mode[0] && !config_gives(config, "mode")) ||
           script_load(&scenario->mode, settings->mode, config_mode_settings(config), error);
}

static bool read_game(Json root, Scenario *scenario, Error *error) {
    char game_path[PATH_SIZE], mode_path[PATH_SIZE];
    const char *name = read_name_or_path(json_get(root, "game"), game_path);
    const char *mode = read_name_or_path(json_get(root, "mode"), mode_path);
    GameFolder game;
    if (name && !game_folder_open(&game, name, json_file_name(root), error))
        json_fail(json_get(root, "game"), "%s", error->message);
    Config *config =
        json_check(root, error) ? config_of_game(name ? game.folder : NULL, NULL, mode, error) : NULL;
    bool read = config && read_world(root, config, scenario, error);
    config_free(config);
    return read;
}

static bool read_scenario(Json root, const Ruleset *ruleset, Scenario *scenario, Error *error) {
    *scenario = (Scenario){.tuning = tuning_default(ruleset)};
    json_check_format(root, SCENARIO_FORMAT);
    JSON_OBJECT_OF(root, "$schema", "format", "game", "mode", "level", "tick_rate", "ticks", "tuning",
                   "players", "bullets");
    if (!read_game(root, scenario, error)) return false;
    scenario->ticks = (uint32_t)json_integer(json_get(root, "ticks"), 0, SCENARIO_TICKS_MAX,
                                             SECONDS_DEFAULT * scenario->tick_rate);
    read_players(json_get(root, "players"), scenario);
    read_bullets(json_get(root, "bullets"), scenario);
    return json_check(root, error);
}

bool scenario_read_file(const char *path, const Ruleset *ruleset, Scenario *scenario, Error *error) {
    *scenario = (Scenario){0};
    Json root = json_read_file(path, error);
    bool read = json_present(root) && read_scenario(root, ruleset, scenario, error);
    json_free(root);
    return read;
}

void scenario_free(Scenario *scenario) {
    for (uint32_t i = 0; i < scenario->player_count; i++)
        free(scenario->players[i].entries);
    free(scenario->players);
    free(scenario->bullets);
    level_destroy(scenario->level);
    script_free(&scenario->mode);
    ruleset_destroy(scenario->game);
    *scenario = (Scenario){0};
}

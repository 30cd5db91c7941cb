#include "support/duel.h"

#include <stdlib.h>

#include "mechanics/drive.h"
#include "mechanics/rope.h"
#include "mechanics/thing.h"
#include "support/games.h"
#include "support/stage.h"

enum { TICKS_MAX = 60 * 600 };

const TrialWeapon TRIAL_WEAPON_LIST[] = {
    {"Instant", "weapon('w', {damage = 0, rate = 6, range = 200})"},
    {"Pellets", "weapon('w', {damage = 0, rate = 1, range = 60, pellets = 8, spread = 3})"},
    {"Melee", "weapon('w', {damage = 0, rate = 4, range = 2, radius = 0.5})"},
    {"Rocket", "weapon('w', {speed = 36, rate = 2, splash = {radius = 3}})"},
    {"Bouncing", "weapon('w', {damage = 0, speed = 60, rate = 2, gravity = 3, bounces = 3, fuse = 2})"},
};

const char *const SCENE_NAMES[] = {"A rocket jump", "A reload", "An uncontested pickup",
                                   "Riding a driven lift", "Walking into a player who stands still"};

LinkResult weapon_trial(const TrialWeapon *weapon, LinkConditions link, uint32_t bots, double seconds) {
    Ruleset *game = game_of(weapon->declaration);
    LinkResult result =
        link_trial_run(&(LinkTrial){"city", link, {BEHAVIOR_FIGHT, BEHAVIOR_SWING}, bots, seconds, 1, game});
    ruleset_destroy(game);
    return result;
}

typedef struct {
    double time;
    Vec3 position;
} Glimpse;

typedef struct {
    Ruleset *game;
    FakeMatch *match;
    Guest *own, *other;
    Random random;
    double turns_at;
    uint32_t fired, hits, counted;
    const char *counted_event;
    bool is_in_touch[TICKS_MAX];
    Vec3 truth[TICKS_MAX];
    Glimpse glimpses[TICKS_MAX];
    uint32_t glimpse_count;
} Duel;

static void note_tick(FakeMatch *match) {
    Duel *duel = match->data;
    const World *world = match->world;
    for (const Event *event = world->events; event < world->events + world->event_count; event++) {
        duel->fired += strcmp(event->type->name, "bullet_fired") == 0;
        duel->hits += strcmp(event->type->name, "bullet_hit") == 0 && id_kind(event->subject) == KIND_PLAYER;
        duel->counted += duel->counted_event && strcmp(event->type->name, duel->counted_event) == 0;
    }
    const Player *own = guest_player(duel->own), *other = guest_player(duel->other);
    assert_true(world->tick < TICKS_MAX);
    duel->truth[world->tick] = stage_server_position(duel->own);
    duel->is_in_touch[world->tick] =
        player_ropes(world, own)->attached || player_ropes(world, other)->attached ||
        vec3_distance(duel->truth[world->tick], stage_server_position(duel->other)) < 1;
}

// The source may hold more. The other stands `distance` in front.
static Duel *duel_open(LevelSource *source, const char *game, LinkConditions link, double distance) {
    Duel *duel = calloc(1, sizeof *duel);
    source_add_floor(source);
    stage_spawn(source, VEC3_ZERO);
    stage_spawn(source, vec3(0, 0, -distance));
    duel->game = game_of(game);
    RoomOptions options = fake_room_options();
    options.tuning = tuning_default(duel->game);
    options.tuning.body.solid = options.tuning.body.hookable = 1;
    duel->match = stage_open(source, &options, link, 2);
    bool is_first = id_index(guest_player(duel->match->guests)->entity.id) == 0;
    duel->own = duel->match->guests + !is_first;
    duel->other = duel->match->guests + is_first;
    duel->match->data = duel;
    duel->match->after_tick = note_tick;
    fake_match_run(duel->match, 2);
    return duel;
}

static void duel_close(Duel *duel) {
    fake_match_destroy(duel->match);
    ruleset_destroy(duel->game);
    free(duel);
}

static bool is_time_to_turn(Duel *duel) {
    if (duel->match->now < duel->turns_at) return false;
    duel->turns_at = duel->match->now + random_between(&duel->random, 0.4, 1.6);
    return true;
}

static void face(Guest *guest, const Guest *other) {
    guest_aim_at(guest, guest_sees(guest, gn_client_player_id(other->client)));
}

// ---- Shots

static void strafe_or_shoot(Guest *guest) {
    Duel *duel = guest->match->data;
    if (guest == duel->own) {
        face(guest, duel->other);
        guest->controls.buttons = GN_BUTTON_FIRE;
    } else if (is_time_to_turn(duel)) {
        guest->controls.move_right = guest->controls.move_right > 0 ? -1 : 1;
    }
}

double strafing_trial(LinkConditions link, double seconds) {
    Duel *duel = duel_open(&(LevelSource){0}, TRIAL_WEAPON_LIST[0].declaration, link, 20);
    duel->match->after_frame = strafe_or_shoot;
    fake_match_run(duel->match, seconds);
    assert_true(duel->fired > 5 * seconds);
    double share = duel->hits / (double)duel->fired;
    duel_close(duel);
    return share;
}

// ---- Touching

static void note_own_position(Duel *duel) {
    const gn_client *client = duel->own->client;
    assert_true(duel->glimpse_count < TICKS_MAX);
    duel->glimpses[duel->glimpse_count++] =
        (Glimpse){client->match->timeline.present, guest_sees(duel->own, gn_client_player_id(client))};
}

// The holder backs away and reels, and hooks again whenever the rope is lost. The other runs about, and
// jumps.
static void tug(Guest *guest, Guest *holder, Guest *held) {
    Duel *duel = guest->match->data;
    if (guest == duel->own) note_own_position(duel);
    if (guest == holder) {
        gn_rope rope = {sizeof rope};
        bool holds = gn_client_get_rope(guest->client, gn_client_player_id(guest->client), 0, &rope);
        face(guest, held);
        guest->controls.move_forward = holds ? -1 : 0;
        guest->controls.buttons =
            holds ? GN_BUTTON_HOOK | GN_BUTTON_REEL_IN : ~guest->controls.buttons & GN_BUTTON_HOOK;
    } else if (is_time_to_turn(duel)) {
        guest->controls.yaw = random_between(&duel->random, -180, 180);
        guest->controls.move_forward = 1;
        guest->controls.buttons = random_below(&duel->random, 4) ? 0 : GN_BUTTON_JUMP;
    }
}

static void pull(Guest *guest) {
    const Duel *duel = guest->match->data;
    tug(guest, duel->own, duel->other);
}

static void be_pulled(Guest *guest) {
    const Duel *duel = guest->match->data;
    tug(guest, duel->other, duel->own);
}

// The player stands in the way of one who comes at them, and now and then takes a step.
static void bar_the_way(Guest *guest) {
    Duel *duel = guest->match->data;
    face(guest, guest == duel->own ? duel->other : duel->own);
    if (guest == duel->other) {
        guest->controls.move_forward = 1;
        return;
    }
    note_own_position(duel);
    if (is_time_to_turn(duel))
        guest->controls.move_right =
            guest->controls.move_right == 0 ? random_between(&duel->random, -0.3, 0.3) : 0;
}

// The player walks into the back of a slower one, who wanders.
static void follow(Guest *guest) {
    Duel *duel = guest->match->data;
    if (guest == duel->own) {
        note_own_position(duel);
        face(guest, duel->other);
    } else if (is_time_to_turn(duel)) {
        guest->controls.yaw = wrap_degrees(guest->controls.yaw + random_between(&duel->random, 0, 60));
    }
    guest->controls.move_forward = guest == duel->own ? 1 : 0.5;
}

// Each runs at the other as they see them, and the other now and then dodges aside or back.
static void scrum(Guest *guest) {
    Duel *duel = guest->match->data;
    face(guest, guest == duel->own ? duel->other : duel->own);
    if (guest == duel->own) {
        note_own_position(duel);
        guest->controls.move_forward = 1;
    } else if (is_time_to_turn(duel)) {
        guest->controls.move_forward = random_below(&duel->random, 3) ? 1 : -0.5;
        guest->controls.move_right = (double)random_below(&duel->random, 3) - 1;
    }
}

static int compare_reals(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double touching_trial(Touching how, LinkConditions link, double seconds) {
    static void (*const PLAYS[])(Guest *) = {pull, be_pulled, bar_the_way, follow, scrum};
    static double errors[TICKS_MAX];
    Duel *duel = duel_open(&(LevelSource){0}, "", link, 10);
    duel->match->after_frame = PLAYS[how];
    fake_match_run(duel->match, seconds);
    uint32_t count = 0;
    for (const Glimpse *each = duel->glimpses; each < duel->glimpses + duel->glimpse_count; each++) {
        uint64_t tick = (uint64_t)each->time;
        if (tick + 1 > duel->match->world->tick || !duel->is_in_touch[tick]) continue;
        errors[count++] = vec3_distance(
            each->position, vec3_lerp(duel->truth[tick], duel->truth[tick + 1], each->time - (double)tick));
    }
    assert_true(count > 10 * seconds);
    qsort(errors, count, sizeof *errors, compare_reals);
    duel_close(duel);
    return errors[count * 99 / 100];
}

// ---- Scenes. Each is played again and again.

static void play_scene(Duel *duel, Scene scene, uint32_t round) {
    Guest *guest = duel->own;
    const World *world = duel->match->world;
    double way = round % 2 ? -1 : 1;
    switch (scene) {
    case SCENE_ROCKET_JUMP:
        guest->controls.pitch = -75;
        stage_hold(guest, GN_BUTTON_FIRE | GN_BUTTON_JUMP, -1, 0.1);
        stage_hold(guest, 0, 0, 2.4);
        guest->controls.yaw += 90;
        break;
    case SCENE_RELOAD:
        guest->controls.pitch = 45;
        stage_hold(guest, GN_BUTTON_FIRE, 0, 1);
        break;
    case SCENE_PICKUP: stage_hold(guest, 0, way, 1); break;
    case SCENE_LIFT: {
        Command command = command_order(
            world->ruleset, &DRIVE_MECHANIC, 0,
            drive_order(world->level->platforms, way > 0, 1.5, room_warning_ticks(duel->match->room)));
        duel->counted += room_command(duel->match->room, &command);
        stage_hold(guest, round % 3 ? 0 : GN_BUTTON_JUMP, 0.1 * way, 1 + round % 2);
        break;
    }
    default:
        face(guest, duel->other);
        guest->controls.yaw += random_between(&duel->random, -8, 8);
        uint64_t before = world->tick;
        stage_hold(guest, 0, 1, 1);
        duel->counted += memchr(duel->is_in_touch + before, true, world->tick - before) != NULL;
        face(guest, duel->other);
        stage_hold(guest, 0, -0.3, 0.5);
    }
}

SceneResult scene_trial(Scene scene, LinkConditions link, double seconds) {
    static const char *const GAMES[SCENES] = {
        "weapon('rocket', {speed = 36, rate = 1, splash = {radius = 5, damage = 80, push = 18, self_damage = "
        "0.25}})\n"
        "ability('heal', {before_move = function(_, player) player:heal(0.2) end})",
        "weapon('rifle', {damage = 12, rate = 6, range = 200, clip = 3, reload_time = 0.4})",
        "weapon('rifle', {ammo = 0})\n"
        "thing('rounds', {respawn_time = 0.7, take = function(_, player) return player:give('rifle', 1) "
        "end})",
        "", ""};
    static const char *const EVENTS[SCENES] = {"bullet_exploded", "reload", "thing_taken"};
    LevelSource source = {0};
    if (scene == SCENE_PICKUP) source_place_thing(&source, "rounds", vec3(0, 1, -3));
    if (scene == SCENE_LIFT) {
        PlatformSource *lift = source_add_platform(&source, vec3(0, -0.2, 0), vec3(8, 0.42, 8));
        source_set_path(lift, vec3(3, 9, 0), 0);
        lift->driven = true;
    }
    Duel *duel = duel_open(&source, GAMES[scene], link, scene == SCENE_BUMP ? 3 : 150);
    duel->counted_event = EVENTS[scene];
    gn_stats before = fake_match_totals(duel->match);
    double end = duel->match->now + seconds;
    for (uint32_t round = 0; duel->match->now < end; round++)
        play_scene(duel, scene, round);
    gn_stats after = fake_match_totals(duel->match);
    SceneResult result = {duel->counted, after.corrections - before.corrections,
                          after.corrections_missing_input - before.corrections_missing_input};
    duel_close(duel);
    return result;
}

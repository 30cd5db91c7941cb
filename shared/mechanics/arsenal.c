#include "mechanics/arsenal.h"

#include "world/frame.h"

enum { SETTLING_TICKS = 16 };

const char WEAPON_IS_HELD = 0;

static const EventType CUE_RELOAD = {"reload", .point = "the player", .is_cue = true};
static const EventType CUE_EQUIP = {"equip", .point = "the player", .is_cue = true};

const char *weapon_name(const Ruleset *ruleset, uint32_t weapon) {
    const Installed *sort = mechanic_sort(ruleset, &ARSENAL_MECHANIC, weapon);
    return sort ? sort->mechanic->name : NULL;
}

bool weapon_is_held(const Ruleset *ruleset, uint32_t weapon) {
    const Installed *sort = mechanic_sort(ruleset, &ARSENAL_MECHANIC, weapon);
    return sort && sort->mechanic->sort == &WEAPON_IS_HELD;
}

const void *weapon_tuning(const Tuning *tuning, uint32_t weapon) {
    return &tuning->values[mechanic_sort(tuning->ruleset, &ARSENAL_MECHANIC, weapon)->first_key];
}

static Arsenal *arsenal_of(const Bearer *bearer) {
    return player_arsenal(bearer->world, bearer->player);
}

// ---- What they have

bool arsenal_has(const Bearer *bearer, uint32_t weapon) {
    if (weapon >= WEAPONS_MAX || !weapon_name(bearer->world->ruleset, weapon)) return false;
    const Arsenal *arsenal = arsenal_of(bearer);
    const Supply *supply = weapon_tuning(bearer->tuning, weapon);
    return (supply->given != 0 || (arsenal->given >> weapon & 1)) && !(arsenal->taken >> weapon & 1);
}

static bool can_hold(const Bearer *bearer, uint32_t weapon) {
    return weapon_is_held(bearer->world->ruleset, weapon) && arsenal_has(bearer, weapon);
}

uint32_t arsenal_equipped(const Bearer *bearer) {
    if (can_hold(bearer, arsenal_of(bearer)->equipped)) return arsenal_of(bearer)->equipped;
    for (uint32_t weapon = 0; weapon < WEAPONS_MAX; weapon++)
        if (can_hold(bearer, weapon)) return weapon;
    return WEAPON_NONE;
}

static uint32_t rounds_of(const Bearer *bearer, uint32_t weapon) {
    uint32_t stock = arsenal_of(bearer)->stocks[weapon];
    if (stock) return stock > AMMO_MAX + 1 ? AMMO_ENDLESS : stock - 1;
    const Supply *supply = weapon_tuning(bearer->tuning, weapon);
    return supply->ammo < 0 ? AMMO_ENDLESS : (uint32_t)supply->ammo;
}

static void set_rounds(const Bearer *bearer, uint32_t weapon, uint32_t rounds) {
    arsenal_of(bearer)->stocks[weapon] = (uint16_t)(rounds > AMMO_MAX ? AMMO_ENDLESS : rounds + 1);
}

// 0 if it has no clip.
static double clip_size(const Bearer *bearer, uint32_t weapon) {
    const Handling *handling = weapon_tuning(bearer->tuning, weapon);
    return weapon_is_held(bearer->world->ruleset, weapon) ? handling->clip : 0;
}

uint32_t arsenal_clip(const Bearer *bearer, uint32_t weapon) {
    if (!arsenal_has(bearer, weapon)) return 0;
    double size = clip_size(bearer, weapon), rounds = rounds_of(bearer, weapon);
    return (uint32_t)(size > 0 ? clamp(size - arsenal_of(bearer)->spent[weapon], 0, rounds) : rounds);
}

uint32_t arsenal_reserve(const Bearer *bearer, uint32_t weapon) {
    uint32_t rounds = arsenal_has(bearer, weapon) ? rounds_of(bearer, weapon) : 0;
    return rounds == AMMO_ENDLESS ? rounds : rounds - arsenal_clip(bearer, weapon);
}

// ---- Changes

static bool start_reloading(const Bearer *bearer) {
    Arsenal *arsenal = arsenal_of(bearer);
    uint32_t weapon = arsenal->equipped;
    if (arsenal->reloading || weapon >= WEAPONS_MAX || !arsenal->spent[weapon] ||
        !arsenal_reserve(bearer, weapon))
        return false;
    const Handling *handling = weapon_tuning(bearer->tuning, weapon);
    arsenal->reloading = (uint16_t)max_of(world_ticks(bearer->world, handling->reload_time), 1);
    world_emit(bearer->world, cue_at(bearer->world, &CUE_RELOAD, &bearer->player->entity));
    return true;
}

// After any change. An empty clip reloads by itself.
static void settle(const Bearer *bearer) {
    Arsenal *arsenal = arsenal_of(bearer);
    uint32_t weapon = arsenal_equipped(bearer);
    if (weapon != arsenal->equipped) arsenal->reloading = 0;
    arsenal->equipped = (uint8_t)weapon;
    arsenal->clip = (uint16_t)arsenal_clip(bearer, weapon);
    arsenal->reserve = (uint16_t)arsenal_reserve(bearer, weapon);
    if (arsenal->clip == 0 && bearer->player->health > 0) start_reloading(bearer);
}

bool arsenal_spend(const Bearer *bearer, uint32_t weapon) {
    Arsenal *arsenal = arsenal_of(bearer);
    settle(bearer);
    bool is_busy = weapon == arsenal->equipped && (arsenal->reloading || arsenal->switching);
    if (is_busy || arsenal_clip(bearer, weapon) == 0) return false;
    uint32_t rounds = rounds_of(bearer, weapon);
    if (rounds != AMMO_ENDLESS) set_rounds(bearer, weapon, rounds - 1);
    if (clip_size(bearer, weapon) > 0) arsenal->spent[weapon]++;
    settle(bearer);
    return true;
}

bool arsenal_equip(const Bearer *bearer, uint32_t weapon) {
    if (!can_hold(bearer, weapon) || weapon == arsenal_equipped(bearer)) return false;
    Arsenal *arsenal = arsenal_of(bearer);
    const Handling *handling = weapon_tuning(bearer->tuning, weapon);
    arsenal->equipped = (uint8_t)weapon;
    arsenal->reloading = 0;
    arsenal->switching = world_ticks(bearer->world, handling->switch_time);
    world_emit(bearer->world, cue_at(bearer->world, &CUE_EQUIP, &bearer->player->entity));
    settle(bearer);
    return true;
}

bool arsenal_reload(const Bearer *bearer) {
    settle(bearer);
    return start_reloading(bearer);
}

bool arsenal_give(const Bearer *bearer, uint32_t weapon, uint32_t rounds) {
    if (weapon >= WEAPONS_MAX || !weapon_name(bearer->world->ruleset, weapon)) return false;
    Arsenal *arsenal = arsenal_of(bearer);
    const Supply *supply = weapon_tuning(bearer->tuning, weapon);
    bool is_new = !arsenal_has(bearer, weapon);
    uint32_t before = rounds_of(bearer, weapon);
    bool gains = rounds > 0 && before < supply->max_ammo;
    if (!is_new && !gains) return false;
    // They go to the reserve, or a clip that was loaded short would fill without a reload.
    if (!is_new && clip_size(bearer, weapon) > 0)
        arsenal->spent[weapon] = (uint16_t)(clip_size(bearer, weapon) - arsenal_clip(bearer, weapon));
    if (gains) set_rounds(bearer, weapon, (uint32_t)min_of((double)before + rounds, supply->max_ammo));
    arsenal->given |= (uint16_t)(is_new << weapon);
    arsenal->taken &= (uint16_t) ~(1u << weapon);
    settle(bearer);
    return true;
}

// ---- The mechanic

// Only a change of tuning can unsettle what nothing has touched, so most ticks need not look.
static void count_down(World *world, Player *player, Intent *intent) {
    Arsenal *arsenal = player_arsenal(world, player);
    if (arsenal->switching) arsenal->switching--;
    if (arsenal->reloading && --arsenal->reloading == 0 && arsenal->equipped < WEAPONS_MAX) {
        arsenal->spent[arsenal->equipped] = 0;
        arsenal->clip = 0;
    }
    if (arsenal->clip == 0 || world->tick % SETTLING_TICKS == 0)
        settle(&(Bearer){world, player, intent->tuning});
}

static void restart(World *world, Player *player) {
    Tuning scratch;
    settle(&(Bearer){world, player, player_tuning(world, player, &scratch)});
}

static bool obey(World *world, Entity *subject, const Order *order) {
    uint32_t weapon = order->target, rounds = (uint32_t)clamp(order->number, 0, AMMO_ENDLESS);
    if (!subject || id_kind(subject->id) != KIND_PLAYER || weapon >= WEAPONS_MAX ||
        !weapon_name(world->ruleset, weapon))
        return false;
    Tuning scratch;
    Bearer bearer = {world, (Player *)subject, player_tuning(world, (Player *)subject, &scratch)};
    switch (order->verb) {
    case ARSENAL_GIVE: return arsenal_give(&bearer, weapon, rounds);
    case ARSENAL_EQUIP: return arsenal_equip(&bearer, weapon);
    case ARSENAL_TAKE: arsenal_of(&bearer)->taken |= (uint16_t)(1u << weapon); break;
    case ARSENAL_LIMIT: set_rounds(&bearer, weapon, rounds); break;
    default: return false;
    }
    settle(&bearer);
    return true;
}

static const Field FIELDS[] = {
    {FIELD(Arsenal, equipped), STREAM_RARELY},
    {FIELD(Arsenal, clip), STREAM_RARELY},
    {FIELD(Arsenal, reserve), STREAM_RARELY},
    {FIELD(Arsenal, given)},
    {FIELD(Arsenal, taken)},
    {FIELD(Arsenal, reloading)},
    {FIELD(Arsenal, switching)},
    {FIELD(Arsenal, spent)},
    {FIELD(Arsenal, stocks)},
    {0},
};

const Mechanic ARSENAL_MECHANIC = {
    .name = "arsenal",
    .events = {&CUE_RELOAD, &CUE_EQUIP},
    .part_size = sizeof(Arsenal),
    .part_fields = FIELDS,
    .part_initial = &(const Arsenal){0},
    .before_move = count_down,
    .restart = restart,
    .obey = obey,
    .solo = true,
};

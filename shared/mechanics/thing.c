#include "mechanics/thing.h"

#include <string.h>

#include "collision/sphere_cast.h"
#include "mechanics/bullet.h"
#include "mechanics/crate.h"
#include "mechanics/rope.h"
#include "mechanics/tumble.h"
#include "simulation/command.h"
#include "text/plain_text.h"
#include "world/scenery.h"

// A solid one is touched from this far, since nobody comes nearer.
#define TOUCH_REACH 0.05
// One that a mode made stays this long once it has gone for good, so that the mode can still read it.
#define LINGERING_SECONDS 1.0

enum {
    BODILY_TRAITS = TRAIT_SOLID | TRAIT_HOOKABLE | TRAIT_DRAGGABLE | TRAIT_TARGET | TRAIT_FALLS |
                    TRAIT_MORTAL | TRAIT_SHELTERS
};

const EventType EVENT_THING_TAKEN = {"thing_taken", "the thing", "the thing"};
const EventType EVENT_THING_DESTROYED = {"thing_destroyed", "the thing", "the thing", .is_public = true};
const EventType EVENT_THING_DROPPED = {"thing_dropped", "the thing", "the thing"};
static const EventType CUE_TAKE = {"take", "the thing", "the thing", .is_cue = true};

static const ThingSort *sort_of(const World *world, const Thing *thing) {
    static const ThingSort UNKNOWN;
    const Installed *sort = thing_sort(world, thing);
    return sort ? sort->mechanic->sort : &UNKNOWN;
}

const Placement *thing_placement(const Level *level, const Thing *thing) {
    const Placements *placements = &level->source.entities;
    return thing->placement && thing->placement <= placements->count
               ? &placements->items[thing->placement - 1]
               : NULL;
}

static void emit(World *world, const Thing *thing, const EventType *type, EntityId actor) {
    Event event = {type, actor, thing->entity.id, .serial = thing->uses,
                   .point = world_locate(world, &thing->entity)};
    const Installed *sort = thing_sort(world, thing);
    if (sort && !type->is_cue) plain_text_copy(event.name, EVENT_NAME_MAX, sort->mechanic->name);
    world_emit(world, event);
}

// ---- Where it is

static void take_on_traits(World *world, Thing *thing, bool falls) {
    const ThingSort *sort = sort_of(world, thing);
    thing->entity.traits =
        (sort->solid ? TRAIT_SOLID | TRAIT_TARGET : 0) | (sort->solid && !sort->loose ? TRAIT_SHELTERS : 0) |
        (sort->hookable ? TRAIT_HOOKABLE : 0) | (sort->health > 0 ? TRAIT_TARGET | TRAIT_MORTAL : 0) |
        (sort->loose ? TRAIT_DRAGGABLE : 0) | (falls ? TRAIT_FALLS : 0);
    world_note_traits(world, &thing->entity);
}

static void lift(World *world, const Thing *thing) {
    if (thing->entity.traits & TRAIT_SOLID) drop_what_it_bore(world, &thing->entity);
}

static void take_away(World *world, const Thing *thing) {
    lift(world, thing);
    if (thing->entity.traits & TRAIT_HOOKABLE) ropes_release_from(world, thing->entity.id);
}

static void put_down(World *world, Thing *thing, Vec3 position, double yaw, bool falls) {
    entity_teleport(&thing->entity, position);
    thing->entity.yaw = wrap_degrees(yaw);
    thing->entity.owner = 0;
    take_on_traits(world, thing, falls);
    entity_sleep(world, &thing->entity);
    if (falls && !thing->entity.hidden) entity_claim(world, &thing->entity, 0, false);
    world_stir(world, &thing->entity);
}

static void start_as_placed(const World *world, Thing *thing, const Installed *sort,
                            const Placement *placement) {
    const Field *fields = &world->pools[KIND_THING].layout->fields[sort->first_field];
    memcpy((uint8_t *)thing + sort->part_offset, sort->mechanic->part_initial, sort->mechanic->part_size);
    for (uint32_t i = 0; i < placement->preset_count; i++) {
        const Preset *preset = &world->level->source.presets[placement->first_preset + i];
        for (const Field *field = fields; field < fields + sort->field_count; field++)
            if (strcmp(strchr(field->name, '.') + 1, preset->field) == 0)
                field_set(field, thing, (const double[]){preset->value.x, preset->value.y, preset->value.z});
    }
}

static void place(World *world, Entity *entity, const Placement *placement) {
    Thing *thing = (Thing *)entity;
    int number = ruleset_sort(world->ruleset, &THING_MECHANIC, placement->sort);
    if (number < 0) {
        world_remove(world, entity);
        return;
    }
    const Placements *level = &world->level->source.entities;
    uintptr_t index = ((uintptr_t)placement - (uintptr_t)level->items) / sizeof *placement;
    thing->placement = index < level->count ? (uint16_t)(index + 1) : 0;
    thing->sort = (uint8_t)number;
    const ThingSort *sort = sort_of(world, thing);
    thing->health = sort->health;
    entity->half_size = vec3_scale(vec3_is_zero(placement->size) ? sort->size : placement->size, 0.5);
    start_as_placed(world, thing, thing_sort(world, thing), placement);
    put_down(world, thing, placement->position, placement->yaw, sort->loose);
}

static void attach(World *world, Thing *thing, const Entity *carrier, Vec3 offset) {
    take_away(world, thing);
    put_down(world, thing, offset, 0, false);
    thing->entity.frame = thing->entity.owner = carrier->id;
    thing->entity.traits = 0;
    thing->last_seen = entity_position(world->level, carrier, world_moment(world, 0));
}

static bool is_carried(const Thing *thing) {
    return id_kind(thing->entity.frame) == KIND_PLAYER;
}

// From its carrier's centre, which is never inside a wall.
static void toss(World *world, Thing *thing, Vec3 velocity) {
    const Entity *carrier = is_carried(thing) ? world_find(world, thing->entity.frame) : NULL;
    Entity *entity = &thing->entity, loose = world_unpack(world, entity);
    Vec3 from =
        is_carried(thing) && !carrier ? thing->last_seen : world_locate(world, carrier ? carrier : entity);
    lift(world, thing);
    put_down(world, thing, from, entity_yaw(world->level, &loose, world_moment(world, 0)), true);
    if (!entity->asleep) entity->velocity = vec3_limit(velocity, PUSH_SPEED_MAX);
    entity->loose = !entity->asleep;
}

static void drop(World *world, Thing *thing) {
    EntityId carrier = thing->entity.frame;
    thing->uses++;
    toss(world, thing, VEC3_ZERO);
    emit(world, thing, &EVENT_THING_DROPPED, carrier);
}

// ---- Whether it is there

static uint32_t tick_in(const World *world, double seconds) {
    uint32_t tick = (uint32_t)world->tick + (uint32_t)max_of(round_to_int(seconds * world->tick_rate), 1);
    return tick ? tick : 1;
}

static bool has_come(const World *world, uint32_t tick) {
    return tick && (int32_t)((uint32_t)world->tick - tick) >= 0;
}

static void go_away(World *world, Thing *thing) {
    if (is_carried(thing)) toss(world, thing, VEC3_ZERO);
    thing->entity.hidden = true;
    thing->returns = thing->expires = 0;
    if (!thing->entity.asleep) entity_sleep(world, &thing->entity);
    take_away(world, thing);
    world_note_change(world, &thing->entity);
}

static void use_up(World *world, Thing *thing) {
    double seconds = sort_of(world, thing)->respawn_time;
    go_away(world, thing);
    thing->uses++;
    if (seconds > 0)
        thing->returns = tick_in(world, seconds);
    else if (!thing->placement)
        thing->expires = tick_in(world, LINGERING_SECONDS);
}

static void go_home(World *world, Thing *thing, const Placement *home) {
    take_away(world, thing);
    put_down(world, thing, home->position, home->yaw, sort_of(world, thing)->loose);
}

static void come_back(World *world, Thing *thing) {
    thing->entity.hidden = false;
    thing->returns = thing->expires = 0;
    thing->health = sort_of(world, thing)->health;
    field_snap(layout_find(world->pools[KIND_THING].layout, "health"), thing);
    if (thing->entity.traits & TRAIT_FALLS) entity_claim(world, &thing->entity, 0, false);
}

void thing_take(World *world, Thing *thing, const Player *taker) {
    emit(world, thing, &EVENT_THING_TAKEN, taker->entity.id);
    emit(world, thing, &CUE_TAKE, taker->entity.id);
    use_up(world, thing);
    // Their client then draws it as it has predicted it.
    thing->entity.owner = taker->entity.id;
}

static void hurt(World *world, Entity *entity, Wound wound) {
    Thing *thing = (Thing *)entity;
    if (!(entity->traits & TRAIT_MORTAL) || entity->hidden || !(wound.damage > 0)) return;
    thing->health = max_of(thing->health - wound.damage, 0);
    field_snap(layout_find(world->pools[KIND_THING].layout, "health"), thing);
    world_stir(world, entity);
    if (thing->health > 0) return;
    emit(world, thing, &EVENT_THING_DESTROYED, id_kind(wound.attacker) == KIND_PLAYER ? wound.attacker : 0);
    use_up(world, thing);
}

// ---- Touching

typedef struct {
    const World *world;
    Vec3 from, to;
    Shape shape;
    ThingVisitor *visit;
    void *context;
} Passage;

// A client does not step what it does not own, so a pickup's return is a matter of the tick alone. A loose
// one has to go home first.
static void offer(void *context, Entity *entity) {
    const Passage *passage = context;
    const World *world = passage->world;
    Thing *thing = (Thing *)entity;
    bool is_away = entity->hidden && (!has_come(world, thing->returns) || sort_of(world, thing)->loose);
    if (is_away || is_carried(thing)) return;
    Pose pose = entity_pose(world->level, entity, world_moment(world, 0));
    RoundedBox box = {vec3_add(entity->half_size, vec3(0, passage->shape.half_segment, 0)), 0};
    SphereCast cast = {pose_to_local(&pose, passage->from), pose_to_local(&pose, passage->to),
                       passage->shape.radius + (entity->traits & TRAIT_SOLID ? TOUCH_REACH : 0),
                       CAST_OVERLAP};
    Contact contact;
    bool touches = sphere_cast_rounded_box(&cast, &box, &contact);
    cast.method = CAST_SWEEP;
    if (touches || sphere_cast_rounded_box(&cast, &box, &contact)) passage->visit(passage->context, thing);
}

void things_visit_touched(World *world, const Player *player, ThingVisitor *visit, void *context) {
    if (!world->pools[KIND_THING].used || player->health <= 0 || player->vehicle) return;
    const Entity *entity = &player->entity;
    Vec3 to = entity_position(world->level, entity, world_moment(world, 0));
    Vec3 from = vec3_add_scaled(to, entity_relative_velocity(world, entity), -world->dt);
    Passage passage = {world, from, to, player_shape(entity), visit, context};
    Aabb box = aabb_grow(aabb_between(from, to), vec3_add(passage.shape.extent, vec3_splat(TOUCH_REACH)));
    bodies_visit(world, KIND_THING, &box, 0, offer, &passage);
}

typedef struct {
    World *world;
    EntityId player;
    uint32_t count;
} Meeter;

static void note_meeting(void *context, Thing *thing) {
    Meeter *meeter = context;
    if (meeter->count++ < MEETINGS_PER_PLAYER)
        meeter->world->meetings[meeter->world->meeting_count++] = (Meeting){meeter->player, thing->entity.id};
}

static void note_meetings(World *world, Player *player, Intent *intent) {
    (void)intent;
    if (world->notes_meetings)
        things_visit_touched(world, player, note_meeting, &(Meeter){world, player->entity.id});
}

// ---- The mechanic

static void let_go(World *world, Player *player) {
    if (world->predicting_for) return;
    FOR_EACH_ACTIVE (entity, world, KIND_THING)
        if (entity->frame == player->entity.id) drop(world, (Thing *)entity);
}

// Each returns whether it has more to do.
static bool follow_carrier(World *world, Thing *thing) {
    const Player *carrier = world_find_kind(world, KIND_PLAYER, thing->entity.frame);
    if (world->predicting_for) return true;
    if (carrier && carrier->health > 0)
        thing->last_seen = entity_position(world->level, &carrier->entity, world_moment(world, 0));
    else
        drop(world, thing);
    return true;
}

static bool wait_away(World *world, Thing *thing) {
    const Placement *home = thing_placement(world->level, thing);
    if (world->predicting_for) return true;
    if (has_come(world, thing->expires)) world_remove(world, &thing->entity);
    if (!has_come(world, thing->returns)) return thing->returns || thing->expires;
    if (home && sort_of(world, thing)->loose) go_home(world, thing, home);
    come_back(world, thing);
    return true;
}

static bool fall(World *world, Thing *thing) {
    Entity *entity = &thing->entity;
    Tumble result = tumble(world, entity, false, crate_tuning(&world->tuning)->friction, &thing->still_ticks);
    const Placement *home = thing_placement(world->level, thing);
    if (result == TUMBLE_IS_LOST && home) go_home(world, thing, home);
    if (result == TUMBLE_IS_LOST && !home) world_remove(world, entity);
    return result != TUMBLE_RESTS;
}

static void step(World *world, Entity *entity) {
    Thing *thing = (Thing *)entity;
    bool is_busy = entity->hidden      ? wait_away(world, thing)
                   : is_carried(thing) ? follow_carrier(world, thing)
                                       : (entity->traits & TRAIT_FALLS) && fall(world, thing);
    if (is_busy) world_stir(world, entity);
}

static bool fire(World *world, Thing *thing, const Order *order) {
    if (!weapon_is_held(world->ruleset, order->target) || thing->entity.hidden || vec3_is_zero(order->vector))
        return false;
    uint16_t shots = (uint16_t)(world->tick * PELLETS_MAX + id_serial(thing->entity.id));
    const Firearm *firearm = weapon_tuning(&world->tuning, order->target);
    bullets_fire(world,
                 &(Firing){&firearm->weapon, order->target, world_locate(world, &thing->entity),
                           vec3_normalize(order->vector),
                           .vehicle = is_carried(thing) ? thing->entity.frame : thing->entity.id,
                           .attacker = order->other ? order->other : thing->entity.id, .shots = &shots});
    return true;
}

static bool obey(World *world, Entity *subject, const Order *order) {
    if (!subject || id_kind(subject->id) != KIND_THING || !vec3_within(order->vector, 2 * WORLD_LIMIT))
        return false;
    Thing *thing = (Thing *)subject;
    const Player *carrier = world_find_kind(world, KIND_PLAYER, order->other);
    world_stir(world, subject);
    switch (order->verb) {
    case THING_MOVE:
        take_away(world, thing);
        put_down(world, thing, order->vector, order->number, sort_of(world, thing)->loose);
        return true;
    case THING_PRESENT:
        if (order->number == 0) go_away(world, thing);
        if (order->number != 0 && subject->hidden) come_back(world, thing);
        return true;
    case THING_ATTACH:
        if (!carrier || carrier->health <= 0 || subject->hidden) return false;
        attach(world, thing, &carrier->entity, order->vector);
        return true;
    case THING_THROW: toss(world, thing, order->vector); return true;
    case THING_FIRE: return fire(world, thing, order);
    default: return false;
    }
}

static void removed(World *world, const Entity *entity) {
    lift(world, (const Thing *)entity);
}

static uint32_t more_slots(const World *world, uint32_t players) {
    (void)players;
    return mechanic_sort(world->ruleset, &THING_MECHANIC, 0) ? THINGS_SPARE : 0;
}

static const Field FIELDS[] = {
    {FIELD(Entity, velocity), STREAM_VELOCITY, 16},
    {FIELD(Entity, position), STREAM_POSITION, GRID_STEPS},
    {FIELD(Thing, sort), STREAM_RARELY},
    {FIELD(Thing, placement), STREAM_RARELY},
    {FIELD(Entity, asleep), STREAM_RARELY, .value_max = 1},
    {FIELD(Entity, hidden), STREAM_RARELY, .value_max = 1},
    {FIELD(Entity, traits), STREAM_RARELY},
    {FIELD(Entity, owner), STREAM_RARELY},
    {FIELD(Entity, frame), STREAM_RARELY},
    {FIELD(Entity, yaw), STREAM_RARELY, 256},
    {FIELD(Entity, teleports), STREAM_RARELY},
    {FIELD(Entity, half_size), STREAM_RARELY, GRID_STEPS},
    {FIELD(Thing, health), STREAM_RARELY, 1000},
    {FIELD(Thing, returns), STREAM_RARELY},
    {FIELD(Thing, expires), STREAM_RARELY},
    {FIELD(Thing, uses), STREAM_RARELY},
    {FIELD(Entity, handled), .value_max = 1},
    {FIELD(Entity, loose), .value_max = 1},
    {FIELD(Thing, still_ticks)},
    {FIELD(Thing, last_seen)},
    {0},
};

static const EntityKind THING_KIND = {
    .name = "thing",
    .plural = "things",
    .number = KIND_THING,
    .size = sizeof(Thing),
    .fields = FIELDS,
    .prediction = PREDICT_BODY,
    .optional_traits = BODILY_TRAITS,
    .rests = true,
    .placing = {.count_max = THINGS_PLACED_MAX,
                .size_min = BODY_SIZE_MIN,
                .size_max = BODY_SIZE_MAX,
                .sorts = &THING_MECHANIC,
                .place = place},
    .more_slots = more_slots,
    .step = step,
    .hurt = hurt,
    .removed = removed,
};

const Mechanic THING_MECHANIC = {
    .name = "thing",
    .events = {&EVENT_THING_TAKEN, &EVENT_THING_DESTROYED, &EVENT_THING_DROPPED, &CUE_TAKE},
    .kind = &THING_KIND,
    .after_move = note_meetings,
    .restart = let_go,
    .obey = obey,
    .solo = true,
};

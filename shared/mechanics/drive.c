#include "mechanics/drive.h"

#include <string.h>

#include "world/frame.h"

typedef struct {
    Entity entity;
    Drive drive;
} Driver;

enum { LAST = DRIVE_MOVES - 1 };

double drive_goal(const World *world, const Platform *platform) {
    const Drive *drive = world->platforms[platform->index].drive;
    return drive ? drive->goals[LAST] / (double)DRIVE_STEPS : 0;
}

static int32_t ticks_until(const World *world, uint32_t tick) {
    return (int32_t)(tick - (uint32_t)world->tick);
}

// A move that is still a whole warning away can be replaced. Nearer ones may have begun on a client, so they
// are kept half a warning apart, and there is room for them all.
static double space_out(double warning, int32_t until_last) {
    return until_last >= warning ? until_last : max_of(warning, until_last + ceil(warning / 2));
}

// The oldest move goes, unless it is the one under way. Then the last gives way, which has yet to start.
static void make_room(const World *world, Drive *drive, uint32_t start) {
    if (drive->starts[LAST] == start || (drive->ticks[0] && ticks_until(world, drive->starts[1]) >= 0))
        return;
    uint32_t *lists[] = {drive->starts, drive->ticks, drive->origins, drive->goals};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        memmove(lists[i], lists[i] + 1, LAST * sizeof(uint32_t));
}

static bool obey(World *world, Entity *subject, const Order *order) {
    (void)subject;
    const Platform *platform =
        level_platform(world->level, platform_id(order->target % ENTITIES_PER_KIND_MAX));
    if (!platform || !world->platforms[platform->index].drive) return false;
    uint32_t goal = (uint32_t)round_to_int(clamp(order->vector.x, 0, 1) * DRIVE_STEPS);
    double seconds = clamp(order->vector.y, 0, DRIVE_SECONDS_MAX),
           warning = floor(clamp(order->vector.z, 0, UINT16_MAX));
    // A mode may well ask on every tick for as long as someone is in the doorway.
    if (goal == world->platforms[platform->index].drive->goals[LAST]) return false;
    EntityId id = entity_id(KIND_DRIVE, platform->drive, 1);
    Driver *driver = (Driver *)(world_find(world, id) ? world_find(world, id) : world_spawn_as(world, id));
    Drive *drive = &driver->drive;
    driver->entity.asleep = true;
    if (drive->ticks[LAST]) warning = space_out(warning, ticks_until(world, drive->starts[LAST]));
    uint32_t start = (uint32_t)world->tick + (uint32_t)warning;
    make_room(world, drive, start);
    drive->ticks[LAST] = 0;
    double from = platform_share(platform, world_moment(world, warning));
    double fastest = (platform->speed_max + platform->turn_rate_max * platform->radius) *
                     fabs(goal / (double)DRIVE_STEPS - from) / PLATFORM_SPEED_MAX;
    drive->starts[LAST] = start;
    drive->ticks[LAST] =
        (uint32_t)max_of(round_to_int(clamp(fastest, seconds, DRIVE_SECONDS_MAX) * world->tick_rate), 1);
    drive->origins[LAST] = (uint32_t)round_to_int(from * DRIVE_STEPS);
    drive->goals[LAST] = goal;
    return true;
}

static void connect_platforms(World *world) {
    const Level *level = world->level;
    for (const Platform *each = level->platforms; each < level->platforms + level->source.platform_count;
         each++)
        if (each->source->driven && each->drive < world->pools[KIND_DRIVE].capacity)
            world->platforms[each->index].drive =
                &((Driver *)world_slot(world, KIND_DRIVE, each->drive))->drive;
}

static uint32_t more_slots(const World *world, uint32_t players) {
    (void)players;
    return world->level->driven_count;
}

static const Field FIELDS[] = {
    {FIELD(Driver, drive.starts), STREAM_RARELY},
    {FIELD(Driver, drive.ticks), STREAM_RARELY},
    {FIELD(Driver, drive.origins), STREAM_RARELY},
    {FIELD(Driver, drive.goals), STREAM_RARELY},
    {FIELD(Entity, asleep), STREAM_RARELY, .value_max = 1},
    {FIELD(Entity, owner)},
    {FIELD(Entity, handled)},
    {0},
};

static const EntityKind DRIVE_KIND = {
    .name = "drive",
    .plural = "drives",
    .number = KIND_DRIVE,
    .size = sizeof(Driver),
    .fields = FIELDS,
    .prediction = PREDICT_BODY,
    .is_everywhere = true,
    .more_slots = more_slots,
};

const Mechanic DRIVE_MECHANIC = {
    .name = "drive", .kind = &DRIVE_KIND, .open = connect_platforms, .obey = obey, .solo = true};

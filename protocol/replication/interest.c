#include "replication/interest.h"

#include <stdlib.h>

#include "mechanics/rope.h"
#include "world/frame.h"

#define CELL_METRES 32.0
#define CROWD_SECONDS 5.0

// A horizon draws in and out until about this many things move within it.
#define RADIUS_MIN 100.0
#define RADIUS_MAX 800.0
#define LEAVING_MARGIN 1.15f

enum { MOVING_IN_VIEW_LOW = 115, MOVING_IN_VIEW_HIGH = 145 };

// Within this every snapshot has it. Each doubling of the distance halves the rate, down to the slowest.
#define FULL_RATE_METRES 50.0f

enum { SLOWEST_RATE = 4 };

#define ESSENTIAL_WEIGHT 1e5f
#define PLAYER_WEIGHT 3.0f
#define HALF_WEIGHT_METRES 30.0f

// About what one snapshot holds, and how far below that a crowd must thin before it is none.
enum { CROWD_BEGINS = 170, CROWD_LASTS = 130 };

_Static_assert(2 * (int)RADIUS_MAX * 115 / 100 < (GRID_SIDE - 1) * (int)CELL_METRES,
               "a view must not meet itself");

Interest *interest_create(const World *world, const ViewStore *store) {
    Interest *interest = malloc(sizeof *interest);
    if (!interest) return NULL;
    uint32_t slots = store->schema->slot_count + 1, words = slots / 64 + 1;
    *interest = (Interest){world,
                           store,
                           words,
                           .spots = malloc(slots * sizeof(Spot)),
                           .cell_starts = malloc((GRID_CELLS + 1) * sizeof(uint32_t)),
                           .unsorted = malloc(slots * sizeof(Spot)),
                           .sightings = malloc(slots * sizeof(Sighting)),
                           .in_view = malloc(words * sizeof(uint64_t)),
                           .on_turn = malloc(words * sizeof(uint64_t)),
                           .weights = malloc(slots * sizeof(float))};
    const Layout *layout = world->pools[KIND_PLAYER].layout;
    for (const Field *field = layout->fields; field < layout->fields + layout->count; field++)
        if (field->essential) interest->essentials[interest->essential_count++] = field;
    if (interest->cell_starts && interest->spots && interest->unsorted && interest->sightings &&
        interest->in_view && interest->on_turn && interest->weights)
        return interest;
    interest_destroy(interest);
    return NULL;
}

void interest_destroy(Interest *interest) {
    if (!interest) return;
    free(interest->cell_starts);
    free(interest->spots);
    free(interest->unsorted);
    free(interest->sightings);
    free(interest->in_view);
    free(interest->on_turn);
    free(interest->weights);
    free(interest);
}

void interest_update(Interest *interest) {
    if (interest->store->moving_count > (interest_is_crowded(interest) ? CROWD_LASTS : CROWD_BEGINS))
        interest->crowded_until_tick = interest->store->tick + world_ticks(interest->world, CROWD_SECONDS);
}

// Counted from beyond the world's edge, so that it is never negative.
static uint32_t column_of(double metres) {
    return (uint32_t)((clamp(metres, -2 * WORLD_LIMIT, 2 * WORLD_LIMIT) + 2 * WORLD_LIMIT) / CELL_METRES);
}

static uint32_t cell_of(const Spot *spot) {
    return column_of(spot->z) % GRID_SIDE * GRID_SIDE + column_of(spot->x) % GRID_SIDE;
}

static void list_spots(Interest *interest) {
    const ViewStore *store = interest->store;
    interest->spot_count = 0;
    for (uint32_t i = 0; i < store->used_count; i++) {
        const ViewSlot *slot = &store->slots[store->used_slots[i]];
        if (!slot->id) continue;
        Vec3 at = slot->frame ? world_locate(interest->world, slot->entity) : slot->last_position;
        interest->unsorted[interest->spot_count++] =
            (Spot){(float)at.x, (float)at.y, (float)at.z, store->used_slots[i] & INT32_MAX,
                   (slot->changes & 0xff) != 0};
    }
    interest->list_tick = store->tick;
}

static void make_grid(Interest *interest) {
    uint32_t *starts = memset(interest->cell_starts, 0, (GRID_CELLS + 1) * sizeof *starts);
    for (uint32_t i = 0; i < interest->spot_count; i++)
        starts[cell_of(&interest->unsorted[i])]++;
    for (uint32_t cell = 1; cell <= GRID_CELLS; cell++)
        starts[cell] += starts[cell - 1];
    for (uint32_t i = interest->spot_count; i-- > 0;)
        interest->spots[--starts[cell_of(&interest->unsorted[i])]] = interest->unsorted[i];
    interest->grid_tick = interest->store->tick;
}

typedef struct {
    Interest *interest;
    const uint64_t *held;
    float x, y, z, radius_squared;
    uint32_t snapshots, interval_mask; // the longest interval, in snapshots, less one
    uint32_t first_player, players, sighted;
} Gaze;

// This and the next have no branch in their loops, since none would be predicted.
static void look_at(Gaze *gaze, const Spot *spot, const Spot *end) {
    Sighting *next = gaze->interest->sightings + gaze->sighted;
    float reach_squared = gaze->radius_squared * (LEAVING_MARGIN * LEAVING_MARGIN);
    Spot eye = {gaze->x, gaze->y, gaze->z};
    for (; spot < end; spot++) {
        float x = spot->x - eye.x, y = spot->y - eye.y, z = spot->z - eye.z, squared = x * x + y * y + z * z;
        *next = (Sighting){squared, spot->slot, spot->is_moving};
        next += squared <= reach_squared;
    }
    gaze->sighted = (uint32_t)(next - gaze->interest->sightings);
}

// Fills the sets and the weights, and returns how many of those in view are moving.
static uint32_t note_sightings(Gaze gaze) {
    static const float WEIGHTS[] = {1, PLAYER_WEIGHT};

    Interest *interest = gaze.interest;
    uint32_t moving = 0;
    for (uint32_t i = 0; i < gaze.sighted; i++) {
        uint32_t slot = interest->sightings[i].slot, word = slot / 64;
        float squared = interest->sightings[i].squared_metres;
        uint64_t in_view = (squared <= gaze.radius_squared) | slot_set_has(gaze.held, slot);
        interest->in_view[word] |= in_view << slot % 64;
        moving += (uint32_t)in_view & interest->sightings[i].is_moving;
        float far = squared * (1 / (FULL_RATE_METRES * FULL_RATE_METRES));
        uint32_t mask = (uint32_t)((far > 1) + 2 * (far > 4) + 4 * (far > 16)) & gaze.interval_mask;
        // Runs of slots take their turns together, so that their records share a baseline's age.
        interest->on_turn[word] |= (in_view & !((gaze.snapshots + word) & mask)) << slot % 64;
        float weight = WEIGHTS[slot - gaze.first_player < gaze.players];
        interest->weights[slot] = weight * HALF_WEIGHT_METRES / (HALF_WEIGHT_METRES + sqrtf(squared));
    }
    return moving;
}

// Neighbouring cells of a row lie together, but for where the row wraps.
static void look_around(Gaze *gaze, double reach) {
    const Interest *interest = gaze->interest;
    uint32_t first = column_of(gaze->x - reach) % GRID_SIDE, last = column_of(gaze->x + reach) % GRID_SIDE;
    for (uint32_t row = column_of(gaze->z - reach); row <= column_of(gaze->z + reach); row++) {
        const uint32_t *starts = interest->cell_starts + row % GRID_SIDE * GRID_SIDE;
        look_at(gaze, interest->spots + starts[first],
                interest->spots + starts[first <= last ? last + 1 : GRID_SIDE]);
        if (first > last) look_at(gaze, interest->spots + starts[0], interest->spots + starts[last + 1]);
    }
}

static void add_essential(Interest *interest, EntityId id) {
    uint32_t slot;
    if (!world_find(interest->world, id) || !schema_slot_of(interest->store->schema, id, &slot)) return;
    slot_set_add(interest->in_view, slot);
    slot_set_add(interest->on_turn, slot);
    interest->weights[slot] = ESSENTIAL_WEIGHT;
}

// What the player's own prediction depends on.
static void add_essentials(Interest *interest, const Player *player) {
    PredictedSet set = predicted_set(interest->world, &player->entity);
    for (uint32_t i = 0; i < set.count; i++)
        add_essential(interest, set.entities[i]->id);
    for (uint32_t i = 0; i < interest->essential_count; i++)
        add_essential(interest, (EntityId)field_value(interest->essentials[i], player, 0));
    // What they have just taken is asleep, but their client would put it back for want of news.
    for (uint32_t kind = 0; kind < interest->world->kind_count; kind++)
        if (interest->world->pools[kind].activity)
            FOR_EACH_ACTIVE (entity, interest->world, kind)
                if (entity->hidden && entity->owner == player->entity.id) add_essential(interest, entity->id);
}

static void look_in_crowd(Gaze *gaze, Horizon *horizon, uint32_t snapshot_rate) {
    // Whatever could be hooked is in view.
    double least =
        clamp(1.25 * rope_tuning(&gaze->interest->world->tuning)->max_length, RADIUS_MIN, RADIUS_MAX);
    double radius = clamp(horizon->radius, least, RADIUS_MAX), step = 1 + 0.6 / snapshot_rate;
    gaze->radius_squared = (float)(radius * radius);
    gaze->snapshots = horizon->snapshots++;
    gaze->interval_mask =
        snapshot_rate < SLOWEST_RATE ? 0 : (1u << highest_bit(snapshot_rate / SLOWEST_RATE)) - 1;
    look_around(gaze, radius * LEAVING_MARGIN);
    uint32_t moving = note_sightings(*gaze);
    if (moving < MOVING_IN_VIEW_LOW) radius *= step;
    if (moving > MOVING_IN_VIEW_HIGH) radius /= step;
    horizon->radius = (float)radius;
}

void interest_look(Interest *interest, const Viewpoint *viewpoint, Horizon *horizon, const uint64_t *held,
                   uint32_t snapshot_rate) {
    if (interest->list_tick != interest->store->tick) list_spots(interest);
    memset(interest->in_view, 0, interest->words * sizeof(uint64_t));
    memset(interest->on_turn, 0, interest->words * sizeof(uint64_t));
    const KindSchema *players = &interest->store->schema->kinds[KIND_PLAYER];
    Vec3 at = viewpoint->position;
    Gaze gaze = {interest,
                 held,
                 (float)at.x,
                 (float)at.y,
                 (float)at.z,
                 INFINITY,
                 .first_player = players->first_slot,
                 .players = players->capacity};
    if (interest_is_crowded(interest)) {
        if (interest->grid_tick != interest->store->tick) make_grid(interest);
        look_in_crowd(&gaze, horizon, snapshot_rate);
    } else {
        look_at(&gaze, interest->unsorted, interest->unsorted + interest->spot_count);
        note_sightings(gaze);
        horizon->radius = (float)(RADIUS_MAX / 2);
    }
    if (viewpoint->player) add_essentials(interest, viewpoint->player);
    for (uint32_t kind = 0; kind < interest->world->kind_count; kind++) {
        const EntityKind *type = interest->world->pools[kind].kind;
        if (!type || !type->is_everywhere) continue;
        FOR_EACH_ENTITY (entity, interest->world, kind)
            add_essential(interest, entity->id);
    }
}

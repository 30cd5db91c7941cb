// A grid of blocks for swinging, inside a ring road that doubles as four runways. Every other crossing is a
// hub with a turntable, crates and four spawns.
#include "import/levels/kit.h"
#include "math/hash.h"

#define BLOCK 40.0
#define STREET 18.0
#define PITCH (BLOCK + STREET)
#define WIDTH 520.0
#define KERB 0.15
#define STOREY 6.0 // between ledges
#define LEDGE 0.4
#define LIFT_WIDTH 4.0

enum { BLOCKS = 8 };

typedef enum { LOT_TOWER, LOT_TERRACE, LOT_PLAZA, LOT_CRANE } LotKind;

typedef struct {
    LotKind kind;
    Vec3 foot;            // the middle of its pavement
    double width, height; // of its building, up to the first roof
} Lot;

typedef struct {
    LevelBuilder *builder;
    Random random;
    Lot lots[BLOCKS][BLOCKS];
} City;

// T is a tower, S a terrace with stairs and a ramp, P a plaza and C the crane. North is at the top.
static const char PLAN[BLOCKS][BLOCKS + 1] = {
    "TTSTTTST", "STTTPTTT", "TTTTTTTS", "TPTTTCTT", "TTTTTTTT", "STTPTTPT", "TTTTTSTT", "TSTTSTTT",
};

static double pick(City *city, int low, int high) {
    return low + (int)random_below(&city->random, (uint32_t)(high - low + 1));
}

static Vec3 toward(Vec3 point, double yaw, double ahead, double left) {
    return vec3_add(point, vec3_turn(vec3(-left, 0, -ahead), sincos_degrees(yaw)));
}

// A body with ledges and corner piers. Returns the middle of its roof.
static Vec3 add_storeys(City *city, Vec3 foot, double width, double height) {
    kit_block(city->builder, foot, vec3(width, height, width));
    for (int i = 1; i * STOREY < height; i++)
        kit_block(city->builder, above(foot, i * STOREY), vec3(width + 2 * LEDGE, 0.4, width + 2 * LEDGE));
    for (int yaw = 0; yaw < 360; yaw += 90)
        kit_block(city->builder, toward(foot, yaw, width / 2, width / 2), vec3(1.2, height + 1, 1.2));
    return above(foot, height);
}

static void add_roof_clutter(City *city, Vec3 roof, double width) {
    for (int yaw = 0; yaw < 360; yaw += 90) {
        double height = pick(city, 1, 3);
        kit_block(city->builder, toward(roof, yaw, width / 2 - 2, width / 2 - 2), vec3(2, height, 2));
        Vec3 edge = toward(above(roof, 0.3), yaw, width / 2 - 0.2, 0);
        kit_span(city->builder, toward(edge, yaw, 0, -width / 2), toward(edge, yaw, 0, width / 2), 0.4, 0.3);
    }
    double mast = pick(city, 6, 16);
    kit_block(city->builder, roof, vec3(0.8, mast, 0.8));
    kit_block(city->builder, above(roof, mast - 1.5), vec3(5, 0.4, 0.4));
}

// Beams that reach out from a roof's corners give anchors over the street, away from the walls.
static void add_outriggers(City *city, Vec3 roof, double width) {
    for (int yaw = 0; yaw < 360; yaw += 90) {
        Vec3 root = toward(above(roof, -1), yaw, width / 2, width / 2 - 2);
        kit_span(city->builder, root, toward(root, yaw, PITCH / 2 - width / 2 - 3, 0), 1, 1);
    }
}

static void add_tower(City *city, const Lot *lot) {
    Vec3 roof = add_storeys(city, lot->foot, lot->width, lot->height);
    add_outriggers(city, roof, lot->width);
    double width = lot->width;
    for (int tiers = (int)(lot->height / 24); tiers > 0 && width >= 18; tiers--) {
        width -= 8;
        roof = add_storeys(city, roof, width, STOREY * pick(city, 2, 4));
    }
    add_roof_clutter(city, roof, width);
    // A porch on each side but the east, which is kept for a lift.
    for (int yaw = 0; yaw < 270; yaw += 90)
        kit_arch(city->builder, toward(lot->foot, yaw, lot->width / 2 + 1.5, 0), yaw, 6, 3.5, 0.6);
}

static void add_terrace(City *city, const Lot *lot) {
    const double half = 13, rise = 6;
    kit_block(city->builder, lot->foot, vec3(2 * half, rise, 2 * half));
    kit_stairs(city->builder, offset(lot->foot, half + 2, 0, 8), offset(lot->foot, half + 2, rise, -8), 4);
    kit_block(city->builder, offset(lot->foot, half + 2, 0, -10.5), vec3(4, rise, 5));
    kit_span(city->builder, offset(lot->foot, -half - 2, 0, -half), offset(lot->foot, -half - 2, rise, 8), 4,
             0.5);
    kit_block(city->builder, offset(lot->foot, -half - 2, 0, 10.5), vec3(4, rise, 5));
    Vec3 roof = add_storeys(city, above(lot->foot, rise), lot->width, lot->height - rise);
    add_outriggers(city, roof, lot->width);
    add_roof_clutter(city, roof, lot->width);
}

static void add_plaza(City *city, const Lot *lot) {
    for (int step = 0; step < 12; step++)
        kit_block(city->builder, above(lot->foot, step * 0.25), vec3(24 - step * 1.5, 0.25, 24 - step * 1.5));
    kit_block(city->builder, above(lot->foot, 3), vec3(2.5, 45, 2.5));
    for (int yaw = 0; yaw < 360; yaw += 90)
        kit_arch(city->builder, toward(lot->foot, yaw, 16, 0), yaw, 22, 26, 1.5);
}

// The bare frame of a building, with the crane beside it.
static void add_building_site(City *city, const Lot *lot) {
    Vec3 frame = offset(lot->foot, -6, 0, 0);
    for (int storey = 0; storey < 4; storey++) {
        for (int yaw = 0; yaw < 360; yaw += 90)
            kit_block(city->builder, toward(above(frame, storey * STOREY), yaw, 9, 9),
                      vec3(1, STOREY - 0.4, 1));
        kit_block(city->builder, above(frame, (storey + 1) * STOREY - 0.4), vec3(20, 0.4, 20));
    }
    kit_crate_stack(city->builder, above(frame, 4 * STOREY), 3);
    kit_crane(city->builder, offset(lot->foot, 10, 0, 0), 52, 21, 12);
}

static void add_street_lamps(City *city, const Lot *lot) {
    for (int yaw = 0; yaw < 360; yaw += 90) {
        for (int side = -1; side <= 1; side += 2) {
            Vec3 foot = toward(lot->foot, yaw, BLOCK / 2 - 0.7, side * 12);
            kit_block(city->builder, foot, vec3(0.3, 8, 0.3));
            kit_span(city->builder, above(foot, 8), toward(above(foot, 8), yaw, 3, 0), 0.3, 0.3);
        }
    }
}

static void add_lot(City *city, int row, int column) {
    Lot *lot = &city->lots[row][column];
    char letter = PLAN[row][column];
    lot->kind = letter == 'T'   ? LOT_TOWER
                : letter == 'S' ? LOT_TERRACE
                : letter == 'P' ? LOT_PLAZA
                                : LOT_CRANE;
    lot->foot = vec3((column - (BLOCKS - 1) / 2.0) * PITCH, KERB, (row - (BLOCKS - 1) / 2.0) * PITCH);
    // Taller toward the middle.
    int downtown = round_to_int(5 - vec3_length(lot->foot) / PITCH);
    lot->height = STOREY * (4 + downtown + pick(city, 0, 3 + downtown));
    lot->width = lot->kind == LOT_TOWER ? 2 * pick(city, 11, 15) : 14;
    kit_block(city->builder, vec3_flat(lot->foot), vec3(BLOCK, KERB, BLOCK));
    add_street_lamps(city, lot);
    switch (lot->kind) {
    case LOT_TOWER: add_tower(city, lot); break;
    case LOT_TERRACE: add_terrace(city, lot); break;
    case LOT_PLAZA: add_plaza(city, lot); break;
    case LOT_CRANE: add_building_site(city, lot); break;
    }
}

// It ends on the lower building's roof, so that it can be walked onto.
static void add_bridge(City *city, const Lot *a, const Lot *b) {
    if (a->kind > LOT_TERRACE || b->kind > LOT_TERRACE || random_below(&city->random, 5) < 2) return;
    double yaw = vec3_yaw(vec3_sub(b->foot, a->foot)), height = min_of(a->height, b->height);
    Vec3 from = toward(above(a->foot, height), yaw, a->width / 2, 0);
    Vec3 to = toward(above(b->foot, height), yaw, -b->width / 2, 0);
    kit_span(city->builder, from, to, 4, 1);
    for (int side = -1; side <= 1; side += 2)
        kit_span(city->builder, toward(above(from, 0.8), yaw, 0, side * 1.9),
                 toward(above(to, 0.8), yaw, 0, side * 1.9), 0.2, 0.8);
}

// From the pavement to the first roof, where a crate waits to be dragged off.
static void add_lift(City *city, const Lot *lot) {
    if (lot->kind != LOT_TOWER) return;
    Vec3 foot = offset(lot->foot, lot->width / 2 + LEDGE + 0.1 + LIFT_WIDTH / 2, 0, 6);
    kit_lift(city->builder, above(foot, TURNTABLE_HEIGHT), above(foot, lot->height), LIFT_WIDTH, 4);
    kit_crate(city->builder, offset(lot->foot, lot->width / 2 - 1.5, lot->height, 10), 1);
}

static void add_hub(City *city, int row, int column) {
    const Lot *north_west = &city->lots[row][column];
    Vec3 centre = offset(vec3_flat(north_west->foot), PITCH / 2, 0, PITCH / 2);
    int variety = (row / 2 + column / 2) % 4;
    kit_turntable(city->builder, centre, 12, (variety % 2 ? -1 : 1) * (20 + 10 * variety));
    if (variety % 2 == 0) {
        kit_crate(city->builder, offset(centre, 2.5, TURNTABLE_HEIGHT, 0), 1);
        add_lift(city, north_west);
    }
    kit_crate_stack(city->builder, offset(centre, -6, 0, 12), variety == 1 ? 2 : 1);
    kit_crate(city->builder, offset(centre, 6, 0, -12), variety == 3 ? 1.5 : 1);
    for (int yaw = 0; yaw < 360; yaw += 90)
        kit_spawn(city->builder, toward(centre, yaw, 14, 0), yaw + 180);
}

// The course goes clockwise round the four middle blocks. Each gate fills a crossing, and sees the next.
static void add_volumes(LevelBuilder *builder) {
    for (int side = 0; side < 4; side++) {
        const Vec3 gate = {STREET, 50, STREET};
        double yaw = -90.0 * side;
        kit_volume(builder, VOLUME_CHECKPOINT, side ? "" : "start", toward(VEC3_ZERO, yaw, PITCH, 0), gate);
        kit_volume(builder, VOLUME_CHECKPOINT, side < 3 ? "" : "finish",
                   toward(VEC3_ZERO, yaw, PITCH, -PITCH), gate);
        kit_jump_pad(builder, toward(VEC3_ZERO, yaw, 24, 6), toward(vec3(0, 30, 0), yaw, -7, -2));
    }
    kit_volume(builder, VOLUME_TRIGGER, "centre", VEC3_ZERO, vec3(STREET, 6, STREET));
}

void build_city(LevelBuilder *builder) {
    City city = {.builder = builder, .random = {2}};
    kit_block(builder, vec3(0, -2, 0), vec3(WIDTH, 2, WIDTH));
    for (int row = 0; row < BLOCKS; row++) {
        for (int column = 0; column < BLOCKS; column++) {
            add_lot(&city, row, column);
            if (column > 0) add_bridge(&city, &city.lots[row][column - 1], &city.lots[row][column]);
            if (row > 0) add_bridge(&city, &city.lots[row - 1][column], &city.lots[row][column]);
        }
    }
    for (int row = 0; row < BLOCKS; row += 2)
        for (int column = 0; column < BLOCKS; column += 2)
            add_hub(&city, row, column);
    // The central crossing has a beam to jump, and one to hook.
    kit_spinner(builder, vec3(0, 0.3, 0), vec3(17, 0.5, 0.6), vec3(0, 60, 0));
    kit_spinner(builder, vec3(0, 30, 0), vec3(24, 1, 1.5), vec3(0, -25, 0));
    add_volumes(builder);
    // Two aircraft abreast at the start of each side of the ring road, behind the path of the next side's.
    for (int yaw = 0; yaw < 360; yaw += 90)
        for (int lane = 0; lane < 2; lane++)
            kit_aircraft(builder, toward(VEC3_ZERO, yaw, -205, 237 + 13 * lane), yaw);
}

// An airfield in a valley, with gates to fly through and mountains all round.
#include "import/levels/kit.h"
#include "math/hash.h"

#define WIDTH 12000.0
#define VALLEY_RADIUS 1500.0
#define PEAK_HEIGHT 1400.0
#define VALLEY_FLOOR (-0.2) // the runway is a step above it

enum { CELLS = 96, AIRCRAFT_ABREAST = 32 };

static double smooth(double t) {
    return t * t * (3 - 2 * t);
}

static double lattice(double x, double z) {
    Random random = {hash_word(hash_word(HASH_START, (uint64_t)round_to_int(x)), (uint64_t)round_to_int(z))};
    return random_between(&random, 0, 1);
}

// From 0 to 1, changing over about a wavelength.
static double noise(Vec3 point, double wavelength) {
    double x = point.x / wavelength, z = point.z / wavelength, west = floor(x), north = floor(z);
    double across = smooth(x - west);
    return lerp(lerp(lattice(west, north), lattice(west + 1, north), across),
                lerp(lattice(west, north + 1), lattice(west + 1, north + 1), across), smooth(z - north));
}

static Vec3 on_terrain(double x, double z) {
    Vec3 point = vec3(x, 0, z);
    // The valley is twice as long as it is wide, to give a pilot time to climb.
    double outward = smooth(clamp(vec3_length(vec3(x, 0, z / 2)) / VALLEY_RADIUS - 1, 0, 1));
    double relief = 0.6 * noise(point, 1700) + 0.3 * noise(point, 700) + 0.1 * noise(point, 300);
    return above(point, VALLEY_FLOOR + outward * relief * relief * PEAK_HEIGHT);
}

static void add_terrain(LevelBuilder *builder) {
    uint32_t first = builder->source.geometry.vertex_count;
    for (int row = 0; row <= CELLS; row++)
        for (int column = 0; column <= CELLS; column++)
            builder_vertex(builder,
                           on_terrain(WIDTH * column / CELLS - WIDTH / 2, WIDTH * row / CELLS - WIDTH / 2));
    for (uint32_t row = 0; row < CELLS; row++) {
        for (uint32_t column = 0; column < CELLS; column++) {
            uint32_t north = first + row * (CELLS + 1) + column, south = north + CELLS + 1;
            builder_face(builder, (Face){{north, south, north + 1}});
            builder_face(builder, (Face){{north + 1, south, south + 1}});
        }
    }
}

// One line of aircraft, so that none is parked in another's way, with two spawns behind each.
static void add_airfield(LevelBuilder *builder) {
    kit_block(builder, vec3(0, -1, -300), vec3(480, 1, 800));
    for (int i = 0; i < AIRCRAFT_ABREAST; i++) {
        Vec3 stand = vec3(13 * (i - (AIRCRAFT_ABREAST - 1) / 2.0), 0, 0);
        kit_aircraft(builder, stand, 0);
        kit_spawn(builder, offset(stand, -2, 0, 8), 0);
        kit_spawn(builder, offset(stand, 2, 0, 8), 0);
    }
    for (int i = -3; i <= 3; i++) {
        kit_arch(builder, vec3(60 * i, 0, 40), 90, 30, 28, 2);
        kit_turntable(builder, vec3(60 * i + 20, 0, 24), 10, 30);
        kit_crate(builder, vec3(60 * i - 15, 0, 18), 1);
    }
    kit_block(builder, vec3(0, 0, 80), vec3(8, 45, 8));
    kit_block(builder, vec3(0, 45, 80), vec3(16, 5, 16));
}

// A circuit of gates on either side of the runway's line, and a spire inside each.
static void add_course(LevelBuilder *builder) {
    for (int side = -1; side <= 1; side += 2) {
        Vec3 centre = vec3(side * 850, VALLEY_FLOOR, -600);
        kit_block(builder, centre, vec3(30, 400, 30));
        for (int yaw = 0; yaw < 360; yaw += 60)
            kit_arch(builder, vec3_add_scaled(centre, vec3_from_aim(yaw, 0), 450), yaw + 90, 120,
                     120 + yaw / 3.0, 10);
    }
}

void build_skies(LevelBuilder *builder) {
    add_terrain(builder);
    add_airfield(builder);
    add_course(builder);
}

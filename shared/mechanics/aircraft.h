// Aircraft: parked until boarded, flown until destroyed or abandoned, then parked again.
#pragma once

#include "world/world.h"

#define AIRCRAFT_HALF_SIZE ((Vec3){4, 1, 4.5})
#define AIRCRAFT_PARKED_HEIGHT 1.1 // of its centre

enum { KIND_AIRCRAFT = 3, BUTTON_USE = 1 << 8 };

typedef struct {
    Entity entity; // its whole attitude is its tilt, with the nose along -Z; its owner is its last pilot
    EntityId pilot;
    int32_t health;
    uint16_t empty_ticks; // in flight without a pilot
} Aircraft;

typedef struct {
    uint16_t boardings; // tells their events apart
} Pilot;

typedef struct {
    double pitch_rate, yaw_rate, roll_rate, response;
    double min_speed, cruise_speed, max_speed, altitude_gain;
    double throttle_acceleration, brake_acceleration, settle_acceleration;
    double stall_speed, ceiling, dive_angle, forced_turn_rate, edge_margin;
    double health, abandon_time, board_reach;
} AircraftTuning;

extern const EventType EVENT_AIRCRAFT_BOARDED, EVENT_AIRCRAFT_LEFT, EVENT_AIRCRAFT_DESTROYED;
extern const Mechanic AIRCRAFT_MECHANIC;

static inline Pilot *player_pilot(const World *world, const Player *player) {
    return mechanic_part(world->ruleset, &AIRCRAFT_MECHANIC, player);
}

static inline AircraftTuning *aircraft_tuning(const Tuning *tuning) {
    return mechanic_tuning(tuning, &AIRCRAFT_MECHANIC);
}

// Puts a player on foot in a new aircraft where they are, in level flight at cruise speed along their
// facing. NULL when the pool is full.
Aircraft *aircraft_start_flying(World *world, Player *player);

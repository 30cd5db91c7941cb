// The flight model. A tick is these two calls, in this order.
#pragma once

#include "mechanics/aircraft.h"

// Sets the attitude and the velocity.
void flight_steer(const World *world, const AircraftTuning *tuning, Aircraft *aircraft, const Input *input);

// Returns false, and stops there, if the aircraft touches the level or a platform.
bool flight_advance(const World *world, Aircraft *aircraft);

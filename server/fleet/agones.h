// A server's life in an Agones fleet: ready, allocated for as long as players come, and out. It is on only
// with --agones.
#pragma once

#include "front/service.h"

extern const Service AGONES;

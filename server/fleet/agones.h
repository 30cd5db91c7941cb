// A server's life in an Agones fleet: one allocation, one match, and out. It is on only with --agones.
#pragma once

#include "host/service.h"

extern const Service AGONES;

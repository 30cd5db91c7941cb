// --watch: reloads when a file that the server was loaded from is saved.
#pragma once

#include "front/service.h"

extern const Service WATCHER;

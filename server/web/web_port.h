// The web port: the game's page, and the WebSocket by which a browser plays.
#pragma once

#include "front/service.h"

extern const Service WEB_PORT;

// What scripts ask of the front thread: records, emitted events and another level.
#pragma once

#include "front/server.h"

// Takes a ScriptRequest.
void scripts_on_request(void *owner, const void *message, size_t size);

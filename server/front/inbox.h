// What the front thread does with each message from a worker.
#pragma once

#include "front/server.h"

// All but `on_stopped`, which is left to whoever owns the workers.
FrontInbox front_inbox(Server *server);

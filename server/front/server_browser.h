// What server browsers are told.
#pragma once

#include "front/server.h"

// Answers a Query.
void server_browser_on_query(void *owner, const void *message, size_t size);

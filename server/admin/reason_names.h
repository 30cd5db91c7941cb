// What metrics and the API call each CloseReason. These names never change.
#pragma once

#include "protocol.h"

const char *close_reason_name(CloseReason reason);

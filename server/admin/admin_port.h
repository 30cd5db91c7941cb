// The admin port: health, metrics, the API and the operator's page.
#pragma once

#include "host/service.h"

extern const Service ADMIN_PORT;

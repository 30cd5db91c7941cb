// The admin port: health, metrics, the API and the operator's page.
#pragma once

#include "front/service.h"

extern const Service ADMIN_PORT;

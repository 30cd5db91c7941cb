// The server's figures, in Prometheus's text format. No label takes its value from outside.
#pragma once

#include "front/server.h"

#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

void metrics_write(FILE *out, const Server *server);

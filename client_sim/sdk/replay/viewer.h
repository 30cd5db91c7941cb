// Inside a client that shows a replay. It has a spectator's match, and fills it from records in place of a
// connection. Nothing is simulated, so a replay from any release plays.
#pragma once

#include "grapnel.h"

typedef struct ReplayViewer ReplayViewer;

void replay_viewer_advance(gn_client *client, double seconds);
void replay_viewer_destroy(ReplayViewer *viewer);

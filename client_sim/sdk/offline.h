// A match with no server. Its World is a whole one, as a server's is, so there is nothing to correct.
#pragma once

#include "match.h"

// Each stands in for the match_ function of the same name.
void offline_advance(Match *match, Input *controls, double now);
bool offline_show(const Match *match, gn_id id, Entity *entity, size_t size);
size_t offline_list(const Match *match, uint32_t kind, gn_id *ids, size_t capacity);

void offline_destroy(Offline *offline);

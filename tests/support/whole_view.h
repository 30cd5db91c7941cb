#pragma once

#include "view_delta.h"

// Both parts of a delta, for views that hold one after the other. With no baseline, `base` is NULL.
void view_delta_serialize(Stream *stream, const KindSchema *kind, const int32_t *base, uint32_t age,
                          int32_t *view);

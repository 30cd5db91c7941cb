// A replay file is zstd frames, one after another. Inflated, they are what replay/records.h describes.
#pragma once

#include "base/file.h"

// Leaves out a last frame that is cut short. Stops at `size_max` inflated bytes, or as soon as they are seen
// to be no replay. The caller frees the result either way.
bool replay_inflate(const void *frames, size_t size, size_t size_max, Bytes *inflated, Error *error);

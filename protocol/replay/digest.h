// A tick's state in a few dozen bytes, from which a verifier can tell not only that its own differs, but in
// which fields and, if only one entity does, in which entity.
#pragma once

#include "stream.h"
#include "world/world.h"

enum { DIGEST_BYTES_MAX = 16 + 2 * KINDS_MAX * (1 + LAYOUT_FIELDS_MAX) };

typedef struct {
    // Over each entity's hash, plain and weighted by its place. If one entity differs, the second moves by
    // its weight times what the first does.
    uint32_t sum, weighted_sum;
    // For each kind, a short hash of which entities there are, and one of each field over all of them.
    uint16_t ids[KINDS_MAX], fields[KINDS_MAX][LAYOUT_FIELDS_MAX];
} Digest;

// The sums of some entities of one kind.
typedef struct {
    uint64_t changes; // of the pool's Activity when it was taken
    uint32_t sum, weighted_sum;
    uint64_t ids, fields[LAYOUT_FIELDS_MAX];
} Tally;

// `resting` may be NULL. Otherwise it has one for each kind, zeroed at first, and saves hashing what rests
// again.
void digest_take(Digest *digest, const World *world, Tally *resting);

// `before` is the one that was stored last, starts as zeros, and is brought up to date.
void digest_serialize(Stream *stream, const World *world, Digest *digest, Digest *before);

// The one entity of the world that explains the difference between two digests, or NULL.
const Entity *digest_culprit(const World *world, const Digest *a, const Digest *b);

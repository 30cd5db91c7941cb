// Finds the bodies near a box without looking at them all. It is not state: it serves only
// during a step, and only a world that steps everything. Otherwise a search looks at every slot.
#pragma once

#include "collision/strips.h"
#include "world/entity.h"

// For STRIP_BITS slots. Space is cut into slabs along each axis, height included, since bodies are stacked. A
// slab has a bit for each body that reaches into it. The slabs repeat.
typedef struct {
    uint64_t slabs[3][STRIPS];
    uint64_t riders, anywhere;
    Aabb bounds; // of all that is in the slabs
} BodyBlock;

typedef struct {
    BodyBlock *blocks; // NULL for a kind that is not scenery
    uint32_t count;    // slots covered
} BodyIndex;

void body_index_open(World *world);
void body_index_close(World *world);

// After its step. It stays listed where it was too, which is harmless.
void body_index_note_move(const World *world, const Entity *body);
// For a body that has yet to be given its place.
void body_index_note_spawn(const World *world, EntityId id);

typedef void BodyVisitor(void *context, Entity *body);

// Visits, in the order of their slots, the living bodies that may be within `margin` of the box. The margin
// is for the past: it allows for platforms being elsewhere, and is ignored for what has long been at rest.
// Returns how many slots it had to look at.
uint32_t bodies_visit(const World *world, uint32_t kind, const Aabb *box, double margin, BodyVisitor *visit,
                      void *context);
// The same for every kind of which some may have any of these traits. Not all that are visited do.
void bodies_visit_with(const World *world, uint32_t traits, const Aabb *box, double margin,
                       BodyVisitor *visit, void *context);

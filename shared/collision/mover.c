#include "collision/mover.h"

#include "collision/planes.h"

void mover_init(Mover *mover, Shape shape, TriangleSource *visit_source, const void *source) {
    mover->shape = shape;
    mover->visit_source = visit_source;
    mover->source = source;
    mover->gathered = AABB_EMPTY;
    mover->nearby_count = 0;
}

static void keep_triangle(void *context, const Triangle *triangle) {
    Mover *mover = context;
    if (mover->nearby_count < MOVER_GATHER_MAX) mover->nearby[mover->nearby_count] = *triangle;
    mover->nearby_count++;
}

void mover_gather(Mover *mover, Aabb region) {
    mover->gathered = aabb_grow(region, vec3_add(mover->shape.extent, vec3_splat(4 * MOVER_SKIN)));
    mover->nearby_count = 0;
    mover->visit_source(mover->source, &mover->gathered, keep_triangle, mover);
    if (mover->nearby_count > MOVER_GATHER_MAX) mover->gathered = AABB_EMPTY;
}

static bool run_query(const Mover *mover, ShapeQuery query, TriangleVisitor *visit) {
    *query.best = CONTACT_NONE;
    Aabb bounds = shape_query_bounds(&query);
    if (!aabb_contains(&mover->gathered, &bounds)) {
        mover->visit_source(mover->source, &bounds, visit, &query);
        return query.improved;
    }
    for (uint32_t i = 0; i < mover->nearby_count; i++)
        if (aabb_overlaps(&mover->nearby[i].bounds, &bounds)) visit(&query, &mover->nearby[i]);
    return query.improved;
}

bool mover_sweep(const Mover *mover, Vec3 from, Vec3 delta, Contact *contact) {
    return run_query(mover, (ShapeQuery){&mover->shape, from, delta, MOVER_CLEARANCE, contact, false},
                     shape_query_sweep);
}

bool mover_nearest(const Mover *mover, Vec3 position, double reach, Contact *contact) {
    return run_query(mover, (ShapeQuery){&mover->shape, position, VEC3_ZERO, reach, contact, false},
                     shape_query_nearest);
}

// Where the planes let a move end. In a gap too tight for the skin they contradict each other or squirt
// the shape far away, and then it is enough to come no nearer to them.
static Vec3 solve_goal(Planes *planes, Vec3 reached, Vec3 wanted) {
    Vec3 goal = wanted;
    double allowed = vec3_distance(reached, wanted) + 2 * MOVER_SKIN;
    if (planes_project(planes, &goal) && vec3_distance(reached, goal) <= allowed) return goal;
    for (Plane *plane = planes->items; plane < planes->items + planes->count; plane++)
        plane->offset = min_of(plane->offset, vec3_dot(plane->normal, reached));
    goal = wanted;
    return planes_project(planes, &goal) ? goal : reached;
}

// A plane that the move has since left behind must not take velocity away.
static void drop_left_contacts(Slide *slide, const Vec3 met_at[], Vec3 reached) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < slide->count; i++) {
        const Contact *contact = &slide->contacts[i];
        double gap = contact->gap + vec3_dot(contact->normal, vec3_sub(reached, met_at[i]));
        if (gap <= 1.5 * MOVER_SKIN) slide->contacts[kept++] = *contact;
    }
    slide->count = kept;
}

void mover_slide(const Mover *mover, Vec3 from, Vec3 delta, SlideMode mode, Slide *slide) {
    Planes planes;
    planes.count = slide->count = 0;
    Vec3 reached = VEC3_ZERO, goal = delta, met_at[SLIDE_CONTACTS_MAX];
    while (slide->count < SLIDE_CONTACTS_MAX) {
        Contact *contact = &slide->contacts[slide->count];
        Vec3 rest = vec3_sub(goal, reached);
        if (vec3_is_zero(rest) || !mover_sweep(mover, vec3_add(from, reached), rest, contact)) {
            reached = goal;
            break;
        }
        reached = met_at[slide->count++] = vec3_add_scaled(reached, rest, contact->fraction);
        double back_off = max_of(MOVER_SKIN - contact->gap, 0);
        if (mode == SLIDE_WALKING && contact->normal.y > 1e-6 && !normal_is_ground(contact->normal)) {
            Vec3 wall = vec3_normalize(vec3_flat(contact->normal));
            planes_add(&planes, wall, vec3_dot(wall, reached) + back_off / vec3_dot(wall, contact->normal));
        }
        planes_add(&planes, contact->normal, vec3_dot(contact->normal, reached) + back_off);
        goal = solve_goal(&planes, reached, delta);
    }
    drop_left_contacts(slide, met_at, reached);
    slide->position = vec3_add(from, reached);
}

static bool separate_to(const Mover *mover, Vec3 from, double gap, Slide *slide) {
    const Shape *shape = &mover->shape;
    double push_max = shape->is_box
                          ? min_of(shape->half_size.x, min_of(shape->half_size.y, shape->half_size.z))
                          : shape->radius;
    Planes planes;
    planes.count = slide->count = 0;
    Vec3 push = VEC3_ZERO;
    Contact contact;
    while (mover_nearest(mover, vec3_add(from, push), gap / 4, &contact)) {
        if (slide->count == SLIDE_CONTACTS_MAX) return false;
        slide->contacts[slide->count++] = contact;
        planes_add(&planes, contact.normal, vec3_dot(contact.normal, push) + gap - contact.gap);
        push = VEC3_ZERO;
        if (!planes_project(&planes, &push) || vec3_length(push) > push_max) return false;
    }
    slide->position = vec3_add(from, push);
    return true;
}

bool mover_separate(const Mover *mover, Vec3 from, Slide *slide) {
    slide->position = from;
    return separate_to(mover, from, MOVER_SKIN, slide) || separate_to(mover, from, MOVER_SKIN / 100, slide);
}

#include "collision/mover.h"

#include "collision/planes.h"

void mover_init(Mover *mover, Shape shape, TriangleSource *visit_source, const void *source) {
    mover->shape = shape;
    mover->ground_normal_y = GROUND_NORMAL_Y;
    mover->visit_source = visit_source;
    mover->source = source;
    mover->gathered = AABB_EMPTY;
    mover->nearby_count = 0;
}

void mover_begin_gather(Mover *mover, Aabb region) {
    mover->gathered = aabb_grow(region, vec3_add(mover->shape.extent, vec3_splat(4 * MOVER_SKIN)));
    mover->nearby_count = 0;
}

void mover_keep(void *context, const Triangle *triangle) {
    Mover *mover = context;
    if (mover->nearby_count < MOVER_GATHER_MAX) mover->nearby[mover->nearby_count] = *triangle;
    mover->nearby_count++;
}

// Seen from above, whether the point is within the triangle.
static bool is_over(Vec3 point, const Triangle *triangle) {
    Vec3 a = vec3_sub(triangle->a, point), b = vec3_sub(triangle->b, point), c = vec3_sub(triangle->c, point);
    double ab = a.x * b.z - a.z * b.x, bc = b.x * c.z - b.z * c.x, ca = c.x * a.z - c.z * a.x;
    return min_of(ab * bc, bc * ca) > 0;
}

static inline bool run_query(const Mover *mover, ShapeQuery *query, TriangleVisitor *visit) {
    *query->best = CONTACT_NONE;
    Aabb bounds = shape_query_bounds(query);
    if (mover->nearby_count > MOVER_GATHER_MAX || !aabb_contains(&mover->gathered, &bounds)) {
        mover->visit_source(mover->source, &bounds, visit, query);
        return query->improved;
    }
    // What is straight below is likeliest to stop a fall, and once it has, the rest are quickly ruled out.
    uint8_t later[MOVER_GATHER_MAX];
    uint32_t later_count = 0;
    for (uint32_t i = 0; i < mover->nearby_count; i++) {
        const Triangle *triangle = &mover->nearby[i];
        if (!aabb_overlaps(&triangle->bounds, &bounds)) continue;
        if (query->delta.y >= 0 || is_over(query->from, triangle))
            visit(query, triangle);
        else
            later[later_count++] = (uint8_t)i;
    }
    for (uint32_t i = 0; i < later_count; i++)
        visit(query, &mover->nearby[later[i]]);
    return query->improved;
}

bool mover_sweep(const Mover *mover, Vec3 from, Vec3 delta, Contact *contact) {
    return run_query(mover, &(ShapeQuery){&mover->shape, from, delta, MOVER_CLEARANCE, contact, false},
                     shape_query_sweep);
}

bool mover_probe(const Mover *mover, Vec3 from, Vec3 delta, Contact *contact) {
    Shape speck = shape_sphere(MOVER_CLEARANCE / 2);
    return run_query(mover, &(ShapeQuery){&speck, from, delta, 0, contact, false}, shape_query_sweep);
}

bool mover_nearest(const Mover *mover, Vec3 position, double reach, Contact *contact) {
    return run_query(mover, &(ShapeQuery){&mover->shape, position, VEC3_ZERO, reach, contact, false},
                     shape_query_nearest);
}

typedef struct {
    ShapeQuery query;
    const Slide *found;
} Feeler;

// A point that does not stand out from a surface already found is part of it, or hidden behind it.
static void feel(void *context, const Triangle *triangle) {
    Feeler *feeler = context;
    ShapeQuery before = feeler->query;
    Contact *best = before.best, best_before = *best;
    shape_query_nearest(&feeler->query, triangle);
    for (uint32_t i = 0; i < feeler->found->count; i++) {
        const Contact *found = &feeler->found->contacts[i];
        if (vec3_dot(vec3_sub(best->point, found->point), found->normal) > MOVER_CLEARANCE) continue;
        *best = best_before;
        feeler->query = before;
    }
}

void mover_touching(const Mover *mover, Vec3 position, double reach, Slide *slide) {
    slide->position = position;
    for (slide->count = 0; slide->count < SLIDE_CONTACTS_MAX; slide->count++) {
        Feeler feeler = {{&mover->shape, position, VEC3_ZERO, reach, &slide->contacts[slide->count]}, slide};
        if (!run_query(mover, &feeler.query, feel)) break;
    }
}

// Where the planes let a move end. In a narrow gap, backing off to the skin is impossible or would squirt the
// shape along the gap, and then it is enough to come no nearer to them.
static Vec3 solve_goal(const Planes *planes, Vec3 reached, Vec3 wanted) {
    Planes no_nearer;
    no_nearer.count = 0;
    for (const Plane *plane = planes->items; plane < planes->items + planes->count; plane++)
        planes_add(&no_nearer, plane->normal, min_of(plane->offset, vec3_dot(plane->normal, reached)));
    Vec3 tight = wanted, goal = wanted;
    if (!planes_project(&no_nearer, &tight)) return reached;
    return planes_project(planes, &goal) && vec3_distance(goal, tight) <= MOVER_SKIN ? goal : tight;
}

static bool acts_as_wall(const Mover *mover, const Contact *contact, SlideMode mode) {
    return mode == SLIDE_WALKING && contact->normal.y > 1e-6 && !normal_is_ground(mover, contact->normal);
}

// A plane that the move has since left behind must not take velocity away.
static void drop_left_contacts(const Mover *mover, Slide *slide, SlideMode mode, const Vec3 met_at[],
                               Vec3 reached) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < slide->count; i++) {
        const Contact *contact = &slide->contacts[i];
        Vec3 since = vec3_sub(reached, met_at[i]);
        if (acts_as_wall(mover, contact, mode)) since = vec3_flat(since);
        if (contact->gap + vec3_dot(contact->normal, since) <= 1.5 * MOVER_SKIN)
            slide->contacts[kept++] = *contact;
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
        if (acts_as_wall(mover, contact, mode)) {
            Vec3 wall = vec3_normalize(vec3_flat(contact->normal));
            planes_add(&planes, wall, vec3_dot(wall, reached) + back_off / vec3_dot(wall, contact->normal));
        }
        planes_add(&planes, contact->normal, vec3_dot(contact->normal, reached) + back_off);
        goal = solve_goal(&planes, reached, delta);
    }
    drop_left_contacts(mover, slide, mode, met_at, reached);
    slide->position = vec3_add(from, reached);
}

static bool separate_to(const Mover *mover, Vec3 from, double gap, Slide *slide) {
    double push_max = shape_inner_radius(&mover->shape);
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
    Vec3 over_seam = vec3_add_scaled(from, VEC3_UP, min_of(SEAM_HEIGHT, mover->shape.half_size.y));
    return separate_to(mover, from, MOVER_SKIN, slide) || separate_to(mover, from, MOVER_SKIN / 100, slide) ||
           (mover->shape.is_box && separate_to(mover, over_seam, MOVER_SKIN, slide));
}

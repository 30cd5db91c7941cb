#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <BulletDynamics/Character/btKinematicCharacterController.h>
#include <btBulletCollisionCommon.h>

#include <memory>
#include <vector>

#include "peers.h"

namespace {

const btVector3 UP(0, 1, 0);

btVector3 vector_of(const float *v) {
    return {v[0], v[1], v[2]};
}

struct Walker {
    btPairCachingGhostObject ghost;
    btKinematicCharacterController controller;

    Walker(btCapsuleShape *capsule, const WalkerRules &rules)
        : controller(&ghost, capsule, rules.step_height, UP) {
        // The controller's constructor turns the ghost, as if the capsule lay along another axis.
        ghost.setWorldTransform(btTransform::getIdentity());
        ghost.setCollisionShape(capsule);
        ghost.setCollisionFlags(btCollisionObject::CF_CHARACTER_OBJECT);
        controller.setGravity(UP * -rules.gravity);
        controller.setJumpSpeed(rules.jump_speed);
        controller.setFallSpeed(rules.fall_speed_max);
        controller.setMaxSlope(btAcos(rules.ground_normal_y));
    }
};

} // namespace

// No dynamics world: only the controllers run, so Bullet pays for no solver and no search for pairs.
struct BulletWalkers {
    btTriangleMesh triangles;
    std::unique_ptr<btBvhTriangleMeshShape> mesh;
    std::unique_ptr<btCapsuleShape> capsule;
    btCollisionObject level;
    std::vector<std::unique_ptr<Walker>> walkers;
    float jump_speed;
    btGhostPairCallback ghost_pairs;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btCollisionWorld world{&dispatcher, &broadphase, &configuration};
};

BulletWalkers *bullet_create(const float *triangles, size_t triangle_count, const WalkerRules *rules,
                             size_t walker_count) {
    auto *all = new BulletWalkers;
    for (const float *corners = triangles; corners < triangles + 9 * triangle_count; corners += 9)
        all->triangles.addTriangle(vector_of(corners), vector_of(corners + 3), vector_of(corners + 6));
    all->mesh = std::make_unique<btBvhTriangleMeshShape>(&all->triangles, true);
    all->capsule = std::make_unique<btCapsuleShape>(rules->radius, rules->height - 2 * rules->radius);
    all->jump_speed = rules->jump_speed;
    all->level.setCollisionShape(all->mesh.get());
    all->broadphase.getOverlappingPairCache()->setInternalGhostPairCallback(&all->ghost_pairs);
    all->world.addCollisionObject(&all->level, btBroadphaseProxy::StaticFilter, btBroadphaseProxy::AllFilter);
    for (size_t i = 0; i < walker_count; i++) {
        all->walkers.push_back(std::make_unique<Walker>(all->capsule.get(), *rules));
        all->world.addCollisionObject(&all->walkers[i]->ghost, btBroadphaseProxy::CharacterFilter,
                                      btBroadphaseProxy::StaticFilter);
    }
    return all;
}

void bullet_destroy(BulletWalkers *walkers) {
    for (auto &walker : walkers->walkers)
        walkers->world.removeCollisionObject(&walker->ghost);
    delete walkers;
}

void bullet_place(BulletWalkers *walkers, size_t index, const float position[3], float upward_speed) {
    Walker &walker = *walkers->walkers[index];
    walker.controller.reset(&walkers->world);
    walker.controller.warp(vector_of(position));
    walker.controller.setLinearVelocity(UP * upward_speed);
    walkers->world.updateSingleAabb(&walker.ghost);
    // Resetting forgot that the ghost is near the level.
    walker.ghost.getOverlappingPairCache()->addOverlappingPair(walker.ghost.getBroadphaseHandle(),
                                                               walkers->level.getBroadphaseHandle());
}

void bullet_step(BulletWalkers *walkers, size_t index, const float velocity[3], bool jump, float dt) {
    btKinematicCharacterController &controller = walkers->walkers[index]->controller;
    controller.setWalkDirection(vector_of(velocity) * dt);
    if (jump && controller.canJump()) controller.jump(UP * walkers->jump_speed);
    controller.updateAction(&walkers->world, dt);
}

void bullet_position(const BulletWalkers *walkers, size_t index, float position[3]) {
    const btVector3 &origin = walkers->walkers[index]->ghost.getWorldTransform().getOrigin();
    for (int axis = 0; axis < 3; axis++)
        position[axis] = origin[axis];
}

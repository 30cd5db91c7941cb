// Bullet and Embree, behind just what the benchmark needs. Triangles are nine floats each.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    float radius, height, step_height, ground_normal_y, gravity, jump_speed, fall_speed_max;
} WalkerRules;

typedef struct BulletWalkers BulletWalkers;

// Each has its own btKinematicCharacterController. They pass through each other, as players do.
BulletWalkers *bullet_create(const float *triangles, size_t triangle_count, const WalkerRules *rules,
                             size_t walker_count);
void bullet_destroy(BulletWalkers *walkers);
void bullet_place(BulletWalkers *walkers, size_t index, const float position[3], float upward_speed);
void bullet_step(BulletWalkers *walkers, size_t index, const float velocity[3], bool jump, float dt);
void bullet_position(const BulletWalkers *walkers, size_t index, float position[3]);

typedef struct EmbreeScene EmbreeScene;

EmbreeScene *embree_create(const float *triangles, size_t triangle_count);
void embree_destroy(EmbreeScene *scene);
// The fraction of `delta` at which the ray first hits, or 2.
float embree_cast(const EmbreeScene *scene, const float from[3], const float delta[3]);

#ifdef __cplusplus
}
#endif

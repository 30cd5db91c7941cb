// Two players on a plain floor, over the fake network. Each trial measures through the public calls, as a
// game would see it, against what the server did.
#pragma once

#include "support/link_trial.h"

typedef struct {
    const char *name, *declaration; // it does no damage
} TrialWeapon;

enum { TRIAL_WEAPONS = 5 };

extern const TrialWeapon TRIAL_WEAPON_LIST[TRIAL_WEAPONS];

// In the city, with half of the bots fighting and half swinging.
LinkResult weapon_trial(const TrialWeapon *weapon, LinkConditions link, uint32_t bots, double seconds);

// An instant weapon is aimed at the centre of one who is drawn 20 m away, and who turns back at random every
// 0.4 to 1.6 s. Returns the share of its shots that the server counts as hits.
double strafing_trial(LinkConditions link, double seconds);

typedef enum { TOUCH_PULLING, TOUCH_PULLED, TOUCH_BARRING, TOUCH_FOLLOWING, TOUCH_SCRUM } Touching;

// How far from the truth a player is drawn on their own screen, at the 99th percentile of the frames in which
// they are in touch with one who keeps changing direction.
double touching_trial(Touching how, LinkConditions link, double seconds);

typedef enum { SCENE_ROCKET_JUMP, SCENE_RELOAD, SCENE_PICKUP, SCENE_LIFT, SCENE_BUMP, SCENES } Scene;

extern const char *const SCENE_NAMES[SCENES];

typedef struct {
    uint32_t times;             // that it happened on the server
    uint64_t corrections, late; // of both players; the second are those that a late input caused
} SceneResult;

SceneResult scene_trial(Scene scene, LinkConditions link, double seconds);

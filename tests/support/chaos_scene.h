// What a chaotic match plays between two changes: a level, perhaps a game and a mode, rates and tuning.
#pragma once

#include "rules/script.h"
#include "support/fake_match.h"

enum { SCENE_SEATS = 14, SCENE_SPECTATORS = 3 };

typedef struct SceneType SceneType;

typedef struct {
    const SceneType *type;
    Ruleset *game; // NULL for the stock mechanics, which have no mode either
    Script mode;
    RoomOptions options;
    Level *level; // for the match to take
} Scene;

// With a `type`, it is a reload: the same level, and the same game in other bytes.
void scene_choose(Scene *scene, const SceneType *type, Random *random);
// Once no room plays it.
void scene_free(Scene *scene);

static inline bool chance(Random *random, double share) {
    return random_between(random, 0, 1) < share;
}

#define ONE_OF(random, values) ((values)[random_below(random, COUNT_OF(values))])

// Opening levels from tests.
#pragma once

#include "import/levels/level_open.h"
#include "import/survey.h"

// With the default tuning. The test fails, with the loader's message, if the level is refused.
Level *must_open(const char *name_or_path, SpawnNeed need);
Survey survey_file(const char *path);

// The test fails unless the level is refused with a message that holds `part`.
void assert_level_refused(const char *name_or_path, const char *part);

// A file in the folder GRAPNEL_TEST_MESHES, valid until the next call. Without one, the test is skipped.
const char *real_mesh_path(const char *name);

// Fails unless each spawn is just above a floor, clear of everything fixed, and a metre from the others.
void assert_spawns_stand(const Level *level);

// What a level holds, for a person or for a script.
#pragma once

#include <stdio.h>

#include "import/levels/level_open.h"
#include "navigation/navigation.h"

void level_report_text(const Level *level, const Ruleset *ruleset, const LevelNotes *notes,
                       const Navigation *navigation, FILE *out);
void level_report_json(const Level *level, const Ruleset *ruleset, const LevelNotes *notes,
                       const Navigation *navigation, FILE *out);

// One on each line.
void print_warnings(const Warnings *warnings, FILE *out);

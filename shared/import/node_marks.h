// What a glTF node's name and extras say that it is.
#pragma once

#include "base/json.h"
#include "import/level_builder.h"

typedef enum {
    ROLE_TRIGGER = VOLUME_TRIGGER,
    ROLE_CHECKPOINT = VOLUME_CHECKPOINT,
    ROLE_KILL_ZONE = VOLUME_KILL_ZONE,
    ROLE_JUMP_PAD = VOLUME_JUMP_PAD,
    ROLE_SPAWN,
    ROLE_PLATFORM,
    ROLE_WAYPOINT,
    ROLE_IGNORED,
    ROLE_NONE,
    ROLE_ENTITY,
} Role;

typedef struct {
    Role role;
    const EntityKind *kind; // of an entity
    const char *sort;       // the same, if its kind has sorts
    bool collides;          // it has one of Godot's suffixes for that
    bool is_unseen;         // one of those says that it only collides
    bool is_decoration;     // it is only drawn
    bool unhookable;
    uint32_t team;
    double order;                 // among checkpoints, or a platform's waypoints
    char name[NODE_NAME_MAX + 1]; // without what marked it
    Json extras;                  // absent unless they are an object
} NodeMarks;

NodeMarks node_marks(const Ruleset *ruleset, Json node);

// Older Blenders have no boolean properties, and write 0 or 1.
bool node_switch(Json json, bool fallback);

// Warns of keys in a marked node's extras that look like slips. Other tools keep their own there too.
void node_check_extras(const Ruleset *ruleset, Json node, const NodeMarks *marks, Warnings *warnings);

static inline const char *node_name(Json node) {
    return json_text(json_get(node, "name"), "");
}

static inline bool role_is_volume(Role role) {
    return role < (Role)VOLUME_KINDS;
}

#include "import/node_marks.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

#define SEPARATORS "-_$ "
// What editors put after the name of a copy: ".001", "_2", " (3)".
#define NUMBERING "0123456789._- ()"
#define ORDER_MAX 1e6

static const char *const ROLE_NAMES[] = {"trigger",  "checkpoint", "kill_zone", "jump_pad", "spawn",
                                         "platform", "waypoint",   "ignore",    "none",     NULL};

typedef struct {
    const char *text;
    Role role;
    bool collides, unhookable, team, is_decoration;
    const EntityKind *kind;
} Tag;

static const Tag TAGS[] = {
    {"trigger", ROLE_TRIGGER},
    {"checkpoint", ROLE_CHECKPOINT},
    {"killzone", ROLE_KILL_ZONE},
    {"kill_zone", ROLE_KILL_ZONE},
    {"jumppad", ROLE_JUMP_PAD},
    {"jump_pad", ROLE_JUMP_PAD},
    {"spawn", ROLE_SPAWN},
    {"spawnpoint", ROLE_SPAWN},
    {"spawn_point", ROLE_SPAWN},
    {"platform", ROLE_PLATFORM},
    {"waypoint", ROLE_WAYPOINT},
    {"noimp", ROLE_IGNORED},
    {"navmesh", ROLE_IGNORED},
    {"occonly", ROLE_IGNORED},
    {"col", ROLE_NONE, .collides = true},
    {"colonly", ROLE_NONE, .collides = true},
    {"convcol", ROLE_NONE, .collides = true},
    {"convcolonly", ROLE_NONE, .collides = true},
    {"nocol", ROLE_NONE, .is_decoration = true},
    {"nohook", ROLE_NONE, .unhookable = true},
    {"team", ROLE_NONE, .team = true},
};

static size_t without_numbering(const char *name, size_t length) {
    while (length > 0 && strchr(NUMBERING, name[length - 1]))
        length--;
    return length;
}

// "2" and "_2" give 2, "2.001" gives 2.001, and ".001" gives 0.001, so that a copy follows its original.
static double number_in(const char *text, size_t length) {
    double number = 0, unit = 1;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '.' && unit == 1) unit = 0.1;
        if (!is_digit(text[i])) continue;
        number = unit == 1 ? 10 * number + (text[i] - '0') : number + unit * (text[i] - '0');
        if (unit < 1) unit /= 10;
    }
    return min_of(number, ORDER_MAX);
}

// Godot's own count only after a separator: "Col.001" is a column.
static bool ends_with(const char *name, size_t length, const Tag *tag) {
    size_t size = strlen(tag->text);
    if (size > length || strncasecmp(name + length - size, tag->text, size) != 0) return false;
    return size == length ? !tag->collides
                          : strchr(tag->collides ? "-_$" : SEPARATORS, name[length - size - 1]) != NULL;
}

static const EntityKind *tagged_kind(const Ruleset *ruleset, uint32_t number) {
    const EntityKind *kind = placeable_kind(ruleset, number);
    return kind && !kind->placing.sorts ? kind : NULL;
}

// The name of a kind that can be placed is a tag too.
static bool find_tag_at_end(const Ruleset *ruleset, const char *name, size_t length, Tag *tag) {
    for (uint32_t i = 0; i < COUNT_OF(TAGS) + KINDS_MAX; i++) {
        const EntityKind *kind =
            i < COUNT_OF(TAGS) ? NULL : tagged_kind(ruleset, (uint32_t)(i - COUNT_OF(TAGS)));
        *tag = i < COUNT_OF(TAGS) ? TAGS[i] : (Tag){kind ? kind->name : NULL, ROLE_ENTITY, .kind = kind};
        if (tag->text && ends_with(name, length, tag)) return true;
    }
    return false;
}

static void set_name(NodeMarks *marks, const char *name, size_t length) {
    char text[4 * sizeof marks->name];
    snprintf(text, sizeof text, "%.*s", (int)min_of((double)length, sizeof text), name);
    char *dot = strrchr(text, '.');
    if (dot && strlen(dot) == 4 && strspn(dot + 1, "0123456789") == 3) *dot = '\0';
    text_printable(marks->name, sizeof marks->name, text);
}

// Returns the length of what comes before them.
static size_t read_suffixes(const Ruleset *ruleset, NodeMarks *marks, const char *name) {
    for (size_t length = strlen(name);;) {
        size_t end = without_numbering(name, length);
        Tag found, *tag = &found;
        if (!find_tag_at_end(ruleset, name, end, tag)) return length;
        double number = number_in(name + end, length - end);
        marks->collides |= tag->collides;
        marks->is_unseen |= tag->collides && strstr(tag->text, "only");
        marks->is_decoration |= tag->is_decoration;
        marks->unhookable |= tag->unhookable;
        if (tag->team) marks->team = (uint32_t)min_of(number, SPAWN_TEAM_MAX);
        if (tag->role != ROLE_NONE && marks->role == ROLE_NONE) {
            marks->role = tag->role;
            marks->kind = tag->kind;
            marks->order = number;
        }
        length = end - strlen(tag->text);
        if (length > 0) length--;
    }
}

// With a mesh or children, "spawn_room" or "checkpoint_arch" is likelier to be scenery.
static size_t read_prefix(NodeMarks *marks, const char *name, size_t length, bool is_empty) {
    for (const Tag *tag = TAGS; tag < TAGS + COUNT_OF(TAGS); tag++) {
        size_t size = strlen(tag->text);
        bool allowed = tag->role == ROLE_TRIGGER || (is_empty && tag->role <= ROLE_SPAWN);
        if (!allowed || size >= length || strncasecmp(name, tag->text, size) != 0 ||
            !strchr(SEPARATORS, name[size]))
            continue;
        marks->role = tag->role;
        return size + 1;
    }
    return 0;
}

static void read_name(const Ruleset *ruleset, NodeMarks *marks, Json node) {
    const char *name = node_name(node);
    size_t end = read_suffixes(ruleset, marks, name), start = 0;
    bool is_empty = !json_present(json_get(node, "mesh")) && !json_present(json_get(node, "children"));
    if (marks->role == ROLE_NONE) start = read_prefix(marks, name, end, is_empty);
    size_t stem = without_numbering(name, end);
    if (marks->order == 0) marks->order = number_in(name + stem, end - stem);
    set_name(marks, name + start, end > start ? end - start : strlen(name + start));
}

bool node_switch(Json json, bool fallback) {
    bool is_digits = json_is_text(json) && text_to_number(json_text(json, ""), true, &(double){0});
    return json_is_number(json) || is_digits ? json_integer(json, 0, 1, fallback) : json_bool(json, fallback);
}

static void read_role(const Ruleset *ruleset, NodeMarks *marks) {
    const char *names[ROLE_ENTITY + KINDS_MAX + 1] = {0};
    memcpy(names, ROLE_NAMES, sizeof ROLE_NAMES);
    for (uint32_t number = 0, count = ROLE_ENTITY; number < KINDS_MAX; number++)
        if (tagged_kind(ruleset, number)) names[count++] = ruleset->kinds[number]->name;
    Json type = json_get(marks->extras, "type");
    int named = json_is_text(type) ? names_match(names, json_text(type, "")) : -1;
    named = json_choice(json_get(marks->extras, "grapnel"), names, named);
    if (named < 0) return;
    marks->role = named < ROLE_ENTITY ? (Role)named : ROLE_ENTITY;
    marks->kind = named < ROLE_ENTITY ? NULL : ruleset_kind(ruleset, names[named], NULL);
}

static void read_extras(const Ruleset *ruleset, NodeMarks *marks) {
    read_role(ruleset, marks);
    Json sort = json_get(marks->extras, "kind");
    const EntityKind *kind = json_is_text(sort) ? kind_with_sort(ruleset, json_text(sort, "")) : NULL;
    if (kind) *marks = (NodeMarks){ROLE_ENTITY, kind, json_text(sort, ""), .extras = marks->extras};
    if (kind) return;
    marks->unhookable = !node_switch(json_get(marks->extras, "hookable"), !marks->unhookable);
    if (marks->role == ROLE_SPAWN)
        marks->team = (uint32_t)json_integer(json_get(marks->extras, "team"), 0, SPAWN_TEAM_MAX, marks->team);
    if (marks->role == ROLE_CHECKPOINT || marks->role == ROLE_WAYPOINT)
        marks->order = json_number(json_get(marks->extras, "order"), 0, ORDER_MAX, marks->order);
    Json given = json_get(marks->extras, "name");
    bool takes_name = role_is_volume(marks->role) || (marks->role == ROLE_PLATFORM && json_is_text(given));
    const char *name = takes_name ? json_text(given, NULL) : NULL;
    if (name) text_printable(marks->name, sizeof marks->name, name);
}

NodeMarks node_marks(const Ruleset *ruleset, Json node) {
    NodeMarks marks = {.role = ROLE_NONE, .extras = json_get(node, "extras")};
    if (!json_is_object(marks.extras)) marks.extras.node = NULL;
    read_name(ruleset, &marks, node);
    read_extras(ruleset, &marks);
    return marks;
}

// Other tools may have a "kind" of their own, so one that is not declared is only a warning.
static void check_sort(const Ruleset *ruleset, Json node, Json sort, Warnings *warnings) {
    for (uint32_t number = 0; number < KINDS_MAX && json_is_text(sort); number++) {
        const EntityKind *kind = placeable_kind(ruleset, number);
        const char *names[SORTS_MAX + 1];
        if (kind && kind->placing.sorts && ruleset_sort_names(ruleset, kind->placing.sorts, names)[0])
            warn(warnings,
                 "%s: the node \"%.60s\" has the kind \"%.60s\", and the game declares no such %s; %s",
                 json_file_name(node), node_name(node), json_text(sort, ""), kind->name,
                 names_advise(names, json_text(sort, "")).text);
    }
}

void node_check_extras(const Ruleset *ruleset, Json node, const NodeMarks *marks, Warnings *warnings) {
    if (marks->sort) return;
    check_sort(ruleset, node, json_get(marks->extras, "kind"), warnings);
    static const char *const KEYS[] = {"grapnel", "hookable", "type", "team",     "order",  "name", "size",
                                       "speed",   "spin",     "path", "velocity", "driven", NULL};
    static const char *const KEYS_OF_ANY_NODE[] = {"grapnel", "hookable", NULL};
    const char *const *keys = marks->role == ROLE_NONE ? KEYS_OF_ANY_NODE : KEYS;
    JSON_FOR_EACH (member, marks->extras) {
        const char *meant =
            names_find(keys, json_key(member)) < 0 ? names_nearest(keys, json_key(member)) : NULL;
        if (meant)
            warn(warnings, "%s: the node \"%.60s\" has the property \"%.60s\"; did you mean \"%s\"?",
                 json_file_name(node), node_name(node), json_key(member), meant);
    }
}

#include "base/tuning_json.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "simulation/tuning_keys.h"

enum { NAME_SIZE = 128, GROUP_MEMBERS_MAX = 96 };

// The keys and inner groups that one object may hold.
typedef struct {
    char spellings[GROUP_MEMBERS_MAX][NAME_SIZE];
    const char *names[GROUP_MEMBERS_MAX + 1];
} Group;

static void list_group(const char *prefix, Group *group) {
    size_t count = 0, skipped = strlen(prefix);
    for (size_t i = 0; tuning_key(i); i++) {
        const char *name = tuning_key(i)->name;
        if (strncmp(name, prefix, skipped) != 0) continue;
        assert(count < GROUP_MEMBERS_MAX);
        char *spelling = group->spellings[count];
        snprintf(spelling, NAME_SIZE, "%.*s", (int)strcspn(name + skipped, "."), name + skipped);
        if (names_find(group->names, spelling) < 0) group->names[count++] = spelling;
    }
}

// A real key in the wrong object gets a better hint than a near spelling.
static void refuse_if_misplaced(Json member) {
    const char *typed = json_key(member);
    for (size_t i = 0; tuning_key(i); i++) {
        const char *name = tuning_key(i)->name, *dot = strrchr(name, '.');
        if (dot && (strcmp(name, typed) == 0 || strcmp(dot + 1, typed) == 0))
            json_fail(member, "unknown key; did you mean \"%s\" inside \"%.*s\"?", dot + 1, (int)(dot - name),
                      name);
    }
}

bool tuning_has_member(const char *name) {
    Group group = {0};
    list_group("", &group);
    return names_find(group.names, name) >= 0;
}

static double read_value(Json json, const TuningKey *key) {
    if (key->type == TUNING_CHOICE) return json_choice(json, key->choices, 0);
    if (key->type == TUNING_INTEGER)
        return (double)json_integer(json, (int64_t)key->min, (int64_t)key->max, 0);
    return json_number(json, key->min, key->max, 0);
}

static void read_group(Json object, const char *prefix, Tuning *tuning) {
    if (!json_object(object)) return;
    Group group = {0};
    list_group(prefix, &group);
    JSON_FOR_EACH (member, object)
        if (names_find(group.names, json_key(member)) < 0) refuse_if_misplaced(member);
    json_object_of(object, group.names);
    JSON_FOR_EACH (member, object) {
        char name[NAME_SIZE] = "";
        text_append(name, sizeof name, "%s%s", prefix, json_key(member));
        const TuningKey *key = tuning_find(name);
        text_append(name, sizeof name, ".");
        if (!key)
            read_group(member, name, tuning);
        else if (!tuning_set(tuning, key, read_value(member, key)))
            json_fail(member, "this value is not allowed");
    }
}

bool tuning_read(Json object, Tuning *tuning, Error *error) {
    Tuning changed = *tuning;
    read_group(object, "", &changed);
    Json min_length = json_get(json_get(object, "rope"), "min_length");
    if (json_present(min_length) && changed.rope.min_length > changed.rope.max_length)
        json_expected(min_length, "no more than max_length, which is %g", changed.rope.max_length);
    if (!json_check(object, error)) return false;
    *tuning = changed;
    return true;
}

#include "base/tuning_json.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { NAME_SIZE = 2 * TUNING_NAME_MAX, GROUP_MEMBERS_MAX = 128 };

// The keys and inner groups that one object may hold.
typedef struct {
    char spellings[GROUP_MEMBERS_MAX][NAME_SIZE];
    const char *names[GROUP_MEMBERS_MAX + 1];
} Group;

static void list_group(const Ruleset *ruleset, const char *prefix, Group *group) {
    size_t count = 0, skipped = strlen(prefix);
    for (uint32_t i = 0; i < ruleset->key_count; i++) {
        const char *name = ruleset->keys[i].name;
        if (strncmp(name, prefix, skipped) != 0) continue;
        assert(count < GROUP_MEMBERS_MAX);
        char *spelling = group->spellings[count];
        snprintf(spelling, NAME_SIZE, "%.*s", (int)strcspn(name + skipped, "."), name + skipped);
        if (names_find(group->names, spelling) < 0) group->names[count++] = spelling;
    }
}

// A key whose whole name or last part that is, or NULL.
static const char *find_elsewhere(const Ruleset *ruleset, const char *typed) {
    for (uint32_t i = 0; i < ruleset->key_count; i++) {
        const char *name = ruleset->keys[i].name, *dot = strrchr(name, '.');
        if (dot && (strcmp(name, typed) == 0 || strcmp(dot + 1, typed) == 0)) return name;
    }
    return NULL;
}

// A real key in the wrong object gets a better hint than a near spelling.
static void refuse_if_misplaced(const Ruleset *ruleset, Json member) {
    const char *name = find_elsewhere(ruleset, json_key(member)), *dot = name ? strrchr(name, '.') : NULL;
    if (dot)
        json_fail(member, "unknown key; did you mean \"%s\" inside \"%.*s\"?", dot + 1, (int)(dot - name),
                  name);
}

Advice tuning_advise(const Ruleset *ruleset, const char *wrong) {
    const char *names[TUNING_KEYS_MAX + 1] = {0};
    for (uint32_t i = 0; i < ruleset->key_count; i++)
        names[i] = ruleset->keys[i].name;
    const char *meant = find_elsewhere(ruleset, wrong);
    if (!meant) meant = names_nearest(names, wrong);
    Advice advice = {""};
    if (meant) {
        text_append(advice.text, sizeof advice.text, "did you mean \"%s\"?", meant);
        return advice;
    }
    // The innermost group that it names has the keys that are worth listing.
    char prefix[NAME_SIZE] = "";
    text_append(prefix, sizeof prefix, "%.*s.", TUNING_NAME_MAX, wrong);
    Group group = {0};
    for (size_t end = strlen(prefix) + 1; !group.names[0] && end-- > 0;) {
        prefix[end] = '\0';
        if (end == 0 || prefix[end - 1] == '.') list_group(ruleset, prefix, &group);
    }
    text_append(advice.text, sizeof advice.text, "%s%s%s%s", prefix[0] ? "after \"" : "a key begins with ",
                prefix, prefix[0] ? "\" comes " : "", names_list(group.names).text);
    return advice;
}

bool tuning_has_member(const Ruleset *ruleset, const char *name) {
    Group group = {0};
    list_group(ruleset, "", &group);
    return names_find(group.names, name) >= 0;
}

static double read_value(Json json, const TuningKey *key) {
    if (key->choices == TUNING_SWITCH) return json_bool(json, false);
    if (key->choices) return json_choice(json, key->choices, 0);
    if (key->whole) return (double)json_integer(json, (int64_t)key->min, (int64_t)key->max, 0);
    return json_number(json, key->min, key->max, 0);
}

static void read_group(Json object, const char *prefix, Tuning *tuning) {
    if (!json_object(object)) return;
    Group group = {0};
    list_group(tuning->ruleset, prefix, &group);
    JSON_FOR_EACH (member, object)
        if (names_find(group.names, json_key(member)) < 0) refuse_if_misplaced(tuning->ruleset, member);
    json_object_of(object, group.names);
    JSON_FOR_EACH (member, object) {
        char name[NAME_SIZE] = "";
        text_append(name, sizeof name, "%s%s", prefix, json_key(member));
        const TuningKey *key = ruleset_key(tuning->ruleset, name);
        text_append(name, sizeof name, ".");
        if (!key)
            read_group(member, name, tuning);
        else if (!tuning_set(tuning, key, read_value(member, key)))
            json_fail(member, "this value is not allowed");
    }
}

// Once all have been read, since the limit may come later.
static void check_limits(Json object, const char *prefix, const Tuning *tuning) {
    JSON_FOR_EACH (member, object) {
        char name[NAME_SIZE] = "";
        text_append(name, sizeof name, "%s%s", prefix, json_key(member));
        const TuningKey *key = ruleset_key(tuning->ruleset, name);
        const TuningKey *limit = key && key->at_most ? ruleset_key(tuning->ruleset, key->at_most) : NULL;
        text_append(name, sizeof name, ".");
        if (!key) check_limits(member, name, tuning);
        if (limit && tuning->values[key->index] > tuning->values[limit->index])
            json_expected(member, "no more than %s, which is %g", limit->name + strlen(prefix),
                          tuning->values[limit->index]);
    }
}

bool tuning_read(Json object, Tuning *tuning, Error *error) {
    Tuning changed = *tuning;
    read_group(object, "", &changed);
    if (!json_failed(object)) check_limits(object, "", &changed);
    if (!json_check(object, error)) return false;
    *tuning = changed;
    return true;
}

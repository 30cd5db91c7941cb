#include "world/ruleset.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "math/hash.h"
#include "text/names.h"

Ruleset *ruleset_create(void) {
    Ruleset *ruleset = calloc(1, sizeof *ruleset);
    if (ruleset) ruleset->solo = true;
    return ruleset;
}

void ruleset_destroy(Ruleset *ruleset) {
    if (ruleset && ruleset->script) ruleset->script->destroy(ruleset->script);
    free(ruleset);
}

const TuningKey *ruleset_key(const Ruleset *ruleset, const char *name) {
    for (const TuningKey *key = ruleset->keys; key < ruleset->keys + ruleset->key_count; key++)
        if (key->name && strcmp(key->name, name) == 0) return key;
    return NULL;
}

const EntityKind *ruleset_kind(const Ruleset *ruleset, const char *name, uint32_t *number) {
    for (uint32_t i = 0; i < ruleset->kind_count; i++) {
        if (!ruleset->kinds[i] || strcmp(ruleset->kinds[i]->name, name) != 0) continue;
        if (number) *number = i;
        return ruleset->kinds[i];
    }
    return NULL;
}

const EventType *ruleset_event(const Ruleset *ruleset, const char *name) {
    for (uint32_t i = 0; i < ruleset->event_count; i++)
        if (strcmp(ruleset->events[i]->name, name) == 0) return ruleset->events[i];
    return NULL;
}

uint32_t ruleset_button(const Ruleset *ruleset, const char *name) {
    for (uint32_t i = 0; i < ruleset->button_count; i++)
        if (strcmp(ruleset->buttons[i].name, name) == 0) return ruleset->buttons[i].bit;
    return 0;
}

const char *const *ruleset_sort_names(const Ruleset *ruleset, const Mechanic *mechanic,
                                      const char *names[SORTS_MAX + 1]) {
    const Installed *installed = ruleset_find(ruleset, mechanic);
    for (uint32_t i = 0; i < installed->sort_count; i++)
        names[i] = ruleset->mechanics[installed->sorts[i]].mechanic->name;
    names[installed->sort_count] = NULL;
    return names;
}

int ruleset_sort(const Ruleset *ruleset, const Mechanic *mechanic, const char *name) {
    const char *names[SORTS_MAX + 1];
    return names_find(ruleset_sort_names(ruleset, mechanic, names), name);
}

bool ruleset_has_name(const Ruleset *ruleset, const Mechanic *sort_of, const char *name) {
    for (const Installed *each = ruleset->mechanics; each->mechanic; each++) {
        const Mechanic *other = each->mechanic;
        bool is_rival = sort_of && sort_of->kind
                            ? other->sort_of == sort_of
                            : each->part_kind == KIND_PLAYER && (other->part_fields || other->tuning);
        if (is_rival && strcmp(other->name, name) == 0) return true;
    }
    return false;
}

static uint64_t hash_name(uint64_t hash, const char *name) {
    return hash_bytes(hash, name, strlen(name) + 1);
}

uint32_t ruleset_hash(const Ruleset *ruleset) {
    uint64_t hash = HASH_START;
    for (const Installed *each = ruleset->mechanics; each->mechanic; each++)
        hash = hash_name(hash, each->mechanic->name);
    for (const Layout *layout = ruleset->layouts; layout < ruleset->layouts + ruleset->kind_count; layout++)
        for (const Field *field = layout->fields; field < layout->fields + layout->count; field++)
            hash = hash_word(hash_name(hash, field->name), field->size);
    return (uint32_t)hash;
}

// ---- Installing. Each step returns NULL, or what is wrong.

static bool are_within(const Field *fields, uint32_t size) {
    for (const Field *field = fields; field && field->name; field++)
        if (field->offset + field->size > size) return false;
    return true;
}

static bool has_field(const EntityKind *kind, size_t offset) {
    const Field *field = kind->fields;
    while (field->name && field->offset != offset)
        field++;
    return field->name;
}

// Each of these would load, and then be corrected all the time.
static const char *check_prediction(const EntityKind *kind) {
    if (kind->number == KIND_PLAYER) return NULL;
    if (kind->prediction != PREDICT_BODY &&
        ((kind->traits | kind->optional_traits) & (TRAIT_SOLID | TRAIT_SOLID_AT_REST | TRAIT_HOOKABLE)))
        return "what players run into or hook must be PREDICT_BODY, or clients would lack it";
    if (kind->prediction == PREDICT_SHOT && !kind->at)
        return "a PREDICT_SHOT is never rolled back, so it needs `at`";
    bool has_owner = has_field(kind, offsetof(Entity, owner)) && has_field(kind, offsetof(Entity, handled));
    if (is_checked(kind->prediction) && !has_owner)
        return "a predicted kind needs the fields owner and handled";
    if (kind->prediction == PREDICT_BODY && !has_field(kind, offsetof(Entity, asleep)))
        return "a PREDICT_BODY needs the field asleep";
    return NULL;
}

static const char *add_kind(Ruleset *ruleset, Installed *installed) {
    const EntityKind *kind = installed->mechanic->kind;
    if (!kind) return NULL;
    if (!kind->name || !kind->plural || !kind->fields || kind->size < sizeof(Entity))
        return "its kind needs a name, a plural, a size and fields";
    if (strlen(kind->name) > KIND_NAME_MAX) return "the name of its kind is too long";
    if (!are_within(kind->fields, kind->size)) return "a field lies outside the size of its kind";
    uint32_t number = kind->number ? kind->number : ruleset->kind_count;
    if (number >= KINDS_MAX) return "there are too many kinds of entity";
    if (ruleset->kinds[number] || ruleset_kind(ruleset, kind->name, NULL))
        return "another kind of entity has its name or its number";
    installed->kind = (uint8_t)number;
    ruleset->kinds[number] = kind;
    ruleset->sizes[number] = kind->size;
    if (number >= ruleset->kind_count) ruleset->kind_count = number + 1;
    bool fits = kind->size <= ENTITY_SIZE_MAX;
    for (const Field *field = kind->fields; fits && field->name; field++)
        fits = layout_append(&ruleset->layouts[number], *field);
    return fits ? check_prediction(kind) : "its entities have too much state";
}

// NULL if it is too long.
static const char *qualify(Ruleset *ruleset, const char *group, const char *member) {
    char *name = ruleset->names + ruleset->name_bytes;
    size_t room = sizeof ruleset->names - ruleset->name_bytes;
    size_t length = (size_t)snprintf(name, room, "%s.%s", group, member);
    if (length > FIELD_NAME_MAX || length >= room) return NULL;
    ruleset->name_bytes += (uint32_t)length + 1;
    return name;
}

static const char *add_sort(Ruleset *ruleset, Installed *installed) {
    installed->part_kind = KIND_PLAYER;
    if (!installed->mechanic->sort_of) return NULL;
    Installed *owner = ruleset->mechanics;
    while (owner < installed && owner->mechanic != installed->mechanic->sort_of)
        owner++;
    if (owner == installed) return "it comes before the mechanic of which it is a sort";
    if (owner->sort_count == SORTS_MAX) return "there are too many of its like";
    owner->sorts[owner->sort_count++] = (uint8_t)(installed - ruleset->mechanics);
    if (owner->kind) installed->part_kind = owner->kind;
    return NULL;
}

static const char *add_part(Ruleset *ruleset, Installed *installed) {
    const Mechanic *mechanic = installed->mechanic;
    if (mechanic->part_size && !mechanic->part_fields) return "its part of a player has no fields";
    if (!are_within(mechanic->part_fields, mechanic->part_size)) return "a field lies outside its part_size";
    Layout *layout = &ruleset->layouts[installed->part_kind];
    uint32_t *size = &ruleset->sizes[installed->part_kind];
    installed->part_offset = (uint16_t)*size;
    installed->first_field = (uint8_t)layout->count;
    *size += state_aligned(mechanic->part_size);
    bool fits = *size <= ENTITY_SIZE_MAX;
    for (const Field *row = mechanic->part_fields; fits && row && row->name; row++) {
        Field field = *row;
        field.name = qualify(ruleset, mechanic->name, row->name);
        if (!field.name) return "the name of a part of its state is too long";
        field.offset += installed->part_offset;
        fits = layout_append(layout, field);
        installed->field_count++;
    }
    fits &= layout_exact_bytes(layout, NULL) <= PLAYER_EXACT_BYTES_MAX;
    return fits ? NULL : "there is no room for so much state";
}

static TuningKey complete_key(TuningKey key, uint32_t first_key) {
    key.index += first_key;
    if (!key.unit) key.unit = "";
    if (!key.help) key.help = "";
    key.name_hash = (uint32_t)hash_bytes(HASH_START, key.name, strlen(key.name));
    for (uint32_t i = 0; key.choices && key.choices[i]; i++)
        key.max = i;
    key.whole |= key.choices != NULL;
    return key;
}

static const char *add_tuning(Ruleset *ruleset, Installed *installed) {
    const TuningKey *rows = installed->mechanic->tuning;
    uint32_t first = ruleset->key_count;
    installed->first_key = (uint16_t)first;
    for (const TuningKey *row = rows; row && row->name; row++)
        if (++ruleset->key_count > TUNING_KEYS_MAX) return "there are too many tuning keys";
    for (const TuningKey *row = rows; row && row->name; row++) {
        TuningKey key = complete_key(*row, first);
        if (key.index >= ruleset->key_count || ruleset->keys[key.index].name)
            return "each member of its tuning needs one key";
        if (strlen(key.name) > TUNING_NAME_MAX) return "the name of a tuning key is too long";
        if (!(key.initial >= key.min && key.initial <= key.max)) return "a default is out of its own range";
        for (const TuningKey *other = ruleset->keys; other < ruleset->keys + ruleset->key_count; other++)
            if (other->name && other->name_hash == key.name_hash) return "another tuning key has that name";
        ruleset->keys[key.index] = key;
    }
    return NULL;
}

static const char *add_buttons(Ruleset *ruleset, Installed *installed) {
    uint32_t taken = BUTTONS_SPARE;
    for (uint32_t i = 0; i < ruleset->button_count; i++)
        taken |= ruleset->buttons[i].bit;
    installed->first_button = (uint8_t)ruleset->button_count;
    for (const Button *row = installed->mechanic->buttons; row && row->name; row++) {
        Button button = *row;
        uint32_t unused = ~taken & BUTTONS_DECLARED;
        if (!button.bit) button.bit = unused & (0 - unused);
        if (!button.bit) return "there are too many buttons";
        if ((taken & button.bit) || ruleset_button(ruleset, button.name))
            return "another button has its name or its bit";
        taken |= button.bit;
        ruleset->grips |= button.grips ? button.bit : 0;
        ruleset->meets_players |= button.meets_players ? button.bit : 0;
        ruleset->buttons[ruleset->button_count++] = button;
    }
    return NULL;
}

static const char *add_events(Ruleset *ruleset, Installed *installed) {
    const EventType *const *events = installed->mechanic->events;
    for (uint32_t i = 0; i < MECHANIC_EVENTS_MAX && events[i]; i++) {
        if (ruleset->event_count == EVENT_TYPES_MAX) return "there are too many types of event";
        if (ruleset_event(ruleset, events[i]->name)) return "another type of event has that name";
        ruleset->events[ruleset->event_count++] = events[i];
    }
    return NULL;
}

// A name that the schema cut short would be another's to a client.
static const char *check_names(Ruleset *ruleset, Installed *installed) {
    const EntityKind *kind = installed->mechanic->kind;
    for (const Field *field = kind ? kind->fields : NULL; field && field->name; field++)
        if (strlen(field->name) > FIELD_NAME_MAX) return "the name of a field is too long";
    for (uint32_t i = 0; i < ruleset->button_count; i++)
        if (strlen(ruleset->buttons[i].name) > FIELD_NAME_MAX) return "the name of a button is too long";
    for (uint32_t i = 0; i < ruleset->event_count; i++)
        if (strlen(ruleset->events[i]->name) > FIELD_NAME_MAX) return "the name of an event is too long";
    return NULL;
}

static void order_abilities(Ruleset *ruleset) {
    ruleset->ability_count = 0;
    for (int phase = 0; phase < 3; phase++) {
        for (uint32_t i = 0; i < ruleset->mechanic_count; i++) {
            const Mechanic *mechanic = ruleset->mechanics[i].mechanic;
            Ability *const phases[] = {mechanic->before_move, mechanic->move, mechanic->after_move};
            if (phases[phase]) ruleset->abilities[ruleset->ability_count++] = phases[phase];
        }
    }
}

const char *ruleset_add(Ruleset *ruleset, const Mechanic *mechanic) {
    static const char *(*const STEPS[])(Ruleset *, Installed *) = {
        add_kind, add_sort, add_part, add_tuning, add_buttons, add_events, check_names};
    // The last place stays empty, and ends a search.
    if (ruleset->mechanic_count + 1 == MECHANICS_MAX) return "there are too many mechanics";
    if (ruleset_has_name(ruleset, mechanic->sort_of, mechanic->name)) return "another mechanic has that name";
    Installed *installed = &ruleset->mechanics[ruleset->mechanic_count++];
    installed->mechanic = mechanic;
    for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
        const char *problem = STEPS[i](ruleset, installed);
        if (problem) return problem;
    }
    assert(ruleset->kinds[KIND_PLAYER]);
    ruleset->solo &= mechanic->solo;
    ruleset->reads_contacts |= mechanic->reads_contacts;
    order_abilities(ruleset);
    return NULL;
}

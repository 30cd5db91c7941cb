#include "sim/annotations.h"

#include <string.h>

#include "bots/bot_script.h"
#include "rules/rules.h"
#include "script/game.h"
#include "sim/test_api.h"

static void write_members(const ApiClass *class, FILE *out) {
    if (class->name)
        fprintf(out, "\n---@class %s%s%s\n", class->name, class->usual ? " # " : "",
                class->usual ? class->usual : "");
    for (const ApiMember *member = class->members; member->name; member++) {
        if (class->name)
            fprintf(out, "---@field %s %s # %s\n", member->name, member->type, member->help);
        else if (strcmp(member->name, "require") != 0) // the server's own knows where to look
            fprintf(out, "\n---%s\n---@type %s\n%s = nil\n", member->help, member->type, member->name);
    }
}

// Editors choose among the overloads of game.on by the event's name.
static void write_events(const ApiMember *events, FILE *out) {
    fputs("\n---@class Game\n", out);
    for (const ApiMember *event = events; event->name; event++)
        fprintf(out, "---@field on fun(event: \"%s\", handler: (%s)?) # %s\n", event->name, event->type,
                event->help);
}

static void write_part(const char *title, const ApiClass *classes, FILE *out) {
    fprintf(out, "\n-- ==== %s\n", title);
    for (const ApiClass *class = classes; class->members; class ++)
        if (class->name && strcmp(class->name, "Events") == 0) write_events(class->members, out);
    for (const ApiClass *class = classes; class->members; class ++)
        write_members(class, out);
}

static void write_field(const char *name, const Field *field, FILE *out) {
    bool is_vector = field->type == FIELD_F64 && field_value_count(field) == 3;
    if (!strpbrk(name, ".["))
        fprintf(out, "---@field %s %s\n", name,
                field_is_flag(field)           ? "boolean"
                : is_vector                    ? "Vector"
                : field_value_count(field) > 1 ? "number[]"
                                               : "number");
}

static void write_state(const Ruleset *ruleset, const Installed *ability, FILE *out) {
    const Field *fields = ruleset->layouts[KIND_PLAYER].fields + ability->first_field;
    for (const Field *field = fields; field < fields + ability->field_count; field++)
        write_field(strchr(field->name, '.') + 1, field, out);
}

static void write_game(const Ruleset *ruleset, FILE *out) {
    fputs("\n-- ==== What this game declares\n\n---@class Buttons\n", out);
    for (const Button *button = ruleset->buttons; button < ruleset->buttons + ruleset->button_count; button++)
        fprintf(out, "---@field %s boolean\n", button->name);
    fputs("---@field [string] boolean\n\n---@class Abilities\n", out);
    const Installed *first = ruleset->mechanics;
    while (first->mechanic && !(ruleset->script && first->first_field >= ruleset->script->first_field &&
                                first->mechanic->part_initial))
        first++;
    for (const Installed *each = first; each->mechanic && each->mechanic->part_initial; each++)
        fprintf(out, "---@field %s State.%s\n", each->mechanic->name, each->mechanic->name);
    fputs("---@field [string] table<string, any>\n", out);
    for (const Installed *each = first; each->mechanic && each->mechanic->part_initial; each++) {
        fprintf(out, "\n---@class State.%s\n", each->mechanic->name);
        write_state(ruleset, each, out);
    }
    fputs("\n---The members of `self`, of all abilities together.\n---@class Ability\n", out);
    for (const Installed *each = first; each->mechanic && each->mechanic->part_initial; each++) {
        write_state(ruleset, each, out);
        for (const TuningKey *key = each->mechanic->tuning; key->name; key++)
            fprintf(out, "---@field %s %s\n", strchr(key->name, '.') + 1,
                    key->choices ? "boolean" : "number");
    }
    fputs("---@field [string] any\n", out);
}

void annotations_write(const Ruleset *ruleset, FILE *out) {
    fputs("---@meta\n-- Made by grapnel-sim types, for editors. No script needs it.\n"
          "---@diagnostic disable: lowercase-global, duplicate-doc-field\n",
          out);
    write_part("game.lua", GAME_API, out);
    fputs("\n---@class Vector\n---@operator add(Vector): Vector\n---@operator sub(Vector): Vector\n"
          "---@operator mul(number): Vector\n---@operator div(number): Vector\n---@operator unm: Vector\n",
          out);
    fputs("\n---@alias Color string # such as \"#ff8a3d\"\n---@alias ModelFile string # a .glb or .gltf\n"
          "---@alias SoundFile string\n---@alias ImageFile string\n",
          out);
    write_part("mode.lua", MODE_API, out);
    write_part("bot.lua", BOT_API, out);
    write_part("Tests", TEST_API, out);
    write_game(ruleset, out);
}

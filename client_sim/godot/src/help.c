#include "help.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client_node.h"

enum { HELP_BYTES = 64 << 10 };

#define ADD(xml, ...) snprintf((xml) + strlen(xml), HELP_BYTES - strlen(xml), __VA_ARGS__)

static const char *type_name(VariantType type) {
    Variant *name = of_empty(TYPE(STRING));
    godot.variant_get_type_name(type == TYPE(VARIANT_MAX) ? TYPE(NIL) : type, raw_of(name));
    return type == TYPE(NIL) ? "void" : type == TYPE(VARIANT_MAX) ? "Variant" : as_text(name);
}

static void add_call(char *xml, const Argument *arguments, const char *help) {
    for (int i = 0; arguments[i].name; i++)
        ADD(xml, "<param index='%d' name='%s' type='%s'/>", i, arguments[i].name,
            type_name(arguments[i].type));
    ADD(xml, "<description>%s</description>", help);
}

static void add_methods(char *xml, const Method *methods) {
    for (const Method *method = methods; method->name; method++) {
        ADD(xml, "<method name='%s'><return type='%s'/>", method->name, type_name(method->result));
        add_call(xml, method->arguments, method->help);
        ADD(xml, "</method>");
    }
}

char *help_create(void) {
    char *xml = calloc(HELP_BYTES, 1);
    if (!xml) return NULL;
    ADD(xml,
        "<class name='" CLASS_NAME "' inherits='Node'>"
        "<brief_description>Plays on a Grapnel server, or offline.</brief_description>"
        "<description>It takes the controls, predicts the player, and says what to draw. It updates itself "
        "each frame. Point a [GrapnelInput], a [GrapnelLevel], a [GrapnelSpawner] and a [GrapnelRopes] at "
        "it, "
        "and you have a game. A getter gives an empty result if there is no such "
        "thing.</description><methods>");
    add_methods(xml, NODE_METHODS);
    add_methods(xml, VIEW_METHODS);
    ADD(xml, "</methods><members>");
    for (const Property *property = PROPERTIES; property->name; property++)
        ADD(xml, "<member name='%s' type='%s'>%s</member>", property->name, type_name(property->type),
            property->help);
    ADD(xml, "</members><signals>");
    for (const Signal *signal = SIGNALS; signal->name; signal++) {
        ADD(xml, "<signal name='%s'>", signal->name);
        add_call(xml, signal->arguments, signal->help);
        ADD(xml, "</signal>");
    }
    ADD(xml, "</signals></class>");
    return xml;
}

// The node GrapnelClient, and the tables from which it is registered and its help is written.
#pragma once

#include "variant.h"

#define DEGREES_PER_RADIAN 57.29577951308232

typedef enum {
    PROPERTY_ADDRESS,
    PROPERTY_AUTOCONNECT,
    PROPERTY_PLAYER_NAME,
    PROPERTY_ROOM,
    PROPERTY_SPECTATOR,
    PROPERTY_SERVER_KEY,
    PROPERTY_PASSWORD,
    PROPERTY_TOKEN,
    PROPERTY_PLAYER_KEY,
    PROPERTY_COUNT
} PropertyName;

typedef struct {
    Variant object;
    Variant properties[PROPERTY_COUNT];
    gn_client *client; // NULL between matches
    gn_level_cache *levels;
    gn_controls controls;
    gn_state told_state;
    bool is_offline;
    double offline_seconds;
    Variant status_text; // of the last client
} ClientNode;

enum { ARGUMENTS_MAX = 4 };

typedef struct {
    const char *name;
    VariantType type;
    bool is_optional; // and then it is its type's zero
} Argument;

// NOLINTBEGIN(clang-analyzer-optin.performance.Padding): in the order that the tables read best
// Help is Godot's BBCode. It goes into XML as it is, so it has no angle bracket or ampersand.
typedef struct {
    const char *name;
    // While there is no client, only those that say so are run. NULL stands for the type's zero.
    const Variant *(*run)(ClientNode *node, const Variant *const *arguments);
    VariantType result; // NIL is none, and VARIANT_MAX any
    Argument arguments[ARGUMENTS_MAX + 1];
    const char *help;
    bool needs_no_client;
} Method;

typedef struct {
    const char *name;
    VariantType type;
    const char *help;
    bool is_secret; // so it is not saved in scenes
} Property;

// NOLINTEND(clang-analyzer-optin.performance.Padding)

typedef struct {
    const char *name;
    Argument arguments[ARGUMENTS_MAX + 1];
    const char *help;
} Signal;

// Each ends with a zeroed entry.
extern const Method NODE_METHODS[], VIEW_METHODS[];
extern const Property PROPERTIES[];
extern const Signal SIGNALS[];
extern const char *const STATE_NAMES[];

void node_notify(ClientNode *node, int32_t what);
void node_release(ClientNode *node);

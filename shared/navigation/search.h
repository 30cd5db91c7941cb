// A* over a navigation's polygons and links, a little at a time. Detour has a search too, but it cannot weigh
// a link by its time, or leave out one that has just failed this bot.
#pragma once

#include "navigation/navigation.h"

enum { ROUTE_POINTS_MAX = 64, SHUNNED_MAX = 8 };

typedef struct {
    Vec3 point;
    const NavLink *link; // that starts there, or NULL
} Waypoint;

typedef struct {
    uint32_t count;
    bool is_cut_short; // there is more, which did not fit
    bool falls_short;  // it ends as near as it can get
    Waypoint points[ROUTE_POINTS_MAX];
} NavRoute;

// What has not worked lately. It is taken only if there is no other way.
typedef struct {
    uint32_t polygons[SHUNNED_MAX], links[SHUNNED_MAX]; // 1 more than their indices, or 0
} Shunned;

typedef struct {
    NavSpot from, to;
    double pace;
    uint32_t taste; // with another, a bot prefers other ways
    Shunned shunned;
} Quest;

typedef struct NavSearch NavSearch;

// NULL when out of memory.
NavSearch *search_create(const Navigation *navigation);
void search_destroy(NavSearch *search);

void search_begin(NavSearch *search, const Quest *quest);
// Looks at up to `*budget` polygons, and takes them from it. Returns whether the route is ready.
bool search_continue(NavSearch *search, uint32_t *budget, NavRoute *route);

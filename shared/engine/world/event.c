#include "world/event.h"

static const struct {
    const char *name;
    Audience audience;
} EVENTS[EVENT_TYPES] = {
    [EVENT_HOOK_ATTACHED] = {"hook_attached", AUDIENCE_INVOLVED},
    [EVENT_HOOK_REFUSED] = {"hook_refused", AUDIENCE_INVOLVED},
    [EVENT_HOOK_RELEASED] = {"hook_released", AUDIENCE_INVOLVED},
    [EVENT_HOOK_MISSED] = {"hook_missed", AUDIENCE_INVOLVED},
    [EVENT_SQUEEZED] = {"squeezed", AUDIENCE_INVOLVED},
    [EVENT_HURT] = {"hurt", AUDIENCE_INVOLVED},
    [EVENT_DIED] = {"died", AUDIENCE_EVERYONE},
    [EVENT_RESPAWNED] = {"respawned", AUDIENCE_INVOLVED},
    [EVENT_BULLET_FIRED] = {"bullet_fired", AUDIENCE_INVOLVED},
    [EVENT_BULLET_HIT] = {"bullet_hit", AUDIENCE_INVOLVED},
    [EVENT_AIRCRAFT_BOARDED] = {"aircraft_boarded", AUDIENCE_INVOLVED},
    [EVENT_AIRCRAFT_LEFT] = {"aircraft_left", AUDIENCE_INVOLVED},
    [EVENT_AIRCRAFT_DESTROYED] = {"aircraft_destroyed", AUDIENCE_EVERYONE},
    [EVENT_BOOMERANG_THROWN] = {"boomerang_thrown", AUDIENCE_INVOLVED},
    [EVENT_BOOMERANG_HIT] = {"boomerang_hit", AUDIENCE_INVOLVED},
    [EVENT_BOOMERANG_BOUNCED] = {"boomerang_bounced", AUDIENCE_INVOLVED},
    [EVENT_BOOMERANG_CAUGHT] = {"boomerang_caught", AUDIENCE_INVOLVED},
    [EVENT_BOOMERANG_REPLACED] = {"boomerang_replaced", AUDIENCE_INVOLVED},
    [EVENT_BOMB_EXPLODED] = {"bomb_exploded", AUDIENCE_EVERYONE},
    [EVENT_VOLUME_ENTERED] = {"volume_entered", AUDIENCE_INVOLVED},
    [EVENT_VOLUME_LEFT] = {"volume_left", AUDIENCE_INVOLVED},
};

static const char *const REASONS[REASON_COUNT] = {
    [REASON_NONE] = "none",
    [REASON_OUT_OF_RANGE] = "out_of_range",
    [REASON_NO_SURFACE] = "no_surface",
    [REASON_NOT_HOOKABLE] = "not_hookable",
    [REASON_OBSTRUCTED] = "obstructed",
    [REASON_OUTSIDE_AIM] = "outside_aim",
    [REASON_COOLDOWN] = "cooldown",
    [REASON_BAD_LENGTH] = "bad_length",
    [REASON_BAD_RELEASE] = "bad_release",
    [REASON_LET_GO] = "let_go",
    [REASON_BROKEN] = "broken",
    [REASON_ANCHOR_GONE] = "anchor_gone",
    [REASON_TOO_MANY_WRAPS] = "too_many_wraps",
    [REASON_INTERRUPTED] = "interrupted",
};

const char *event_name(uint32_t type) {
    return type < EVENT_TYPES ? EVENTS[type].name : "unknown";
}

Audience event_audience(uint32_t type) {
    return type < EVENT_TYPES ? EVENTS[type].audience : AUDIENCE_INVOLVED;
}

const char *reason_name(uint32_t reason) {
    return reason < REASON_COUNT ? REASONS[reason] : "unknown";
}

// Crates: walk up to one, push and pull it, and then drag it on the rope.
#include "mind.h"

enum { APPROACHING, PUSHING, PULLING, BACKING_OFF, DRAGGING };

static double cost(const Bot *bot, const gn_body *crate) {
    gn_vec3 offset = minus(crate->position, bot->self.position);
    bool taken = !(crate->flags & GN_BODY_RESTING) && crate->owner != bot->self.id;
    return 1 + flat_length(offset) + 20 * fmax(fabs(offset.y) - 1, 0) + (taken ? 100 : 0);
}

static void next_step(Bot *bot, int step, double seconds) {
    bot->task.step = step;
    bot->task.step_until = bot->task.retarget_at = bot->now + seconds;
    bot->task.retarget_at += step == APPROACHING ? 0 : 1;
}

static void drag(Bot *bot, gn_vec3 offset) {
    gn_rope rope = {sizeof rope};
    bool aimed = bot_look(bot, yaw_of(offset), pitch_of(offset)) < 2;
    if (aimed || gn_client_get_rope(bot->client, bot->self.id, 0, &rope))
        bot->controls.buttons |= GN_BUTTON_HOOK;
    bot_move(bot, yaw_of(offset) + 150, 0.5);
}

bool behave_crate(Bot *bot) {
    gn_body crate;
    if (!bot_target(bot, GN_KIND_CRATE, cost, &crate)) return false;
    gn_vec3 offset = minus(crate.position, bot->self.position);
    int step = bot->task.step;
    if (step == APPROACHING) {
        bot_go_to(bot, crate.position);
        if (length(offset) < length(crate.half_size) + 1.5) bot->controls.buttons = GN_BUTTON_GRAB;
        if (bot->player.crate) bot->task.target = bot->player.crate;
        if (bot->player.crate) next_step(bot, PUSHING, bot_random(bot, 1, 3));
        return true;
    }
    if (step == DRAGGING) {
        drag(bot, offset);
    } else {
        bot_look(bot, yaw_of(offset), 0);
        bot_move(bot, yaw_of(offset), step == PUSHING ? 1 : -1);
        if (step != BACKING_OFF) bot->controls.buttons |= GN_BUTTON_GRAB;
    }
    if (bot->now < bot->task.step_until) return true;
    if (step == DRAGGING)
        next_step(bot, APPROACHING, 0);
    else
        next_step(bot, step + 1, step == PULLING ? 0.6 : bot_random(bot, 1, 3));
    return true;
}

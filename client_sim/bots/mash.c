// Trying every button of a game that it knows nothing of.
#include "mind.h"

// On average, a mashed button is up and down for this long.
#define SECONDS_UP 0.8
#define SECONDS_DOWN 0.3

void behave_mash(Bot *bot) {
    bot_walk(bot, NULL);
    gn_button button = {sizeof button};
    for (uint32_t i = 0; gn_client_get_button(bot->client, i, &button); i++) {
        if (button.bit != GN_BUTTON_JUMP && button.bit < GN_BUTTON_SPARE) continue;
        if (bot_random(bot, 0, bot->mashed & button.bit ? SECONDS_DOWN : SECONDS_UP) < bot->dt)
            bot->mashed ^= button.bit;
    }
    bot->controls.buttons |= bot->mashed;
}

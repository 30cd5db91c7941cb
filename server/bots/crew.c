#include "bots/crew.h"

static void start_script(Crew *crew) {
    const CrewOptions *options = &crew->options;
    Error error;
    crew->has_started = true;
    if (!options->script || !options->script->source.data) return;
    crew->script = bot_script_start(options->script, NULL, options->log, &error);
    if (!crew->script && options->log.write) options->log.write(options->log.context, true, error.message);
}

static void ask_for_navigation(Crew *crew) {
    const CrewOptions *options = &crew->options;
    const Navigation *ready =
        options->waits ? navigation_await(options->order) : navigation_poll(options->order, options->folder);
    NavSearch *search = ready ? search_create(ready) : NULL;
    if (search) crew->planner = (Planner){ready, search};
}

Input crew_drive(Crew *crew, Brain *brain, const Senses *senses, const World *world, const Player *player,
                 double seconds) {
    if (!crew->has_started) start_script(crew);
    if (!crew->planner.navigation) ask_for_navigation(crew);
    Tuning scratch;
    Stance stance = stance_of(world, player, player_tuning(world, player, &scratch));
    if (brain_perceive(brain, senses, &crew->planner, &stance, seconds) &&
        !(crew->script && bot_script_decide(crew->script, brain))) {
        brain->wants = (Wants){0};
        brain_play(brain);
    }
    return brain_act(brain, seconds);
}

void crew_dismiss(Crew *crew, Brain *brain) {
    traveller_stop(&brain->traveller, &crew->planner);
    if (crew->script) bot_script_forget(crew->script, brain);
}

void crew_free(Crew *crew) {
    bot_script_stop(crew->script);
    search_destroy(crew->planner.search);
}

#include "support/scripted.h"

#include <stdlib.h>

#include "base/text.h"
#include "support/check.h"
#include "support/scratch.h"

static const char YARD[] =
    "{\"boxes\": [{\"position\": [0, -0.5, 0], \"size\": [400, 1, 400]},"
    "             {\"position\": [0, 12.5, 0], \"size\": [400, 1, 400]}],"
    " \"triggers\": [{\"name\": \"gate\", \"position\": [10, 1, 0], \"size\": [2, 2, 2]}],"
    " \"spawns\": [{\"position\": [0, 1, 0]}, {\"position\": [-50, 1, 0], \"team\": 1},"
    "              {\"position\": [50, 1, 0], \"team\": 2}]}";

static void take_request(void *context, const RulesRequest *request) {
    Scripted *game = context;
    if (request->type == REQUEST_LEVEL) snprintf(game->level_wanted, PATH_SIZE, "%s", request->name);
    if (request->type == REQUEST_EMIT)
        text_append(game->emitted, SCRIPTED_TEXT_SIZE, "%s %s\n", request->name, request->json);
    if (request->type != REQUEST_RECORD) return;
    assert_true(game->answer_count < SCRIPTED_ANSWERS_MAX);
    game->answers[game->answer_count].ticket = request->ticket;
    JsonWriter writer = {fmemopen(game->answers[game->answer_count++].json, sizeof game->answers->json, "w")};
    records_query(game->database, &request->query, request->json, &writer);
    assert_int_equal(database_check(game->database, &(Error){0}), DATABASE_OK);
    fclose(writer.out);
}

static void take_line(void *context, bool is_error, const char *text) {
    Scripted *game = context;
    text_append(is_error ? game->errors : game->printed, SCRIPTED_TEXT_SIZE, "%s\n", text);
}

static void answer(FakeMatch *match) {
    Scripted *game = match->data;
    script_pool_begin_tick(&game->pool, match->world->tick_rate);
    if (game->holds_answers) return;
    for (uint32_t i = 0; i < game->answer_count; i++)
        rules_answer(game->rules, game->answers[i].ticket, game->answers[i].json, game->refusal);
    game->answer_count = 0;
}

static void start(Scripted *game, const char *level, const char *carry) {
    Error error;
    script_pool_begin_tick(&game->pool, game->match->world->tick_rate);
    game->rules = rules_start(
        game->match->room,
        &(RulesOptions){{game, take_request, take_line}, &game->script, "1", level, &game->pool, carry},
        &error);
    if (!game->rules) fail_msg("%s", error.message);
}

Scripted *scripted_open(const char *level, const char *mode, const char *settings,
                        const RoomOptions *options) {
    Scripted *game = calloc(1, sizeof *game);
    if (!game) abort();
    Error error;
    Json json = settings ? json_read_text("settings", settings, &error) : (Json){0};
    assert_int_equal(database_open(NULL, &game->database, &error), DATABASE_OK);
    game->match = fake_match_open(level, options, 1);
    game->match->data = game;
    game->match->after_tick = answer;
    if (!script_load(&game->script, mode, json, &error)) fail_msg("%s", error.message);
    json_free(json);
    start(game, level, NULL);
    return game;
}

void scripted_change_level(Scripted *game, const char *level) {
    rules_finish(game->rules, 0);
    while (!rules_are_over(game->rules))
        fake_match_run(game->match, 0.1);
    char *carry = rules_carry(game->rules) ? strdup(rules_carry(game->rules)) : NULL;
    rules_stop(game->rules);
    game->answer_count = 0;
    fake_match_change_level(game->match, fake_level_open(level, &game->match->room->options.tuning), NULL);
    start(game, level, carry);
    free(carry);
}

Scripted *scripted_yard(const char *source, const RoomOptions *options) {
    return scripted_open(scratch_text("yard.json", YARD), scratch_text("test.lua", source), NULL, options);
}

void scripted_close(Scripted *game) {
    rules_stop(game->rules);
    fake_match_destroy(game->match);
    script_free(&game->script);
    database_close(game->database);
    free(game);
}

Guest *scripted_join(Scripted *game, const char *name, double round_trip_ms) {
    Guest *guest = fake_match_join(game->match, link_of(round_trip_ms, 0, 0),
                                   &(gn_client_options){sizeof(gn_client_options), .name = name});
    fake_match_settle(game->match);
    return guest;
}

gn_value value_of(const Guest *guest, gn_id player, const char *name) {
    gn_value value = {sizeof value};
    if (!gn_client_get_value(guest->client, player, name, &value)) fail_msg("there is no value \"%s\"", name);
    return value;
}

uint32_t count_in(const char *text, const char *part) {
    uint32_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

#include "sim/local_mode.h"

#include <stdlib.h>
#include <string.h>

#define ENDLESS_SECONDS 1e9

struct Answer {
    Answer *next;
    uint32_t ticket;
    Bytes json;
    bool is_refused;
    Error refusal;
};

static void take_request(void *context, const RulesRequest *request) {
    LocalMode *mode = context;
    if (request->type != REQUEST_RECORD) {
        mode->host.request(mode->host.context, request);
        return;
    }
    Answer *answer = calloc(1, sizeof *answer);
    JsonWriter writer = {answer ? open_memstream(&answer->json.data, &answer->json.size) : NULL};
    if (!writer.out) abort();
    records_query(mode->database, &request->query, request->json, &writer);
    fclose(writer.out);
    answer->ticket = request->ticket;
    answer->is_refused = database_check(mode->database, &answer->refusal) != DATABASE_OK;
    if (answer->is_refused && !answer->ticket)
        mode->host.log(mode->host.context, true, answer->refusal.message);
    *mode->answers_end = answer;
    mode->answers_end = &answer->next;
}

static void take_line(void *context, bool is_error, const char *text) {
    const LocalMode *mode = context;
    mode->host.log(mode->host.context, is_error, text);
}

bool local_mode_open(LocalMode *mode, RulesHost host, Error *error) {
    *mode =
        (LocalMode){host, .pool = {.income = ENDLESS_SECONDS, .credit = ENDLESS_SECONDS, .unlimited = true},
                    .answers_end = &mode->answers};
    return database_open(NULL, &mode->database, error) == DATABASE_OK;
}

bool local_mode_start(LocalMode *mode, Room *room, const Script *script, const char *level_source,
                      Error *error) {
    mode->rules = rules_start(room,
                              &(RulesOptions){{mode, take_request, take_line},
                                              script,
                                              "1",
                                              level_source,
                                              &mode->pool,
                                              mode->carry,
                                              .is_repeatable = true},
                              error);
    return mode->rules != NULL;
}

void local_mode_tick(LocalMode *mode) {
    Answer *answer = mode->answers;
    mode->answers = NULL;
    mode->answers_end = &mode->answers;
    for (Answer *next; answer; answer = next) {
        next = answer->next;
        if (mode->rules)
            rules_answer(mode->rules, answer->ticket, answer->json.data,
                         answer->is_refused ? answer->refusal.message : NULL);
        bytes_free(&answer->json);
        free(answer);
    }
}

void local_mode_stop(LocalMode *mode) {
    enum { ROUNDS_OF_ANSWERS_MAX = 100 };

    if (!mode->rules) return;
    rules_finish(mode->rules, ENDLESS_SECONDS);
    for (int round = 0; round < ROUNDS_OF_ANSWERS_MAX && !rules_are_over(mode->rules); round++) {
        local_mode_tick(mode);
        rules_finish(mode->rules, ENDLESS_SECONDS);
    }
    rules_finish(mode->rules, 0);
    free(mode->carry);
    mode->carry = rules_carry(mode->rules) ? strdup(rules_carry(mode->rules)) : NULL;
    rules_stop(mode->rules);
    mode->rules = NULL;
    local_mode_tick(mode);
}

void local_mode_close(LocalMode *mode) {
    local_mode_stop(mode);
    local_mode_tick(mode);
    database_close(mode->database);
    free(mode->carry);
}

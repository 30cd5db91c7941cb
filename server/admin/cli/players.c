#include "admin/cli/players.h"

#include <stdlib.h>
#include <string.h>

#include "admin/cli/api_client.h"
#include "base/text.h"

enum { CANDIDATES_SHOWN = 4 };

typedef struct {
    const Command *command;
    bool for_ban;
    uint32_t count;
    NamedPlayer shown[CANDIDATES_SHOWN];
} Search;

static bool fits(const Search *search, Json player) {
    const Command *command = search->command;
    const char *word = command->words[0];
    char number[32];
    snprintf(number, sizeof number, "%.0f", number_of(player, "number"));
    bool any = !command->is_id && !command->is_number;
    return ((any || command->is_id) && strcmp(word, text_of(player, "player_id")) == 0) ||
           (any && strcmp(word, text_of(player, "name")) == 0) ||
           ((command->is_number || (any && !search->for_ban)) && strcmp(word, number) == 0);
}

// One id may have had several places.
static void consider(Search *search, Json player) {
    if (!fits(search, player) || strcmp(text_of(player, "transport"), "bot") == 0) return;
    NamedPlayer named = {(uint32_t)number_of(player, "number")};
    snprintf(named.id, sizeof named.id, "%s", text_of(player, "player_id"));
    snprintf(named.name, sizeof named.name, "%s", text_of(player, "name"));
    for (uint32_t i = 0; i < search->count && i < CANDIDATES_SHOWN; i++)
        if (strcmp(search->shown[i].id, named.id) == 0) return;
    if (search->count < CANDIDATES_SHOWN) search->shown[search->count] = named;
    search->count++;
}

static int refuse_as_ambiguous(Command *command, const Search *search) {
    char list[ERROR_SIZE] = "";
    for (uint32_t i = 0; i < search->count && i < CANDIDATES_SHOWN; i++)
        text_append(list, sizeof list, "%snumber %u, named \"%s\", with the id %s", i ? "; or " : "",
                    search->shown[i].number, search->shown[i].name, search->shown[i].id);
    return COMMAND_FAIL(command, EXIT_FAILURE,
                        "\"%s\" fits several players: %s%s. Say which, with --number NUMBER or --id ID",
                        command->words[0], list, search->count > CANDIDATES_SHOWN ? "; or others" : "");
}

int player_find(Command *command, bool for_ban, NamedPlayer *found) {
    Search search = {command, for_ban};
    int status = api_get(command, "status");
    if (status) return status;
    JSON_FOR_EACH (room, json_get(command->answer, "rooms"))
        JSON_FOR_EACH (player, json_get(room, "players"))
            consider(&search, player);
    if (for_ban) {
        status = api_get(command, "departures");
        if (status) return status;
        JSON_FOR_EACH (player, json_get(command->answer, "players"))
            consider(&search, player);
    }
    *found = search.shown[0];
    return search.count > 1 ? refuse_as_ambiguous(command, &search) : EXIT_SUCCESS;
}

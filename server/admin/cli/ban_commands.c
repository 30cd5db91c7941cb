// ban, unban and bans.
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "admin/admin_files.h"
#include "admin/cli/api_client.h"
#include "admin/cli/players.h"
#include "base/text.h"

typedef struct {
    char text[32];
} Date;

static Date expiry_of(Json ban) {
    Date date = {"never"};
    time_t expires = (time_t)number_of(ban, "expires");
    if (expires)
        strftime(date.text, sizeof date.text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&expires, &(struct tm){0}));
    return date;
}

static const char *target_of(Json ban) {
    return json_text(json_get(ban, "address"), text_of(ban, "player_id"));
}

// A mistyped address counts as one, so that the server refuses it instead of taking it for a player's id.
static bool names_an_address(const Command *command) {
    const char *who = command->words[0];
    bool is_ipv4 = !who[strspn(who, "0123456789./")] && strchr(who, '.');
    bool is_ipv6 = !who[strspn(who, "0123456789abcdefABCDEF:./")] && strchr(who, ':') != strrchr(who, ':');
    return command->is_address || (!command->is_id && !command->is_number && (is_ipv4 || is_ipv6));
}

static bool is_key_id(const char *word) {
    static const char PREFIX[] = "key-";
    return strncmp(word, PREFIX, strlen(PREFIX)) == 0 &&
           strspn(word + strlen(PREFIX), "0123456789abcdef") == 32 && strlen(word) == strlen(PREFIX) + 32;
}

// A player may take an address or another's id for their name, so a word that fits both is refused.
static int put_target(Command *command, JsonWriter *request) {
    const char *who = command->words[0];
    bool is_address = names_an_address(command);
    NamedPlayer player = {0};
    int status = command->is_id || command->is_address ? EXIT_SUCCESS : player_find(command, true, &player);
    if (status) return status;
    if (player.number && is_address)
        return COMMAND_FAIL(command, EXIT_FAILURE,
                            "\"%s\" is an address, and also fits the player with the id %s. Say which, with "
                            "--address ADDRESS or --id ID",
                            who, player.id);
    if (!player.number && !is_address && !command->is_id && !is_key_id(who))
        return COMMAND_FAIL(
            command, EXIT_FAILURE,
            "nobody who is here or left lately has the name or id \"%s\". To ban it as an id all "
            "the same, add --id",
            who);
    json_put_text(request, is_address ? "address" : "player_id", player.number ? player.id : who);
    return EXIT_SUCCESS;
}

int command_ban(Command *command) {
    JsonWriter *request = api_begin(command);
    if (command->reason) json_put_text(request, "reason", command->reason);
    int status = put_duration(command);
    if (!status) status = put_target(command, request);
    if (!status) status = api_post(command, "ban");
    if (status) return status;
    Json ban = json_get(command->answer, "ban");
    return api_report(command, "Banned the %s %s. Expires: %s. Players removed: %.0f.",
                      names_an_address(command) ? "address" : "player id", target_of(ban),
                      expiry_of(ban).text, number_of(command->answer, "removed"));
}

int command_unban(Command *command) {
    json_put_text(api_begin(command), names_an_address(command) ? "address" : "player_id", command->words[0]);
    int status = api_post(command, "unban");
    return status ? status : api_report(command, "Lifted the ban on %s.", command->words[0]);
}

static int list_bans(Command *command) {
    int status = api_get(command, "bans");
    if (status) return status;
    Json bans = json_get(command->answer, "bans");
    if (command->json || json_list(bans, 0, UINT32_MAX) == 0)
        return api_report(command, "There are no bans.");
    printf("%-38s  %-20s  REASON\n", "ADDRESS OR PLAYER ID", "EXPIRES");
    JSON_FOR_EACH (ban, bans) {
        api_report(command, "%-38s  %-20s  %s", target_of(ban), expiry_of(ban).text, text_of(ban, "reason"));
    }
    return EXIT_SUCCESS;
}

static int import_bans(Command *command, const char *path) {
    int status = api_post_file(command, "bans", path, BANS_JSON_BYTES_MAX);
    if (status) return status;
    Json answer = command->answer;
    return api_report(
        command,
        "Bans imported: %.0f. Merged with a shorter ban: %.0f. Skipped, as one lasts as long: %.0f. "
        "Expired: %.0f. Players removed: %.0f.",
        number_of(answer, "imported"), number_of(answer, "merged"), number_of(answer, "skipped"),
        number_of(answer, "expired"), number_of(answer, "removed"));
}

int command_bans(Command *command) {
    if (command->word_count == 2 && strcmp(command->words[0], "import") == 0)
        return import_bans(command, command->words[1]);
    if (command->word_count == 1 && strcmp(command->words[0], "export") == 0)
        command->json = true;
    else if (command->word_count)
        return COMMAND_FAIL(command, EXIT_BAD_INPUT,
                            "expected \"bans\", \"bans export\" or \"bans import FILE\"");
    return list_bans(command);
}

// Commands on the running match.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "admin/cli/api_client.h"
#include "admin/cli/players.h"
#include "base/text.h"

static void print_player(Json room, Json player) {
    char name[160], id[300];
    text_printable(name, sizeof name, text_of(player, "name"));
    text_printable(id, sizeof id, text_of(player, "player_id"));
    printf("%6.0f  %-4s  %-15s  %-9s  %4.0f ms  %3.0f%%  %-38s  %s%s%s\n", number_of(player, "number"),
           text_of(room, "name"), text_of(player, "address"), text_of(player, "transport"),
           number_of(player, "round_trip_ms"), 100 * number_of(player, "loss_ratio"), id, name,
           json_bool(json_get(player, "spectator"), false) ? " (spectating)" : "",
           strcmp(text_of(player, "state"), "away") == 0 ? " (away)" : "");
}

int command_status(Command *command) {
    int status = api_get(command, "status");
    if (status) return status;
    Json answer = command->answer;
    long minutes = (long)number_of(answer, "uptime_seconds") / 60;
    api_report(command, "Grapnel %s, up %ldh %02ldm, %s%s. Level %s at %.0f Hz.", text_of(answer, "version"),
               minutes / 60, minutes % 60,
               json_bool(json_get(answer, "healthy"), false) ? "healthy" : "NOT TICKING",
               json_bool(json_get(answer, "draining"), false) ? ", draining" : "",
               text_of(json_get(answer, "level"), "name"), number_of(answer, "tick_rate"));
    if (command->json) return EXIT_SUCCESS;
    printf("Players: %.0f of %.0f. Spectators: %.0f. Mean tick: %.2f ms. Overruns: %.0f.\n",
           number_of(answer, "players"), number_of(answer, "capacity"), number_of(answer, "spectators"),
           1000 * number_of(answer, "tick_seconds_total") / max_of(number_of(answer, "ticks"), 1),
           number_of(answer, "overruns"));
    JSON_FOR_EACH (reason, json_get(answer, "refusals")) {
        double count = json_number(reason, 0, INFINITY, 0);
        if (count > 0) printf("Refused as %s: %.0f\n", json_key(reason), count);
    }
    uint32_t listed = 0;
    JSON_FOR_EACH (room, json_get(answer, "rooms")) {
        JSON_FOR_EACH (player, json_get(room, "players")) {
            if (listed++ == 0)
                printf("\nNUMBER  ROOM  %-15s  TRANSPORT     PING  LOSS  %-38s  NAME\n", "ADDRESS",
                       "PLAYER ID");
            print_player(room, player);
        }
    }
    return EXIT_SUCCESS;
}

int command_kick(Command *command) {
    NamedPlayer player;
    int status = player_find(command, false, &player);
    if (status) return status;
    if (!player.number)
        return COMMAND_FAIL(command, EXIT_FAILURE, "no player has the number, id or name \"%s\"",
                            command->words[0]);
    json_put_number(api_begin(command), "number", player.number);
    status = api_post(command, "kick");
    return status ? status : api_report(command, "Kicked %s.", player.name);
}

int command_say(Command *command) {
    char text[4096] = "";
    for (uint32_t i = 0; i < command->word_count; i++)
        text_append(text, sizeof text, "%s%s", i ? " " : "", command->words[i]);
    json_put_text(api_begin(command), "text", text);
    int status = api_post(command, "say");
    return status ? status : api_report(command, "Said to every room.");
}

int command_level(Command *command) {
    // The server has a working folder of its own.
    const char *level = command->words[0];
    char path[2 * PATH_SIZE] = "";
    if (strpbrk(level, "./") && *level != '/' && !command->admin_host && getcwd(path, PATH_SIZE))
        text_append(path, sizeof path, "/");
    text_append(path, sizeof path, "%s", level);
    json_put_text(api_begin(command), "level", path);
    int status = api_post(command, "level");
    return status ? status
                  : api_report(command, "The level is now %s.",
                               text_of(json_get(command->answer, "level"), "name"));
}

int command_reload(Command *command) {
    api_begin(command);
    int status = api_post(command, "reload");
    return status ? status
                  : api_report(command, "Reloaded. The level is %s.",
                               text_of(json_get(command->answer, "level"), "name"));
}

int command_drain(Command *command) {
    api_begin(command);
    int status = api_post(command, "drain");
    return status ? status
                  : api_report(command,
                               "Draining: nobody new gets in, and the server exits when it is empty. Players "
                               "left: %.0f.",
                               number_of(command->answer, "players"));
}

int command_token(Command *command) {
    json_put_text(api_begin(command), "player_id", command->words[0]);
    if (command->room) json_put_text(&command->request, "room", command->room);
    int status = put_duration(command);
    if (!status) status = api_post(command, "token");
    return status ? status : api_report(command, "%s", text_of(command->answer, "token"));
}

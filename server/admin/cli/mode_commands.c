// records, events and message
#include <stdlib.h>
#include <string.h>

#include "admin/admin_files.h"
#include "admin/cli/api_client.h"
#include "base/json_copy.h"

int command_records(Command *command) {
    if (command->word_count == 2 && strcmp(command->words[0], "import") == 0) {
        int status = api_post_file(command, "records", command->words[1], RECORDS_JSON_BYTES_MAX);
        return status
                   ? status
                   : api_report(command, "Records imported: %.0f.", number_of(command->answer, "imported"));
    }
    if (command->word_count != 1 || strcmp(command->words[0], "export") != 0)
        return COMMAND_FAIL(command, EXIT_BAD_INPUT,
                            "expected \"records export\" or \"records import FILE\"");
    int status = api_get(command, "records");
    if (!status) fputs(command->answer_text.data, stdout);
    return status;
}

static void print_events(Json answer) {
    if (json_bool(json_get(answer, "restarted"), false))
        fputs("grapnel-admin: that event is from another database\n", stderr);
    if (number_of(answer, "missed") > 0)
        fprintf(stderr, "grapnel-admin: %.0f events are no longer kept\n", number_of(answer, "missed"));
    JSON_FOR_EACH (event, json_get(answer, "events")) {
        json_put_value(&(JsonWriter){stdout}, NULL, event);
    }
}

// It only looks, so the events still wait for a backend.
int command_events(Command *command) {
    char route[128];
    const char *after = command->word_count ? command->words[0] : "";
    if (after[strspn(after, "0123456789abcdef-")])
        return COMMAND_FAIL(command, EXIT_BAD_INPUT, "\"%.60s\" is not an event's id", after);
    do {
        snprintf(route, sizeof route, "events?peek=1&after=%.60s", after);
        int status = api_get(command, route);
        if (status) return status;
        print_events(command->answer);
        after = text_of(command->answer, "next");
    } while (fflush(stdout) == 0 && json_present(json_first(json_get(command->answer, "events"))));
    return EXIT_SUCCESS;
}

int command_message(Command *command) {
    JsonWriter *request = api_begin(command);
    json_put_text(request, "name", command->words[0]);
    if (command->room) json_put_text(request, "room", command->room);
    if (command->word_count > 1) {
        Json data = json_read_text("the data", command->words[1], &command->error);
        if (!json_present(data)) return EXIT_BAD_INPUT;
        json_put_value(request, "data", data);
        bool exact = json_check(data, &command->error);
        json_free(data);
        if (!exact) return EXIT_BAD_INPUT;
    }
    int status = api_post(command, "message");
    return status ? status : api_report(command, "Rooms told: %.0f.", number_of(command->answer, "rooms"));
}

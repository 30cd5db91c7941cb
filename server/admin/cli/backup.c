// Copies a data folder, but for its replays, whether or not a server is using it.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "admin/admin_files.h"
#include "admin/cli/api_client.h"
#include "store/data_dir.h"
#include "store/database.h"

static bool copy_secret(const char *from, const char *to, const char *name, Error *error) {
    uint8_t secret[KEY_BYTES];
    return secret_read(from, name, secret, error) && secret_write(to, name, secret, error);
}

int command_backup(Command *command) {
    const char *to = command->words[0];
    char from[PATH_SIZE], original[2 * PATH_SIZE], copy[2 * PATH_SIZE];
    Error *error = &command->error;
    if (!find_data_dir(command, from)) return EXIT_FAILURE;
    snprintf(original, sizeof original, "%s/" DATABASE_FILE_NAME, from);
    snprintf(copy, sizeof copy, "%s/" DATABASE_FILE_NAME, to);
    if (access(original, R_OK) != 0)
        return COMMAND_FAIL(command, EXIT_FAILURE,
                            "%s: %s. Run this as the server's user, and give its data folder with --data-dir",
                            original, strerror(errno));
    char key[2 * PATH_SIZE];
    snprintf(key, sizeof key, "%s/" SERVER_KEY_FILE, to);
    if (access(copy, F_OK) == 0 || access(key, F_OK) == 0)
        return COMMAND_FAIL(command, EXIT_BAD_INPUT, "%s holds a server's data already. Give a new folder",
                            to);
    char token[2 * PATH_SIZE];
    snprintf(token, sizeof token, "%s/" ADMIN_TOKEN_FILE, from);
    if (!data_dir_prepare(to, error) || !database_back_up(original, copy, error) ||
        !copy_secret(from, to, SERVER_KEY_FILE, error) ||
        (access(token, F_OK) == 0 && !copy_secret(from, to, ADMIN_TOKEN_FILE, error)))
        return EXIT_FAILURE;
    if (command->json)
        puts("{}");
    else
        api_report(command, "Backed up %s to %s.", from, to);
    return EXIT_SUCCESS;
}

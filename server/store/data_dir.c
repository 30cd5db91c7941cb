#include "store/data_dir.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool data_dir_default(char path[PATH_SIZE]) {
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && state[0]) return snprintf(path, PATH_SIZE, "%s/grapnel", state) < PATH_SIZE;
    return home && home[0] && snprintf(path, PATH_SIZE, "%s/.local/state/grapnel", home) < PATH_SIZE;
}

bool data_dir_prepare(const char *path, Error *error) {
    char part[PATH_SIZE];
    if (!path[0] || snprintf(part, sizeof part, "%s/", path) >= PATH_SIZE)
        return FAIL(error, "the data folder's name must have 1 to %d bytes", PATH_SIZE - 2);
    for (char *slash = part; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(part, S_IRWXU) != 0 && errno != EEXIST)
            return FAIL(error, "cannot make the data folder %s: %s", path, strerror(errno));
    }
    return access(part, W_OK) == 0 ||
           FAIL(error, "cannot write in the data folder %s: %s", path, strerror(errno));
}

bool secret_read(const char *folder, const char *name, uint8_t secret[KEY_BYTES], Error *error) {
    char path[2 * PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    Bytes bytes = {0};
    bool read = file_read(path, MEBIBYTE, &bytes, error) && bytes_to_text(&bytes, path, error);
    if (read) bytes.data[strcspn(bytes.data, " \n")] = '\0';
    if (read && !key_from_text(bytes.data, secret))
        read =
            FAIL(error, "%s: expected 64 hexadecimal digits. Restore it, or delete it to have a new one made",
                 path);
    bytes_free(&bytes);
    return read;
}

// It appears whole or not at all, and of two servers that start together the first one's stands.
static bool create(const char *path, const uint8_t secret[KEY_BYTES]) {
    char text[KEY_TEXT_SIZE], draft[2 * PATH_SIZE + 8];
    key_to_text(secret, text);
    text[KEY_TEXT_SIZE - 1] = '\n';
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    int file = mkstemp(draft);
    if (file < 0) return false;
    bool made = write(file, text, sizeof text) == sizeof text && fsync(file) == 0 &&
                // Some mounted volumes have no hard links.
                (link(draft, path) == 0 || errno == EEXIST || rename(draft, path) == 0);
    int cause = errno;
    close(file);
    unlink(draft);
    errno = cause;
    return made;
}

bool secret_write(const char *folder, const char *name, const uint8_t secret[KEY_BYTES], Error *error) {
    char path[2 * PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return access(path, F_OK) == 0 || create(path, secret) ||
           FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

bool secret_load(const char *folder, const char *name, uint8_t secret[KEY_BYTES], Error *error) {
    randombytes_buf(secret, KEY_BYTES);
    return secret_write(folder, name, secret, error) && secret_read(folder, name, secret, error);
}

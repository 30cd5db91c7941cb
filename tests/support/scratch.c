#include "support/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/check.h"

static char folder[] = "/tmp/grapnel-test-XXXXXX";
static char *paths[4096];
static size_t path_count;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    while (path_count > 0)
        free(paths[--path_count]);
}

const char *scratch_path(const char *name) {
    if (path_count == 0) {
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
    }
    for (size_t i = 0; i < path_count; i++)
        if (strcmp(paths[i] + sizeof folder, name) == 0) return paths[i];
    assert_true(path_count < COUNT_OF(paths));
    char *path;
    assert_true(asprintf(&path, "%s/%s", folder, name) > 0);
    for (char *slash = strchr(path + sizeof folder, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return paths[path_count++] = path;
}

const char *scratch_bytes(const char *name, const void *data, size_t size) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *scratch_text(const char *name, const char *text) {
    return scratch_bytes(name, text, strlen(text));
}

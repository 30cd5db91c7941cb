// Writes a target's seeds into a folder. They are made afresh because the wire format follows the code.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/targets.h"

typedef struct {
    const char *path;
    unsigned count;
} Folder;

static void write_seed(void *context, const uint8_t *bytes, size_t size) {
    Folder *folder = context;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%02u", folder->path, folder->count++);
    FILE *file = fopen(path, "wb");
    if (file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0) return;
    perror(path);
    exit(1);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("Usage: write_seeds TARGET FOLDER\n", stderr);
        return 2;
    }
    const FuzzTarget *target = fuzz_target_find(argv[1]);
    if (!target) return 2;
    target->make_seeds((SeedSink){&(Folder){argv[2]}, write_seed});
    return 0;
}

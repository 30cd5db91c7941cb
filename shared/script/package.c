#include "script/package.h"

#include <stdlib.h>
#include <string.h>

#include "world/ruleset.h"

static const char *after(const char *text) {
    return text + strlen(text) + 1;
}

static size_t count_ends(const char *bytes, size_t size) {
    size_t ends = 0;
    for (size_t i = 0; i < size; i++)
        ends += bytes[i] == '\0';
    return ends;
}

static const char *append(Package *package, const void *bytes, size_t size) {
    _Static_assert(SCRIPT_SOURCE_BYTES_MAX == 256 << 10, "the message states the limit");
    if (size > SCRIPT_SOURCE_BYTES_MAX - package->size)
        return "the files that a script loads may have at most 256 KiB together";
    char *grown = realloc(package->bytes, package->size + size);
    if (!grown) return "out of memory";
    package->bytes = grown;
    memcpy(grown + package->size, bytes, size);
    package->size += size;
    return count_ends(grown, package->size) > 2 * PACKAGE_FILES_MAX ? "a script may load at most 64 files"
                                                                    : NULL;
}

const char *package_copy(Package *package, const void *bytes, size_t size) {
    if (size == 0 || ((const char *)bytes)[size - 1] != '\0' || count_ends(bytes, size) % 2)
        return "it is not a list of files";
    return append(package, bytes, size);
}

const char *package_add(Package *package, const char *name, const char *text) {
    size_t size_before = package->size;
    const char *problem = append(package, name, strlen(name) + 1);
    if (!problem) problem = append(package, text, strlen(text) + 1);
    if (problem) package->size = size_before;
    return problem;
}

const char *package_find(const Package *package, const char *name) {
    for (const char *at = package->bytes; at && at < package->bytes + package->size; at = after(after(at)))
        if (strcmp(at, name) == 0) return after(at);
    return NULL;
}

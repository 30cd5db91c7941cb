#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file_journal.h"
#include "base/text.h"

static bool too_large(const char *path, size_t size_max, Error *error) {
    return FAIL(error, "%s: the file is over the limit of %zu MiB", path, size_max / MEBIBYTE);
}

static bool read_stream(FILE *stream, const char *path, size_t size_max, Bytes *bytes, Error *error) {
    struct stat status;
    if (fstat(fileno(stream), &status) != 0) return FAIL(error, "%s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode)) return FAIL(error, "%s: this is a folder, not a file", path);
    if ((uint64_t)status.st_size > size_max) return too_large(path, size_max, error);
    // A pipe has no size to go by, so the buffer can grow.
    for (size_t capacity = (size_t)status.st_size + 4096;; capacity *= 2) {
        if (capacity > size_max) capacity = size_max + 1;
        char *grown = realloc(bytes->data, capacity + 1);
        if (!grown) return FAIL(error, "%s: out of memory", path);
        bytes->data = grown;
        bytes->size += fread(grown + bytes->size, 1, capacity - bytes->size, stream);
        grown[bytes->size] = '\0';
        if (ferror(stream)) return FAIL(error, "%s: %s", path, strerror(errno));
        if (bytes->size > size_max) return too_large(path, size_max, error);
        if (bytes->size < capacity) return true;
    }
}

bool file_read(const char *path, size_t size_max, Bytes *bytes, Error *error) {
    static const char LFS_POINTER[] = "version https://git-lfs.";
    *bytes = (Bytes){0};
    journal_note(path);
    FILE *stream = fopen(path, "rb");
    if (!stream) return FAIL(error, "%s: cannot open: %s", path, strerror(errno));
    bool read = read_stream(stream, path, size_max, bytes, error);
    fclose(stream);
    if (read && strncmp(bytes->data, LFS_POINTER, strlen(LFS_POINTER)) == 0)
        read = FAIL(error, "%s: this is a Git LFS pointer, not the file itself; run \"git lfs pull\"", path);
    if (!read) bytes_free(bytes);
    return read;
}

typedef struct {
    size_t unit_size;
    bool big_endian;
} Encoding;

// Text starts with a byte order mark or with ASCII, and either shows the width and order of its units.
static Encoding detect_encoding(const Bytes *bytes) {
    const uint8_t *b = (const uint8_t *)bytes->data;
    if (bytes->size >= 4 && !b[0] && !b[1] && b[3]) return (Encoding){4, true};
    if (bytes->size >= 4 && b[0] && !b[2] && !b[3]) return (Encoding){4, false};
    if (bytes->size >= 2 && ((b[0] == 0xfe && b[1] == 0xff) || (!b[0] && b[1]))) return (Encoding){2, true};
    if (bytes->size >= 2 && ((b[0] == 0xff && b[1] == 0xfe) || (b[0] && !b[1]))) return (Encoding){2, false};
    return (Encoding){1, false};
}

static uint32_t unit_at(const Bytes *bytes, Encoding encoding, size_t index) {
    const uint8_t *first = (const uint8_t *)bytes->data + index * encoding.unit_size;
    uint32_t unit = 0;
    for (size_t i = 0; i < encoding.unit_size; i++)
        unit = unit << 8 | first[encoding.big_endian ? i : encoding.unit_size - 1 - i];
    return unit;
}

static bool convert_to_utf8(Bytes *bytes, Encoding encoding, const char *name, Error *error) {
    size_t count = bytes->size / encoding.unit_size;
    Bytes utf8 = {malloc(count * 4 + 1), 0};
    if (!utf8.data) return FAIL(error, "%s: out of memory", name);
    bool valid = bytes->size % encoding.unit_size == 0;
    for (size_t i = 0; valid && i < count; i++) {
        uint32_t code = unit_at(bytes, encoding, i);
        if (code >> 10 == 0x36 && i + 1 < count && unit_at(bytes, encoding, i + 1) >> 10 == 0x37)
            code = 0x10000 + ((code & 0x3ff) << 10 | (unit_at(bytes, encoding, ++i) & 0x3ff));
        valid = code <= 0x10ffff && (code < 0xd800 || code >= 0xe000);
        utf8.size += utf8_encode(utf8.data + utf8.size, code);
    }
    utf8.data[utf8.size] = '\0';
    bytes_free(bytes);
    *bytes = utf8;
    return valid || FAIL(error, "%s: this is not text, or is UTF-%zu that is cut short or damaged", name,
                         encoding.unit_size * 8);
}

bool bytes_to_text(Bytes *bytes, const char *name, Error *error) {
    Encoding encoding = detect_encoding(bytes);
    if (encoding.unit_size > 1 && !convert_to_utf8(bytes, encoding, name, error)) return false;
    char *text = bytes->data;
    size_t from = 0, to = 0;
    while (strncmp(text + from, "\xef\xbb\xbf", 3) == 0)
        from += 3;
    for (; from < bytes->size; from++) {
        if (text[from] == '\0') return FAIL(error, "%s: this is not a text file: it holds a zero byte", name);
        if (text[from] != '\r')
            text[to++] = text[from];
        else if (text[from + 1] != '\n')
            text[to++] = '\n';
    }
    text[to] = '\0';
    bytes->size = to;
    return true;
}

bool bytes_copy(Bytes *bytes, const void *data, size_t size, Error *error) {
    *bytes = (Bytes){calloc(size + 1, 1), size};
    if (!bytes->data) return FAIL(error, "out of memory");
    memcpy(bytes->data, data, size);
    return true;
}

void bytes_free(Bytes *bytes) {
    free(bytes->data);
    *bytes = (Bytes){0};
}

bool path_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

const char *path_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static void join(char *out, const char *folder, size_t folder_length, const char *reference, bool decode) {
    memcpy(out, folder, folder_length);
    out += folder_length;
    for (const char *at = reference; *at; at++) {
        char c = *at;
        if (decode && c == '%' && hex_digit(at[1]) >= 0 && hex_digit(at[2]) >= 0 &&
            strncmp(at, "%00", 3) != 0) {
            c = (char)(hex_digit(at[1]) * 16 + hex_digit(at[2]));
            at += 2;
        }
        *out++ = c == '\\' ? '/' : c;
    }
    *out = '\0';
}

bool path_resolve(char out[PATH_SIZE], const char *from, const char *reference) {
    size_t folder_length = reference[0] == '/' ? 0 : (size_t)(path_file_name(from) - from);
    if (folder_length + strlen(reference) >= PATH_SIZE) return false;
    char as_written[PATH_SIZE];
    join(as_written, from, folder_length, reference, false);
    join(out, from, folder_length, reference, true);
    if (access(out, F_OK) != 0 && access(as_written, F_OK) == 0)
        memcpy(out, as_written, strlen(as_written) + 1);
    return true;
}

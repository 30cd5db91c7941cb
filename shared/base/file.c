#include "base/file.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file_journal.h"
#include "base/text.h"
#include "math/scalar.h"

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

// NULL for UTF-8, with or without its mark.
static const char *marked_encoding(const Bytes *bytes) {
    static const struct {
        const char *mark, *encoding;
        size_t size;
    } MARKS[] = {{"\xff\xfe\0\0", "UTF-32LE", 4},
                 {"\0\0\xfe\xff", "UTF-32BE", 4},
                 {"\xff\xfe", "UTF-16LE", 2},
                 {"\xfe\xff", "UTF-16BE", 2}};

    for (size_t i = 0; i < COUNT_OF(MARKS); i++)
        if (bytes->size >= MARKS[i].size && memcmp(bytes->data, MARKS[i].mark, MARKS[i].size) == 0)
            return MARKS[i].encoding;
    return NULL;
}

static bool convert_to_utf8(Bytes *bytes, const char *encoding, const char *name, Error *error) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) return FAIL(error, "%s: iconv cannot read %s here", name, encoding);
    size_t left = bytes->size, room = 2 * left;
    char *in = bytes->data, *text = calloc(room + 1, 1), *out = text;
    bool valid = text && iconv(converter, &in, &left, &out, &room) != (size_t)-1;
    iconv_close(converter);
    if (!text) return FAIL(error, "%s: out of memory", name);
    bytes_free(bytes);
    *bytes = (Bytes){text, (size_t)(out - text)};
    return valid ||
           FAIL(error, "%s:%zu: this is %s that is cut short or damaged; save the file again as UTF-8", name,
                text_line_of(text, out), encoding);
}

bool bytes_to_text(Bytes *bytes, const char *name, Error *error) {
    const char *encoding = marked_encoding(bytes);
    if (encoding && !convert_to_utf8(bytes, encoding, name, error)) return false;
    char *text = bytes->data;
    size_t from = 0, to = 0;
    while (strncmp(text + from, "\xef\xbb\xbf", 3) == 0)
        from += 3;
    for (; from < bytes->size; from++) {
        if (text[from] == '\0')
            return FAIL(error,
                        "%s:%zu: a zero byte: this is not a text file, or is UTF-16 with no byte order mark; "
                        "save it as UTF-8",
                        name, text_line_of(text, text + to));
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
    size_t length = strlen(path), ending = strlen(extension);
    return length >= ending && strcasecmp(path + length - ending, extension) == 0;
}

const char *path_within(const char *folder, const char *path) {
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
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

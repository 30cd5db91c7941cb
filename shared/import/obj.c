// Wavefront OBJ. A face may name a vertex that comes after it, so vertices are read in a pass of their own.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "import/mesh_file.h"
#include "import/polygon.h"

// Statements about looks, grouping, points and curves: nothing that a player can stand on.
static const char *const IGNORED[] = {
    "vt",         "vn",        "vp",     "vc",    "vw",     "o",   "g",    "s",     "mg",       "usemtl",
    "mtllib",     "usemap",    "maplib", "l",     "p",      "t",   "lod",  "bevel", "c_interp", "d_interp",
    "shadow_obj", "trace_obj", "ctech",  "stech", "cstype", "deg", "bmat", "step",  "curv",     "curv2",
    "parm",       "trim",      "hole",   "scrv",  "sp",     "end", "con",  NULL,
};

typedef struct {
    const char *path;
    const MeshTarget *target;
    const char *at;
    size_t line;
    uint32_t first_vertex;  // in the builder
    uint32_t vertices_seen; // so far in this pass
    Error *error;
    PolygonCorner corners[POLYGON_CORNERS_MAX];
} ObjReader;

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

// The length of a backslash that continues a statement on the next line, newline included, or 0.
static size_t continuation(const char *at) {
    if (*at != '\\') return 0;
    size_t length = 1;
    while (is_blank(at[length]))
        length++;
    return at[length] == '\n' ? length + 1 : 0;
}

static bool ends_word(const char *at) {
    return !*at || *at == '\n' || *at == '#' || is_blank(*at) || continuation(at);
}

// Moves to the statement's next word, and says whether there is one.
static bool next_word(ObjReader *reader) {
    for (;; reader->line++) {
        while (is_blank(*reader->at))
            reader->at++;
        if (!continuation(reader->at)) return !ends_word(reader->at);
        reader->at += continuation(reader->at);
    }
}

static int word_length(const char *word) {
    int length = 0;
    while (length < 40 && !ends_word(word + length))
        length++;
    return length;
}

static bool read_vertex(ObjReader *reader) {
    double xyz[3] = {0};
    uint32_t count = 0;
    // A weight or a colour may follow the three coordinates.
    for (; next_word(reader); count++) {
        const char *word = reader->at;
        double value;
        if (!text_read_number(&reader->at, &value) || !ends_word(reader->at))
            return FAIL(reader->error, "expected a number, found \"%.*s\"%s", word_length(word), word,
                        *reader->at == ',' ? "; write decimals with a point, not a comma" : "");
        if (count < 3) xyz[count] = value;
    }
    if (count < 3 || count > 8)
        return FAIL(reader->error,
                    "a vertex has x, y and z, then at most a weight and a colour; found %" PRIu32 " numbers",
                    count);
    return target_vertex(reader->target, vec3(xyz[0], xyz[1], xyz[2]), reader->error);
}

// One of 7, 7/1, 7//2 and 7/1/2. A negative number counts back from the latest vertex.
static bool read_corner(ObjReader *reader, uint32_t *vertex) {
    const char *word = reader->at, *at = word + (*word == '-' || *word == '+');
    int64_t number = 0, count = reader->target->builder->source.geometry.vertex_count - reader->first_vertex;
    bool valid = is_digit(*at);
    for (; is_digit(*at); at++)
        if (number <= count) number = number * 10 + (*at - '0');
    if (*at == '/')
        while (*at == '/' || *at == '-' || is_digit(*at))
            at++;
    if (!valid || !ends_word(at))
        return FAIL(reader->error, "expected a vertex's number, such as 7 or 7/1/2, found \"%.*s\"",
                    word_length(word), word);
    int64_t index = *word == '-' ? reader->vertices_seen - number : number - 1;
    if (number == 0 || index < 0 || index >= count)
        return FAIL(reader->error,
                    "the index \"%.*s\" is out of range: vertices count from 1, and the file has %" PRId64,
                    word_length(word), word, count);
    reader->at = at;
    *vertex = reader->first_vertex + (uint32_t)index;
    return true;
}

static bool read_face(ObjReader *reader) {
    uint32_t count = 0;
    while (next_word(reader)) {
        if (count == POLYGON_CORNERS_MAX)
            return FAIL(reader->error, "a face may have only %d corners", POLYGON_CORNERS_MAX);
        if (!read_corner(reader, &reader->corners[count++].vertex)) return false;
    }
    if (count < 3)
        return FAIL(reader->error, "a face needs three corners or more%s",
                    *reader->at ? "" : "; the file is cut short");
    LevelBuilder *builder = reader->target->builder;
    if (!polygon_triangulate(reader->target, reader->corners, count))
        warn(&builder->warnings, "%s:%zu: the face crosses itself, so its triangles are a guess",
             reader->path, reader->line);
    return !builder->problem || FAIL(reader->error, "%s", builder->problem);
}

static bool read_statement(ObjReader *reader, bool faces) {
    char keyword[41] = "";
    int length = word_length(reader->at);
    memcpy(keyword, reader->at, (size_t)length);
    reader->at += length;
    if (strcmp(keyword, "v") == 0) {
        reader->vertices_seen++;
        return faces || read_vertex(reader);
    }
    if (strcmp(keyword, "f") == 0 || strcmp(keyword, "fo") == 0) return !faces || read_face(reader);
    if (faces || names_find(IGNORED, keyword) >= 0) return true;
    if (strcmp(keyword, "surf") == 0)
        return FAIL(reader->error, "free-form surfaces (\"surf\") are not supported; export polygons");
    return FAIL(reader->error, "unknown statement \"%s\"; expected v, f or another OBJ keyword", keyword);
}

static bool read_pass(ObjReader *reader, const char *text, bool faces) {
    reader->at = text;
    reader->vertices_seen = 0;
    for (reader->line = 1; *reader->at; reader->line++) {
        if (next_word(reader) && !read_statement(reader, faces))
            return FAIL(reader->error, "%s:%zu: %s", reader->path, reader->line, reader->error->message);
        while (next_word(reader))
            reader->at += word_length(reader->at);
        while (*reader->at && *reader->at++ != '\n')
            continue;
    }
    return true;
}

bool obj_read(const char *path, Bytes *bytes, const MeshTarget *target, Error *error) {
    if (!bytes_to_text(bytes, path, error)) return false;
    ObjReader *reader = calloc(1, sizeof *reader);
    if (!reader) return FAIL(error, "%s: out of memory", path);
    reader->path = path;
    reader->target = target;
    reader->first_vertex = target->builder->source.geometry.vertex_count;
    reader->error = error;
    bool read = read_pass(reader, bytes->data, false) && read_pass(reader, bytes->data, true);
    free(reader);
    return read;
}

// Strict reading of JSON that people write. Comments and trailing commas are allowed; duplicate keys are not.
//
// A document remembers the first thing wrong with it, as "file:line: key.path: what is allowed". A getter
// gives its fallback for a value that is absent or wrong, so a reader takes all that it wants and then asks
// json_check once.
#pragma once

#include "base/file.h"
#include "math/vec3.h"

#define JSON_FILE_SIZE_MAX (128 * MEBIBYTE)
#define JSON_VALUES_MAX 8000000 // in one document

typedef struct JsonDocument JsonDocument;

// A value in a document, or the absence of one. Valid until the document is freed.
typedef struct {
    JsonDocument *document;
    const struct cJSON *node;
} Json;

// Each gives the root, or an absent value on failure. `name` is the file's path, or what to call the text.
Json json_read_file(const char *path, Error *error);
Json json_read_text(const char *name, const char *text, Error *error);
// Takes the bytes, whether or not it succeeds.
Json json_read_bytes(const char *name, Bytes *bytes, Error *error);
// These take any value of the document, or a zeroed one.
void json_free(Json json);
bool json_failed(Json json);
// False, with the message, once anything in the document has been refused.
bool json_check(Json json, Error *error);
// For a document that is read again, after a refusal that depended on something outside it.
void json_forget_failure(Json json);
const char *json_file_name(Json json);

// Refuses a value that is present, naming its place.
void json_fail(Json json, const char *format, ...) PRINTF_LIKE(2, 3);
// The same as "expected ..., found ...".
void json_expected(Json json, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool json_present(Json json) {
    return json.node != NULL;
}

bool json_is_object(Json json);
bool json_is_list(Json json);
bool json_is_number(Json json);
bool json_is_text(Json json);
bool json_is_null(Json json);

// Whether it is one number, perhaps in quotes, where a list of them would do too.
static inline bool json_is_single(Json json) {
    return json_is_number(json) || json_is_text(json);
}

// Whether it is an object. Anything else that is present is refused.
bool json_object(Json json);
// The same, and refuses every key outside a list that ends with NULL.
bool json_object_of(Json json, const char *const *keys);
#define JSON_OBJECT_OF(json, ...) json_object_of(json, (const char *const[]){__VA_ARGS__, NULL})

// A member of an object. json_need refuses an object that lacks it.
Json json_get(Json object, const char *key);
Json json_need(Json object, const char *key);

// A list's length: 0 if it is absent or refused.
uint32_t json_list(Json json, uint32_t count_min, uint32_t count_max);

// The items of a list or the members of an object. Iteration stops once the document has failed.
Json json_first(Json parent);
Json json_next(Json item);
const char *json_key(Json member);
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared
#define JSON_FOR_EACH(item, parent)                                                                          \
    for (Json item = json_first(parent); json_present(item); item = json_next(item))
// NOLINTEND(bugprone-macro-parentheses)

// These three, and the lists of numbers, also take their value in quotes.
bool json_bool(Json json, bool fallback);
double json_number(Json json, double min, double max, double fallback);
int64_t json_integer(Json json, int64_t min, int64_t max, int64_t fallback);
const char *json_text(Json json, const char *fallback);
// The index in a list of names that ends with NULL. Letter case and spaces round it do not matter.
int json_choice(Json json, const char *const *choices, int fallback);
// A list of exactly `count` numbers. If it is absent, `values` is left alone and the result is false.
bool json_numbers(Json json, uint32_t count, double min, double max, double *values);
Vec3 json_vec3(Json json, double min, double max, Vec3 fallback);
// A number for all three axes, or one for each. 1 if it is absent.
Vec3 json_size(Json json, double min, double max);
// A file named relative to the document's own.
bool json_path(Json json, char path[PATH_SIZE]);

#include "support/check.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/json_writer.h"
#include "math/hash.h"
#include "support/scratch.h"

static void read_sample(Json root) {
    JSON_OBJECT_OF(root, "gravity", "boxes", "name", "count", "mode", "file");
    json_number(json_get(root, "gravity"), 0, 100, 0);
    json_integer(json_get(root, "count"), 1, 8, 1);
    json_choice(json_get(root, "mode"), (const char *const[]){"wrap", "release", NULL}, 0);
    json_path(json_get(root, "file"), (char[PATH_SIZE]){0});
    json_list(json_get(root, "boxes"), 0, 2);
    JSON_FOR_EACH (box, json_get(root, "boxes"))
        json_vec3(json_need(box, "size"), 0, 10, VEC3_ZERO);
}

TEST(each_mistake_is_named_with_its_place) {
    static const char *const CASES[][2] = {
        {"{\n\"gravty\": 1}", "a.json:2: gravty: unknown key; did you mean \"gravity\"?"},
        {"{\"colour\": 1}", "expected gravity, boxes, name, count, mode or file"},
        {"{\"name\": 1,\n/* two\nlines */ \"name\": 2}", "a.json:3: name: duplicate key"},
        {"{\"gravity\": \"9 m\"}", "gravity: expected a number from 0 to 100, found the text \"9 m\""},
        {"{\"gravity\": \"101\"}", "expected a number from 0 to 100, found"},
        {"{\"gravity\": \"\"}", "expected a number"},
        {"{\"gravity\": \"9,81\"}", "decimals take a point"},
        {"{\"count\": \"1.000\"}", "thousands take no separator"},
        {"{\"mode\": \"wrap ped\"}", "expected wrap or release"},
        {"{\"gravity\": 1e999}", "found inf"},
        {"{\"gravity\": null}", "found null"},
        {"{\n\n\"gravity\": 9,81}", "a.json:3: this is not JSON"},
        {"{\"gravity\": 9,81}", "decimal points and // comments (near: {\"gravity\": 9,81})"},
        {"{\"boxes\": [{\"size\": [1,5, 2, 3]}]}", "decimals take a point"},
        {"{\"boxes\": [{\"size\": [1,05, 2]}]}", "no leading zeros"},
        {"{\"boxes\": [{\"size\": [1, 1, 1]},\n{\"size\": [1,\n-2, 3]}]}",
         "a.json:3: boxes[1].size[1]: expected"},
        {"{\"boxes\": [{}]}", "boxes[0]: the key \"size\" is missing"},
        {"{\"boxes\": [1, 2, 3]}", "expected a list of 0 to 2 items, found a list of 3"},
        {"{\"count\": 1.5}", "a whole number from 1 to 8"},
        {"{\"mode\": \"warp\"}", "expected wrap or release"},
        {"{\"file\": \"art\\town.glb\"}", "a single backslash"},
        {"{\"file\": \"art\\city.glb\"}", "unknown escape"},
        {"{\"name\": \"a\\u0000b\"}", "not a character"},
        {"{\"name\": \"caf\xe9\"}", "not UTF-8"},
        {"{\"\\u001b[2J\": 1}", "\\x1b[2J: unknown key"},
        {"{\"file\": \"art\\users.glb\"}", "unknown escape"},
        {"{\"file\": \"art\\\\users.glb\", \"count\": 0}", "count: expected"},
        {"{\"boxes\": [{\"size\": [1, 1, 1],\n\"\\u0073ize\": 2}]}",
         "a.json:2: boxes[0].size: duplicate key"},
        {"{\"name\": [[], {}, \"[,\\\"\",],\n\"count\": 0}", "a.json:2: count: expected"},
        {"{\"boxes\": [1 2]}", "commas between items"},
        {"{\"count\": 1\n\"gravity\": 1}", "a.json:2: this is not JSON"},
        {"{\u201cname\u201d: 1}", "straight double quotes"},
        {"{\"count\": 1 # one\n}", "// comments (near: {\"count\": 1 # one)"},
        {"```json\n{}\n```", "(near: ```json)"},
        {"{\n  \"gravity\": NaN\n}", "(near: \"gravity\": NaN)"},
        {"{\"boxes\": [,]}", "not JSON"},
        {"{\"boxes\": [1,,]}", "not JSON"},
        {"{\"gravity\": 1} x", "not JSON"},
        {"{\n\"name\": \"a,\n\"count\": 1}", "a.json:2: this quote or comment is never closed"},
        {"{}\n/*/", "a.json:2: this quote or comment is never closed"},
        {"{\"gravity\": 1,\n", "a.json:2: the file is cut short"},
        {"[]", "expected an object"},
        {" \n", "the file is empty"},
        {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "only 64 deep"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Error error = {""};
        Json root = json_read_text("a.json", CASES[i][0], &error);
        read_sample(root);
        json_check(root, &error);
        assert_contains(error.message, CASES[i][1]);
        json_free(root);
    }
}

TEST(every_marked_encoding_gives_the_same_values) {
    static const char *const ENCODINGS[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"};
    char text[] =
        "\xef\xbb\xbf{ // note\r\n\"name\": \"도시 🏙 // /*,]\",\r\n\"at\": [1, 2.5, -3e1, /* z */],\r}";
    for (size_t i = 0; i < COUNT_OF(ENCODINGS); i++) {
        char encoded[1024], *in = text, *out = encoded;
        size_t in_left = strlen(in), out_left = sizeof encoded;
        iconv_t converter = iconv_open(ENCODINGS[i], "UTF-8");
        assert_int_equal(iconv(converter, &in, &in_left, &out, &out_left), 0);
        iconv_close(converter);
        Error error;
        Json root = json_read_file(scratch_bytes("encoded.json", encoded, (size_t)(out - encoded)), &error);
        assert_string_equal(json_text(json_get(root, "name"), ""), "도시 🏙 // /*,]");
        assert_vec3_near(json_vec3(json_get(root, "at"), -99, 99, VEC3_ZERO), vec3(1, 2.5, -30), 0);
        json_free(root);
    }
}

TEST(what_is_not_read_may_be_in_any_encoding) {
    Json root = json_read_text("a.json", "// caf\xe9\n[\xc2\xa0 7 /* \xff */, 1e-05]", &(Error){0});
    assert_int_equal(json_integer(json_first(root), 0, 9, 0), 7);
    json_free(root);
}

TEST(unusable_files_are_named) {
    const char *const cases[][2] = {
        {scratch_path("absent.json"), "absent.json: cannot open: No such file"},
        {scratch_path(""), "a folder"},
        {scratch_text("lfs.json", "version https://git-lfs.github.com/spec/v1\noid sha256:00\n"),
         "Git LFS pointer"},
        {scratch_bytes("binary.json", "{\"a\0\"", 5), "not a text file"},
        {scratch_bytes("cut.json", "\xff\xfe{\0}", 5), "UTF-16LE that is cut short"},
        {scratch_bytes("half.json", "\xfe\xff\0\n\xd8\0\0{", 8), "half.json:2: this is UTF-16BE that is"},
        {scratch_bytes("bare.json", "{\0}\0", 4), "UTF-16 with no byte order mark; save it as UTF-8"},
    };
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(json_present(json_read_file(cases[i][0], &error)));
        assert_contains(error.message, cases[i][1]);
    }
    Bytes bytes;
    char *large = calloc(MEBIBYTE + 1, 1);
    assert_false(file_read(scratch_bytes("large", large, MEBIBYTE + 1), MEBIBYTE, &bytes, &error));
    assert_contains(error.message, "over the limit of 1 MiB");
    free(large);
}

TEST(references_take_backslashes_and_percent_escapes) {
    char path[PATH_SIZE];
    assert_true(path_resolve(path, "maps/a.json", "art\\my%20town%EB%8F%84.glb"));
    assert_string_equal(path, "maps/art/my town도.glb");
    const char *literal = scratch_text("50%25.obj", "");
    assert_true(path_resolve(path, literal, "50%25.obj"));
    assert_string_equal(path, literal);
}

TEST(written_values_read_back_exactly) {
    char *text;
    size_t size;
    JsonWriter writer = {.out = open_memstream(&text, &size)};
    double numbers[1000], read[COUNT_OF(numbers)];
    Random random = {7};
    json_open_object(&writer, NULL);
    json_put_text(&writer, "say", "\"도\\\n\x1b\xff");
    json_put_number(&writer, "tenth", 0.1);
    json_put_number(&writer, "nan", NAN);
    json_open_list(&writer, "numbers");
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        json_put_number(&writer, NULL, numbers[i] = ldexp(random_between(&random, -1, 1), (int)i - 500));
    json_close_list(&writer);
    json_close_object(&writer);
    fclose(writer.out);
    assert_contains(
        text, "{\"say\": \"\\\"도\\\\\\u000a\\u001b\\ufffd\", \"tenth\": 0.1, \"nan\": null, \"numbers\": [");
    Error error;
    Json root = json_read_text("written", text, &error);
    assert_true(json_numbers(json_get(root, "numbers"), COUNT_OF(read), -1e300, 1e300, read));
    assert_memory_equal(read, numbers, sizeof read);
    json_free(root);
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mistake_is_named_with_its_place),
        cmocka_unit_test(every_marked_encoding_gives_the_same_values),
        cmocka_unit_test(what_is_not_read_may_be_in_any_encoding),
        cmocka_unit_test(unusable_files_are_named),
        cmocka_unit_test(references_take_backslashes_and_percent_escapes),
        cmocka_unit_test(written_values_read_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

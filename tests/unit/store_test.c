#include <arpa/inet.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "content/file.h"
#include "store/store.h"
#include "support/check.h"
#include "support/scratch.h"

#define SAMPLE SOURCE_DIR "/tests/samples/store_schema_1.db"

static Error error;

typedef struct {
    char folder[PATH_SIZE];
    const char *file;
} Place;

static Place place_named(const char *name) {
    Place place;
    snprintf(place.folder, sizeof place.folder, "%s/" STORE_FILE_NAME, name);
    place.file = scratch_path(place.folder);
    snprintf(place.folder, sizeof place.folder, "%.*s", (int)(path_file_name(place.file) - place.file - 1),
             place.file);
    return place;
}

static Bytes contents(const char *path) {
    Bytes bytes;
    assert_true(file_read(path, MEBIBYTE, &bytes, &error));
    return bytes;
}

static void overwrite(const char *path, Bytes bytes) {
    FILE *file = fopen(path, "wb");
    fwrite(bytes.data, 1, bytes.size, file);
    fclose(file);
    bytes_free(&bytes);
}

static Store *open_at(const char *folder) {
    Store *store = store_open(uv_default_loop(), folder, &error);
    if (!store) fail_msg("%s", error.message);
    return store;
}

static void finish(Store *store) {
    store_close(store);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

static Ban address_ban(const char *text) {
    Ban ban = {0};
    assert_true(ban_set_address(&ban, text));
    return ban;
}

static bool bans(const Store *store, const char *address, const char *player_id) {
    return store_is_banned(store, inet_addr(address), player_id, time(NULL));
}

static sqlite3 *run_sql(const char *path, const char *sql) {
    sqlite3 *sqlite;
    assert_int_equal(sqlite3_open(path, &sqlite), SQLITE_OK);
    assert_int_equal(sqlite3_exec(sqlite, sql, NULL, NULL, NULL), SQLITE_OK);
    return sqlite;
}

static void note_outcome(void *context, const char *failure) {
    error_set(context, "%s", failure ? failure : "saved");
}

TEST(a_ban_covers_its_range_or_its_player_until_it_expires) {
    Store *store = open_at(NULL);
    int64_t soon = time(NULL) + 1000;
    Ban list[] = {
        address_ban("203.0.113.77/25"), address_ban("198.51.100.9"), {.player_id = "ann", .expires = soon}};
    assert_true(store_ban(store, list, 3, &error));
    assert_true(bans(store, "203.0.113.0", NULL) && bans(store, "203.0.113.127", "bo"));
    assert_false(bans(store, "203.0.113.128", "") || bans(store, "198.51.100.8", "anna"));
    assert_true(bans(store, "198.51.100.9", NULL));
    assert_true(store_is_banned(store, 0, "ann", soon - 1));
    assert_false(store_is_banned(store, 0, "ann", soon));

    Ban inside = address_ban("203.0.113.5");
    assert_false(store_unban(store, &inside));
    assert_true(store_unban(store, &list[0]));
    assert_false(bans(store, "203.0.113.5", NULL));
    finish(store);

    const char *wrong[] = {"",           "1.2.3",     "1.2.3.4/", "1.2.3.4/33",
                           "1.2.3.4/-1", "1.2.3.256", "::1",      "1.2.3.4/8x"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(ban_set_address(&inside, wrong[i]));
}

TEST(a_change_is_in_the_file_by_the_time_that_its_caller_hears) {
    Place place = place_named("durable");
    Store *store = open_at(place.folder);
    Ban list[] = {{.player_id = "x'); DROP TABLE bans;--", .reason = "first"},
                  address_ban("10.0.0.0/8"),
                  {.player_id = "x'); DROP TABLE bans;--", .reason = "두 번째"}};
    Error outcome = {""};
    assert_true(store_ban(store, list, 3, &error));
    assert_true(store_spend_token(store, (uint8_t[NONCE_BYTES]){1}, time(NULL) + 1000));
    assert_true(store_spend_token(store, (uint8_t[NONCE_BYTES]){2}, time(NULL) - 1));
    assert_true(store_unban(store, &list[1]));
    store_save(store, note_outcome, &outcome);
    while (!outcome.message[0])
        uv_run(uv_default_loop(), UV_RUN_ONCE);
    assert_string_equal(outcome.message, "saved");

    Store *second = open_at(place.folder);
    assert_int_equal(store_bans(second)->count, 1);
    assert_string_equal(store_bans(second)->bans[0].reason, "두 번째");
    assert_string_equal(store_bans(store)->bans[0].reason, "두 번째");
    assert_true(store_token_is_spent(second, (uint8_t[NONCE_BYTES]){1}));
    assert_false(store_token_is_spent(second, (uint8_t[NONCE_BYTES]){2}));
    finish(second);
    finish(store);
}

TEST(a_write_that_fails_is_reported_and_the_ban_holds_meanwhile) {
    Place place = place_named("failing");
    Store *store = open_at(place.folder);
    sqlite3_close(run_sql(place.file,
                          "CREATE TRIGGER t BEFORE INSERT ON bans BEGIN SELECT RAISE(FAIL, 'no room'); END"));
    Error outcome = {""};
    assert_true(store_ban(store, &(Ban){.player_id = "ann"}, 1, &error));
    store_save(store, note_outcome, &outcome);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    assert_contains(outcome.message, "grapnel.db: no room");
    assert_true(bans(store, "10.0.0.1", "ann"));

    store_watch(store, note_outcome, &outcome);
    assert_true(store_spend_token(store, (uint8_t[NONCE_BYTES]){1}, time(NULL) + 1000));
    finish(store);
    assert_string_equal(outcome.message, "saved");
}

TEST(the_stored_sample_of_schema_1_opens) {
    Place place = place_named("sample");
    overwrite(place.file, contents(SAMPLE));
    Store *store = open_at(place.folder);
    assert_true(bans(store, "203.0.113.200", NULL) && bans(store, "10.0.0.1", "steam:42"));
    assert_false(bans(store, "198.51.100.9", NULL)); // it expired in 2001
    assert_string_equal(store_bans(store)->bans[0].reason, "flooding");
    assert_true(store_token_is_spent(store, (const uint8_t *)"0123456789abcdef"));
    finish(store);
}

static void assert_refused_and_untouched(const Place *place, const char *message) {
    Bytes before = contents(place->file);
    assert_null(store_open(uv_default_loop(), place->folder, &error));
    assert_contains(error.message, place->file);
    assert_contains(error.message, message);
    Bytes after = contents(place->file);
    assert_int_equal(after.size, before.size);
    assert_memory_equal(after.data, before.data, before.size);
    bytes_free(&before);
    bytes_free(&after);
}

TEST(a_newer_foreign_or_damaged_file_is_refused_and_left_untouched) {
    Place place = place_named("bad");
    const char *edits[][2] = {{"PRAGMA user_version = 99", "version 99"},
                              {"PRAGMA application_id = 7", "another program's"},
                              {"UPDATE bans SET target = 'nonsense' WHERE reason = 'flooding'", "nonsense"}};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        overwrite(place.file, contents(SAMPLE));
        sqlite3_close(run_sql(place.file, edits[i][0]));
        assert_refused_and_untouched(&place, edits[i][1]);
    }
    for (size_t at = 0; at <= 4096; at += 4096) { // the header, and then a table's page
        Bytes bytes = contents(SAMPLE);
        memset(bytes.data + at, 'x', 100);
        overwrite(place.file, bytes);
        assert_refused_and_untouched(&place, "Restore it from a backup");
    }
}

TEST(bans_beyond_the_limit_are_refused_whole) {
    Store *store = open_at(NULL);
    Ban *many = calloc(BANS_MAX + 1, sizeof *many);
    for (uint32_t i = 0; i <= BANS_MAX; i++)
        many[i] = (Ban){.network = i * 2654435761u, .prefix_bits = 32};
    assert_false(store_ban(store, many, BANS_MAX + 1, &error));
    assert_contains(error.message, "the limit is 50000");
    assert_int_equal(store_bans(store)->count, 0);
    assert_true(store_ban(store, many, BANS_MAX, &error));
    for (uint32_t i = 0; i <= BANS_MAX; i++)
        assert_int_equal(store_is_banned(store, htonl(many[i].network), NULL, 0), i < BANS_MAX);
    free(many);
    finish(store);
}

TEST(a_full_set_of_nonces_forgets_none_until_it_expires) {
    NonceSet set = {0};
    uint32_t nonce[4] = {0};
    for (; nonce[0] < NONCES_MAX; nonce[0]++)
        assert_true(nonce_set_add(&set, (uint8_t *)nonce, 100 + nonce[0] % 2, 50));
    assert_false(nonce_set_add(&set, (uint8_t *)nonce, 200, 100));
    assert_true(nonce_set_add(&set, (uint8_t *)nonce, 200, 101));
    for (nonce[0] = 0; nonce[0] < NONCES_MAX; nonce[0]++)
        assert_int_equal(nonce_set_has(&set, (uint8_t *)nonce), nonce[0] % 2);
    nonce_set_free(&set);
}

TEST(records_are_bounded_and_what_does_not_fit_changes_nothing) {
    static char value[RECORD_VALUE_MAX + 1];
    memset(value, '1', 4);
    for (int large = 0; large < 2; large++) {
        Store *store = store_open(NULL, NULL, &(Error){0});
        if (large) memset(value, '1', RECORD_VALUE_MAX);
        char key[16];
        uint32_t count = 0;
        do
            snprintf(key, sizeof key, "%08u", count++);
        while (store_put_records(store, (StoredRecord *[]){record_create(key, value)}, 1, &error));
        assert_non_null(strstr(error.message, "full"));
        assert_int_equal(store_records(store)->count,
                         large ? RECORDS_BYTES_MAX / (8 + RECORD_VALUE_MAX) : RECORDS_MAX);
        StoredRecord *batch[] = {record_create("00000000", "7"), record_create(key, value),
                                 record_create("z", value)};
        assert_false(store_put_records(store, batch, COUNT_OF(batch), &error));
        assert_string_equal(record_table_find(store_records(store), "00000000")->value, value);
        assert_true(store_put_records(store, (StoredRecord *[]){record_create("00000000", "7")}, 1, &error));
        store_close(store);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ban_covers_its_range_or_its_player_until_it_expires),
        cmocka_unit_test(a_change_is_in_the_file_by_the_time_that_its_caller_hears),
        cmocka_unit_test(a_write_that_fails_is_reported_and_the_ban_holds_meanwhile),
        cmocka_unit_test(the_stored_sample_of_schema_1_opens),
        cmocka_unit_test(a_newer_foreign_or_damaged_file_is_refused_and_left_untouched),
        cmocka_unit_test(bans_beyond_the_limit_are_refused_whole),
        cmocka_unit_test(a_full_set_of_nonces_forgets_none_until_it_expires),
        cmocka_unit_test(records_are_bounded_and_what_does_not_fit_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

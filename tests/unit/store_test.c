#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/file.h"
#include "math/hash.h"
#include "store/bans.h"
#include "store/events.h"
#include "store/records.h"
#include "store/spent_tokens.h"
#include "store/store.h"
#include "support/check.h"
#include "support/scratch.h"

#define SAMPLES SOURCE_DIR "/tests/samples/"

static Error error;

static Bytes contents(const char *path) {
    Bytes bytes;
    assert_true(file_read(path, MEBIBYTE, &bytes, &error));
    return bytes;
}

static const char *copy_of(const char *name, Bytes bytes) {
    const char *path = scratch_bytes(name, bytes.data, bytes.size);
    bytes_free(&bytes);
    return path;
}

static Database *open_at(const char *path) {
    Database *database;
    if (database_open(path, &database, &error) != DATABASE_OK) fail_msg("%s", error.message);
    return database;
}

static void finish(Database *database) {
    if (database_check(database, &error) != DATABASE_OK) fail_msg("%s", error.message);
    database_close(database);
}

static void assert_refused(Database *database, const char *message) {
    assert_int_equal(database_check(database, &error), DATABASE_REFUSED);
    assert_contains(error.message, message);
}

static sqlite3 *run_sql(const char *path, const char *sql) {
    sqlite3 *sqlite;
    assert_int_equal(sqlite3_open(path, &sqlite), SQLITE_OK);
    assert_int_equal(sqlite3_exec(sqlite, sql, NULL, NULL, NULL), SQLITE_OK);
    return sqlite;
}

// ---- Bans

static Ban address_ban(const char *text) {
    Ban ban = {0};
    assert_true(ban_set_address(&ban, text));
    return ban;
}

static bool bans(Database *database, const char *address, const char *player_id) {
    return bans_cover(database, inet_addr(address), player_id, time(NULL), &(Ban){0});
}

TEST(a_ban_covers_its_range_or_its_player_until_it_expires) {
    Database *database = open_at(NULL);
    int64_t soon = time(NULL) + 1000;
    Ban list[] = {address_ban("203.0.113.77/25"),
                  address_ban("198.51.100.9"),
                  {.player_id = "ann", .expires = soon},
                  {.player_id = "x'); DROP TABLE bans;--"}};
    assert_int_equal(bans_import(database, list, 4, time(NULL)).added, 4);
    assert_true(bans(database, "203.0.113.0", NULL) && bans(database, "203.0.113.127", "bo"));
    assert_false(bans(database, "203.0.113.128", "") || bans(database, "198.51.100.8", "anna"));
    assert_true(bans(database, "198.51.100.9", NULL) && bans(database, "10.0.0.1", list[3].player_id));
    assert_true(bans_cover(database, 0, "ann", soon - 1, &(Ban){0}));
    assert_false(bans_cover(database, 0, "ann", soon, &(Ban){0}));

    Ban inside = address_ban("203.0.113.5");
    assert_false(bans_lift(database, &inside, 0));
    assert_true(bans_lift(database, &list[0], 0));
    assert_false(bans(database, "203.0.113.5", NULL));
    finish(database);

    const char *wrong[] = {"",           "1.2.3",     "1.2.3.4/", "1.2.3.4/33",
                           "1.2.3.4/-1", "1.2.3.256", "::1",      "1.2.3.4/8x"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(ban_set_address(&inside, wrong[i]));
}

TEST(in_an_import_the_longer_ban_wins_and_each_row_is_counted_once) {
    Database *database = open_at(NULL);
    bans_impose(database, &(Ban){.player_id = "for good"}, 100);
    bans_impose(database, &(Ban){.player_id = "briefly", .expires = 200}, 100);
    Ban rows[] = {{.player_id = "for good", .expires = 900}, {.player_id = "briefly", .expires = 900},
                  {.player_id = "briefly", .expires = 300},  {.player_id = "over", .expires = 100},
                  {.player_id = "new", .expires = 300},      {.player_id = "new"}};
    BanCounts counts = bans_import(database, rows, COUNT_OF(rows), 100);
    assert_true(counts.added == 1 && counts.merged == 2 && counts.skipped == 2 && counts.expired == 1);
    assert_true(bans_cover(database, 0, "briefly", 899, &(Ban){0}) && bans_count(database, 900) == 2);
    finish(database);
}

TEST(bans_beyond_the_limit_are_refused) {
    Database *database = open_at(NULL);
    Ban *many = calloc(BANS_MAX, sizeof *many);
    for (uint32_t i = 0; i < BANS_MAX; i++)
        many[i] = (Ban){.network = i * 2654435761u, .prefix_bits = 32};
    sql_run(database, (Sql){"BEGIN"});
    assert_int_equal(bans_import(database, many, BANS_MAX, 0).added, BANS_MAX);
    assert_int_equal(database_check(database, &error), DATABASE_OK);
    bans_impose(database, &(Ban){.player_id = "one more"}, 0);
    assert_refused(database, "the limit is 50000");
    free(many);
    finish(database);
}

// ---- Records and events

static const char *ask(Database *database, RecordQuery query, const char *value) {
    static char answer[1024];
    JsonWriter writer = {fmemopen(answer, sizeof answer, "w")};
    records_query(database, &query, value, &writer);
    fclose(writer.out);
    answer[strcspn(answer, "\n")] = '\0';
    return answer;
}

TEST(arithmetic_in_sql_keeps_every_bit_and_refuses_to_round) {
    Database *database = open_at(NULL);
    Random random = {1};
    double sum = 0, least = INFINITY;
    for (int i = 0; i < 300; i++) {
        double number = random_between(&random, -1, 1) / 3;
        sum += number;
        least = min_of(least, number);
        assert_true(strtod(ask(database, (RecordQuery){RECORD_ADD, "sum", number}, ""), NULL) == sum);
        assert_true(strtod(ask(database, (RecordQuery){RECORD_MIN, "least", number}, ""), NULL) == least);
    }
    for (int i = 1; i <= 10; i++)
        ask(database, (RecordQuery){RECORD_ADD, "large", 1e15}, "");
    assert_refused(database, "\"large\" would reach 2^53");
    ask(database, (RecordQuery){RECORD_SET, "text"}, "\"7\"");
    ask(database, (RecordQuery){RECORD_MAX, "text", 1}, "");
    assert_refused(database, "\"text\" is not a number");
    finish(database);
}

TEST(records_are_bounded_in_count_and_in_bytes) {
    static char value[RECORD_VALUE_MAX + 1] = "1111";
    for (int large = 0; large < 2; large++) {
        Database *database = open_at(NULL);
        if (large) memset(value, '1', RECORD_VALUE_MAX);
        char key[16];
        uint32_t count = 0;
        sql_run(database, (Sql){"BEGIN"});
        do {
            snprintf(key, sizeof key, "%08u", count++);
            records_put(database, key, value);
            records_check_limits(database);
        } while (database_check(database, &error) == DATABASE_OK);
        assert_contains(error.message, "full");
        assert_int_equal(count - 1, large ? RECORDS_BYTES_MAX / (8 + RECORD_VALUE_MAX) : RECORDS_MAX);
        ask(database, (RecordQuery){RECORD_SET, "00000000"}, ""); // which makes room again
        finish(database);
    }
}

TEST(only_an_event_that_nobody_took_counts_as_dropped) {
    static char data[RECORD_VALUE_MAX] = "\"";
    memset(data + 1, 'x', sizeof data - 3);
    data[sizeof data - 2] = '"';
    Database *database = open_at(NULL);
    Emission emission = {0, "1", "race", "city", "big", data};
    int64_t dropped = 0;
    while (events_stream(database).dropped < 30) {
        dropped += events_add(database, &emission);
        if (events_stream(database).newest == 20) events_deliver(database, 10);
    }
    EventStream stream = events_stream(database);
    assert_int_equal(dropped, stream.dropped - 10);
    assert_in_range(events_waiting(&stream), EVENTS_BYTES_MAX / 4300, EVENTS_BYTES_MAX / 4096);

    char id[64], page[64] = "";
    snprintf(id, sizeof id, "%s-10", stream.name);
    EventCursor cursor;
    assert_true(event_cursor_read(&stream, id, 0, &cursor) && cursor.known);
    JsonWriter writer = {fmemopen(page, sizeof page - 1, "w")};
    events_write_page(database, cursor, &writer);
    fclose(writer.out);
    snprintf(id, sizeof id, "\"missed\": %d,", (int)dropped);
    assert_contains(page, id);
    finish(database);
}

// ---- The file

TEST(the_stored_sample_of_each_schema_opens_whole) {
    static const char *const SAME[] = {
        ("SELECT count(*) FROM (SELECT * FROM released.bans EXCEPT SELECT kind, target, reason, created, "
         "expires FROM main.bans)"),
        "SELECT count(*) FROM (SELECT * FROM released.records EXCEPT SELECT * FROM main.records)",
        "SELECT count(*) FROM (SELECT * FROM released.spent_tokens EXCEPT SELECT * FROM main.spent_tokens)",
        ("SELECT records != 3 OR record_bytes != (SELECT sum(length(hex(key)) + length(hex(value))) / 2"
         " FROM released.records) FROM totals")};
    Database *database = open_at(copy_of("2.db", contents(SAMPLES "store_schema_2.db")));
    const char *released = copy_of("released.db", contents(SAMPLES "store_schema_2.db"));
    sql_run(database, (Sql){"ATTACH ? AS released", {SQL_TEXT(released)}});
    for (size_t i = 0; i < COUNT_OF(SAME); i++)
        assert_int_equal(sql_run(database, (Sql){SAME[i]}), 0);
    finish(database);

    database = open_at(copy_of("3.db", contents(SAMPLES "store_schema_3.db")));
    EventStream stream = events_stream(database);
    assert_true(stream.newest == 2 && events_waiting(&stream) == 1 && bans(database, "10.0.0.1", "steam:42"));
    assert_string_equal(ask(database, (RecordQuery){RECORD_ADD, "wins/ada", 1}, ""), "4");
    finish(database);

    database = open_at(copy_of("4.db", contents(SAMPLES "store_schema_4.db")));
    assert_int_equal(sql_run(database, (Sql){"SELECT count(*) FROM bans WHERE name = 'ada'"}), 1);
    finish(database);
}

// The released sample has records alone.
static const char *released_with_bans(const char *name) {
    const char *path = copy_of(name, contents(SAMPLES "store_schema_2.db"));
    sqlite3_close(run_sql(
        path, "INSERT INTO bans VALUES ('address', '198.51.100.9', '', 1, 1000003600),"
              " ('address', '203.0.113.0/24', 'flooding', 1, 0), ('player', 'steam:42', '', 1, 32503680000);"
              "INSERT INTO spent_tokens VALUES (CAST('0123456789abcdef' AS BLOB), 32503680000)"));
    return path;
}

TEST(released_bans_and_spent_tokens_outlast_the_migration) {
    Database *database = open_at(released_with_bans("bans.db"));
    assert_true(bans(database, "203.0.113.200", NULL) && bans(database, "10.0.0.1", "steam:42"));
    assert_false(bans(database, "198.51.100.9", NULL)); // it expired in 2001
    assert_true(token_is_spent(database, (const uint8_t *)"0123456789abcdef"));
    finish(database);
}

TEST(spaces_round_an_id_count_neither_in_a_released_ban_nor_in_a_player) {
    const char *path = copy_of("spaces.db", contents(SAMPLES "store_schema_2.db"));
    sqlite3_close(run_sql(path,
                          "INSERT INTO bans VALUES ('player', ' ada', '', 1, 0), ('player', 'ada', '', 1, 9),"
                          " ('player', 'ada ', '', 1, 99)"));
    Database *database = open_at(path);
    assert_true(bans(database, "10.0.0.1", "ada") && bans(database, "10.0.0.1", "ada\t"));
    assert_true(bans_lift(database, &(Ban){.player_id = "ada"}, time(NULL)));
    assert_false(bans(database, "10.0.0.1", " ada"));
    finish(database);
}

static void assert_refused_and_untouched(const char *path, const char *message) {
    Bytes before = contents(path);
    Database *database;
    assert_int_equal(database_open(path, &database, &error), DATABASE_REFUSED);
    assert_contains(error.message, path);
    assert_contains(error.message, message);
    Bytes after = contents(path);
    assert_int_equal(after.size, before.size);
    assert_memory_equal(after.data, before.data, before.size);
    bytes_free(&before);
    bytes_free(&after);
}

TEST(a_newer_unreleased_foreign_or_damaged_file_is_refused_and_left_untouched) {
    const char *edits[][2] = {
        {"PRAGMA user_version = 99", "version 99"},
        {"DROP TABLE records; PRAGMA user_version = 1", "version 1, from before the first release"},
        {"PRAGMA application_id = 7", "another program's"},
        {"UPDATE bans SET target = 'nonsense' WHERE reason = 'flooding'", "nonsense"}};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const char *path = released_with_bans("bad.db");
        sqlite3_close(run_sql(path, edits[i][0]));
        assert_refused_and_untouched(path, edits[i][1]);
    }
    for (size_t at = 0; at <= 4096; at += 4096) { // the header, and then a table's page
        Bytes bytes = contents(SAMPLES "store_schema_2.db");
        memset(bytes.data + at, 'x', 100);
        assert_refused_and_untouched(copy_of("bad.db", bytes), "Restore it from a backup");
    }
}

// ---- The queue

typedef struct {
    StoreJob job;
    const char *key;
    Error outcome; // empty until it is done
} Addition;

static void run_addition(StoreJob *job, Database *database) {
    ask(database, (RecordQuery){RECORD_ADD, "all", 1}, "");
    if (((Addition *)job)->key) database_refuse(database, "not %s", ((Addition *)job)->key);
}

static void note_outcome(StoreJob *job, const char *refusal) {
    error_set(&((Addition *)job)->outcome, "%s", refusal ? refusal : "saved");
}

TEST(changes_wait_out_a_lock_and_a_refusal_undoes_only_its_own) {
    const char *path = scratch_text("queue/" DATABASE_FILE_NAME, "");
    Store *store;
    assert_int_equal(store_open(uv_default_loop(), scratch_path("queue"), NULL, NULL, &store, &error),
                     DATABASE_OK);
    sqlite3 *other = run_sql(path, "BEGIN IMMEDIATE");
    Addition additions[3] = {[1].key = "this"};
    for (size_t i = 0; i < COUNT_OF(additions); i++) {
        additions[i].job = (StoreJob){run_addition, note_outcome};
        store_submit(store, &additions[i].job);
    }
    while (store_health(store)->failures < 2)
        uv_run(uv_default_loop(), UV_RUN_ONCE);
    assert_contains(store_health(store)->trouble.message, "locked");
    assert_true(store_health(store)->unsaved == 3 && !additions[0].outcome.message[0]);
    sqlite3_close(other);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    assert_string_equal(additions[1].outcome.message, "not this");
    assert_string_equal(additions[2].outcome.message, "saved");
    assert_string_equal(ask(store_reader(store), (RecordQuery){RECORD_GET, "all"}, ""), "2");
    assert_true(store_health(store)->unsaved == 0 && !store_health(store)->trouble.message[0]);
    store_close(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ban_covers_its_range_or_its_player_until_it_expires),
        cmocka_unit_test(in_an_import_the_longer_ban_wins_and_each_row_is_counted_once),
        cmocka_unit_test(bans_beyond_the_limit_are_refused),
        cmocka_unit_test(arithmetic_in_sql_keeps_every_bit_and_refuses_to_round),
        cmocka_unit_test(records_are_bounded_in_count_and_in_bytes),
        cmocka_unit_test(only_an_event_that_nobody_took_counts_as_dropped),
        cmocka_unit_test(the_stored_sample_of_each_schema_opens_whole),
        cmocka_unit_test(released_bans_and_spent_tokens_outlast_the_migration),
        cmocka_unit_test(spaces_round_an_id_count_neither_in_a_released_ban_nor_in_a_player),
        cmocka_unit_test(a_newer_unreleased_foreign_or_damaged_file_is_refused_and_left_untouched),
        cmocka_unit_test(changes_wait_out_a_lock_and_a_refusal_undoes_only_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

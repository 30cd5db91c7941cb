// The web port with a certificate, as curl and OpenSSL's own client meet it.
#include "support/check.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/operated.h"
#include "support/scratch.h"
#include "support/tcp_client.h"

#define EC "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1"

// NAME.pem and NAME.key, for 127.0.0.1, under an intermediate and a root.
static void issue(const char *name, const char *key_type, int days) {
    shell("cd %s && exec 2>&1 && { [ -f root.pem ] || { "
          "openssl req -x509 " EC " -nodes -subj /CN=root -keyout root.key -out root.pem && "
          "openssl req -x509 " EC " -nodes -subj /CN=middle -keyout middle.key -out middle.pem "
          "-CA root.pem -CAkey root.key; }; } && "
          "openssl req %s -nodes -subj /CN=%s -addext subjectAltName=IP:127.0.0.1 -keyout %s.key -out "
          "request && "
          "openssl x509 -req -in request -copy_extensions copy -CA middle.pem -CAkey middle.key -days %d "
          "-out %s.pem && cat middle.pem >>%s.pem",
          scratch_path(""), key_type, name, name, days, name, name);
}

static void put_in_place(const char *certificate, const char *key) {
    shell("cd %s && cp %s.pem site.pem && cp %s.key site.key", scratch_path(""), certificate, key);
}

static const char *fetch(const Operated *server, const char *flags, const char *path) {
    return shell("curl -sS --noproxy '*' --cacert %s %s https://127.0.0.1:%u%s 2>&1",
                 scratch_path("root.pem"), flags, server->web_port, path);
}

static Operated *start(void) {
    char flags[1200];
    snprintf(flags, sizeof flags, "--game skyline --tls-cert %s/site.pem --tls-key %s/site.key",
             scratch_path(""), scratch_path(""));
    return operated_start("https", flags);
}

TEST(files_arrive_whole_and_a_request_in_the_clear_is_sent_on) {
    issue("first", EC, 1);
    put_in_place("first", "first");
    Operated *server = start();
    assert_true(has_logged(server, "play at https://"));
    char flags[600], path[100];
    snprintf(flags, sizeof flags, "-o %s", scratch_path("fetched"));
    const gn_client *client = operated_join(server, OVER_UDP, (gn_client_options){.spectator = true});
    AWAIT(server, gn_client_art(client)[0]);
    snprintf(path, sizeof path, "/art/%s.json", gn_client_art(client));
    const char *url = strstr(fetch(server, "", path), "\"url\": \"");
    assert_non_null(url);
    url += strlen("\"url\": \"");
    snprintf(path, sizeof path, "/%.*s", (int)strcspn(url, "\""), url);
    fetch(server, flags, path);
    assert_memory_equal(shell("sha256sum %s", scratch_path("fetched")), path + strlen("/art/"), 64);

    assert_contains(fetch(server, "-I", "/nothing"), "404");
    assert_contains(fetch(server, "-X POST", "/play"), "hashes");
    snprintf(path, sizeof path, "Location: https://127.0.0.1:%u/", server->web_port);
    assert_contains(shell("curl -si --noproxy '*' http://127.0.0.1:%u/", server->web_port), path);
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

TEST(a_renewal_is_taken_up_whatever_its_key_and_a_bad_one_is_not) {
    issue("first", EC, 1);
    issue("second", "-newkey rsa:2048", 2);
    put_in_place("first", "first");
    Operated *server = start();
    put_in_place("second", "first");
    AWAIT(server, has_logged(server, "kept the certificate in use"));
    assert_contains(fetch(server, "-vI", "/nothing"), "subject: CN=first");
    put_in_place("second", "second");
    AWAIT(server, has_logged(server, "took up the certificate"));
    assert_contains(fetch(server, "-vI", "/nothing"), "subject: CN=second");
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

TEST(a_handshake_that_has_failed_by_the_time_it_is_accepted_does_no_harm) {
    static const char BROKEN_HELLO[] = "\x16\x03\x01\x00\x04\x63\x00\x00\x00";
    issue("first", EC, 1);
    put_in_place("first", "first");
    Operated *server = start();
    for (int round = 0; round < 4; round++) {
        kill(server->process.pid, SIGSTOP);
        for (int i = 0; i < 4; i++) {
            int tcp = tcp_open(server->web_port, 1);
            assert_int_equal(write(tcp, BROKEN_HELLO, sizeof BROKEN_HELLO), sizeof BROKEN_HELLO);
            close(tcp);
        }
        kill(server->process.pid, SIGCONT);
        assert_contains(fetch(server, "-I", "/nothing"), "404");
    }
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

TEST(a_wrong_file_is_named_with_its_fault) {
    issue("good", EC, 1);
    issue("old", EC, -1);
    shell("cd %s && openssl pkey -in good.key -aes128 -passout pass:x -out locked.key && "
          "openssl x509 -in good.pem -outform der -out good.der && head -c -100 good.pem >cut.pem && "
          "cat good.key good.pem | sed 's/$/\\r/' >both.pem",
          scratch_path(""));
    static const char *const CASES[][3] = {
        {"both.pem", "both.pem", "The configuration is good"},
        {"old.pem", "old.key", "old.pem expired at 20"},
        {"good.pem", "old.key", "old.key is not the key of the first certificate in good.pem"},
        {"good.key", "good.pem", "good.key holds no certificate"},
        {"good.der", "good.key", "needs one in PEM"},
        {"cut.pem", "good.key", "damaged or cut short"},
        {"good.pem", "good.pem", "holds no private key"},
        {"good.pem", "locked.key", "has a passphrase"},
        {"good.pem", "missing.key", "missing.key"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        assert_contains(shell("cd %s; " PROGRAM_DIR
                              "/grapnel-server --check --level playground --tls-cert '%s' "
                              "--tls-key '%s' 2>&1 || true",
                              scratch_path(""), CASES[i][0], CASES[i][1]),
                        CASES[i][2]);
    assert_contains(shell(PROGRAM_DIR "/grapnel-server --check --tls-cert good.pem 2>&1 || true"),
                    "needs both");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_arrive_whole_and_a_request_in_the_clear_is_sent_on),
        cmocka_unit_test(a_renewal_is_taken_up_whatever_its_key_and_a_bad_one_is_not),
        cmocka_unit_test(a_handshake_that_has_failed_by_the_time_it_is_accepted_does_no_harm),
        cmocka_unit_test(a_wrong_file_is_named_with_its_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The downloads' shared rate, on a model of an uplink with a queue in front of it.
#include "support/check.h"

#include <string.h>

#include "math/hash.h"
#include "room/downloads.h"

#define TICK (1.0 / 60)

enum { CLIENTS_MAX = 48, LEVEL_BYTES = 3000000, REPORTS_MAX = 256 };

typedef struct {
    const char *name;
    uint32_t clients;
    double bytes_per_second, queue_seconds; // of the uplink
    double round_trip, jitter, loss;
    double first_client_bytes_per_second; // its own link's, or 0 for no limit
} Setting;

typedef struct {
    Download download;
    double free_at; // its own link
    double heard_at, longest_silence;
    double in_order_at;
    uint32_t first, count;

    struct {
        double due, delay;
        uint32_t bytes;
        bool probe_lost;
    } reports[REPORTS_MAX];
} Client;

static struct {
    Setting setting;
    Random random;
    double now, free_at;
    uint32_t pieces, pieces_dropped;
    Client clients[CLIENTS_MAX];
} model;

// Returns when it has left the uplink, or 0 if it was dropped.
static double carry(uint32_t size) {
    model.pieces++;
    bool overflows = model.free_at > model.now + model.setting.queue_seconds;
    model.pieces_dropped += overflows;
    if (!overflows) model.free_at = max_of(model.free_at, model.now) + size / model.setting.bytes_per_second;
    return overflows || random_between(&model.random, 0, 1) < model.setting.loss ? 0 : model.free_at;
}

static void send(Download *download, uint32_t size) {
    const Setting *setting = &model.setting;
    Client *client = (Client *)download;
    bool probe_leads = (client->first + client->count) % 2;
    double probe = 0;
    for (uint32_t done = 0; done < size; done += DOWNLOAD_PIECE_BYTES) {
        double left = carry(DOWNLOAD_PIECE_BYTES);
        if (left > 0 && client == model.clients && setting->first_client_bytes_per_second > 0)
            left = client->free_at =
                max_of(client->free_at, left) + DOWNLOAD_PIECE_BYTES / setting->first_client_bytes_per_second;
        if (done == 0 || !probe_leads) probe = left;
        client->in_order_at =
            max_of(client->in_order_at, left > 0 ? left : model.now + setting->round_trip + 0.1);
    }
    client->longest_silence = max_of(client->longest_silence, model.now - client->heard_at);
    client->heard_at = model.now;
    assert_true(client->count < REPORTS_MAX);
    uint32_t place = (client->first + client->count++) % REPORTS_MAX;
    client->reports[place].due = client->in_order_at + setting->round_trip + 0.015;
    client->reports[place].delay = probe - model.now + random_between(&model.random, 0, setting->jitter);
    client->reports[place].bytes = download->sent + size;
    client->reports[place].probe_lost = probe == 0;
}

static bool hear_from(Client *client) {
    for (; client->count && client->reports[client->first % REPORTS_MAX].due <= model.now; client->count--) {
        uint32_t place = client->first++ % REPORTS_MAX;
        download_confirm(&client->download, client->reports[place].bytes);
        download_note_probes(&client->download, 1, client->reports[place].probe_lost);
        if (!client->reports[place].probe_lost)
            download_note_delay(&client->download, client->reports[place].delay);
    }
    if (client->download.confirmed < LEVEL_BYTES) return false;
    download_stop(&client->download);
    return true;
}

typedef struct {
    double use;          // of the uplink, until the last with a good link has finished
    double queue, drops; // what a snapshot meets: the longest wait of 99 in 100, and the share lost
} Outcome;

static Outcome run(Setting setting) {
    enum { BUCKETS = 300 };

    memset(&model, 0, sizeof model);
    model.setting = setting;
    Downloads downloads = {0};
    for (uint32_t i = 0; i < setting.clients; i++) {
        model.clients[i].download = (Download){send, LEVEL_BYTES, 60 << 10};
        download_start(&downloads, &model.clients[i].download);
    }
    uint32_t waits[BUCKETS] = {0}, ticks = 0, slow = setting.first_client_bytes_per_second > 0;
    for (uint32_t finished = 0; finished < setting.clients - slow; ticks++) {
        model.now += TICK;
        finished = 0;
        for (uint32_t i = 0; i < setting.clients; i++)
            finished += hear_from(&model.clients[i]) && i >= slow;
        waits[(int)clamp(1000 * (model.free_at - model.now), 0, BUCKETS - 1)]++;
        downloads_send(&downloads, model.now);
    }
    Outcome outcome = {(double)LEVEL_BYTES * (setting.clients - slow) / setting.bytes_per_second / model.now,
                       .drops = (double)model.pieces_dropped / model.pieces};
    for (uint32_t bucket = 0, seen = 0; (seen += waits[bucket]) < 0.99 * ticks; bucket++)
        outcome.queue = bucket + 1;
    for (uint32_t i = 0; i < setting.clients; i++)
        assert_between(model.clients[i].longest_silence, 0, 2.5);
    print_message("%-16s %3.0f%% used, queue %2.0f ms, %.1f%% dropped\n", setting.name, 100 * outcome.use,
                  outcome.queue, 100 * outcome.drops);
    return outcome;
}

TEST(downloads_use_most_of_an_uplink_and_keep_its_queue_short) {
    static const Setting SETTINGS[] = {
        {"a crowd", 48, 2.5e6, 0.2, 0.04},
        {"a thin uplink", 8, 0.25e6, 0.5, 0.04},
        {"far away", 48, 2.5e6, 0.2, 0.15},
        {"jitter and loss", 48, 2.5e6, 0.2, 0.04, 0.03, 0.05},
        {"one slow client", 8, 2.5e6, 0.2, 0.04, .first_client_bytes_per_second = 20000},
    };
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        Outcome outcome = run(SETTINGS[i]);
        assert_between(outcome.use, 0.6, 1);
        assert_between(outcome.queue, 0, 29);
    }
}

TEST(downloads_back_off_from_an_uplink_that_drops_rather_than_queues) {
    Outcome outcome = run((Setting){"a short queue", 48, 2.5e6, 0.008, 0.04});
    assert_between(outcome.use, 0.3, 1);
    assert_between(outcome.drops, 0, 0.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(downloads_use_most_of_an_uplink_and_keep_its_queue_short),
        cmocka_unit_test(downloads_back_off_from_an_uplink_that_drops_rather_than_queues),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

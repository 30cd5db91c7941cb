#include "room/downloads.h"

#include "math/scalar.h"

#define RATE_START 262144.0
#define RATE_MIN 65536.0
#define BURST_SECONDS 0.06 // of the rate, which covers the longest tick
#define IDLE_SECONDS 5.0   // after which what was learnt of the uplink is stale
#define REVIEW_SECONDS 0.045

// Growth is a share of the rate each second: gentle where the last queue began, and brisk once that is past.
#define GROWTH_MIN 0.1
#define GROWTH_MAX 0.8
#define GENTLE_SECONDS 3.0
#define CUT 0.88
#define SECONDS_BETWEEN_CUTS 0.29

#define QUEUE_SECONDS_MAX 0.004
#define OWN_QUEUE_SECONDS_MAX 0.1
#define EXTRA_LOSS_MAX 0.06
// A queue that outlasts several cuts is not the downloads' doing. Each further cut takes a share of it for
// the new normal.
#define CUTS_BEFORE_FORGIVING 4
#define FORGIVENESS 0.5
#define CLOCK_DRIFT 0.002

#define KEEPALIVE_SECONDS 2.0

// How many probes the recent loss is the mean of, and the usual loss.
#define RECENT_PROBES 100.0
#define USUAL_PROBES 4000.0

enum { TURNS = 8, WINDOW_MIN = 4 * DOWNLOAD_PIECE_BYTES, KEEPALIVE_BYTES = 64 };

void download_start(Downloads *downloads, Download *download) {
    Download **end = &downloads->first;
    while (*end)
        end = &(*end)->next;
    *end = download;
    download->shared = downloads;
    download->window = download->window_max;
    download->sent_at = downloads->now;
}

void download_stop(Download *download) {
    if (!download->shared) return;
    Download **place = &download->shared->first;
    while (*place != download)
        place = &(*place)->next;
    *place = download->next;
    download->shared = NULL;
}

// A client may claim more than can have reached it.
void download_confirm(Download *download, uint32_t bytes) {
    uint32_t before = download->confirmed;
    download->confirmed = (uint32_t)clamp(bytes, before, download->sent);
    if (download->shared) download->shared->arrived += download->confirmed - before;
}

void download_note_delay(Download *download, double seconds) {
    download->sample = download->has_sample ? min_of(download->sample, seconds) : seconds;
    download->has_sample = true;
}

void download_note_probes(Download *download, uint32_t sent, uint32_t lost) {
    download->probes += sent;
    download->probes_lost += lost;
}

// ---- The rate

// Returns whether its client sees a queue.
static bool review_one(Download *download) {
    if (!download->has_base) download->base = download->last = download->sample;
    download->has_base = true;
    download->noise = lerp(download->noise, fabs(download->sample - download->last), 1.0 / 16);
    download->last = download->sample;
    double queue = download->sample - download->base;
    download->base += queue < 0 ? queue / 2 : CLOCK_DRIFT * REVIEW_SECONDS;
    bool is_choked = queue > OWN_QUEUE_SECONDS_MAX || 2 * download->probes_lost > download->probes;
    download->window = clamp(download->window * (is_choked ? 0.7 : 1.1), WINDOW_MIN, download->window_max);
    return queue > QUEUE_SECONDS_MAX + 2 * download->noise;
}

// No one client's word weighs much.
static void note_loss(Downloads *downloads, const Download *download) {
    double loss = (double)download->probes_lost / download->probes, weight = min_of(download->probes, 10);
    downloads->probes += weight;
    downloads->loss = lerp(downloads->loss, loss, weight / min_of(downloads->probes, RECENT_PROBES));
    downloads->usual_loss =
        lerp(downloads->usual_loss, loss, weight / min_of(downloads->probes, USUAL_PROBES));
}

// What arrives while there is a queue is what the uplink carries.
static void cut(Downloads *downloads) {
    downloads->rate =
        max_of(CUT * clamp(downloads->arriving, downloads->rate / 2, downloads->rate), RATE_MIN);
    downloads->cut_at = downloads->now;
    if (++downloads->cuts <= CUTS_BEFORE_FORGIVING) return;
    for (Download *download = downloads->first; download; download = download->next)
        download->base = lerp(download->base, max_of(download->last, download->base), FORGIVENESS);
}

static void review(Downloads *downloads) {
    uint32_t heard = 0, queued = 0;
    for (Download *download = downloads->first; download; download = download->next) {
        if (!download->has_sample) continue;
        heard++;
        queued += review_one(download);
        if (download->probes) note_loss(downloads, download);
        download->has_sample = false;
        download->probes = download->probes_lost = 0;
    }
    double passed = downloads->now - downloads->reviewed_at, calm = downloads->now - downloads->cut_at;
    downloads->arriving = lerp(downloads->arriving, downloads->arrived / passed, 0.4);
    if (2 * queued > heard || (heard && downloads->loss > downloads->usual_loss + EXTRA_LOSS_MAX)) {
        if (calm >= SECONDS_BETWEEN_CUTS) cut(downloads);
    } else if (heard) {
        double growth = lerp(GROWTH_MIN, GROWTH_MAX, clamp(calm / GENTLE_SECONDS - 1, 0, 1));
        if (downloads->was_short) downloads->rate *= 1 + growth * min_of(passed, 2 * REVIEW_SECONDS);
        downloads->cuts = 0;
    }
    downloads->reviewed_at = downloads->now;
    downloads->arrived = 0;
    downloads->was_short = false;
}

// ---- Turns

// Whole pieces, but for the last.
static uint32_t room_for(const Download *download, double bytes_max) {
    double open = min_of(download->window - (download->sent - download->confirmed), bytes_max);
    return (uint32_t)clamp(floor(open / DOWNLOAD_PIECE_BYTES) * DOWNLOAD_PIECE_BYTES, 0,
                           download->size - download->sent);
}

static void give(Downloads *downloads, Download *download, uint32_t size) {
    download->send(download, size);
    download->sent += size;
    download->sent_at = downloads->now;
    downloads->allowance -= size;
}

static void take_turns(Downloads *downloads) {
    uint32_t wanting = 0;
    for (Download *download = downloads->first; download && wanting < TURNS; download = download->next)
        wanting += room_for(download, INFINITY) > 0;
    for (Download *download = downloads->first; download && downloads->allowance > 0;
         download = download->next) {
        if (!room_for(download, INFINITY)) continue;
        give(downloads, download, room_for(download, downloads->allowance / wanting + DOWNLOAD_PIECE_BYTES));
        if (wanting > 1) wanting--;
    }
}

bool downloads_send(Downloads *downloads, double now) {
    double passed = min_of(now - downloads->now, BURST_SECONDS);
    downloads->now = now;
    if (!downloads->first) return false;
    if (downloads->rate == 0 || now - downloads->used_at > IDLE_SECONDS)
        *downloads = (Downloads){downloads->first, now, now, now - 2 * GENTLE_SECONDS, .rate = RATE_START};
    downloads->used_at = now;
    if (now - downloads->reviewed_at >= REVIEW_SECONDS) review(downloads);

    // What is not used now is not saved up, or it would leave in one burst.
    downloads->allowance = min_of(downloads->allowance, 0) + downloads->rate * passed;
    double allowed = downloads->allowance;
    take_turns(downloads);
    for (Download *download = downloads->first; download; download = download->next) {
        if (!room_for(download, INFINITY)) continue;
        downloads->was_short = true;
        download->waited += passed;
        // One that waits its turn hears enough not to give up.
        if (now - download->sent_at >= KEEPALIVE_SECONDS && download->confirmed == download->sent)
            give(downloads, download, (uint32_t)min_of(download->size - download->sent, KEEPALIVE_BYTES));
    }
    return downloads->allowance < allowed;
}

// The levels that one thread is sending, and the share of the uplink that they may take.
//
// Nobody knows the uplink's speed, and snapshots must not queue behind a level. So the downloads share one
// rate, which grows until most of their clients see a queue begin, or more loss than before, and then backs
// off far enough for the queue to drain. Delays are one-way and on two clocks, so only their changes count.
// The oldest downloads go first. Each also has a window, which keeps a slow client from costing the others.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { DOWNLOAD_PIECE_BYTES = 1100 };

typedef struct Downloads Downloads;
typedef struct Download Download;

// Its owner sets the first three, and zeroes the rest.
struct Download {
    // The next bytes, from `sent` on.
    void (*send)(Download *download, uint32_t size);
    uint32_t size, window_max;

    Downloads *shared; // NULL unless it is under way
    Download *next;
    uint32_t sent, confirmed;
    double window;
    double sent_at;
    double waited; // seconds in which its client could have taken more

    bool has_base, has_sample;
    double sample;            // the least delay since the last review
    double base, last, noise; // the delay with no queue; the last sample; how much those differ anyway
    uint32_t probes, probes_lost;
};

// Zeroed, it is ready. Times are seconds.
struct Downloads {
    Download *first;
    double now, reviewed_at, cut_at, used_at;
    double rate, allowance;   // bytes a second, and bytes
    double arrived, arriving; // bytes since the last review, and bytes a second of late
    bool was_short;           // of allowance, since the last review
    uint32_t cuts;            // in a row
    double probes, loss, usual_loss;
};

void download_start(Downloads *downloads, Download *download);
// Safe to repeat.
void download_stop(Download *download);

// What its client has reported. A probe is anything whose loss can be counted.
void download_confirm(Download *download, uint32_t bytes);
void download_note_delay(Download *download, double seconds);
void download_note_probes(Download *download, uint32_t sent, uint32_t lost);

// Often, such as once a tick. Returns whether it sent anything.
bool downloads_send(Downloads *downloads, double now);

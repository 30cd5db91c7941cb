// Inside a worker. Only its own files include this.
#pragma once

#include "room/load_gauge.h"
#include "worker/room_set.h"
#include "worker/ticker.h"
#include "worker/worker.h"

// A link whose socket the front holds.
typedef struct {
    Link link;
    Worker *worker;
    LinkId id;
} RelayedLink;

struct Worker {
    WorkerOptions options;
    uint32_t tick_rate;
    UdpAddress address;
    Mailbox *mailbox;
    uv_thread_t thread;
    bool started;

    // The rest is its own thread's, once it has started.
    uv_loop_t loop;
    Ticker ticker;
    bool stopping, is_draining; // each waits for the scripts to end
    Downloads downloads;
    LoadGauge load;
    Gateway *gateway;
    RoomSet *rooms;
    RelayedLink *relayed; // by slot
    WorkerStatus *status; // which keeps the counters
    uint64_t refusals_quiet_until_ns;
};

// worker.c
void worker_pass_notice(void *context, const Notice *notice);

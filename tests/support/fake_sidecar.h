// A stand-in for Agones' sidecar, on a free loopback port. It answers only while the test serves it, and it
// fails the test on a call that the real one would refuse, or that would harm a fleet.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint16_t port;
    int listener;

    // The test may change these.
    char state[16];
    bool has_counter;
    bool flaky;             // every other call on each path goes wrong, each time in another way
    bool frozen;            // it takes calls and never answers
    bool allocates_at_once; // an allocator is waiting for /ready
    bool deleted;           // the GameServer is on its way out, so its state is no longer written
    long count, capacity;

    char key[65], queued_key[65];
    int last_allocated;
    // Changes are queued, and written a few looks later. A negative number is no change.
    long queued_count, queued_capacity;
    int counter_due, shutdown_due;
    int calls[8];
    int healths, looks, readies, allocations, shutdowns;
    int held[64], held_count;
} FakeSidecar;

// It holds its port, but refuses connections until it is started.
FakeSidecar fake_sidecar_create(void);
void fake_sidecar_start(FakeSidecar *sidecar);
void fake_sidecar_destroy(FakeSidecar *sidecar);

// What an allocator does. To a server that is allocated already, it changes only an annotation.
void fake_sidecar_allocate(FakeSidecar *sidecar);

// Answers a call, if one comes within 10 ms.
void fake_sidecar_serve(FakeSidecar *sidecar);

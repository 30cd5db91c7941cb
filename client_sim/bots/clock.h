#pragma once

// Seconds on the steady clock that the swarm runs by.
double swarm_clock(void);
// Returns early if a signal arrives.
void swarm_sleep_until(double time);
// The CPU time that this thread has used.
double swarm_thread_seconds(void);

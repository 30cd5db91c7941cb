// ENet reads the wall clock, except on Windows. A jump ahead would time a connection out, and a jump back
// would put off its resends.
#pragma once

// Takes any such jump back out of ENet's clock. Call it before ENet reads the time, from any thread.
void udp_clock_steady(void);

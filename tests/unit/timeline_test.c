#include "support/check.h"

#include "timeline.h"

// The server's tick is the local one, and each report takes two frames. The first input alone was held up.
TEST(a_clock_comes_back_from_one_wild_report) {
    for (uint64_t frame_ticks = 1; frame_ticks <= 5; frame_ticks++) {
        Timeline timeline;
        uint64_t now = 1000;
        timeline_start(&timeline, (double)now, now, 0, 10);
        uint64_t sent = (uint64_t)timeline.present, first = sent, reported = sent;
        timeline_note_input(&timeline, sent);
        timeline_note_arrival(&timeline, sent, -250);
        for (now += frame_ticks; now < 2000; now += frame_ticks) {
            timeline_note_snapshot(&timeline, (double)now, now);
            if (reported != first)
                timeline_note_arrival(&timeline, reported, (int32_t)(reported - (now - 2 * frame_ticks)));
            reported = sent;
            timeline_advance(&timeline, (double)now);
            while ((double)sent < timeline.present)
                timeline_note_input(&timeline, ++sent);
        }
        assert_between(timeline.present - timeline.local, 0, 10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_clock_comes_back_from_one_wild_report)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

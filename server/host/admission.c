// A caller's way into a room.
#include <time.h>

#include "host/server.h"

Verdict server_take_call(Server *server, const Caller *caller) {
    Verdict verdict = server->stopping
                          ? (Verdict){VERDICT_REFUSE, CLOSE_SHUTDOWN}
                          : lobby_judge(server->lobby, caller, (Now){steady_seconds(), time(NULL)});
    Worker *called = server->workers[caller->link.worker].worker,
           *chosen = server_worker_of(server, verdict.room);
    if (verdict.type == VERDICT_REFUSE) {
        server->tally.refusals[verdict.refusal]++;
        report_refusal(server->log, &server->report.refusals_quiet_until_ns, caller->address,
                       verdict.refusal);
        if (!caller->link.relayed) worker_turn_away(called, (Closing){caller->link, verdict.refusal});
    } else if (verdict.type == VERDICT_REDIRECT) {
        uint16_t step = worker_address(chosen).port - worker_address(called).port;
        worker_turn_away(called, (Closing){caller->link, UDP_REDIRECT | step});
    } else {
        Admission admission = {caller->link, verdict.room, verdict.member, verdict.type == VERDICT_RESUME,
                               caller->hello};
        memcpy(admission.id, roster_find(&server->lobby->roster, verdict.member)->id, sizeof admission.id);
        worker_admit(chosen, &admission);
    }
    return verdict;
}

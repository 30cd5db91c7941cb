#include "front/inbox.h"

#include <stdlib.h>
#include <time.h>

#include "front/admission.h"
#include "front/relay.h"
#include "front/script_requests.h"
#include "front/server_browser.h"
#include "front/shutdown.h"

static void on_call(void *server, const void *caller, size_t size) {
    (void)size;
    server_take_call(server, caller);
}

static void on_notice(void *owner, const void *message, size_t size) {
    (void)size;
    Server *server = owner;
    const SeatNotice *notice = message;
    Member *member = roster_find(&server->lobby->roster, notice->member);
    if (!member) return;
    if (notice->type == NOTICE_SEATED || notice->type == NOTICE_RENAMED)
        memcpy(member->name, notice->name, sizeof member->name);
    if (notice->type == NOTICE_SEATED) {
        member->seated = true;
        memcpy(member->resume_token, notice->resume_token, RESUME_TOKEN_BYTES);
    }
    if (notice->type == NOTICE_HELD && member->ticket.state == TICKET_UNSPENT)
        server_spend_ticket(server, &member->ticket);
    bool plays = notice->type == NOTICE_JOINED || notice->type == NOTICE_RESUMED;
    if (plays && member->ticket.state == TICKET_SPENT) member->ticket.state = TICKET_NONE;
    member->has_left |= notice->type == NOTICE_LEFT;
    server->counters.joins += notice->type == NOTICE_JOINED;
    if (notice->type == NOTICE_LEFT && notice->detail < CLOSE_REASONS)
        server->counters.departures[notice->detail]++;
    report_notice(server->log, member, notice);
    if (notice->type != NOTICE_VACATED) return;
    if (member->ticket.state == TICKET_SPENT) server_refund_ticket(server, &member->ticket);
    roster_remove(&server->lobby->roster, member, time(NULL), notice->detail);
    server_continue_drain(server);
}

static void note_bot(WorkerView *worker, const SeatReport *report) {
    if (worker->bot_count == worker->bot_capacity) {
        SeatReport *bots = realloc(worker->bots, (2 * worker->bot_capacity + 16) * sizeof *bots);
        if (!bots) return;
        worker->bots = bots;
        worker->bot_capacity = 2 * worker->bot_capacity + 16;
    }
    worker->bots[worker->bot_count++] = *report;
}

static void on_status(void *owner, const void *message, size_t size) {
    Server *server = owner;
    const WorkerStatus *status = message;
    server->workers[status->worker].counters = status->counters;
    server->workers[status->worker].heard_ns = uv_hrtime();
    server->lobby->overloaded[status->worker] = status->overloaded;
    server->workers[status->worker].bot_count = 0;
    for (size_t i = 0; i < (size - sizeof *status) / sizeof(SeatReport); i++) {
        if (status->seats[i].is_bot) {
            note_bot(&server->workers[status->worker], &status->seats[i]);
            continue;
        }
        Member *member = roster_find(&server->lobby->roster, status->seats[i].member);
        if (member) member->report = status->seats[i];
    }
    if (status->worker == 0) { // a steady beat, for what other servers and the disk may have done
        if (server->lobby->roster.count) server_follow_bans(server);
        server_continue_drain(server);
    }
    report_longest_tick(&server->report, status->longest_tick_ns);
    if (!report_is_due(&server->report, (uint32_t)server->config->settings.status_interval)) return;
    Counters counters = server_counters(server);
    report_status(server->log, &server->report, &counters);
}

FrontInbox front_inbox(Server *server) {
    return (FrontInbox){server->mailbox,         on_call,          on_notice,        on_status,
                        server_browser_on_query, relay_on_message, relay_on_closing, scripts_on_request,
                        drain_on_scripts_stopped};
}

// A connect token is spent between loading and playing. So a join that fails costs nothing, and of two
// servers that share a database only one lets its holder play.
#include "front/admission.h"

#include <stdlib.h>
#include <time.h>

#include "store/spent_tokens.h"

static void admit(Server *server, const Caller *caller, Verdict verdict) {
    const MemberRoster *roster = &server->lobby->roster;
    const Member *member = roster_find(roster, verdict.member),
                 *replaced = roster_find(roster, verdict.replaces);
    if (replaced) server_dismiss(server, replaced, CLOSE_REPLACED, "");
    Admission admission = {caller->link,
                           verdict.room,
                           verdict.member,
                           verdict.type == VERDICT_RESUME,
                           member->ticket.state == TICKET_UNSPENT,
                           caller->hello};
    memcpy(admission.id, member->id, sizeof admission.id);
    worker_admit(server_worker_of(server, verdict.room), &admission);
}

Verdict server_take_call(Server *server, const Caller *caller) {
    Verdict verdict = server->stopping
                          ? (Verdict){VERDICT_REFUSE, CLOSE_SHUTDOWN}
                          : lobby_judge(server->lobby, caller, (Now){steady_seconds(), time(NULL)});
    Worker *called = server->workers[caller->link.worker].worker;
    if (verdict.type == VERDICT_REFUSE) {
        counters_note_refusal(&server->counters, server->log, &server->report.refusals_quiet_until_ns,
                              caller->address, verdict.refusal);
        Closing closing = {caller->link, verdict.refusal};
        memcpy(closing.why, verdict.why, sizeof closing.why);
        if (!link_is_relayed(caller->link)) worker_turn_away(called, closing);
    } else if (verdict.type == VERDICT_PROVE) {
        worker_prove_password(called, caller->link);
    } else if (verdict.type == VERDICT_REDIRECT) {
        uint16_t step =
            worker_address(server_worker_of(server, verdict.room)).port - worker_address(called).port;
        worker_turn_away(called, (Closing){caller->link, UDP_REDIRECT | step});
    } else {
        admit(server, caller, verdict);
    }
    return verdict;
}

// ---- Tokens

typedef struct {
    StoreJob job;
    Server *server;
    Ticket ticket;
    bool was_ours; // to spend
} TicketJob;

static void submit(Server *server, const Ticket *ticket, StoreJob job) {
    TicketJob *own = malloc(sizeof *own);
    if (!own) return; // the seat's deadline ends the wait
    *own = (TicketJob){job, server, *ticket};
    store_submit(server->store, &own->job);
}

static void run_refund(StoreJob *job, Database *database) {
    token_refund(database, ((TicketJob *)job)->ticket.nonce);
}

static void finish_refund(StoreJob *job, const char *refusal) {
    (void)refusal;
    free(job);
}

void server_refund_ticket(Server *server, const Ticket *ticket) {
    submit(server, ticket, (StoreJob){run_refund, finish_refund});
}

static void run_spend(StoreJob *job, Database *database) {
    TicketJob *own = (TicketJob *)job;
    own->was_ours = token_spend(database, own->ticket.nonce, own->ticket.expires, time(NULL));
}

// While the disk made it wait, the holder may have given up, or have come again as another member.
static void finish_spend(StoreJob *job, const char *refusal) {
    TicketJob *own = (TicketJob *)job;
    Server *server = own->server;
    Member *holder = roster_find_ticket(&server->lobby->roster, own->ticket.nonce);
    bool spent = own->was_ours && !refusal;
    if (!holder) {
        if (spent) server_refund_ticket(server, &own->ticket);
    } else if (spent) {
        holder->ticket.state = TICKET_SPENT;
        worker_release(server_worker_of(server, holder->room), holder->room, holder->number);
    } else if (holder->ticket.state == TICKET_UNSPENT) {
        CloseReason reason = refusal ? CLOSE_OVERLOADED : CLOSE_TOKEN_USED;
        server->counters.refusals[reason]++;
        server_dismiss(server, holder, reason, "");
    }
    free(own);
}

void server_spend_ticket(Server *server, const Ticket *ticket) {
    submit(server, ticket, (StoreJob){run_spend, finish_spend});
}

bool server_make_token(const Server *server, const char *player_id, const char *room, int64_t seconds,
                       char text[CONNECT_TOKEN_MAX + 1], Error *error) {
    uint32_t index;
    if (!player_id[0] || strlen(player_id) > PLAYER_ID_MAX)
        return FAIL(error, "a player's id has 1 to %d bytes", PLAYER_ID_MAX);
    if (room[0] && !lobby_find_room(server->lobby, room, &index))
        return FAIL(error, "there is no room \"%s\": they are named 1 to %u", room,
                    server->lobby->shape.rooms);
    ConnectToken token = {time(NULL) + seconds};
    randombytes_buf(token.nonce, sizeof token.nonce);
    memcpy(token.server_key, server->key.public_key, KEY_BYTES);
    snprintf(token.player_id, sizeof token.player_id, "%s", player_id);
    snprintf(token.room, sizeof token.room, "%s", room);
    connect_token_write(&token, &server->key, text);
    return true;
}

// ---- Bans

uint32_t server_remove_banned(Server *server) {
    const MemberRoster *roster = &server->lobby->roster;
    uint32_t removed = 0;
    for (Member *member = roster->members; member < roster->members + roster->count; member++) {
        char why[CHAT_LINE_MAX + 1];
        if (member->is_banned ||
            !lobby_is_banned(server->lobby, member->address.ip, member->id, time(NULL), why))
            continue;
        member->is_banned = true;
        server_dismiss(server, member, CLOSE_BANNED, why);
        removed++;
    }
    return removed;
}

void server_follow_bans(Server *server) {
    Database *reader = store_reader(server->store);
    int64_t version = sql_run(reader, (Sql){"PRAGMA data_version"});
    int64_t revision = version == server->data_version ? server->ban_revision : bans_revision(reader);
    if (database_check(reader, &(Error){0}) != DATABASE_OK) return;
    server->data_version = version;
    // An import of this server's own counts whom it removes, when it is answered.
    if (revision == server->ban_revision || server->ban_imports) return;
    server->ban_revision = revision;
    server_remove_banned(server);
}

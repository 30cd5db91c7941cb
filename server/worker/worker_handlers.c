// What the front asks of a worker. Each pair is the handler, which runs on the worker, and the call that
// posts it.
#include "worker/worker_state.h"

static void close_relayed(Link *link, uint32_t reason) {
    const RelayedLink *relayed = (RelayedLink *)link;
    const FrontInbox *front = &relayed->worker->options.front;
    mailbox_post(front->mailbox, front->on_closing, &(Closing){relayed->id, reason}, sizeof(Closing));
}

static void send_relayed(Link *link, Channel channel, const void *bytes, size_t size) {
    const RelayedLink *relayed = (RelayedLink *)link;
    const FrontInbox *front = &relayed->worker->options.front;
    Relayed message = {relayed->id, channel};
    // The front then closes the socket, and tells us that the link is lost.
    if (!mailbox_offer(front->mailbox, front->on_relayed, &message, sizeof message, bytes, size) &&
        channel == CHANNEL_RELIABLE)
        close_relayed(link, CLOSE_LOST);
}

static Link *take_caller(Worker *worker, LinkId id) {
    if (!id.relayed) return gateway_take_caller(worker->gateway, id);
    worker->relayed[id.slot] = (RelayedLink){{send_relayed, close_relayed}, worker, id};
    return &worker->relayed[id.slot].link;
}

static bool seat(Worker *worker, Link *link, const Admission *admission, CloseReason *refusal) {
    link->room = room_set_open(worker->rooms, admission->room);
    // A place may have lapsed while its holder's return was on its way. The client then tries anew.
    *refusal = link->room ? CLOSE_LOST : CLOSE_OVERLOADED;
    if (!link->room || (admission->resuming && !room_find(link->room, admission->member))) return false;
    link->seat = room_admit(link->room, link, &admission->hello, admission->member, refusal);
    if (link->seat) seat_identify(link->seat, admission->id);
    if (link->seat && admission->held) seat_hold(link->seat);
    return link->seat != NULL;
}

static void admit(void *owner, const void *message, size_t size) {
    (void)size;
    Worker *worker = owner;
    const Admission *admission = message;
    Link *link = take_caller(worker, admission->link);
    CloseReason refusal = CLOSE_LOST;
    if (link && seat(worker, link, admission, &refusal)) return;
    if (link) link_close(link, refusal);
    worker->status->counters.refusals[refusal] += refusal != CLOSE_LOST;
    if (!admission->resuming)
        worker_pass_notice(worker, &(Notice){.type = NOTICE_VACATED, .member = admission->member});
}

void worker_admit(Worker *worker, const Admission *admission) {
    mailbox_post(worker->mailbox, admit, admission, sizeof *admission);
}

static void turn_away(void *owner, const void *message, size_t size) {
    (void)size;
    const Closing *closing = message;
    Link *link = take_caller(owner, closing->link);
    if (link) link_close(link, closing->reason);
}

void worker_turn_away(Worker *worker, Closing closing) {
    mailbox_offer(worker->mailbox, turn_away, &closing, sizeof closing, NULL, 0);
}

static void prove_password(void *owner, const void *link, size_t size) {
    (void)size;
    gateway_prove_password(((Worker *)owner)->gateway, *(const LinkId *)link);
}

void worker_prove_password(Worker *worker, LinkId link) {
    mailbox_offer(worker->mailbox, prove_password, &link, sizeof link, NULL, 0);
}

static void release(void *owner, const void *message, size_t size) {
    (void)size;
    const Dismissal *place = message;
    Room *room = room_set_find(((Worker *)owner)->rooms, place->room);
    Seat *found = room ? room_find(room, place->member) : NULL;
    if (found) room_release(room, found);
}

void worker_release(Worker *worker, uint32_t room, uint32_t member) {
    mailbox_post(worker->mailbox, release, &(Dismissal){room, member}, sizeof(Dismissal));
}

static void dismiss(void *owner, const void *message, size_t size) {
    (void)size;
    const Dismissal *dismissal = message;
    Room *room = room_set_find(((Worker *)owner)->rooms, dismissal->room);
    Seat *found = room ? room_find(room, dismissal->member) : NULL;
    if (found) room_dismiss(room, found, dismissal->reason);
}

void worker_dismiss(Worker *worker, Dismissal dismissal) {
    mailbox_post(worker->mailbox, dismiss, &dismissal, sizeof dismissal);
}

static void change_setup(void *owner, const void *message, size_t size) {
    (void)size;
    Worker *worker = owner;
    const SetupChange *change = message;
    worker->options.connect = change->connect;
    room_set_change_setup(worker->rooms, change->setup, change->restart);
    match_setup_release(change->setup);
}

void worker_change_setup(Worker *worker, MatchSetup *setup, bool restart, const ConnectRules *connect) {
    SetupChange change = {match_setup_hold(setup), restart, *connect};
    mailbox_post(worker->mailbox, change_setup, &change, sizeof change);
}

static void say(void *owner, const void *text, size_t size) {
    (void)size;
    room_set_say(((Worker *)owner)->rooms, text);
}

void worker_say(Worker *worker, const char *text) {
    mailbox_offer(worker->mailbox, say, text, strlen(text) + 1, NULL, 0);
}

static void answer(void *owner, const void *message, size_t size) {
    const Query *query = message;
    gateway_reply(((Worker *)owner)->gateway, query->source, query->answer, size - sizeof *query);
}

void worker_answer(Worker *worker, const Query *query, const uint8_t *bytes, size_t size) {
    mailbox_offer(worker->mailbox, answer, query, sizeof *query, bytes, size);
}

static void relay(void *owner, const void *message, size_t size) {
    const Relayed *body = message;
    link_receive(&((Worker *)owner)->relayed[body->link.slot].link, body->bytes, size - sizeof *body);
}

bool worker_relay(Worker *worker, LinkId link, const uint8_t *bytes, size_t size) {
    return mailbox_offer(worker->mailbox, relay, &(Relayed){link}, sizeof(Relayed), bytes, size);
}

static void lose(void *owner, const void *message, size_t size) {
    (void)size;
    const Closing *closing = message;
    link_lose(&((Worker *)owner)->relayed[closing->link.slot].link, closing->reason);
}

void worker_lose(Worker *worker, Closing closing) {
    mailbox_post(worker->mailbox, lose, &closing, sizeof closing);
}

static void stop(void *owner, const void *message, size_t size) {
    (void)message;
    (void)size;
    Worker *worker = owner;
    worker->stopping = true;
    room_set_stop_scripts(worker->rooms, true);
}

void worker_stop(Worker *worker) {
    mailbox_post(worker->mailbox, stop, NULL, 0);
}

static void answer_script(void *owner, const void *message, size_t size) {
    (void)size;
    const ScriptAnswer *answer = message;
    Rules *rules = room_set_find_rules(((Worker *)owner)->rooms, answer->to);
    if (rules) rules_answer(rules, answer->to.ticket, answer->text, answer->failed ? answer->text : NULL);
}

void worker_answer_script(Worker *worker, ScriptAddress to, const char *json, const char *failure) {
    const char *text = failure ? failure : json;
    mailbox_post_with(worker->mailbox, answer_script, &(ScriptAnswer){to, failure != NULL},
                      offsetof(ScriptAnswer, text), text, strlen(text) + 1);
}

static void change_room_setup(void *owner, const void *message, size_t size) {
    (void)size;
    const RoomSetupChange *change = message;
    room_set_change_room_setup(((Worker *)owner)->rooms, change->to, change->setup, change->restart);
    match_setup_release(change->setup);
}

void worker_change_room_setup(Worker *worker, ScriptAddress to, MatchSetup *setup, bool restart) {
    RoomSetupChange change = {to, match_setup_hold(setup), restart};
    mailbox_post(worker->mailbox, change_room_setup, &change, sizeof change);
}

static void tell_scripts(void *owner, const void *message, size_t size) {
    (void)size;
    const ScriptMessage *body = message;
    room_set_tell_scripts(((Worker *)owner)->rooms, body->room, body->name, body->json);
}

bool worker_tell_scripts(Worker *worker, uint32_t room, const char *name, const char *json) {
    ScriptMessage message = {room};
    snprintf(message.name, sizeof message.name, "%s", name);
    return mailbox_offer(worker->mailbox, tell_scripts, &message, offsetof(ScriptMessage, json), json,
                         strlen(json) + 1);
}

static void stop_scripts(void *owner, const void *message, size_t size) {
    (void)message;
    (void)size;
    Worker *worker = owner;
    worker->is_draining = true;
    room_set_stop_scripts(worker->rooms, false);
}

void worker_stop_scripts(Worker *worker) {
    mailbox_post(worker->mailbox, stop_scripts, NULL, 0);
}

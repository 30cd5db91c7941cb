// A worker's tick must never wait for another thread. So it takes no lock but its mailbox's, reads its
// messages at one point in the tick, and leaves what is slow or process-wide to the front.
#include "worker/worker.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

#include "net/enet_overrides.h"
#include "net/packet_pool.h"
#include "room/load_gauge.h"
#include "worker/room_set.h"
#include "worker/ticker.h"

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

// ---- What it tells the front

static void pass_call(void *context, const Caller *caller) {
    const Worker *worker = context;
    const FrontInbox *front = &worker->options.front;
    Caller message = *caller;
    message.link.worker = worker->options.index;
    // If it is refused, the caller's deadline ends the wait.
    mailbox_offer(front->mailbox, front->on_call, &message, sizeof message, NULL, 0);
}

static void note_refusal(void *context, UdpAddress address, CloseReason reason) {
    Worker *worker = context;
    counters_note_refusal(&worker->status->counters, worker->options.log, &worker->refusals_quiet_until_ns,
                          address, reason);
}

static void pass_query(void *context, QuerySource source, A2sQuery query) {
    const Worker *worker = context;
    const FrontInbox *front = &worker->options.front;
    mailbox_offer(front->mailbox, front->on_query, &(Query){worker->options.index, source, query},
                  sizeof(Query), NULL, 0);
}

static void pass_notice(void *context, const Notice *notice) {
    const FrontInbox *front = &((const Worker *)context)->options.front;
    SeatNotice message = {notice->type, notice->member, notice->detail};
    if (notice->conduct) message.conduct = *notice->conduct;
    if (notice->resume_token) memcpy(message.resume_token, notice->resume_token, RESUME_TOKEN_BYTES);
    snprintf(message.name, sizeof message.name, "%s", notice->name ? notice->name : "");
    snprintf(message.text, sizeof message.text, "%s", notice->text ? notice->text : "");
    if (notice->type == NOTICE_VIOLATION || notice->type == NOTICE_CHAT || notice->type == NOTICE_RENAMED)
        mailbox_offer(front->mailbox, front->on_notice, &message, sizeof message, NULL, 0);
    else
        mailbox_post(front->mailbox, front->on_notice, &message, sizeof message);
}

static void send_status(Worker *worker) {
    const FrontInbox *front = &worker->options.front;
    WorkerStatus *status = worker->status;
    status->counters.ticks_skipped = worker->ticker.ticks_skipped;
    status->counters.rejected = gateway_rejected(worker->gateway);
    status->counters.traffic = udp_traffic(gateway_socket(worker->gateway));
    status->counters.scripts = room_set_script_counts(worker->rooms);
    status->counters.rooms = room_set_stats(worker->rooms);
    size_t size = sizeof *status + room_set_report(worker->rooms, status->seats) * sizeof(SeatReport);
    mailbox_offer(front->mailbox, front->on_status, status, size, NULL, 0);
    status->longest_tick_ns = 0;
}

// ---- The tick

static uint64_t thread_cpu_ns(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

static void gauge_load(Worker *worker, uint64_t busy_ns) {
    WorkerStatus *status = worker->status;
    load_gauge_note(&worker->load, (double)busy_ns / 1e9, worker->tick_rate);
    bool overloaded = worker->load.halvings > 0;
    if (overloaded && !status->overloaded)
        log_warning(worker->options.log,
                    "thread %u is overloaded, so it lowers snapshot rates and admits nobody new",
                    status->worker + 1);
    else if (status->overloaded && !overloaded)
        log_line(worker->options.log, "thread %u has recovered", status->worker + 1);
    status->overloaded = overloaded;
    status->counters.shed_ticks += overloaded;
}

static void tick(void *context) {
    Worker *worker = context;
    WorkerStatus *status = worker->status;
    uint64_t start = uv_hrtime();
    room_set_begin_tick(worker->rooms);
    mailbox_deliver(worker->mailbox);
    gateway_receive(worker->gateway, (double)start / 1e9);
    room_set_tick(worker->rooms, worker->load.halvings);
    gateway_flush(worker->gateway);
    // After the snapshots, so that none of those queues behind a level.
    if (downloads_send(&worker->downloads, (double)uv_hrtime() / 1e9)) gateway_flush(worker->gateway);

    uint64_t busy = uv_hrtime() - start;
    // All that the thread has used since the last tick ended, so none of its work goes uncounted.
    counters_note_tick(&status->counters, busy, thread_cpu_ns() - status->counters.cpu_ns, worker->tick_rate);
    gauge_load(worker, busy);
    if (busy > status->longest_tick_ns) status->longest_tick_ns = busy;
    bool has_ended = (worker->stopping || worker->is_draining) && !room_set_has_scripts(worker->rooms);
    if (has_ended || status->counters.ticks % (worker->tick_rate / WORKER_STATUSES_PER_SECOND) == 1)
        send_status(worker);
    if (has_ended && worker->is_draining)
        mailbox_post(worker->options.front.mailbox, worker->options.front.on_scripts_stopped, NULL, 0);
    if (has_ended) worker->is_draining = false;
    if (has_ended && worker->stopping) ticker_stop(&worker->ticker);
}

// ---- Its life

static void warn_of_socket(const Worker *worker, uint32_t seats) {
    UdpHost *socket = gateway_socket(worker->gateway);
    udp_flush(socket); // which reads ENet's clock
    if (!enet_overrides_are_active())
        log_warning(worker->options.log, "this build uses ENet's own socket calls, which cost more");
    int buffer = udp_receive_buffer_bytes(socket);
    if (buffer < UDP_SERVER_BUFFER_BYTES / 64 * (int)min_of(seats / 4.0, 64))
        log_warning(worker->options.log,
                    "the system allows a receive buffer of only %d bytes; raise net.core.rmem_max to %d",
                    buffer, UDP_SERVER_BUFFER_BYTES);
}

static void run(void *context) {
    Worker *worker = context;
    pthread_setname_np(pthread_self(), "grapnel-worker");
    uv_run(&worker->loop, UV_RUN_DEFAULT);
    room_set_destroy(worker->rooms);
    gateway_say_farewell(worker->gateway);
    gateway_destroy(worker->gateway);
    worker->rooms = NULL;
    worker->gateway = NULL;
    packet_pool_release();
    mailbox_post(worker->options.front.mailbox, worker->options.front.on_stopped, NULL, 0);
}

Worker *worker_create(const WorkerOptions *options) {
    Worker *worker = malloc(sizeof *worker);
    if (!worker) return NULL;
    const RoomOptions *room = &options->setup->room;
    uint32_t places = options->rooms * (room->size + room->spectators);
    *worker = (Worker){
        .options = *options,
        .tick_rate = room->tick_rate,
        .mailbox = mailbox_create(worker, NULL),
        .rooms = room_set_create(options->rooms, options->setup,
                                 (RoomSetHost){worker, pass_notice, &worker->options.front, options->log,
                                               options->replays, &worker->downloads,
                                               worker->options.navigation_folder}),
        .relayed = calloc(options->relay_slots, sizeof(RelayedLink)),
        .status = calloc(1, sizeof(WorkerStatus) + places * sizeof(SeatReport)),
    };
    if (worker->mailbox && worker->rooms && worker->relayed && worker->status)
        worker->gateway = gateway_create(&(GatewayOptions){{worker, pass_call, note_refusal, pass_query},
                                                           options->address,
                                                           places,
                                                           options->key,
                                                           &worker->options.connect});
    if (!worker->gateway) {
        int cause = errno;
        worker_destroy(worker);
        errno = cause;
        return NULL;
    }
    worker->status->worker = options->index;
    worker->address = udp_host_address(gateway_socket(worker->gateway));
    if (options->index == 0) warn_of_socket(worker, options->rooms * room->size);
    return worker;
}

bool worker_start(Worker *worker) {
    worker->started = uv_loop_init(&worker->loop) == 0 &&
                      ticker_start(&worker->ticker, &worker->loop, worker->tick_rate, tick, worker) &&
                      uv_thread_create(&worker->thread, run, worker) == 0;
    return worker->started;
}

void worker_destroy(Worker *worker) {
    if (!worker) return;
    if (worker->started) {
        uv_thread_join(&worker->thread);
        uv_loop_close(&worker->loop);
    }
    room_set_destroy(worker->rooms);
    gateway_destroy(worker->gateway);
    mailbox_destroy(worker->mailbox);
    free(worker->relayed);
    free(worker->status);
    free(worker);
}

UdpAddress worker_address(const Worker *worker) {
    return worker->address;
}

// ---- What the front asks of it: each handler, which runs on the worker, and then the call that posts it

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
    if (!link_is_relayed(id)) return gateway_take_caller(worker->gateway, id);
    assert(id.slot < worker->options.relay_slots);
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
        pass_notice(worker, &(Notice){.type = NOTICE_VACATED, .member = admission->member});
}

void worker_admit(Worker *worker, const Admission *admission) {
    mailbox_post(worker->mailbox, admit, admission, sizeof *admission);
}

static void turn_away(void *owner, const void *message, size_t size) {
    (void)size;
    const Closing *closing = message;
    Link *link = take_caller(owner, closing->link);
    if (!link) return;
    uint8_t buffer[TALK_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    Closing copy = *closing;
    parting_serialize(&stream, copy.why);
    if (closing->why[0]) link->send(link, CHANNEL_RELIABLE, buffer, stream_bytes_used(&stream));
    link_close(link, closing->reason);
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
    if (!found) return;
    room_explain(room, found, dismissal->why);
    room_dismiss(room, found, dismissal->reason);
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

static void show_problem(void *owner, const void *text, size_t size) {
    (void)size;
    room_set_show_problem(((Worker *)owner)->rooms, text);
}

void worker_show_problem(Worker *worker, const char *text) {
    mailbox_offer(worker->mailbox, show_problem, text, strlen(text) + 1, NULL, 0);
}

static void answer(void *owner, const void *message, size_t size) {
    const Query *query = message;
    gateway_reply(((Worker *)owner)->gateway, query->source, query->answer, size - sizeof *query);
}

void worker_answer(Worker *worker, const Query *query, const uint8_t *bytes, size_t size) {
    mailbox_offer(worker->mailbox, answer, query, sizeof *query, bytes, size);
}

static void relay(void *owner, const void *message, size_t size) {
    const Relayed *relayed = message;
    link_receive(&((Worker *)owner)->relayed[relayed->link.slot].link, relayed->bytes,
                 size - sizeof *relayed);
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
    const ScriptMessage *told = message;
    room_set_tell_scripts(((Worker *)owner)->rooms, told->room, told->name, told->json);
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

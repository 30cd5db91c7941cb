// A worker's life and its tick. What the front asks of it is in worker_handlers.c.
#include <errno.h>
#include <stdlib.h>

#include "front/report.h"
#include "net/enet_overrides.h"
#include "net/packet_pool.h"
#include "worker/worker_state.h"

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
    worker->status->counters.refusals[reason]++;
    report_refusal(worker->options.log, &worker->refusals_quiet_until_ns, address, reason);
}

static void pass_query(void *context, QuerySource source, A2sQuery query) {
    const Worker *worker = context;
    const FrontInbox *front = &worker->options.front;
    mailbox_offer(front->mailbox, front->on_query, &(Query){worker->options.index, source, query},
                  sizeof(Query), NULL, 0);
}

void worker_pass_notice(void *context, const Notice *notice) {
    const FrontInbox *front = &((const Worker *)context)->options.front;
    SeatNotice message = {notice->type, notice->member, notice->detail};
    if (notice->conduct) message.conduct = *notice->conduct;
    if (notice->resume_token) memcpy(message.resume_token, notice->resume_token, RESUME_TOKEN_BYTES);
    snprintf(message.name, sizeof message.name, "%s", notice->name ? notice->name : "");
    snprintf(message.text, sizeof message.text, "%s", notice->text ? notice->text : "");
    if (notice->type == NOTICE_VIOLATION || notice->type == NOTICE_CHAT)
        mailbox_offer(front->mailbox, front->on_notice, &message, sizeof message, NULL, 0);
    else
        mailbox_post(front->mailbox, front->on_notice, &message, sizeof message);
}

static void log_failure(void *context, const char *what) {
    log_error(((const Worker *)context)->options.log, "%s", what);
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

static void warn_of_setup(const Worker *worker, uint32_t seats) {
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
                                 (RoomSetHost){worker,
                                               worker_pass_notice,
                                               log_failure,
                                               options->replays,
                                               {&worker->options.front, options->log},
                                               &worker->downloads}),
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
    if (options->index == 0) warn_of_setup(worker, options->rooms * room->size);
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

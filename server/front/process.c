#include "front/process.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "front/inbox.h"
#include "front/setups.h"
#include "front/shutdown.h"
#include "net/packet_pool.h"
#include "store/data_dir.h"

enum { SPARE_RELAY_SLOTS = 64 };

static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};

typedef struct {
    Server server;
    const Service *const *services;
    void *service_states[SERVICES_MAX];
    char data_dir[PATH_SIZE];
    uv_async_t wakeup;
    uv_signal_t signals[COUNT_OF(SIGNALS)];
} Process;

static void on_wakeup(uv_async_t *wakeup) {
    mailbox_deliver(((Server *)wakeup->loop->data)->mailbox);
}

static void on_signal(uv_signal_t *handle, int number) {
    Server *server = handle->loop->data;
    if (number == SIGTERM && server->orchestrator.on_terminate)
        server->orchestrator.on_terminate(server->orchestrator.context);
    else if (number != SIGHUP)
        server_stop(server, number == SIGINT ? "SIGINT" : "SIGTERM");
    else if (!server->stopping)
        server_reload(server, NULL, NULL);
}

// The loop ends once all of this has closed. It follows the workers, whose farewells it may have to carry.
static void close_services(Server *server) {
    Process *process = (Process *)server;
    for (int i = 0; i < SERVICES_MAX; i++)
        if (process->service_states[i]) process->services[i]->close(process->service_states[i]);
    uv_unref((uv_handle_t *)&process->wakeup);
}

static void on_worker_stopped(void *owner, const void *message, size_t size) {
    (void)message;
    (void)size;
    Server *server = owner;
    if (--server->workers_running == 0) close_services(server);
}

// ---- The data folder

static void on_store_trouble(void *owner, const char *trouble) {
    const Server *server = owner;
    if (!server->lobby)
        log_warning(server->log, "waiting up to %d s for the database: %s", STORE_OPEN_SECONDS, trouble);
    else if (*trouble)
        log_error(server->log, "changes cannot be saved now, and are kept until they can: %s", trouble);
    else
        log_line(server->log, "changes are being saved again");
}

// An open server needs no set-up, so it does without the default folder if it must.
static bool choose_data_dir(Process *process, Error *error) {
    Server *server = &process->server;
    const char *given = server->config->settings.data_dir;
    if (given) snprintf(process->data_dir, PATH_SIZE, "%s", given);
    bool named = given || data_dir_default(process->data_dir) || FAIL(error, "HOME is not set");
    if (named && data_dir_prepare(process->data_dir, error))
        server->data_dir = process->data_dir;
    else if (!given)
        log_warning(
            server->log,
            "%s, so the server's key will not last, and it can save nothing. Name a folder with --data-dir",
            error->message);
    return server->data_dir || !given;
}

static void log_archive_line(void *log, bool is_error, const char *line) {
    log_event(log, is_error ? LOG_ERROR : LOG_INFO, NULL, "%s", line);
}

// Every level that a room plays is part of a setup.
static MatchSetup *setup_of(const CompiledLevel *level) {
    return (MatchSetup *)((const char *)level - offsetof(MatchSetup, compiled));
}

static void hold_level(const CompiledLevel *level) {
    match_setup_hold(setup_of(level));
}

static void release_level(const CompiledLevel *level) {
    match_setup_release(setup_of(level));
}

// Sets the server's archive, if it is to record.
static bool open_archive(Server *server, Error *error) {
    const Settings *settings = &server->config->settings;
    if (!settings->record) return true;
    if (!server->data_dir)
        return FAIL(error, "record needs a folder for the replays. Name one with --data-dir");
    char folder[PATH_SIZE + 16];
    snprintf(folder, sizeof folder, "%s/replays", server->data_dir);
    server->archive =
        archive_open(&(ArchiveOptions){.folder = folder,
                                       .limit_bytes = (uint64_t)settings->replay_limit * MEBIBYTE,
                                       .rooms = (uint32_t)settings->rooms,
                                       .context = server->log,
                                       .report = log_archive_line,
                                       .hold_level = hold_level,
                                       .release_level = release_level},
                     error);
    if (server->archive)
        log_line(server->log, "recording to %s, up to %d MiB", folder, settings->replay_limit);
    return server->archive != NULL;
}

static bool open_folder(Process *process, Error *error) {
    Server *server = &process->server;
    uint8_t seed[KEY_BYTES];
    randombytes_buf(seed, sizeof seed);
    if (!choose_data_dir(process, error) ||
        (server->data_dir && !secret_load(server->data_dir, SERVER_KEY_FILE, seed, error)))
        return false;
    server->key = signing_key_from_seed(seed);
    char key[KEY_TEXT_SIZE];
    key_to_text(server->key.public_key, key);
    log_event(server->log, LOG_INFO, (LogField[]){{"server_key", key}, {"data_dir", server->data_dir}, {0}},
              "Grapnel " GRAPNEL_VERSION);
    return open_archive(server, error);
}

// Returns an exit status. A database that is only busy is no fault of the settings, and worth a restart.
static int open_data(Process *process, Error *error) {
    Server *server = &process->server;
    if (!open_folder(process, error)) return EXIT_BAD_INPUT;
    DatabaseStatus status =
        store_open(&server->loop, server->data_dir, on_store_trouble, server, &server->store, error);
    return status == DATABASE_OK ? EXIT_SUCCESS : status == DATABASE_REFUSED ? EXIT_BAD_INPUT : EXIT_FAILURE;
}

// ---- The lobby, the workers and the services

static bool open_lobby(Process *process, Error *error) {
    Server *server = &process->server;
    const Settings *settings = &server->config->settings;
    LobbyShape shape = {(uint32_t)settings->rooms,
                        (uint32_t)settings->threads,
                        {(uint32_t)settings->room_size, (uint32_t)settings->spectators}};
    server->lobby = lobby_create(shape, &server->config->admission, server->key.public_key, server->store);
    server->mailbox = mailbox_create(server, &process->wakeup);
    server->relay.capacity =
        shape.rooms * (shape.room_size.players + shape.room_size.spectators) + SPARE_RELAY_SLOTS;
    server->relay.sockets = calloc(server->relay.capacity, sizeof(RelaySocket *));
    return (server->lobby && server->mailbox && server->relay.sockets) || FAIL(error, "out of memory");
}

static bool fail_to_listen(UdpAddress address, int cause, Error *error) {
    char text[UDP_ADDRESS_TEXT_SIZE];
    udp_address_text(address, text);
    if (cause == EADDRINUSE)
        return FAIL(error, "UDP port %u is already in use (%s). Choose another with --port.", address.port,
                    text);
    return FAIL(error, "cannot listen on UDP %s: %s", text, strerror(cause));
}

static bool open_workers(Server *server, Error *error) {
    LobbyShape shape = server->lobby->shape;
    WorkerOptions options = {.relay_slots = server->relay.capacity,
                             .address = server->config->address,
                             .connect = server->config->admission.connect,
                             .key = &server->key,
                             .setup = server->setup,
                             .log = server->log,
                             .front = front_inbox(server)};
    options.front.on_stopped = on_worker_stopped;
    if (server->data_dir)
        text_append(options.navigation_folder, PATH_SIZE, "%s/navigation", server->data_dir);
    if (server->archive) options.replays = archive_sink(server->archive);
    for (; options.index < shape.workers; options.index++) {
        options.rooms = (shape.rooms - options.index + shape.workers - 1) / shape.workers;
        Worker *worker = worker_create(&options);
        if (!worker) return fail_to_listen(options.address, errno, error);
        server->workers[server->worker_count++] = (WorkerView){worker, .heard_ns = uv_hrtime()};
        if (options.address.port) options.address.port++;
    }
    return true;
}

static bool start_workers(Server *server, Error *error) {
    for (; server->workers_running < server->worker_count; server->workers_running++)
        if (!worker_start(server->workers[server->workers_running].worker))
            return FAIL(error, "cannot start a thread: %s", strerror(errno));
    return true;
}

static bool open_services(Process *process, Error *error) {
    for (int i = 0; process->services[i]; i++) {
        assert(i < SERVICES_MAX);
        if (!process->services[i]->open(&process->server, &process->service_states[i], error)) return false;
    }
    return true;
}

static void announce(const Server *server) {
    char address[UDP_ADDRESS_TEXT_SIZE], what[LOG_LINE_SIZE];

    if (server->lobby->shape.rooms > 1)
        log_line(server->log, "%u rooms on %u %s on UDP port %u", server->lobby->shape.rooms,
                 server->worker_count, server->worker_count == 1 ? "thread," : "threads, the last of them",
                 worker_address(server->workers[server->worker_count - 1].worker).port);
    udp_address_text(worker_address(server->workers[0].worker), address);
    snprintf(what, sizeof what, "listening on UDP %s", address);
    report_setup(server->log, server->setup, what);
}

// ---- The run

static void allow_many_sockets(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

// Only the wakeup keeps the loop alive.
static bool open_loop(Process *process) {
    uv_loop_t *loop = &process->server.loop;
    if (uv_loop_init(loop) != 0 || uv_async_init(loop, &process->wakeup, on_wakeup) != 0) return false;
    loop->data = &process->server;
    uv_timer_init(loop, &process->server.drain.deadline);
    uv_unref((uv_handle_t *)&process->server.drain.deadline);
    uv_timer_init(loop, &process->server.stop_deadline);
    uv_unref((uv_handle_t *)&process->server.stop_deadline);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        uv_signal_init(loop, &process->signals[i]);
        uv_signal_start(&process->signals[i], on_signal, SIGNALS[i]);
        uv_unref((uv_handle_t *)&process->signals[i]);
    }
    return true;
}

static void close_loop(Process *process) {
    // Closing a handle restores the default action, and a second Ctrl-C must not cut the farewell short.
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        uv_close((uv_handle_t *)&process->signals[i], NULL);
        signal(SIGNALS[i], SIG_IGN);
    }
    uv_close((uv_handle_t *)&process->wakeup, NULL);
    uv_close((uv_handle_t *)&process->server.stop_deadline, NULL);
    uv_close((uv_handle_t *)&process->server.drain.deadline, NULL);
    uv_run(&process->server.loop, UV_RUN_DEFAULT);
    uv_loop_close(&process->server.loop);
}

static int serve(Process *process) {
    Server *server = &process->server;
    Error error;
    int status = open_data(process, &error);
    if (status == EXIT_SUCCESS && !(open_lobby(process, &error) && open_workers(server, &error) &&
                                    start_workers(server, &error) && open_services(process, &error)))
        status = EXIT_FAILURE;
    if (status == EXIT_SUCCESS) {
        announce(server);
    } else {
        log_error(server->log, "%s", error.message);
        server->stopping = server->workers_running == 0;
        if (server->stopping) close_services(server);
        server_stop(server, "it could not start");
    }
    uv_run(&server->loop, UV_RUN_DEFAULT);
    for (int i = 0; i < SERVICES_MAX; i++)
        if (process->service_states[i]) process->services[i]->free(process->service_states[i]);
    for (uint32_t i = 0; i < server->worker_count; i++) {
        worker_destroy(server->workers[i].worker);
        free(server->workers[i].bots);
    }
    bool recorded_all = archive_close(server->archive);
    if (status != EXIT_SUCCESS) return status;
    Counters counters = server_counters(server);
    report_totals(server->log, &counters);
    status = server_report_losses(server);
    log_line(server->log, "stopped");
    return recorded_all ? status : EXIT_FAILURE;
}

int server_run(Config *config, MatchSetup *setup, FileJournal files, const Service *const *services) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); // the write then fails, as on a full disk
    allow_many_sockets();
    packet_pool_install();
    Process process = {{.config = config, .setup = setup, .files = files, .started_at = time(NULL)},
                       services};
    Server *server = &process.server;
    server->log = log_open((LogFormat)config->settings.log_format);
    int status = EXIT_FAILURE;
    if (server->log && sodium_init() >= 0 && open_loop(&process)) {
        status = serve(&process);
        close_loop(&process);
    } else {
        fprintf(stderr, "grapnel-server: cannot start: %s\n", strerror(errno));
    }
    if (server->log) log_close(server->log);
    store_close(server->store);
    free(server->relay.sockets);
    mailbox_destroy(server->mailbox);
    lobby_destroy(server->lobby);
    server_drop_unused_setups(server);
    match_setup_release(server->setup);
    config_free(server->config);
    journal_free(&server->files);
    return status;
}

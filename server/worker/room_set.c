// A script may have records to save when its match ends, and their answers take many ticks. So a room is
// never closed or given a new level at once: its script is told to finish, the next setup waits in
// `next_setup`, and the room goes on ticking until the script is over.
#include "worker/room_set.h"

#include <assert.h>
#include <stdlib.h>

#include "bots/room_crew.h"

// How long the end of a run waits for the answers to its script.
#define ENDING_SECONDS 9.0
#define HURRIED_ENDING_SECONDS 3.0

// One run of the mode in one room.
typedef struct {
    const RoomSetHost *host;
    const MatchSetup *setup; // the room's, which outlives it
    ScriptAddress address;
    char room_name[ROOM_NAME_MAX + 1];
    Rules *rules; // NULL if the script failed to start
} RoomScript;

typedef struct {
    uint32_t index;
    Room *room;
    MatchSetup *setup; // whose level it plays
    Recorder *recorder;
    RoomScript *script;      // may be NULL
    MatchSetup *next_setup;  // to begin once the script has ended, or NULL
    MatchSetup *later_setup; // a later one that the match has gone on under, or NULL
    RoomCrew *crew;          // of the later of those two
} OpenRoom;

struct RoomSet {
    RoomSetHost host;
    MatchSetup *setup;
    uint64_t tick;
    ScriptPool scripts;
    uint64_t runs; // of scripts, so far
    bool scripts_stopped;
    char problem[PROBLEM_MAX + 1];
    RoomStats closed_totals;
    uint32_t count, capacity;
    OpenRoom rooms[];
};

// NOLINTBEGIN(bugprone-macro-parentheses): `open` is being declared
#define FOR_EACH_ROOM(open, set)                                                                             \
    for (OpenRoom *open = (OpenRoom *)(set)->rooms; open < (set)->rooms + (set)->count; open++)

// NOLINTEND(bugprone-macro-parentheses)

// ---- A room's script

// The script's own limits bound these, and it may have no second chance to save.
static void send_request(const RoomScript *script, const RulesRequest *request, bool restart) {
    ScriptRequest message = {script->address, request->type, request->query, restart};
    message.from.ticket = request->ticket;
    memcpy(message.mode, script->setup->script.name, sizeof message.mode);
    memcpy(message.level, script->setup->level->source.name, sizeof message.level);
    char texts[PATH_SIZE + RECORD_VALUE_MAX + RULES_JSON_BYTES_MAX];
    int size = snprintf(texts, sizeof texts, "%s%c%s", request->name, '\0', request->json) + 1;
    const FrontInbox *front = script->host->front;
    mailbox_post_with(front->mailbox, front->on_request, &message, offsetof(ScriptRequest, texts), texts,
                      (size_t)size);
}

static void pass_request(void *script, const RulesRequest *request) {
    send_request(script, request, true);
}

// Has the front load this room's level again, for a reload that the match may survive.
static void ask_to_reload(RoomScript *script) {
    send_request(script, &(RulesRequest){REQUEST_LEVEL, .name = script->setup->source, .json = ""}, false);
}

static void pass_line(void *context, bool is_error, const char *text) {
    const RoomScript *script = context;
    Log *log = script->host->log;
    // What a script prints may be a player's text, which must not pass for the server's words.
    if (is_error)
        log_event(log, LOG_ERROR, (LogField[]){{"room", script->room_name}, {0}}, "script: %s", text);
    else
        log_event(log, LOG_INFO, (LogField[]){{"room", script->room_name}, {"text", text}, {0}},
                  "the script printed");
}

// `carry` is as in RulesOptions.
static void start_script(RoomSet *set, OpenRoom *open, const char *carry) {
    assert(!open->script);
    if (set->scripts_stopped) return;
    RoomScript *script = open->script = malloc(sizeof *script);
    if (!script) {
        log_error(set->host.log, "there is no memory for a room's script");
        return;
    }
    *script = (RoomScript){&set->host, open->setup, {open->index, .run = ++set->runs}};
    room_name_from_index(open->index, script->room_name);
    RulesOptions options = {{script, pass_request, pass_line},
                            &open->setup->script,
                            script->room_name,
                            open->setup->source,
                            &set->scripts,
                            carry};
    Error error;
    script->rules = rules_start(open->room, &options, &error);
    if (script->rules) return;
    error_set(&error, "%s. The room plays without rules", error.message);
    pass_line(script, true, error.message);
}

static void stop_script(OpenRoom *open) {
    if (open->script) rules_stop(open->script->rules);
    free(open->script);
    open->script = NULL;
}

static Rules *rules_in(const OpenRoom *open) {
    return open->script ? open->script->rules : NULL;
}

static bool is_running(const OpenRoom *open) {
    return rules_in(open) && !rules_are_over(rules_in(open));
}

// ---- Opening and closing rooms

static void send_to_link(void *context, void *link, Channel channel, const void *bytes, size_t size) {
    (void)context;
    ((Link *)link)->send(link, channel, bytes, size);
}

static void close_link(void *context, void *link, CloseReason reason) {
    (void)context;
    link_close(link, reason);
}

static void set_patience(void *context, void *peer, double seconds) {
    (void)context;
    Link *link = peer;
    if (link->set_patience) link->set_patience(link, seconds);
}

static void fill_random(void *context, void *bytes, size_t size) {
    (void)context;
    randombytes_buf(bytes, size);
}

static void log_for_game(void *log, bool is_error, const char *text) {
    if (is_error)
        log_error(log, "game: %s", text);
    else
        log_event(log, LOG_INFO, (LogField[]){{"text", text}, {0}}, "the game printed");
}

static void log_for_bots(void *log, bool is_error, const char *text) {
    if (is_error)
        log_error(log, "bots: %s", text);
    else
        log_event(log, LOG_INFO, (LogField[]){{"text", text}, {0}}, "a bot printed");
}

static void stop_crew(OpenRoom *open) {
    room_crew_stop(open->crew);
    open->crew = NULL;
}

static void start_crew(const RoomSet *set, OpenRoom *open) {
    CrewOptions options = match_setup_crew(open->later_setup ? open->later_setup : open->setup,
                                           (ScriptLog){log_for_bots, set->host.log});
    options.folder = set->host.navigation_folder;
    open->crew = room_crew_start(open->room, &options, randombytes_random());
}

static RoomOptions options_for(const RoomSet *set, const MatchSetup *setup) {
    RoomOptions options = setup->room;
    options.host =
        (RoomHost){set->host.context, send_to_link, close_link,          set->host.notice,
                   fill_random,       set_patience, set->host.downloads, {log_for_game, set->host.log}};
    options.first_tick = set->tick;
    return options;
}

RoomSet *room_set_create(uint32_t rooms, MatchSetup *setup, RoomSetHost host) {
    RoomSet *set = calloc(1, sizeof *set + rooms * sizeof(OpenRoom));
    if (set) *set = (RoomSet){host, match_setup_hold(setup), .capacity = rooms};
    return set;
}

static void close_room(RoomSet *set, OpenRoom *open) {
    stop_script(open);
    stop_crew(open);
    RoomStats stats = room_stats(open->room);
    stats.bots = 0;
    room_stats_add(&set->closed_totals, &stats);
    room_destroy(open->room);
    recorder_destroy(open->recorder);
    match_setup_release(open->setup);
    match_setup_release(open->next_setup);
    match_setup_release(open->later_setup);
    *open = set->rooms[--set->count];
}

void room_set_destroy(RoomSet *set) {
    if (!set) return;
    while (set->count)
        close_room(set, set->rooms);
    match_setup_release(set->setup);
    free(set);
}

Room *room_set_find(const RoomSet *set, uint32_t index) {
    FOR_EACH_ROOM (open, set)
        if (open->index == index) return open->room;
    return NULL;
}

// NULL unless it is to be recorded.
static Recorder *recorder_for(const RoomSet *set, uint32_t index) {
    if (!set->host.replays.open) return NULL;
    char name[ROOM_NAME_MAX + 1];
    room_name_from_index(index, name);
    Recorder *recorder = recorder_create(&set->host.replays, name);
    if (!recorder) log_error(set->host.log, "there is no memory to record a room");
    return recorder;
}

Room *room_set_open(RoomSet *set, uint32_t index) {
    Room *room = room_set_find(set, index);
    if (room) return room;
    assert(set->count < set->capacity);
    RoomOptions options = options_for(set, set->setup);
    options.recorder = recorder_for(set, index);
    room = room_create(&options);
    if (room) {
        set->rooms[set->count++] = (OpenRoom){index, room, match_setup_hold(set->setup), options.recorder};
        room_show_problem(room, set->problem);
        start_crew(set, &set->rooms[set->count - 1]);
        start_script(set, &set->rooms[set->count - 1], NULL);
        return room;
    }
    recorder_destroy(options.recorder);
    log_error(set->host.log, "there is no memory for a room");
    return NULL;
}

// ---- Ticks, and changes of setup

static void begin_next_setup(RoomSet *set, OpenRoom *open) {
    assert(open->next_setup && !is_running(open));
    MatchSetup *setup = open->next_setup;
    open->next_setup = NULL;
    bool same_mode = rules_in(open) && strcmp(open->setup->script.name, setup->script.name) == 0;
    char *carry = same_mode && rules_carry(rules_in(open)) ? strdup(rules_carry(rules_in(open))) : NULL;
    stop_script(open);
    stop_crew(open);
    RoomOptions options = options_for(set, setup);
    if (room_change_level(open->room, &options)) {
        match_setup_release(open->setup);
        match_setup_release(open->later_setup);
        open->setup = setup;
        open->later_setup = NULL;
        start_script(set, open, carry);
    } else {
        match_setup_release(setup);
        log_error(set->host.log,
                  "there is no memory for the new level, so a room keeps the old one, without rules");
    }
    start_crew(set, open);
    free(carry);
}

static void end_run(OpenRoom *open, MatchSetup *next_setup) {
    MatchSetup *overtaken = open->next_setup;
    open->next_setup = match_setup_hold(next_setup);
    match_setup_release(overtaken);
    if (rules_in(open)) rules_finish(rules_in(open), ENDING_SECONDS);
}

void room_set_begin_tick(RoomSet *set) {
    script_pool_begin_tick(&set->scripts, set->setup->room.tick_rate);
}

// Whoever comes while an empty room's script is ending gets a new match.
static void tick_room(RoomSet *set, OpenRoom *open) {
    bool is_empty = room_is_empty(open->room);
    if (is_empty && !open->next_setup) end_run(open, set->setup);
    if (is_empty && !is_running(open)) {
        close_room(set, open);
        return;
    }
    if (open->next_setup && !is_running(open)) begin_next_setup(set, open);
    room_tick(open->room);
}

void room_set_tick(RoomSet *set, uint32_t halvings) {
    set->tick++;
    for (uint32_t i = set->count; i-- > 0;) {
        room_shed_load(set->rooms[i].room, halvings);
        tick_room(set, &set->rooms[i]);
    }
}

static void change_setup(const RoomSet *set, OpenRoom *open, MatchSetup *setup, bool restart) {
    Rules *rules = rules_in(open);
    if (restart || open->next_setup || !match_setup_continues(open->setup, setup) ||
        (rules && rules_are_suspended(rules))) {
        end_run(open, setup);
        return;
    }
    stop_crew(open);
    MatchSetup *before = open->later_setup;
    open->later_setup = match_setup_hold(setup);
    match_setup_release(before);
    start_crew(set, open);
    room_change_fill(open->room, setup->room.fill, setup->room.bot_skill);
    room_change_art(open->room, &setup->art.digest);
    if (rules)
        rules_change_tuning(rules, &setup->room.tuning);
    else
        room_change_tuning(open->room, &setup->room.tuning);
}

void room_set_show_problem(RoomSet *set, const char *text) {
    snprintf(set->problem, sizeof set->problem, "%s", text);
    FOR_EACH_ROOM (open, set)
        room_show_problem(open->room, text);
}

void room_set_change_setup(RoomSet *set, MatchSetup *setup, bool restart) {
    MatchSetup *before = set->setup;
    set->setup = match_setup_hold(setup);
    bool is_reload = !restart && strcmp(before->source, setup->source) == 0 &&
                     strcmp(before->script.name, setup->script.name) == 0;
    match_setup_release(before);
    room_set_show_problem(set, "");
    FOR_EACH_ROOM (open, set) {
        if (is_reload && open->script && !open->next_setup && strcmp(open->setup->source, setup->source) != 0)
            ask_to_reload(open->script);
        else
            change_setup(set, open, setup, restart);
    }
}

static OpenRoom *find_run(const RoomSet *set, ScriptAddress address) {
    FOR_EACH_ROOM (open, set)
        if (open->script && open->script->address.run == address.run) return open;
    return NULL;
}

void room_set_change_room_setup(RoomSet *set, ScriptAddress asker, MatchSetup *setup, bool restart) {
    OpenRoom *open = find_run(set, asker);
    if (!open) return;
    if (rules_in(open)) rules_forget(rules_in(open), asker.ticket);
    if (!open->next_setup) change_setup(set, open, setup, restart);
}

Rules *room_set_find_rules(const RoomSet *set, ScriptAddress address) {
    const OpenRoom *open = find_run(set, address);
    return open ? rules_in(open) : NULL;
}

// ---- For all rooms at once

void room_set_tell_scripts(RoomSet *set, uint32_t index, const char *name, const char *json) {
    FOR_EACH_ROOM (open, set)
        if (is_running(open) && (index == EVERY_ROOM || index == open->index))
            rules_tell(rules_in(open), name, json);
}

void room_set_stop_scripts(RoomSet *set, bool hurry) {
    set->scripts_stopped = true;
    set->scripts.unlimited |= hurry;
    FOR_EACH_ROOM (open, set)
        if (rules_in(open)) rules_finish(rules_in(open), hurry ? HURRIED_ENDING_SECONDS : ENDING_SECONDS);
}

bool room_set_has_scripts(const RoomSet *set) {
    FOR_EACH_ROOM (open, set)
        if (is_running(open)) return true;
    return false;
}

ScriptCounts room_set_script_counts(const RoomSet *set) {
    return set->scripts.counts;
}

void room_set_say(RoomSet *set, const char *text) {
    FOR_EACH_ROOM (open, set)
        room_say(open->room, text);
}

RoomStats room_set_stats(const RoomSet *set) {
    RoomStats sum = set->closed_totals;
    FOR_EACH_ROOM (open, set) {
        RoomStats stats = room_stats(open->room);
        room_stats_add(&sum, &stats);
    }
    return sum;
}

uint32_t room_set_report(const RoomSet *set, SeatReport *reports) {
    uint32_t count = 0;
    FOR_EACH_ROOM (open, set)
        for (uint32_t end = count + room_report(open->room, reports + count); count < end; count++)
            reports[count].room = open->index;
    return count;
}

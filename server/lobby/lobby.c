#include "lobby/lobby.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "store/spent_tokens.h"

// Five at once, and then five a minute.
#define GUESS_RATE ((Rate){5 / 60.0, 5})
// For all who come through a proxy that may be letting them name their own address. It takes twenty
// addresses to use this up, and so keep others out.
#define HEARSAY_GUESS_RATE ((Rate){100 / 60.0, 100})
#define HEARSAY_IP 0

enum { ID_HASH_BYTES = 16 };

// One caller's way through the checks. Each check returns whether it passed.
typedef struct {
    Lobby *lobby;
    const Caller *caller;
    Now now;
    bool has_token;
    ConnectToken token;
    Member member;
    uint32_t members_of_worker[THREADS_MAX];
    CloseReason refusal;
    char why[CHAT_LINE_MAX + 1];
} Application;

Lobby *lobby_create(LobbyShape shape, const AdmissionRules *rules, const uint8_t *server_key, Store *store) {
    Lobby *lobby = malloc(sizeof *lobby);
    if (!lobby) return NULL;
    *lobby = (Lobby){shape, rules, server_key, store};
    rate_table_init(&lobby->guesses);
    rate_table_init(&lobby->relayed_connects);
    if (roster_init(&lobby->roster, shape.rooms, shape.room_size.players + shape.room_size.spectators))
        return lobby;
    lobby_destroy(lobby);
    return NULL;
}

void lobby_destroy(Lobby *lobby) {
    if (lobby) roster_free(&lobby->roster);
    free(lobby);
}

bool lobby_find_room(const Lobby *lobby, const char *name, uint32_t *room) {
    char spelling[ROOM_NAME_MAX + 1];
    *room = (uint32_t)strtoul(name, NULL, 10) - 1;
    room_name_from_index(*room, spelling);
    return *room < lobby->shape.rooms && strcmp(spelling, name) == 0;
}

static bool refuse(Application *application, CloseReason reason) {
    application->refusal = reason;
    return false;
}

// Whether the look-ups since the last call could be made.
static bool check_store(Application *application) {
    return database_check(store_reader(application->lobby->store), &(Error){0}) == DATABASE_OK ||
           refuse(application, CLOSE_OVERLOADED);
}

// A UDP port counts its own, before the key exchange.
static bool check_attempts(Application *application) {
    Lobby *lobby = application->lobby;
    const Caller *caller = application->caller;
    return !link_is_relayed(caller->link) || caller->exempt ||
           rate_table_take(&lobby->relayed_connects, caller->address.ip,
                           lobby->rules->connect.addresses.connects, application->now.steady) ||
           refuse(application, CLOSE_TOO_MANY_ATTEMPTS);
}

static bool check_token(Application *application) {
    const Lobby *lobby = application->lobby;
    const char *text = application->caller->hello.token;
    ConnectToken *token = &application->token;
    if (!connect_token_read(text, lobby->server_key, token) &&
        !(lobby->rules->has_token_key && connect_token_read(text, lobby->rules->token_key, token)))
        return refuse(application, CLOSE_TOKEN_INVALID);
    if (memcmp(token->server_key, lobby->server_key, KEY_BYTES) != 0)
        return refuse(application, CLOSE_TOKEN_FOR_ANOTHER_SERVER);
    if (token->expires <= application->now.unix_seconds) return refuse(application, CLOSE_TOKEN_EXPIRED);
    bool spent = !roster_find_ticket(&lobby->roster, token->nonce) &&
                 token_is_spent(store_reader(lobby->store), token->nonce);
    return check_store(application) && (!spent || refuse(application, CLOSE_TOKEN_USED));
}

// Past the limit even the right one is refused, or the refusal would still answer each guess.
static bool check_password(Application *application) {
    Lobby *lobby = application->lobby;
    const Caller *caller = application->caller;
    double now = application->now.steady;
    if (!lobby->rules->connect.password[0]) return true;
    if (!caller->credentials.has_password) return refuse(application, CLOSE_PASSWORD_NEEDED);
    bool limited = !caller->exempt;
    if ((limited && !rate_table_allows(&lobby->guesses, caller->address.ip, GUESS_RATE, now)) ||
        (caller->is_hearsay && !rate_table_allows(&lobby->guesses, HEARSAY_IP, HEARSAY_GUESS_RATE, now)))
        return refuse(application, CLOSE_TOO_MANY_GUESSES);
    if (caller->credentials.knows_password) return true;
    if (limited) rate_table_take(&lobby->guesses, caller->address.ip, GUESS_RATE, now);
    if (caller->is_hearsay) rate_table_take(&lobby->guesses, HEARSAY_IP, HEARSAY_GUESS_RATE, now);
    return refuse(application, CLOSE_WRONG_PASSWORD);
}

static void id_from_key(const Credentials *credentials, char id[PLAYER_ID_MAX + 1]) {
    uint8_t hash[ID_HASH_BYTES];
    if (credentials->has_player_key)
        crypto_generichash(hash, sizeof hash, credentials->player_key, KEY_BYTES, NULL, 0);
    else
        randombytes_buf(hash, sizeof hash);
    int length =
        snprintf(id, PLAYER_ID_MAX + 1, "%s", credentials->has_player_key ? "key-" : GUEST_ID_PREFIX);
    sodium_bin2hex(id + length, 2 * sizeof hash + 1, hash, sizeof hash);
}

static bool identify(Application *application) {
    if (application->has_token) {
        if (!check_token(application)) return false;
        memcpy(application->member.id, application->token.player_id, PLAYER_ID_MAX + 1);
        application->member.ticket = (Ticket){TICKET_UNSPENT, .expires = application->token.expires};
        memcpy(application->member.ticket.nonce, application->token.nonce, TOKEN_NONCE_BYTES);
        return true;
    }
    if (application->lobby->rules->require_token) return refuse(application, CLOSE_TOKEN_NEEDED);
    id_from_key(&application->caller->credentials, application->member.id);
    return check_password(application);
}

// It tells of the ban that lasts longest.
static bool is_covered(const Lobby *lobby, uint32_t ip, const char *id, int64_t now,
                       char why[CHAT_LINE_MAX + 1]) {
    Ban ban;
    bool covered = bans_cover(store_reader(lobby->store), ip, id, now, &ban);
    for (const UnsavedBan *unsaved = lobby->unsaved_bans; unsaved; unsaved = unsaved->next) {
        if (!ban_covers(&unsaved->ban, ip, id) ||
            ban_end(&unsaved->ban) <= (covered ? ban_end(&ban) - 1 : now))
            continue;
        ban = unsaved->ban;
        covered = true;
    }
    if (!covered) return false;
    char until[64] = "for good";
    if (ban.expires)
        strftime(until, sizeof until, "until %Y-%m-%d %H:%M UTC",
                 gmtime_r(&(time_t){ban.expires + 59}, &(struct tm){0}));
    snprintf(why, CHAT_LINE_MAX + 1, "%s%s%s", ban.reason, ban.reason[0] ? ", " : "", until);
    return true;
}

bool lobby_is_banned(const Lobby *lobby, uint32_t ip, const char *id, int64_t now,
                     char why[CHAT_LINE_MAX + 1]) {
    bool covered = is_covered(lobby, ip, id, now, why);
    database_check(store_reader(lobby->store), &(Error){0});
    return covered;
}

void lobby_note_unsaved_ban(Lobby *lobby, UnsavedBan *ban) {
    ban->next = lobby->unsaved_bans;
    lobby->unsaved_bans = ban;
}

void lobby_forget_unsaved_ban(Lobby *lobby, const UnsavedBan *ban) {
    UnsavedBan **place = &lobby->unsaved_bans;
    while (*place != ban)
        place = &(*place)->next;
    *place = ban->next;
}

static bool check_ban(Application *application, const char *id) {
    bool banned = is_covered(application->lobby, application->caller->address.ip, id,
                             application->now.unix_seconds, application->why);
    return check_store(application) && (!banned || refuse(application, CLOSE_BANNED));
}

// One whose link was down did not hear of it, and their client would simply join again.
static bool check_kick(Application *application) {
    const Departure *left =
        roster_find_kicked(&application->lobby->roster, application->caller->hello.resume_token,
                           application->now.unix_seconds - 2 * (int64_t)RESUME_SECONDS);
    return !left || refuse(application, left->reason);
}

static bool check_address(Application *application) {
    const Lobby *lobby = application->lobby;
    return application->caller->exempt ||
           roster_count_at(&lobby->roster, application->caller->address.ip) <
               lobby->rules->connect.addresses.players_max ||
           refuse(application, CLOSE_TOO_MANY_CONNECTIONS);
}

// Of the rooms that turn a caller down, one that has space says more than one that is full.
static bool has_place(Application *application, uint32_t room) {
    const Lobby *lobby = application->lobby;
    const Occupancy *taken = &lobby->roster.rooms[room], *size = &lobby->shape.room_size;
    if (application->member.spectator ? taken->spectators == size->spectators
                                      : taken->players == size->players)
        return false;
    uint32_t worker = lobby_worker_of(lobby, room);
    if (application->members_of_worker[worker] >= PLAYERS_MAX) return false; // its UDP port has no more slots
    return !lobby->overloaded[worker] || refuse(application, CLOSE_OVERLOADED);
}

// Whoever calls at a later port was sent there, and stays if there is space, so nobody is sent round in a
// circle.
static bool is_better(const Lobby *lobby, const LinkId *link, uint32_t room, uint32_t best) {
    bool here = lobby_worker_of(lobby, room) == link->worker;
    if (link->worker != 0 && here != (lobby_worker_of(lobby, best) == link->worker)) return here;
    return lobby->roster.rooms[room].players > lobby->roster.rooms[best].players;
}

static const char *room_asked_for(const Application *application) {
    return application->token.room[0] ? application->token.room : application->caller->hello.room;
}

static bool choose_room(Application *application) {
    const Lobby *lobby = application->lobby;
    Member *member = &application->member;
    const char *name = room_asked_for(application);
    for (uint32_t room = 0; room < lobby->shape.rooms; room++)
        application->members_of_worker[lobby_worker_of(lobby, room)] +=
            lobby->roster.rooms[room].players + lobby->roster.rooms[room].spectators;
    application->refusal = CLOSE_FULL;
    if (name[0]) {
        bool exists = lobby_find_room(lobby, name, &member->room);
        if (exists && has_place(application, member->room)) return true;
        if (!exists && lobby->shape.rooms == 1)
            snprintf(application->why, sizeof application->why, "its only room is 1");
        else if (!exists)
            snprintf(application->why, sizeof application->why, "its rooms are 1 to %u", lobby->shape.rooms);
        else if (application->refusal == CLOSE_FULL)
            snprintf(application->why, sizeof application->why, "room %s %s", name,
                     member->spectator ? "has no place for another spectator" : "is full");
        return exists ? false : refuse(application, CLOSE_NO_SUCH_ROOM);
    }
    bool found = false;
    for (uint32_t room = 0; room < lobby->shape.rooms; room++) {
        if (!has_place(application, room)) continue;
        if (!found || is_better(lobby, &application->caller->link, room, member->room)) member->room = room;
        found = true;
    }
    return found;
}

// A caller takes over a namesake's place, unless it asks for another sort of place.
static bool can_take_over(const Application *application, const Member *member) {
    const char *name = room_asked_for(application);
    uint32_t room;
    return member && !member->has_left && member->spectator == application->member.spectator &&
           (!name[0] || (lobby_find_room(application->lobby, name, &room) && room == member->room));
}

// Two windows of one game share a key, so a key displaces only one who has fallen silent, as after a crash.
static Member *find_namesake(const Application *application) {
    const MemberRoster *roster = &application->lobby->roster;
    const Member *caller = &application->member;
    if (application->has_token) return roster_find_id(roster, caller->id);
    for (Member *member = roster->members; member < roster->members + roster->count; member++)
        if (member->report.is_silent && !member->has_left && member->spectator == caller->spectator &&
            strcmp(member->id, caller->id) == 0)
            return member;
    return NULL;
}

static bool check_credentials(Application *application, Member **namesake) {
    const Lobby *lobby = application->lobby;
    if (lobby->draining && !application->has_token) return refuse(application, CLOSE_DRAINING);
    if (!identify(application) || !check_ban(application, application->member.id)) return false;
    *namesake = find_namesake(application);
    return true;
}

static bool check_place(Application *application, const Member *known) {
    if (known) return known->address.ip == application->caller->address.ip || check_address(application);
    return (!application->lobby->draining || refuse(application, CLOSE_DRAINING)) &&
           check_address(application) && choose_room(application);
}

static Verdict refusal_of(const Application *application) {
    Verdict verdict = {VERDICT_REFUSE, application->refusal};
    memcpy(verdict.why, application->why, sizeof verdict.why);
    return verdict;
}

Verdict lobby_judge(Lobby *lobby, const Caller *caller, Now now) {
    Application application = {
        lobby,
        caller,
        now,
        caller->hello.token[0] != '\0',
        .member = {.spectator = caller->hello.spectator, .since = now.steady},
    };
    if (caller->credentials.wants_proof) {
        bool passed = check_ban(&application, NULL) && check_password(&application);
        return passed ? (Verdict){VERDICT_PROVE} : refusal_of(&application);
    }
    // A resume token stands for the password or the connect token that first let its holder in.
    Member *known = roster_find_resuming(&lobby->roster, caller->hello.resume_token), *namesake = NULL;
    if (known && (known->has_left || known->spectator != caller->hello.spectator)) known = NULL;
    bool passed = check_attempts(&application) && check_ban(&application, known ? known->id : NULL) &&
                  (known || (check_kick(&application) && check_credentials(&application, &namesake)));
    if (can_take_over(&application, namesake)) known = namesake;
    if (!passed || !check_place(&application, known)) return refusal_of(&application);

    Member *member = known ? known : &application.member;
    if (!link_is_relayed(caller->link) && lobby_worker_of(lobby, member->room) != caller->link.worker)
        return (Verdict){VERDICT_REDIRECT, .room = member->room};
    member->address = caller->address;
    member->transport = caller->link.transport;
    member->exempt = caller->exempt;
    member->report.is_silent = false;
    if (namesake && member != roster_find_ticket(&lobby->roster, application.token.nonce))
        member->ticket = application.member.ticket;
    if (known) return (Verdict){VERDICT_RESUME, .room = known->room, .member = known->number};
    return (Verdict){VERDICT_ADMIT, .room = member->room,
                     .member = roster_add(&lobby->roster, member)->number,
                     .replaces = namesake ? namesake->number : 0};
}

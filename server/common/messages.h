// All that passes between the front thread and a worker.
//
// The front knows who has a place, and a worker holds the seats, so each acts on news that may be a tick old.
// A message therefore names its subject by a number that is not reused (a link's serial, a member's number, a
// script's run), and a handler that finds the subject gone does nothing.
#pragma once

#include "common/counters.h"
#include "common/mailbox.h"
#include "common/match_setup.h"
#include "net/gateway.h"
#include "talk.h"

// One run of a script, and what it asked. A run that has ended gets no answers.
typedef struct {
    uint32_t room, ticket;
    uint64_t run;
} ScriptAddress;

#define EVERY_ROOM UINT32_MAX

// ---- To a worker ----

typedef struct {
    LinkId link;
    uint32_t room, member;
    bool resuming;
    bool held; // until its token has been spent
    Hello hello;
    char id[PLAYER_ID_MAX + 1];
} Admission;

typedef struct {
    uint32_t room, member;
    CloseReason reason;
    char why[CHAT_LINE_MAX + 1]; // may be empty
} Dismissal;

typedef struct {
    MatchSetup *setup; // held for the worker
    bool restart;
    ConnectRules connect;
} SetupChange;

typedef struct {
    ScriptAddress to;
    MatchSetup *setup; // held for the worker
    bool restart;
} RoomSetupChange;

typedef struct {
    ScriptAddress to;
    bool failed;
    char text[]; // JSON, or else the failure
} ScriptAnswer;

typedef struct {
    uint32_t room; // or EVERY_ROOM
    char name[MODE_NAME_MAX + 1];
    char json[];
} ScriptMessage;

// ---- To the front ----

enum { WORKER_STATUSES_PER_SECOND = 4 };

typedef struct {
    uint32_t worker;
    bool overloaded;
    uint64_t longest_tick_ns; // since its last status
    Counters counters;
    SeatReport seats[]; // to the end of the message
} WorkerStatus;

typedef struct {
    NoticeType type;
    uint32_t member, detail;
    Conduct conduct;
    uint8_t resume_token[RESUME_TOKEN_BYTES];
    char name[PLAYER_NAME_MAX + 1];
    char text[CHAT_LINE_MAX + 1];
} SeatNotice;

typedef struct {
    ScriptAddress from;
    RequestType type;
    RecordQuery query;
    bool restart; // on the level that it asks for
    char mode[SCRIPT_NAME_SIZE], level[LEVEL_NAME_MAX + 1];
    char texts[]; // the RulesRequest's name, and then its JSON
} ScriptRequest;

// ---- Either way ----

typedef struct {
    LinkId link;
    uint32_t reason;             // a CloseReason, or a redirect
    char why[CHAT_LINE_MAX + 1]; // may be empty
} Closing;

// A message on a link that the front holds.
typedef struct {
    LinkId link;
    Channel channel;
    uint8_t bytes[]; // to the end of the message
} Relayed;

// A server browser's question. It goes back with the answer.
typedef struct {
    uint32_t worker;
    QuerySource source;
    A2sQuery query;
    uint8_t answer[]; // to the end of the message
} Query;

// Where a worker posts, and the handler for each message. So a worker needs none of the front's code.
typedef struct {
    Mailbox *mailbox;
    MessageHandler on_call;            // Caller
    MessageHandler on_notice;          // SeatNotice
    MessageHandler on_status;          // WorkerStatus
    MessageHandler on_query;           // Query
    MessageHandler on_relayed;         // Relayed
    MessageHandler on_closing;         // Closing, of a relayed link
    MessageHandler on_request;         // ScriptRequest
    MessageHandler on_scripts_stopped; // nothing
    MessageHandler on_stopped;         // nothing, and it is the worker's last
} FrontInbox;

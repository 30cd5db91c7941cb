// All that passes between the front thread and a worker.
#pragma once

#include "host/mailbox.h"
#include "host/stage.h"
#include "host/tally.h"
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
} Dismissal;

typedef struct {
    Stage *stage; // held for the worker
    bool restart;
    DoorRules door;
} StageChange;

typedef struct {
    ScriptAddress to;
    Stage *stage; // held for the worker
    bool restart;
} RoomStageChange;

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
    Tally tally;
    SeatReport seats[]; // to the end of the letter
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
    uint32_t reason; // a CloseReason, or a redirect
} Closing;

// A message on a link that the front holds.
typedef struct {
    LinkId link;
    Channel channel;
    uint8_t bytes[]; // to the end of the letter
} Relayed;

// A server browser's question. It goes back with the answer.
typedef struct {
    uint32_t worker;
    Asker asker;
    A2sQuery query;
    uint8_t answer[]; // to the end of the letter
} Query;

// What the front runs for each.
typedef struct {
    Mailbox *mailbox;
    Errand on_call;            // Caller
    Errand on_notice;          // SeatNotice
    Errand on_status;          // WorkerStatus
    Errand on_query;           // Query
    Errand on_relayed;         // Relayed
    Errand on_closing;         // Closing, of a relayed link
    Errand on_request;         // ScriptRequest
    Errand on_scripts_stopped; // nothing
    Errand on_stopped;         // nothing, and it is the worker's last
} Front;

#include "sim/test_rig.h"

#include "rules/convert.h"

static void take_line(void *context, bool is_error, const char *text) {
    Rig *rig = context;
    if (!is_error) print_script_line(stdout, false, text);
    if (is_error && !rig->has_failed) error_set(&rig->failure, "%s", text);
    rig->has_failed |= is_error;
}

static void take_request(void *context, const RulesRequest *request) {
    Rig *rig = context;
    if (request->type == REQUEST_LEVEL) {
        snprintf(rig->level_wanted, sizeof rig->level_wanted, "%s", request->name);
        return;
    }
    lua_getfield(rig->lua, LUA_REGISTRYINDEX, EMITTED);
    lua_newtable(rig->lua);
    put_text(rig->lua, "type", request->name);
    push_json(rig->lua, request->json);
    lua_setfield(rig->lua, -2, "data");
    append(rig->lua);
}

static void push_event(lua_State *lua, const gn_event *event) {
    lua_newtable(lua);
    put_text(lua, "type", event->type);
    put_text(lua, "name", event->name);
    put_text(lua, "text", event->text);
    put_text(lua, "reason", event->reason);
    put_text(lua, "weapon", event->weapon);
    put_text(lua, "part", event->part);
    put_integer(lua, "player", (lua_Integer)event->player);
    put_integer(lua, "subject", (lua_Integer)event->subject);
    put_integer(lua, "value", event->value);
    put_vector(lua, "point", vec3(event->point.x, event->point.y, event->point.z));
}

static void take_server_event(void *context, const Event *event) {
    bool is_blow = event->type->is_blow;
    const Rig *rig = ((const FakeMatch *)context)->data;
    if (!rig) return;
    bool is_named = event->name[0] || !event->type->is_cue;
    lua_getfield(rig->lua, LUA_REGISTRYINDEX, SERVER_EVENTS);
    push_event(rig->lua, &(gn_event){.value = event->value,
                                     .type = event->type->is_cue ? EVENT_CUE.name : event->type->name,
                                     .reason = is_blow ? "none" : event_reason_name(event),
                                     .weapon = is_blow ? event->name : "",
                                     .part = is_blow && event->reason ? event_reason_name(event) : "",
                                     .player = event->actor,
                                     .subject = event->subject,
                                     .point = {event->point.x, event->point.y, event->point.z},
                                     .text = "",
                                     .name = is_named ? event->name : event->type->name});
    append(rig->lua);
}

static void start_crew(Rig *rig) {
    CrewOptions options = match_setup_crew(rig->setup, (ScriptLog){take_line, rig});
    options.waits = true;
    rig->crew = room_crew_start(rig->match->room, &options, rig->match->random.state);
    room_change_fill(rig->match->room, rig->fill, rig->setup->room.bot_skill);
}

static void change_level(Rig *rig) {
    Error error;
    MatchSetup *next = match_setup_load(rig->config, rig->level_wanted, rig->setup, &error);
    if (next) {
        local_mode_stop(&rig->mode);
        room_crew_stop(rig->crew);
        fake_match_restart(rig->match, &next->room);
        match_setup_release(rig->setup);
        rig->setup = next;
        start_crew(rig);
    }
    rig->level_wanted[0] = '\0';
    if (!next || !local_mode_start(&rig->mode, rig->match->room, &next->script, next->source, &error))
        take_line(rig, true, error.message);
}

static void after_tick(FakeMatch *match) {
    Rig *rig = match->data;
    lua_State *lua = rig->lua;
    lua_getfield(lua, LUA_REGISTRYINDEX, TESTERS);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        Tester *tester = lua_touserdata(lua, -1);
        for (gn_event event = {sizeof event};
             tester->guest && gn_client_poll_event(tester->guest->client, &event);) {
            lua_getiuservalue(lua, -1, 1);
            push_event(lua, &event);
            append(lua);
        }
        if (!tester->guest || guest_stats(tester->guest).ticks == tester->tapped_at) continue;
        tester->guest->controls.buttons &= ~tester->taps;
        tester->taps = 0;
    }
    lua_pop(lua, 1);
    if (rig->level_wanted[0]) change_level(rig);
    local_mode_tick(&rig->mode);
}

bool rig_start(Rig *rig, const Config *config, MatchSetup *setup, const Tuning *tuning, uint32_t fill,
               uint64_t seed, Error *error) {
    *rig = (Rig){rig->lua, config, match_setup_hold(setup), .fill = fill};
    static const char *const LISTS[] = {TESTERS, SERVER_EVENTS, EMITTED};
    for (size_t i = 0; i < COUNT_OF(LISTS); i++) {
        lua_newtable(rig->lua);
        lua_setfield(rig->lua, LUA_REGISTRYINDEX, LISTS[i]);
    }
    RoomOptions options = setup->room;
    options.tuning = *tuning;
    options.host = (RoomHost){.game_log = {take_line, rig}, .event = take_server_event};
    rig->match = fake_match_start(&options, seed);
    rig->match->data = rig;
    rig->match->after_tick = after_tick;
    start_crew(rig);
    bool has_script = setup->bot_script.source.data;
    if (has_script && !script_copy(&rig->bot_script, &setup->bot_script, error)) return false;
    rig->match->playbook =
        (Playbook){setup->room.bot_skill, has_script ? &rig->bot_script : NULL, {take_line, rig}, true};
    return local_mode_open(&rig->mode, (RulesHost){rig, take_request, take_line}, error) &&
           local_mode_start(&rig->mode, rig->match->room, &setup->script, setup->source, error);
}

void rig_stop(Rig *rig) {
    lua_State *lua = rig->lua;
    lua_getfield(lua, LUA_REGISTRYINDEX, TESTERS);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        ((Tester *)lua_touserdata(lua, -1))->guest = NULL;
    lua_pop(lua, 1);
    local_mode_close(&rig->mode);
    room_crew_stop(rig->crew);
    fake_match_stop(rig->match);
    script_free(&rig->bot_script);
    match_setup_release(rig->setup);
    rig->match = NULL;
}

#include "script/loader.h"

#include "script/freeze.h"
#include "script/interpreter.h"
#include "script/library.h"
#include "script/modules.h"
#include "script/traceback.h"

enum { DECLARATION_INSTRUCTIONS = 1000, LOOK_INSTRUCTIONS = 100 };

static const Budget LOADING = {500000, 4 << 20, 136 << 10};
// It runs nothing of the script's, and gives each table two more.
static const Budget FREEZING = {INT32_MAX, SIZE_MAX, SIZE_MAX};

// Its address is a key in the registry.
static const char ROOTS; // a list of all that a hook can start from

typedef struct {
    const Game *game;
    Game *declaring; // the same, on the first run
    const GameFiles *files;
    int (*hooks)[HOOKS];
    uint32_t ability_count, thing_count;
} Loader;

// It is gone once the script has loaded.
static Loader *loader_for(lua_State *lua, const char *function) {
    if (machine_of(lua)->frozen)
        script_error(lua, "%s works only while the game loads; call it outside the hook", function);
    return lua_touserdata(lua, lua_upvalueindex(1));
}

// Of the value on top, which stays.
static void add_root(lua_State *lua) {
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &ROOTS);
    lua_pushvalue(lua, -2);
    lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
    lua_pop(lua, 1);
}

static int button(lua_State *lua) {
    const Loader *loader = loader_for(lua, "button()");
    machine_charge(lua, DECLARATION_INSTRUCTIONS);
    if (loader->declaring) declare_button(lua, loader->declaring);
    return 0;
}

static int weapon(lua_State *lua) {
    const Loader *loader = loader_for(lua, "weapon()");
    machine_charge(lua, DECLARATION_INSTRUCTIONS);
    if (loader->declaring) declare_weapon(lua, loader->declaring);
    return 0;
}

static void keep_hooks(lua_State *lua, const Loader *loader, uint32_t place) {
    if (place >= SCRIPTED_MAX || !loader->game->scripted[place].installed || !lua_istable(lua, 2))
        script_error(lua, "it declares other things than it did the first time");
    for (Hook hook = 0; hook < HOOKS; hook++) {
        lua_getfield(lua, 2, HOOK_NAMES[hook]);
        add_root(lua);
        loader->hooks[place][hook] = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
}

static int ability(lua_State *lua) {
    Loader *loader = loader_for(lua, "ability()");
    machine_charge(lua, DECLARATION_INSTRUCTIONS);
    if (loader->declaring)
        declare_ability(lua, loader->declaring);
    else
        keep_hooks(lua, loader, loader->ability_count++);
    return 0;
}

static int thing(lua_State *lua) {
    Loader *loader = loader_for(lua, "thing()");
    machine_charge(lua, DECLARATION_INSTRUCTIONS);
    if (loader->declaring)
        declare_thing(lua, loader->declaring);
    else
        keep_hooks(lua, loader, ABILITIES_MAX + loader->thing_count++);
    return 0;
}

static int declare_looks(lua_State *lua, const char *function, void (*declare)(lua_State *, Looks *)) {
    const Loader *loader = loader_for(lua, function);
    machine_charge(lua, LOOK_INSTRUCTIONS);
    if (loader->declaring && loader->declaring->keeps_looks) declare(lua, &loader->declaring->looks);
    return 0;
}

static int look(lua_State *lua) {
    return declare_looks(lua, "look()", declare_look);
}

static int character(lua_State *lua) {
    return declare_looks(lua, "character()", declare_character);
}

static int sound(lua_State *lua) {
    return declare_looks(lua, "sound()", declare_sound);
}

// ---- require

static const char *find_text(lua_State *lua, const Loader *loader, const char *module, const char *file) {
    const char *text = package_find(&loader->game->package, file), *problem = NULL;
    if (text) return text;
    if (!loader->files) script_error(lua, "%s is not among the game's files", file);
    text = loader->files->read(loader->files->context, module, &problem);
    if (text) problem = package_add(&loader->declaring->package, file, text);
    if (problem) script_error(lua, "%s", problem);
    return text;
}

static void find_module(lua_State *lua, const char *module, const char *file) {
    module_compile(lua, file, find_text(lua, loader_for(lua, "requiring a new file"), module, file));
    machine_of(lua)->assigns_upvalues |= function_assigns_upvalues(lua);
}

static int require(lua_State *lua) {
    return module_require(lua, find_module);
}

// ---- The run

const ApiMember DECLARATIONS_API[] = {
    {"button", "fun(name: string, options?: ButtonOptions)", "Declares a button", button},
    {"ability", "fun(name: string, options: AbilityOptions)",
     "Declares an ability. They run in the order declared", ability},
    {"weapon", "fun(name: string, options: WeaponOptions)",
     "Declares a weapon. Each option is also a tuning key, such as `rifle.damage`", weapon},
    {"thing", "fun(name: string, options: ThingOptions)",
     "Declares a kind of thing, for levels and modes to place", thing},
    {"look", "fun(options: LookOptions)", "Declares the sky, the teams and the camera", look},
    {"character", "fun(name: string, options: CharacterOptions|ModelFile)",
     "Declares a player's model. Each wears the first, or the one that their value `_character` names",
     character},
    {"sound", "fun(cue: string, options: SoundOptions|SoundFile)",
     "Gives a cue a sound, in place of any that is built in", sound},
    REQUIRE_API(require),
    {0},
};

static int run_game(lua_State *lua) {
    library_open(lua);
    lua_newtable(lua);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &ROOTS);
    lua_getglobal(lua, "string"); // which every text leads to
    add_root(lua);
    lua_pushglobaltable(lua);
    add_root(lua);
    lua_pushvalue(lua, 1);
    api_set_functions(lua, DECLARATIONS_API, 1);
    lua_getglobal(lua, "require");
    lua_pushliteral(lua, "game");
    lua_call(lua, 1, 0);
    modules_push(lua);
    add_root(lua);
    return 0;
}

static int freeze_all(lua_State *lua) {
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &ROOTS);
    freeze(lua);
    return 0;
}

static bool load(Machine *machine, Loader *loader) {
    lua_pushcfunction(machine->lua, run_game);
    lua_pushlightuserdata(machine->lua, loader);
    if (!machine_call(machine, 1, &LOADING)) return false;
    lua_pushcfunction(machine->lua, freeze_all);
    return machine_call(machine, 0, &FREEZING);
}

bool loader_declare(Machine *machine, Game *game, const GameFiles *files) {
    return load(machine, &(Loader){game, game, files});
}

bool loader_run(Machine *machine, const Game *game, int hooks[SCRIPTED_MAX][HOOKS]) {
    Loader loader = {game, .hooks = hooks};
    return load(machine, &loader) && loader.ability_count == game->ability_count &&
           loader.thing_count == game->thing_count;
}

-- Skyline's rules, which only the server runs. config.json has the settings.
local settings = game.settings
local WARM_UP, TIME_LIMIT = settings.warm_up or 15, settings.time_limit or 480
local CAPTURES, RESULTS = settings.captures or 3, settings.results or 10
local RETURN_SECONDS = 20

local TEAMS = { "red", "blue" }
local POINTS = { capture = 5, rescue = 2 }
local XP = { round = 20, win = 50, point = 10 }

local CLASSES = {
  scout = { walk = { speed = 8 } },
  heavy = {
    walk = { speed = 6.5 }, health = { max = 160 }, launcher = { given = true },
    dash = { cooldown = 4 }, double_jump = { jumps = 0 },
  },
}

local phase, timer -- "warm-up", "round" or "results"; none before the first player
local round, captures = 0, { 0, 0 }

local function capital(text) return (text:gsub("^.", string.upper)) end

local function announce(sound, text)
  game.send(sound, text) -- a message plays the sound of its name, and web/hud.js shows the text
end

-- Flags

local flags = {}
for _, flag in ipairs(game.things("flag")) do
  flags[flag.state.team] = flag
  flag.data.home = flag.position
end
assert(flags[1] and flags[2], "Skyline needs a level with a flag for each team")

local function send_home(flag)
  game.cancel(flag.data.timer)
  flag:move(flag.data.home)
  flag.state.home, flag.present = true, phase == "round"
end

game.on("take", function(player, flag)
  if flag.kind ~= "flag" then return end
  local team = TEAMS[flag.state.team]
  if flag.state.team == player.team then
    send_home(flag)
    player.score = player.score + POINTS.rescue
    announce("returned", ("%s returned the %s flag"):format(player.name, team))
  else
    game.cancel(flag.data.timer)
    flag.state.home, flag.present = false, true
    flag:attach(player, vec(0, 0.5, 0.5))
    announce("taken", ("%s has the %s flag"):format(player.name, team))
  end
end)

game.on("drop", function(flag)
  game.cancel(flag.data.timer)
  flag.data.timer = game.after(RETURN_SECONDS, function()
    send_home(flag)
    announce("returned", ("The %s flag is back"):format(TEAMS[flag.state.team]))
  end)
end)

-- Rounds

local function enter(new_phase, seconds, next_step)
  phase = new_phase
  game.cancel(timer)
  timer = game.after(seconds, next_step)
  game.show("time", { countdown = seconds })
  for _, flag in ipairs(flags) do send_home(flag) end
end

local function set_captures(team, count)
  captures[team] = count
  game.show("_" .. TEAMS[team], count)
end

local function show_xp(player)
  return function(xp) player:show("xp", xp or 0) end
end

local function finish_round(cut_short)
  local winner = captures[1] ~= captures[2] and (captures[1] > captures[2] and 1 or 2) or nil
  local players, lines = game.players(), {}
  table.sort(players, function(a, b) return a.score > b.score end)
  for place, player in ipairs(players) do
    lines[place] = {
      id = player.id, name = player.name, team = TEAMS[player.team], score = player.score, bot = player.bot,
    }
    records.add("xp/" .. player.id, XP.round + (player.team == winner and XP.win or 0), show_xp(player))
  end
  game.emit("round_ended", {
    round = round, winner = TEAMS[winner], red = captures[1], blue = captures[2],
    players = lines[1] and lines, cut_short = cut_short,
  })
  return winner, lines
end

local start_round

local function show_results(banner, lines)
  game.show("banner", banner)
  for place = 1, 5 do
    game.show("result" .. place, lines[place] and ("%s, %d"):format(lines[place].name, lines[place].score))
  end
end

local function results()
  enter("results", RESULTS, start_round)
  local winner, lines = finish_round()
  show_results(winner and capital(TEAMS[winner]) .. " wins" or "A draw", lines)
end

function start_round()
  round = round + 1
  enter("round", TIME_LIMIT, results)
  show_results(nil, {})
  for team in ipairs(TEAMS) do set_captures(team, 0) end
  for _, player in ipairs(game.players()) do
    player.score = 0
    player:respawn()
  end
end

game.on("cue", function(player, name)
  if name ~= "capture" or phase ~= "round" then return end
  send_home(flags[3 - player.team])
  set_captures(player.team, captures[player.team] + 1)
  player.score = player.score + POINTS.capture
  records.add("xp/" .. player.id, POINTS.capture * XP.point, show_xp(player))
  announce("captured", ("%s scores for %s"):format(player.name, TEAMS[player.team]))
  if captures[player.team] >= CAPTURES then results() end
end)

game.on("death", function(player, killer)
  if phase == "round" and killer and killer.team ~= player.team then
    records.add("xp/" .. killer.id, XP.point, show_xp(killer))
  end
end)

game.on("ending", function()
  if phase == "round" then finish_round(true) end
end)

-- Players

local function become(player, class)
  player.data.class = class
  player:tune(CLASSES[class])
  player:show("_character", class)
end

-- A new class starts with the next life, which in the warm-up is now.
local function choose(player, class)
  if not CLASSES[class] then return end
  player.data.wanted = class
  player:show("_wanted", class)
  if phase == "warm-up" and class ~= player.data.class then player:respawn() end
end

game.on("press", function(player, button) choose(player, ({ "scout", "heavy" })[button]) end)
game.on("message", function(player, name, text) if name == "class" then choose(player, text) end end)

game.on("spawn", function(player)
  local wanted = player.data.wanted
  if not wanted or wanted == player.data.class then return end
  become(player, wanted)
  player.health = CLASSES[wanted].health and CLASSES[wanted].health.max or 100
end)

game.on("join", function(player)
  local sizes = { [0] = 0, 0, 0 }
  for _, other in ipairs(game.players()) do sizes[other.team] = sizes[other.team] + 1 end
  player.team = sizes[1] <= sizes[2] and 1 or 2
  become(player, player.bot and sizes[player.team] % 2 == 1 and "heavy" or "scout")
  if not player.bot then records.get("xp/" .. player.id, show_xp(player)) end
  if phase then return end
  enter("warm-up", WARM_UP, start_round)
  game.show("banner", "Warm-up")
end)

game.on("damage", function(_, _, damage, weapon, part)
  if weapon == "rifle" and part == "head" then return 1.5 * damage end
end)

-- Each door and lift moves for as long as anyone is in the trigger of its name.

local occupants = {}

local function count(change)
  return function(_, volume)
    if volume.kind ~= "trigger" then return end
    occupants[volume.name] = (occupants[volume.name] or 0) + change
    game.platform(volume.name):move_to(occupants[volume.name] > 0 and 1 or 0, volume.name:find("lift") and 2.5 or 0.4)
  end
end

game.on("trigger", count(1))
game.on("trigger_exit", count(-1))

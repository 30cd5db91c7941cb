-- Deathmatch: two teams, and a round goes to the first with enough kills. After some rounds, the next level.
--
-- Settings: kills (20), rounds on a level (3), levels (a list); and in seconds, countdown (3),
-- time_limit (300) and results (6).

local settings = game.settings
local KILLS, ROUNDS = settings.kills or 20, settings.rounds or 3
local COUNTDOWN, TIME_LIMIT = settings.countdown or 3, settings.time_limit or 300
local RESULTS = math.max(settings.results or 6, 1) -- no level can change in its first second
local LEVELS = settings.levels or { "city", "playground" }
local TEAMS = { "red", "blue" }

local phase, timer -- the phase is "countdown", "fighting" or "results"; none before the first player
local round, kills, sizes = 0, { 0, 0 }, { 0, 0 }
local countdown

local function enter(new_phase, seconds, next_step)
  phase = new_phase
  game.cancel(timer)
  timer = game.after(seconds, next_step)
  game.show("time", { countdown = seconds })
  for _, player in ipairs(game.players()) do player.frozen = phase ~= "fighting" end
end

local function set_kills(team, count)
  kills[team] = count
  game.show(TEAMS[team], count)
end

local function place_in_team(player, team)
  if player.team ~= 0 then sizes[player.team] = sizes[player.team] - 1 end
  player.team, sizes[team] = team, sizes[team] + 1
end

local function is_in_play(index)
  return LEVELS[index] and LEVELS[index]:match("[^/]*$") == game.level.file
end

-- The rotation may name a level twice, so the place in it is carried from one level to the next.
local place = is_in_play(game.carry.place or 0) and game.carry.place
for index in ipairs(LEVELS) do
  if not place and is_in_play(index) then place = index end
end

local function move_on()
  -- Without a list in the settings, a level of the operator's own is played for ever.
  if round % ROUNDS ~= 0 or not (place or settings.levels) then return countdown() end
  place = (place or 0) % #LEVELS + 1
  game.carry.place = place
  game.change_level(LEVELS[place], function(_, problem)
    print(problem)
    countdown()
  end)
end

local function emit_round(winner, cut_short)
  game.emit("round_ended", { round = round, winner = winner, red = kills[1], blue = kills[2], cut_short = cut_short })
end

local function results()
  enter("results", RESULTS, move_on)
  local winner = kills[1] ~= kills[2] and TEAMS[kills[1] > kills[2] and 1 or 2] or nil
  game.show("banner", winner and winner:gsub("^.", string.upper) .. " wins the round" or "A draw")
  emit_round(winner)
end

local function fight()
  enter("fighting", TIME_LIMIT, results)
  game.show("banner", nil)
end

function countdown()
  round = round + 1
  enter("countdown", COUNTDOWN, fight)
  game.show("round", ("%d / %d"):format((round - 1) % ROUNDS + 1, ROUNDS))
  game.show("banner", "Get ready")
  for team in ipairs(TEAMS) do set_kills(team, 0) end
  for _, player in ipairs(game.players()) do
    local other = 3 - player.team
    if sizes[player.team] > sizes[other] + 1 then place_in_team(player, other) end
    player:respawn()
  end
end

game.on("join", function(player)
  place_in_team(player, sizes[1] <= sizes[2] and 1 or 2)
  if not phase then return countdown() end
  player.frozen = phase ~= "fighting"
  player:respawn() -- at one of the team's spawns
end)

game.on("leave", function(player) sizes[player.team] = sizes[player.team] - 1 end)

game.on("death", function(player, killer)
  if phase ~= "fighting" or not killer or killer.team == player.team then return end
  set_kills(killer.team, kills[killer.team] + 1)
  if kills[killer.team] >= KILLS then results() end
end)

game.on("stop", function()
  if phase == "fighting" then emit_round(nil, true) end
end)
